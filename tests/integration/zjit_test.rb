# frozen_string_literal: true

require_relative "support/recorder_test_case"

# ZJIT, which is suspended by the modes that count, and sampled by the one that samples.
class ZjitTest < RecorderTestCase
  FLAGS = %w[--zjit --zjit-stats-quiet].freeze

  def self.test_zjit(name, &block)
    test_each_series(name, since: "4.0") do
      skip "this Ruby has no ZJIT" if ruby!("print defined?(RubyVM::ZJIT)").out.empty?
      instance_exec(&block)
    end
  end

  # At each start, compiled frames are waiting on this stack, on a thread's and on a fiber's. Each
  # then goes on to call step, after `gap`.
  def rounds(gap) = <<~RUBY
    $ask, $answer = Queue.new, Queue.new
    def serve = ($ask.pop#{gap} work(20); $answer << 1)
    def produce = (Fiber.yield#{gap} work(300))
    Thread.new { loop { serve } }
    ($fiber = Fiber.new { loop { produce } }).resume
    def start(mode) = mode && YarvProf.start(mode:, out: "out", bufsize: "64k")
    def round(mode)
      start(mode)#{gap} work(1)
      $event&.call if mode
      $ask << 1
      $answer.pop
      $fiber.resume
      YarvProf.stop
    end
    def stat(name) = RubyVM::ZJIT.stats.fetch(name)
    def compiled = (before = stat(:zjit_insn_count); 10.times { round(nil) }; stat(:zjit_insn_count) - before)
    def warm_up = 8.times { compiled }
  RUBY

  def record_rounds(gap, modes, event = "")
    ruby!(<<~RUBY, flags: FLAGS).out.lines.map(&:split).transpose
      #{rounds(gap)}
      $event = -> { #{event} }
      #{modes}.each do |mode|
        warm_up
        file = round(mode)
        warm_up
        puts "\#{file} \#{compiled}"
      end
    RUBY
  end

  {
    "nothing else happens" => "",
    "the heap is compacted" => "GC.compact",
    "a TracePoint discards the code" => "TracePoint.new(:line) {}.enable(target: method(:spin)) {}",
    "the process forks" => "Process.wait2(fork { YarvProf.stop; $fiber.resume })[1] == 0 or abort"
  }.each do |name, event|
    test_zjit "counts exactly under compiled frames when #{name}" do
      files, compiled = record_rounds("\n", [*EXACT_MODES, "calls"], event)

      assert_equal [321] * 4, steps_in_whole(files)
      compiled.each { assert_operator Integer(_1), :>, 30_000 } unless name.include?("TracePoint")
    end
  end

  test_zjit "leaves compiled code in the middle of a line once it has been suspended" do
    files, = record_rounds(";", ["calls", *EXACT_MODES])

    assert_equal [[3, 321]] * 3, files.drop(1).map { [calls("Object#work", _1), steps(_1)] }
  end

  test_zjit "has the same code after a thousand recordings" do
    early, late = ruby!(<<~RUBY, flags: FLAGS).out.lines.last(2).map { JSON.parse(_1) }
      #{rounds(';')}
      [50, 50, 1000].each do |count|
        count.times { round(nil); File.delete(round(#{EXACT_MODES}[_1 % 3])) }
        warm_up
        p [stat(:code_region_bytes), compiled]
      end
    RUBY

    assert_in_delta early[0], late[0], 32_768, "bytes of code"
    assert_operator early[1], :>, 30_000
    assert_in_delta early[1], late[1], early[1] / 50, "instructions run by compiled code"
  end

  test_zjit "counts the instructions that are noting their types, and then lets them go on" do
    flags = [*FLAGS, "--zjit-call-threshold=1000", "--zjit-num-profiles=900"]
    result = ruby!(<<~RUBY, flags:)
      def noted_ns = RubyVM::ZJIT.stats.fetch(:profile_time_ns)
      work(150)
      %i[trace count].each { puts YarvProf.profile(mode: _1, out: "out") { work(100) } }
      before = noted_ns
      step(1)
      exit noted_ns > before
    RUBY

    result.out.split.each do |file|
      assert_equal 100, row(tool_csv("report", "--by", "insn", file), "opt_plus")["count"]
      assert_includes tool!("report", file), "ZJIT was suspended"
    end
  end

  test_zjit "is sampled at its own lines, and while it compiles" do
    record(<<~RUBY, mode: :sample, flags: %w[--zjit])
      def mix(n, i = 0, x = 1)
        while i < n
          x = #{'(' * 12}x#{' * 31 + i) % 1009' * 12}
          i += 1
        end
      end
      100.times { mix(1) }
      def cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      mix(100_000) while cpu < 0.4
      (eval "def m = [\#{'step(1), ' * 50}]"; 31.times { m }) while cpu < 0.7
    RUBY

    assert_equal "ZJIT", info["jit"]
    lines = tool_csv("report", "--by", "line", "--clock", "cpu").map { _1["name"] }
    assert_match(/app.rb:3\z/, lines.grep(/app.rb:[1-6]\z/).first)
    assert_includes names_in, "(ZJIT compiler)"
    [%w[jit], %w[report --by exit], %w[report --by miss]].each do |command|
      assert_one_line(/ran under ZJIT, and only YJIT/, tool(*command).err)
    end
  end

  test_zjit "goes on compiling in gc mode" do
    record(<<~RUBY, mode: :gc, allocations: 1, flags: FLAGS)
      def make = [self]
      1000.times { make }
      GC.start
      exit RubyVM::ZJIT.stats.fetch(:zjit_insn_count) > 1000
    RUBY

    assert_equal ["ZJIT", false], info.values_at("jit", "jit_suspended")
    assert_match(/app.rb:1\b.*\b1000\b/, tool!("report", "--by", "alloc", "--csv"))
  end
end
