# frozen_string_literal: true

require_relative "support/page_test_case"

# The page's figures are the command line's, in every mode and for every kind of selection.
class HtmlTest < PageTestCase
  MODES = { "trace" => { allocations: 1 }, "calls" => { mode: :calls, allocations: 1 },
            "sample" => { mode: :sample }, "gc" => { mode: :gc },
            "count" => { mode: :count }, "stacks" => { mode: :count, stacks: 1 } }.freeze

  MODES.each do |mode, options|
    browsers = %w[trace count].include?(mode) ? BROWSERS.keys : %w[chromium]
    test_each_browser("figures of #{mode} are those of the command line", browsers) do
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

  def assert_tree
    go(view: "tree", unfolded: 1)
    folded = all("[aria-expanded=false] .twisty, #calls button")
    js("for (let more; more = #{folded}[0]; ) more.click()")
    shown = rows("#calls").drop(1)
    title, key = TREE_KEYS.find { |column, _| shown.first.key?(column) && column != "Calls" }
    expected = tool_json("tree").group_by { _1["name"] }.except("(no frame shown)")
    shown = shown.group_by { _1["name"] }

    assert_equal expected.keys.select { |name| expected[name].sum { _1[key] }.positive? }.sort,
                 shown.keys.sort
    shown.each do |name, own|
      assert_in_epsilon expected[name].sum { _1[key] }, own.sum { amount(_1[title]) }, 0.006, name
    end
  end

  def assert_source
    go(view: "source", bytecode: 1)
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
    KEYS.slice(*shown.keys).each do |title, key|
      assert_shown(expected[key].to_i, shown[title], title)
    end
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

  # The frames that led to a picked mark stay, and are in the totals of their own rows.
  def assert_selection(mode, options, state)
    expected = tool_json("report", "--by", "method", *options)
    return if expected.empty?

    keys = state[:mark] ? KEYS.except("Total", "Total GC") : KEYS
    %w[file class method].each { assert_table(_1, *options, keys: keys, slack: 50, **state) }
    inside = [expected, rows("#table-method")].map { |all| all.select { _1["name"][/Shop|check/] } }
    assert_rows(*inside, KEYS, "totals in #{options}", slack: 50)
    lacking = { "trace" => %w[Self Total Count], "stacks" => %w[Count] }[mode]
    assert_table("line", *options, keys: keys.except(*lacking), slack: 50, **state)
  end

  def assert_every_view_has_something(mode)
    go(view: "summary")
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
      go(view: "tables", from: 0.05, to: 0.15)
      options = texts(".chip span").first.match(/(\S+) s to (\S+) s/).captures
      expected = tool_json("report", "--by", "method", "--from", options[0], "--to", options[1])

      assert_in_epsilon expected.sum { _1["waiting_ns"] },
                        rows("#table-method").sum { amount(_1["Waiting"]) }, 0.01
      assert_equal expected.to_h { _1.values_at("name", "count") },
                   rows("#table-method").to_h { [_1["name"], _1["Calls"].to_i] }
    end
  end

  def test_filters_hold_in_a_selection_too
    record(PROGRAM, mode: :calls)
    [%w[--exclude Shop], %w[--include Object#checkout --include String], %w[--depth 4],
     %w[--mark import]].each do |filter|
      with_page(*filter) do
        assert_table("method", *filter)
        %w[method line].each do |by|
          assert_table(by, *filter, "--from", 0, from: 0, to: 1000, slack: 50)
        end
      end
    end
  end
end
