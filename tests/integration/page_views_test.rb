# frozen_string_literal: true

require_relative "support/page_test_case"
require_relative "support/pinned_gems"

# The page's views of queries, memory, the JIT and a diff; and what it does at its limits.
class PageViewsTest < PageTestCase
  include PinnedGems

  COMPARED = %w[--measure instructions a.dat b.dat].freeze

  def test_a_request_of_rails_has_its_own_queries
    FileUtils.cp_r("#{__dir__}/support/store/.", dir)
    env = gems(:pure, :rails).merge("RAILS_ENV" => "production")
    record(<<~RUBY, mode: :sample, gems: true, env: env)
      require_relative "config/environment"
      client = Rack::MockRequest.new(Rails.application)
      %w[orders orders export].each { client.get("https://localhost/\#{_1}") }
    RUBY
    id = tool_json("report", "--by", "instance", "--mark", "GET /orders").first["id"]
    with_page do
      assert_table("query", view: "queries", keys: MARK_KEYS)
      ["request:GET /export", "request:GET /orders", id].each do |mark|
        assert_table("query", "--mark", mark, view: "queries", keys: MARK_KEYS, mark: mark)
      end
      assert_equal ["N+1: 20 times"], rows("#table-query").map { _1["Repeats"] } - [""]
      click("#table-query a", "app/models/order.rb:7")

      assert_match(/def total/, texts("#lines .chosen .code").first)
    end
  end

  def test_memory_has_the_leak_and_its_holder
    record(<<~RUBY, memory: 1)
      STORE = []
      def leak = 2_000.times { STORE << ("x" * 10_000) }
      def churn = 50_000.times { [_1] * 3 }
      YarvProf.mark("leaky") { leak }
      YarvProf.mark("clean") { churn }
    RUBY
    with_page do
      assert_table("method",
                   keys: KEYS.merge("Retained" => "retained_bytes", "Malloc" => "malloc_bytes"))
      show("Memory")
      expected = tool_json("report", "--by", "retained").first

      assert_equal ["app.rb:2", expected["holder"]],
                   rows("#table-retained").first.values_at("name", "Held by")
      assert_shown expected["retained_bytes"], rows("#table-retained").first["Retained"]
      assert_match(/From a census at [^#\\]* collections\./, text)
      assert_includes text, tool!("gc", "--advise").lines(chomp: true).last
      assert_leak_is_in_its_mark
    end
  end

  def assert_leak_is_in_its_mark
    go(view: "flame", measure: "retained")

    assert_includes texts("#frames div div"), "Object#leak"
    go(view: "summary", mark: "leaky")
    expected = tool_json("report", "--by", "method", "--mark", "leaky")

    assert_shown expected.sum { _1["retained_bytes"] }, cards["Retained memory"]
    assert_shown expected.sum { _1["allocations"] }, cards["Allocations"]
  end

  def test_the_jit_has_its_summary_and_exits
    skip "this Ruby has no YJIT" unless ruby("exit defined?(RubyVM::YJIT) ? 0 : 1").code.zero?
    source = "def add(n) = n + n\n200_000.times { add(_1 > 100_000 ? 2**61 : 1) }"
    record(source, mode: :sample, flags: ["--yjit"])
    with_page do
      go(view: "jit", table: "exit")
      expected = tool_json("report", "--by", "exit").first

      assert_includes text, tool!("jit")[/^Side exits.*/]
      assert_includes rows("#table-exit").first.values,
                      expected["count"].to_s.gsub(/\B(?=(\d{3})+$)/, ",")
      click("#table-exit a", expected["name"])

      assert_equal ["Side exits"],
                   js("#{all('.chosen .badge')}.map(node => node.title)") & ["Side exits"]
    end
  end

  def test_a_cut_table_has_the_true_first_rows_by_any_column
    record(<<~'RUBY', mode: :calls)
      1500.times { eval("def m#{_1} = 300.times { }") }
      def top = 1500.times { send("m#{_1}") }
      def often = nil
      top
      400.times { often }
    RUBY
    with_page do
      go(view: "tables")
      { "Total" => "total_ns", "Calls" => "count" }.each do |title, key|
        click("th button", title)
        expected = tool_json("report", "--by", "method", "--sort", key, "--limit", 50)

        assert_equal expected.map { _1["name"] }, rows("#table-method").map { _1["name"] }
      end
      assert_match(/50 of 3,\d+ rows/, text)
    end
  end

  def test_a_huge_tree_is_merged_and_says_so
    record(<<~RUBY, mode: :calls)
      def left(n) = n.zero? || (left(n - 1) && right(n - 1))
      def right(n) = n.zero? || (left(n - 1) && right(n - 1))
      def down(n) = n.zero? ? YarvProf.mark("wide") { left(16) } : down(n - 1)
      down(5000)
    RUBY
    with_page do
      assert_match(/The [\d,]+ lightest nodes .*merged/, texts(".notes li").join)
      assert_callers("Object#left")
      show("Call tree")
      show("Flame graph")
      click("#frames div div", "⋯ deeper")

      assert_equal 4, texts("#frames .above").size
      assert_merged_selection_is_whole
    end
  end

  def assert_merged_selection_is_whole
    go(view: "tables", mark: "wide")
    expected = tool_json("report", "--by", "method", "--mark", "wide")
    shown = rows("#table-method")

    assert_includes text, "For exact figures: yarv-prof report --by method --mark 'wide'"
    assert_operator amount(row(shown, "(merged)")["Self"]), :>, 0
    assert_operator amount(row(shown, "Object#left")["Calls"]), :<,
                    row(expected, "Object#left")["count"]
    assert_in_epsilon expected.sum { _1["self_ns"] }, shown.sum { amount(_1["Self"]) }, 0.01
  end

  def test_says_what_it_leaves_out
    record("require 'etc'\n#{PROGRAM}def secret_name = 1\nsecret_local = 2 # a secret",
           mode: :calls)
    with_page("--no-source", "--min-percent", 5) do
      assert_match(/gnuplot-nox.*--no-source.*5%.*--min-percent/, texts(".notes li").join)
      show("Source")

      assert_includes text, "written with --no-source"
      assert_empty texts("#file-menu option").grep(/\.so/)
    end
    refute_match(/a secret|secret_local/, read("page1.html"))
    tool!("html", env: { "PATH" => dir })

    assert_match(/a secret.*secret_local/m, read("yarv-prof.html"))
    write("app.rb", "changed")
    with_page do
      show("Source")

      assert_includes text, "has changed since the recording"
    end
  end

  test_each_browser("a diff has a differential flame graph") do
    { "a.dat" => [300, 100, "gone"],
      "b.dat" => [100, 300, "added"] }.each do |file, (less, more, own)|
      record(<<~RUBY, file: file)
        def less = #{less}.times { }
        def more = #{more}.times { }
        def same = 100.times { }
        def #{own} = 100.times { }
        less; more; same; #{own}
      RUBY
    end
    with_page(*COMPARED, command: %w[diff --html]) { assert_diff }
  end

  def test_a_diff_under_a_mark_matches_whole_stacks
    record("def work = 100.times { }\nYarvProf.mark('m') { work }", file: "a.dat")
    with_page(*%w[--measure instructions --mark m a.dat a.dat], command: %w[diff --html]) do
      assert_equal ["(all)", "<main>"], texts("#frames div div").first(2)
      assert_empty texts("#frames :is(.grew, .shrank)")
    end
  end

  def assert_diff
    kinds = -> { %w[grew shrank].map { texts("#frames .#{_1}").grep(/\AObject#/).sort } }

    assert_equal [%w[Object#added Object#more], %w[Object#less]], kinds.call
    assert_includes texts("#frames .plain"), "Object#same"
    enter("#measure-menu", "before")

    assert_equal [%w[Object#more], %w[Object#gone Object#less]], kinds.call
    assert_diff_has_figures
  end

  def assert_diff_has_figures
    trees = %w[a.dat b.dat].map { tool_json("tree", _1) }
    before, after = trees.map { row(_1, "Object#more")["total_instructions"] }
    show("Call tree")
    shown = row(rows("#calls"), "Object#more").values_at("Before", "After", "Change")

    assert_equal([before, after, after - before], shown.map { amount(_1) })
    click("#calls a", "Object#more")

    assert_equal ["<main>"], rows("#table-caller").map { _1["name"] }
    show("Changes")
    assert_rows(tool_json("diff", *COMPARED), rows("#table-change"),
                { "Change" => "change", "Before" => "before", "After" => "after" }, "diff")
    assert_equal 2, tool("diff", "--html", "--by", "insn", "a.dat", "b.dat").code
  end
end
