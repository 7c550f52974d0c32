# frozen_string_literal: true

require_relative "support/page_test_case"
require_relative "support/pinned_gems"

# What the page says: its figures are the command line's, and it owns up to what it lacks.
class HtmlTest < PageTestCase
  include PinnedGems

  MODES = { "trace" => { allocations: 1 }, "calls" => { mode: :calls, allocations: 1 },
            "sample" => { mode: :sample }, "gc" => { mode: :gc },
            "count" => { mode: :count }, "stacks" => { mode: :count, stacks: 1 } }.freeze
  KEYS = { "Self" => "self_ns", "Total" => "total_ns", "Calls" => "count", "Count" => "count",
           "Samples" => "count", "Waiting" => "waiting_ns", "GVL" => "gvl_ns", "GC" => "gc_ns",
           "Self GC" => "gc_ns", "Total GC" => "total_gc_ns", "Objects" => "allocations",
           "Instructions" => "instructions", "Time" => "self_ns" }.freeze
  TREE_KEYS = { "Total time" => "total_ns", "GC time" => "total_gc_ns", "Calls" => "count" }.freeze
  COMPARED = %w[--measure instructions a.dat b.dat].freeze
  MARK_KEYS = { "Total" => "total_ns", "Count" => "count", "Max" => "max_ns" }.freeze

  MODES.each do |mode, options|
    test_each_browser("figures of #{mode} are those of the command line") do
      record(PROGRAM, **options)
      with_page do
        %w[method line file class gem].each { assert_table(_1) }
        assert_table("insn", view: "instructions") unless %w[calls gc].include?(mode)
        assert_table("mark", view: "requests", keys: MARK_KEYS)
        assert_source
        assert_stacks(mode) unless options[:mode] == :count
        assert_selections(mode) unless mode == "count"
        assert_every_view_has_something(mode)
      end
    end
  end

  def assert_stacks(mode)
    assert_callers(mode == "gc" ? "Object#checkout" : "String#center") if mode != "sample"
    assert_callers("Object#nap") if %w[trace calls sample].include?(mode)
    assert_tree
  end

  def assert_rows(expected, shown, keys, what, slack: 0)
    assert_equal expected.map { _1["name"] }.sort, shown.map { _1["name"] }.sort, what
    expected.group_by { _1["name"] }.each do |name, alike|
      own = shown.select { _1["name"] == name }

      refute_empty keys.keys & own.first.keys
      keys.slice(*own.first.keys).each do |title, key|
        alike.map { _1[key].to_i }.sort.zip(own.map { _1[title] }.sort_by { amount(_1) }) do |a, b|
          assert_shown(a, b, "#{what}: #{title} of #{name}", slack: key.end_with?("ns") ? slack : 0)
        end
      end
    end
  end

  def assert_table(by, *options, view: "tables", keys: KEYS, slack: 0, **state)
    open(view: view, table: by, "rows.#{by}": 1000, **state)
    expected = tool_json("report", "--by", by, *options)
    shown = rows("#table-#{by}")
    shown = without_trunk(shown, expected) if state[:mark]
    assert_rows(expected, shown, keys, "#{by} #{options.join(' ')}", slack: slack)
  end

  # A mark that is picked keeps the frames that led to it, which cost nothing themselves.
  def without_trunk(shown, expected)
    shown.select do |row|
      expected.any? { _1["name"] == row["name"] } ||
        row.slice(*KEYS.keys.grep_v(/Total/)).values.any? { amount(_1).positive? }
    end
  end

  def open_method(name)
    open(view: "tables", table: "method", filter: name)
    js("#{named('main a', name)}.click()")
  end

  def assert_callers(name)
    expected = tool_json("callers", name, "--depth", 1).select { _1["depth"] == 2 }
    return if expected.empty? # no collection began there

    open_method(name)
    assert_rows(expected, rows("#table-caller"), TREE_KEYS, "callers of #{name}")
  end

  def assert_tree
    open(view: "tree", unfolded: 1)
    js("for (let twisty; twisty = #{all('[aria-expanded=false] .twisty')}[0]; ) twisty.click()")
    shown = rows("#calls").drop(1)
    title, key = TREE_KEYS.find { |column, _| shown.first.key?(column) && column != "Calls" }
    expected = tool_json("tree").group_by { _1["name"] }.except("(no frame shown)")
    shown = shown.group_by { _1["name"] }

    assert_equal expected.select { |_, own| own.sum { _1[key] }.positive? }.keys.sort, shown.keys.sort
    shown.each do |name, own|
      assert_in_epsilon expected[name].sum { _1[key] }, own.sum { amount(_1[title]) }, 0.006, name
    end
  end

  def assert_source
    open(view: "source", bytecode: 1)
    expected = tool_json("annotate", "app.rb").partition { _1["position"] }
    lines, instructions = rows("#lines").partition { _1[""] != "" }
    lines = lines.to_h { [_1[""].to_i, _1] }

    assert_equal PROGRAM.lines(chomp: true), lines.except(0).values.map { _1["app.rb"] }
    expected.last.each { assert_figures(_1, lines.fetch(_1["line"])) }
    assert_equal expected.first.map { [_1["position"], _1["name"], _1["count"].to_i] }.sort,
                 instructions.map { instruction_in(_1) }.sort
  end

  def instruction_in(row)
    position, name = row["app.rb"].split
    [position.to_i, name, amount(row["Count"] || row["Samples"]).to_i]
  end

  def assert_figures(expected, shown)
    KEYS.slice(*shown.keys).each { |title, key| assert_shown(expected[key].to_i, shown[title], title) }
  end

  # The page shares out a node's corrected time by line, and the command line by instruction.
  def assert_selections(mode)
    pid = tool_json("info").fetch("process_list").first["pid"]
    id = tool_json("report", "--by", "instance", "--mark", "import").last["id"]
    thread = tool_json("info").fetch("thread_list").find { _1["name"] == "first" }["id"]
    picks = { %w[--mark import] => { mark: "import" }, ["--mark", id] => { mark: id },
              ["--mark", "request:GET /cart"] => { mark: "request:GET /cart" },
              %w[--thread first] => { pid: pid, thread: thread } }
    picks.each { |options, state| assert_selection(mode, options, state) }
  end

  def assert_selection(mode, options, state)
    return if tool_json("report", "--by", "method", *options).empty?

    %w[method file class].each { assert_table(_1, *options, slack: 50, **state) }
    keys = KEYS.except(*(%w[Self Total] if mode == "trace"), *("Count" if mode =~ /trace|stacks/))
    assert_table("line", *options, keys: keys, slack: 50, **state)
  end

  def assert_every_view_has_something(mode)
    open(view: "summary")
    why = texts("#tabs a").to_h do |view|
      show(view)

      refute_empty texts("main :is(tbody tr, #frames div, .empty)"), view
      [view, texts("main .empty").first]
    end

    assert_match(/--stacks/, why["Flame graph"]) if mode == "count"
    assert_match(/--stacks/, why["Call tree"]) if mode == "count"
    assert_match(/record in trace/, why["Instructions"]) if %w[calls gc].include?(mode)
    assert_match(/No SQL|stacks/, why["Queries"])
    assert_match(/gnuplot/, why["Graphs"])
  end

  def test_a_stretch_of_time_and_a_process_are_those_of_the_command_line
    record(<<~RUBY, mode: :calls)
      def tick = sleep(0.003)
      def tock = sleep(0.003)
      child = fork { 60.times { tock } }
      60.times { tick }
      Process.wait(child)
    RUBY
    child = tool_json("info").fetch("process_list").last["pid"]
    with_page do
      assert_table("method", "--pid", child, pid: child, slack: 50)
      open(view: "tables", from: 0.05, to: 0.15)
      options = texts(".chip span").first.match(/(\S+) s to (\S+) s/).captures
      expected = tool_json("report", "--by", "method", "--from", options[0], "--to", options[1])

      assert_in_epsilon expected.sum { _1["waiting_ns"] },
                        rows("#table-method").sum { amount(_1["Waiting"]) }, 0.01
      assert_equal expected.to_h { _1.values_at("name", "count") },
                   rows("#table-method").to_h { [_1["name"], _1["Calls"].to_i] }
    end
  end

  def test_a_request_of_rails_has_its_own_queries
    FileUtils.cp_r("#{__dir__}/support/store/.", dir)
    record(<<~RUBY, mode: :sample, gems: true, env: gems(:pure, :rails).merge("RAILS_ENV" => "production"))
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
      assert_table("method", keys: KEYS.merge("Retained" => "retained_bytes", "Malloc" => "malloc_bytes"))
      show("Memory")
      expected = tool_json("report", "--by", "retained").first

      assert_equal ["app.rb:2", expected["holder"]], rows("#table-retained").first.values_at("name", "Held by")
      assert_shown expected["retained_bytes"], rows("#table-retained").first["Retained"]
      assert_match(/From a census at [^#\\]* collections\./, text)
      assert_includes text, tool!("gc", "--advise").lines(chomp: true).last
      assert_leak_is_in_its_mark
    end
  end

  def assert_leak_is_in_its_mark
    open(view: "flame", measure: "retained")

    assert_includes texts("#frames div div"), "Object#leak"
    open(view: "summary", mark: "leaky")
    expected = tool_json("report", "--by", "method", "--mark", "leaky")

    assert_shown expected.sum { _1["retained_bytes"] }, cards["Retained memory"]
    assert_shown expected.sum { _1["allocations"] }, cards["Allocations"]
  end

  def test_the_jit_has_its_summary_and_exits
    skip "this Ruby has no YJIT" unless ruby("exit defined?(RubyVM::YJIT) ? 0 : 1").code.zero?
    source = "def add(n) = n + n\n200_000.times { add(_1 > 100_000 ? 2**61 : 1) }"
    record(source, mode: :sample, flags: ["--yjit"])
    with_page do
      open(view: "jit", table: "exit")
      expected = tool_json("report", "--by", "exit").first

      assert_includes text, tool!("jit")[/^Side exits.*/]
      assert_includes rows("#table-exit").first.values, expected["count"].to_s.gsub(/\B(?=(\d{3})+$)/, ",")
      click("#table-exit a", expected["name"])

      assert_equal ["Side exits"], js("#{all('.chosen .badge')}.map(node => node.title)") & ["Side exits"]
    end
  end

  def test_filters_hold_in_a_selection_too
    record(PROGRAM, mode: :calls)
    [%w[--exclude Shop], %w[--include Object#checkout --include String], %w[--depth 4], %w[--mark import]].each do |filter|
      with_page(*filter) do
        assert_table("method", *filter)
        %w[method line].each { assert_table(_1, *filter, "--from", 0, from: 0, to: 1000, slack: 50) }
      end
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
      open(view: "tables")
      { "Total" => "total_ns", "Calls" => "count" }.each do |title, key|
        click("th button", title)
        expected = tool_json("report", "--by", "method", "--sort", key, "--limit", 100)

        assert_equal expected.map { _1["name"] }, rows("#table-method").map { _1["name"] }
      end
      assert_match(/100 of 3,\d+ rows/, text)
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
    open(view: "tables", mark: "wide")
    expected = tool_json("report", "--by", "method", "--mark", "wide")
    shown = rows("#table-method")

    assert_includes text, "For exact figures: yarv-prof report --by method --mark 'wide'"
    assert_operator amount(row(shown, "(merged)")["Self"]), :>, 0
    assert_operator amount(row(shown, "Object#left")["Calls"]), :<, row(expected, "Object#left")["count"]
    assert_in_epsilon expected.sum { _1["self_ns"] }, shown.sum { amount(_1["Self"]) }, 0.01
  end

  def test_says_what_it_leaves_out
    record("require 'etc'\n#{PROGRAM}def secret_name = 1\nsecret_local = 2 # a secret", mode: :calls)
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
    { "a.dat" => [300, 100, "gone"], "b.dat" => [100, 300, "added"] }.each do |file, (less, more, own)|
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

  def assert_diff
    kinds = -> { %w[grew shrank].map { texts("#frames .#{_1}").grep(/\AObject#/).sort } }

    assert_equal [%w[Object#added Object#more], %w[Object#less]], kinds.call
    assert_includes texts("#frames .plain"), "Object#same"
    enter("#measure-menu", "before")

    assert_equal [%w[Object#more], %w[Object#gone Object#less]], kinds.call
    show("Call tree")
    before, after = %w[a.dat b.dat].map { row(tool_json("tree", _1), "Object#more")["total_instructions"] }

    assert_equal [before, after, after - before],
                 row(rows("#calls"), "Object#more").values_at("Before", "After", "Change").map { amount(_1) }
    click("#calls a", "Object#more")

    assert_equal ["<main>"], rows("#table-caller").map { _1["name"] }
    show("Changes")
    assert_rows(tool_json("diff", *COMPARED), rows("#table-change"),
                { "Change" => "change", "Before" => "before", "After" => "after" }, "diff")
    assert_equal 2, tool("diff", "--html", "--by", "insn", "a.dat", "b.dat").code
  end
end
