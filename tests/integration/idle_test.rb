# frozen_string_literal: true

require_relative "support/recorder_test_case"

# What totals and trees leave out: waiting for work, and the frames that led to a mark.
class IdleTest < RecorderTestCase
  THREADS = <<~RUBY
    def take(queue) = queue.pop
    def doze = sleep
    def fetch = sleep(0.1)
    def check_out(depth, queue) = depth.zero? ? queue.pop : check_out(depth - 1, queue)
    connections = Queue.new
    Thread.new { take(Queue.new) }.name = "pool"
    Thread.new { doze }
    workers = [Thread.new { fetch }, Thread.new { check_out(10, connections) }]
    sleep 0.2
    connections << 1
    workers.each(&:join)
  RUBY
  SERVER = <<~RUBY
    def accept = sleep(0.1)
    def query = sleep(0.05)
    def action = query
    def handle = YarvProf.mark("GET /", kind: :request) { action }
    def pool = 2.times { handle && accept }
    Thread.new { pool }.join
  RUBY

  def waited(*args) = methods_in(*args).select { _1["total_waiting_ns"] > 4e7 }.map { _1["name"] }
  def ours(names) = names.filter_map { _1[/\AObject#(\w+)/, 1] }.sort
  def tree(*args) = tool_csv("tree", *args).map { _1.values_at("name", "depth") }

  %w[calls sample].each do |mode|
    test_each_series "threads that wait for work are left out of #{mode} unless asked for" do
      record(THREADS, mode:)

      assert_equal %w[check_out fetch], ours(waited)
      assert_equal %w[check_out doze fetch take], ours(waited("--idle"))
      assert_equal %w[take], ours(waited("--thread", "pool"))
      assert_operator row(tool_csv("report", "--by", "thread"), "pool")["waiting_ns"], :>, 1e8
      assert_match(/^# Left out: .* --idle/, tool!("report"))
      refute_match(/Left out/, tool!("report", "--idle"))
    end

    define_method("test_a_server_in_#{mode}_mode_waits_only_inside_its_requests") do
      record(SERVER, mode:)

      assert_equal %w[action handle pool query], ours(waited)
      refute_includes waited, "Thread#join"
      assert_includes waited("--idle"), "Thread#join"
    end

    define_method("test_a_tree_under_a_mark_starts_there_in_#{mode}_mode") do
      record(SERVER, mode:)
      whole = tree("--mark", "GET /")

      assert_equal ["YarvProf.mark", "block in Object#handle", "Object#action"],
                   whole.first(3).map(&:first)
      assert_equal whole.select { _1.last <= whole[2].last }, tree("--mark", "GET /", "--depth", 3)
    end
  end

  def test_a_suite_does_not_wait_for_its_workers
    %w[calls sample].each do |mode|
      record(<<~RUBY, mode:)
        def check = sleep(0.1)
        def supervise = Process.wait(fork { YarvProf.mark("it works", kind: :test) { check } })
        supervise
      RUBY

      assert_includes waited, "Object#check"
      refute_includes waited, "Process.wait"
    end
  end

  def test_a_reaper_that_starts_late_is_idle
    %w[calls sample].each do |mode|
      record(<<~RUBY, mode:)
        def boot = sleep(0.2)
        def reap = (sleep 60 while true)
        boot
        Thread.new { reap }
        sleep 0.08
      RUBY

      assert_equal %w[boot], ours(waited)
      assert_equal %w[boot reap], ours(waited("--idle"))
    end
  end

  def test_shares_of_a_row_have_one_base
    record("def hot(i = 0) = (i += 1 while i < 1_000_000)\nhot\nsleep 0.1", mode: :calls)
    own, total = tool!("report", "--by", "method")[/.*Object#hot/].scan(/[\d.]+%/).map(&:to_f)

    assert_operator own, :<=, total
  end
end
