# frozen_string_literal: true

require_relative "support/recorder_test_case"
require_relative "support/terminal"
require_relative "support/viewers"

# Marks in tables, in exports, and in a count's diff.
class MarkReportsTest < RecorderTestCase
  include Terminal
  include Viewers

  PROGRAM = <<~RUBY
    work(1000)
    [0.01, 0.02, 0.2].each_with_index do |seconds, i|
      YarvProf.mark("GET /a", kind: :request) do
        YarvProf.mark("inner") { work(10**i) }
        sleep seconds
        Array.new(100) { Object.new }
      end
    end
    YarvProf.mark("GET /a", kind: :test) { GC.start }
  RUBY

  test_each_series "counts marks by name and kind in every mode" do
    MODES.each do |mode|
      record(PROGRAM, mode: mode)
      request = marks("--mark", "request:*").first

      assert_equal([["GET /a", "request", 3], ["GET /a", "test", 1], ["inner", nil, 3]],
                   marks.map { _1.values_at("name", "kind", "count") }.sort_by(&:to_s), mode)
      assert_operator request["max_ns"], :>=, 1.99e8
      assert_equal request["max_ns"], request["p99_ns"]
      assert_includes 1.9e7...request["max_ns"], request["p50_ns"]
    end
  end

  def test_the_kind_that_a_pattern_names_comes_first_and_a_test_has_room_for_its_name
    name = "An order with a coupon that has expired is refused"
    record(<<~RUBY, mode: :calls)
      [#{name.dump}, "other"].each do |name|
        YarvProf.mark(name, kind: :test) { YarvProf.mark("create", kind: :factory) { sleep 0.05 } }
      end
      YarvProf.mark("empty", kind: :test) {}
    RUBY

    assert_equal(%w[test test test factory], marks("--mark", "test:*").map { _1["kind"] })
    assert_includes on_terminal("report", "--by", "mark", "--mark", "test:*", columns: 110), name
  end

  test_each_series "splits a mark's time as a report of that mark does" do
    record(PROGRAM, mode: :calls, allocations: 1)
    request = row(marks("--mark", "request:*"), "GET /a")
    methods = methods_in("--mark", "request:*")

    assert_in_epsilon row(methods, "Kernel#sleep")["waiting_ns"], request["waiting_ns"], 0.01
    assert_includes 303..330, request["allocations"]
    assert_in_delta request["total_ns"],
                    request.values_at("running_ns", "waiting_ns", "gvl_ns", "gc_ns").sum, 10
    assert_operator marks("--mark", "test:*").first["gc_ns"], :>, 0
  end

  def test_a_fiber_waits_while_another_runs
    record(<<~RUBY, mode: :calls)
      fiber = Fiber.new { YarvProf.mark("suspended") { Fiber.yield } }
      fiber.resume
      sleep 0.1
      fiber.resume
    RUBY

    assert_operator row(marks, "suspended")["waiting_ns"], :>=, 9.9e7
  end

  def test_any_view_takes_one_instance
    record(PROGRAM, mode: :calls)
    rows = tool_csv("report", "--by", "instance", "--sort", "start")
    rows.select! { _1["kind"] == "request" }

    assert_equal([1, 10, 100], rows.map { steps("--mark", _1["id"]) })
    assert_equal rows.max_by { _1["total_ns"] }["id"], marks("--mark", "request:*").first["slowest"]
  end

  def test_says_when_there_is_nothing_to_show
    record("work(1)", mode: :calls)

    assert_match(/No marks/, tool!("report", "--by", "mark"))
    assert_match(/No SQL/, tool!("report", "--by", "query"))
    assert_empty marks
  end

  def test_chrome_has_a_track_of_marks
    %w[calls sample].each do |mode|
      record(PROGRAM.sub("work(10**i)", "spin(0.01)"), mode: mode)
      events = JSON.parse(tool!("export", "--format", "chrome", "--mark",
                                "request:*"))["traceEvents"]
      track = events.find { _1.dig("args", "name") == "main: marks" }["tid"]
      edges = events.select { _1["tid"] == track && _1["ph"] != "M" }

      assert_equal ["B GET /a", "B inner", "E inner", "E GET /a"] * 3,
                   edges.map { "#{_1['ph']} #{_1['name']}" }
      assert_operator edges[-1]["ts"] - edges[-4]["ts"], :>=, 199_000
    end
  end

  def test_pprof_labels_samples_with_their_marks
    record(PROGRAM, mode: :count, stacks: 1)
    tool!("export", "--format", "pprof", "-o", "out.pb.gz")
    steps = [[], ["-tagfocus=mark=inner"], ["-tagfocus=request=GET"]].map do |flags|
      pprof("out.pb.gz", "-sample_index=instructions", "-unit=", *flags)["Object#step"].first
    end

    assert_equal [1111, 111, 111].map { 4 * _1 }, steps
  end

  test_each_series "charges a library's instructions to the method that caused them" do
    before, after = [10, 1000].map { count_of_shop(_1) }
    changes = tool_csv("diff", "--include", "app", "--mark", "work", before, after)

    assert_equal ["Shop#total"], changes.map { _1["name"] }
    assert_equal instructions("--mark", "work", after) - instructions("--mark", "work", before),
                 changes.first["change"]
    assert_equal 1, tool("diff", "--fail-over", "1", "--mark", "work", before, after).code
    assert_success tool("diff", "--fail-over", "0", "--mark", "work", before,
                        count_of_shop(10, boot: 9999))
  end

  test_each_series "counts the same instructions with stacks as without" do
    counts = [0, 1].map { instructions(record(PROGRAM, mode: :count, stacks: _1)) }

    assert_equal(*counts)
    assert_match(/^# In all: [\d,]+ instructions$/, tool!("report", "--by", "method"))
    assert_equal instructions("--mark", "inner"), row(marks, "inner")["instructions"]
  end

  def test_a_count_without_stacks_says_what_it_lacks
    record(PROGRAM, mode: :count)

    assert_match(/--mode count --stacks/, tool("report", "--mark", "inner").err)
    assert_match(/--stacks/, tool("diff", "--include", "app.rb", *["yarv-prof.dat"] * 2).err)
  end

  private

  def marks(*args) = tool_csv("report", "--by", "mark", *args)
  def instructions(*args) = tool_csv("report", "--by", "insn", *args).sum { _1["count"] }

  def count_of_shop(rows, boot: rows)
    write("lib/orm.rb", "def load_rows(n) = n.times.map { _1 * 2 }")
    write("app/shop.rb", "class Shop; def name = load_rows(5); def total = load_rows(#{rows}); end")
    record(<<~RUBY, file: "#{rows}-#{boot}.dat", mode: :count, stacks: 1)
      require "./lib/orm"; require "./app/shop"
      work(#{boot})
      YarvProf.mark("work") { Shop.new.then { _1.name; _1.total } }
    RUBY
  end
end
