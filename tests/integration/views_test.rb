# frozen_string_literal: true

require_relative "support/terminal"
require_relative "views_helper"

# report, tree, callers and annotate: their layouts, filters and errors.
class ViewsTest < IntegrationTest
  include Terminal
  include ViewsHelper

  SHOP = <<~RUBY
    require_relative "gems/money/lib/money"
    module Shop
      class Cart
        def total(count)
          # Prices are in cents.
          sum = 0
          count.times do |i|
            sum += Money.round { price(i) }
          end
          sum
        end

        def price(index) = index.succ
      end
    end
    cart = Shop::Cart.new
    cart.total(30)
    cart.price(1)
  RUBY

  def record_shop(**options)
    write("gems/money/lib/money.rb",
          "module Money\n  def self.round = Integer(yield).pow(1)\nend\n")
    record(SHOP, **options)
  end

  def assert_refuses(code, message, *command)
    result = tool(*command)
    assert_equal [code, ""], [result.code, result.out], command
    assert_match message, result.err
  end

  test_each_series "tables have their columns and counts" do
    record_shop
    %w[insn pair method line file class thread].each do |by|
      rows = tool_csv("report", "--by", by)
      assert_equal %w[name count self_ns total_ns], rows.first.keys.first(4)
      assert_equal rows.map { _1["self_ns"] }.sort.reverse, rows.map { _1["self_ns"] }
    end
    assert_equal 31, row(report("method"), "Shop::Cart#price")["count"]
    assert_equal 30, row(report("line"), "app.rb:8")["count"]
    assert_equal 92, row(report("class"), "Shop::Cart")["count"]
    assert_equal ["main"], names(report("thread"))
    assert_equal report("insn"), tool_json("report")
    assert_views_agree
  end

  def test_rows_can_be_sorted_and_limited
    record_shop
    assert_equal names(report("method")).sort.first(3),
                 names(report("method", "--sort", "name", "--limit", 3))
    assert_equal [31, 30], pluck(report("line", "--sort", "count"), "count").uniq.grep(30..31)
    all = report("method", "--uncorrected")
    assert_equal(all.select { _1["total_ns"] * 20 >= elapsed(all) },
                 report("method", "--uncorrected", "--min-percent", 5))
    assert_equal 4, tree("--limit", 4).size
    children = tree("--sort", "total").select { _1["depth"] == 2 }.map { _1["total_ns"] }
    assert_equal children.sort.reverse, children
  end

  test_each_series "hidden frames go to the nearest shown caller" do
    record_shop
    total = sum(report("method", "--uncorrected"), "self_ns")
    [%w[--exclude gems], %w[--exclude Money], %w[--include Shop::*], %w[--include Shop],
     %w[--include app.rb]].each do |filter|
      nodes = tree(*filter, "--uncorrected")
      assert_empty names(nodes) & %w[Money.round Integer#pow], filter
      assert_equal "block in Shop::Cart#total",
                   row(nodes, "block (2 levels) in Shop::Cart#total")["stack"][-2]
      assert_in_delta total, sum(nodes, "self_ns"), 1
    end
    assert_views_agree "--include", "Shop", "--include", "Integer#pow"
    assert_match(/'Shpo' matches no/, assert_success(tool("tree", "--include", "Shpo")).err)
    assert_equal 2, tree("--depth", 2).map { _1["depth"] }.max
    assert_views_agree "--depth", 2
  end

  test_each_series "threads, marks, times and processes narrow a view" do
    record(<<~RUBY)
      def step = nil
      step
      YarvProf.mark("middle") { 2.times { step } }
      Thread.new { Thread.current.name = "worker"; 4.times { step } }.join
      Process.wait(fork { 8.times { step }; File.write("pid", Process.pid) })
    RUBY
    { [] => 15, %w[--mark middle] => 2, %w[--thread worker] => 4, ["--pid", read("pid")] => 8,
      %w[--to 1h] => 15 }.each do |filter, calls|
      assert_equal calls, row(report("method", *filter), "Object#step")["count"], filter
    end
    assert_equal([3, 4, 8], named(tree("--per", "thread"), "Object#step")
      .group_by { _1["stack"].first }.map { |_, nodes| sum(nodes, "count") })
    assert_refuses 1, /nobody/, "report", "--thread", "nobody"
    assert_refuses 1, /nothing/, "report", "--mark", "nothing"
  end

  test_each_series "the YourKit tree has no blocks" do
    record("def a = nil\n2.times { a }\n", mode: :calls)
    header, *rows = CSV.parse(tool!("tree", "--yourkit"))
    assert_equal "Name,Time (ms),Avg. Time (ms),Own Time (ms),Invocation Count,Level",
                 header.join(",")
    rows.map! { _1.values_at(0, 4, 5) }
    assert_equal([%w[<main> 1 1], %w[Integer#times 1 2], %w[Object#a 2 3]],
                 rows.select { _1.first.match?(/main|times|#a\z/) })
  end

  test_each_series "back traces count each path" do
    record_shop(mode: :calls)
    traces = tree("price", command: "callers")
    assert_equal row(report("method"), "Shop::Cart#price").values_at("count", "total_ns"),
                 traces.first.values_at("count", "total_ns")
    assert_equal [[2, 18, 1], [7, 17, 30]],
                 pluck(named(traces, "<main>"), "depth", "line", "count").sort
    assert_equal 3, tool_json("callers", "price", "--depth", 1).size
    assert_refuses 1, /did you mean Shop::Cart#price/, "callers", "Cart#prise"
  end

  test_each_series "annotate puts bytecode under its lines" do
    record_shop(allocations: 1)
    lines, code = tool_json("annotate", "Shop::Cart#total").partition { _1["position"].nil? }
    assert_equal(SHOP.lines(chomp: true)[3..10], lines.map { _1["text"] })
    assert_equal [8, 30], row(code, "opt_plus").values_at("line", "count")
    assert_equal sum(lines, "self_ns"), sum(code, "self_ns")
    assert_equal row(report("line"), "app.rb:8").except("method"),
                 row(lines, "app.rb:8").except("method", "position", "text")
    assert_match(/ 8 +sum \+= Money.round.*\n.* 30 .*getlocal/, tool!("annotate", "total"))
    assert_refuses 1, /written in C/, "annotate", "Integer#pow"
  end

  def test_annotate_says_when_the_source_has_changed_or_gone
    record("\uFEFFdef a\r\n\t1\r\nend\r\na\r\n")
    assert_equal ["def a", "        1", "end"],
                 pluck(tool_json("annotate", "a", "--no-bytecode"), "text")
    assert_empty tool("annotate", "a").err
    write("app.rb", "\n")
    assert_match(/app.rb has changed/, assert_success(tool("annotate", "a")).err)
    File.delete(path("app.rb"))
    result = assert_success(tool("annotate", "a"))
    assert_match(/app.rb is gone/, result.err)
    assert_match(/putobject/, result.out)
  end

  test_each_series "a count recording has the counts of a trace" do
    views = %w[insn method line file class].map { ["report", "--by", _1] } << %w[annotate total]
    traced, counted = %i[trace count].map do |mode|
      record_shop(mode: mode)
      views.map do |view|
        tool_json(*view).reject { _1["name"] == "(no frame shown)" }
                        .map { [_1["name"], _1["count"], _1["instructions"].to_i] }.sort
      end
    end
    assert_equal traced, counted
    assert_refuses 1, /record with --mode trace, calls, sample or gc/, "tree"
    assert_refuses 1, /record with --mode/, "callers", "price"
    assert_refuses 1, /count recording can't be narrowed/, "report", "--thread", "main"
  end

  test_each_series "a sample recording gives estimates" do
    record(<<~RUBY, mode: :sample)
      def spin
        stop = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + 0.1
        1000.times { 1 + 1 } while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < stop
      end
      spin
    RUBY
    [%w[report --by method], %w[report --by insn], %w[report --by line], %w[tree],
     %w[callers spin], %w[annotate spin]].each do |view|
      assert_match(/estimates.*Samples/m, tool!(*view))
    end
    assert_equal [1, 2, 3, 4], pluck(tool_json("annotate", "spin", "--no-bytecode"), "line")
    assert_predicate row(report("method"), "Object#spin")["total_samples"], :positive?
    assert_views_agree
  end

  def test_a_view_that_the_recording_cannot_give_says_what_to_record
    record_shop(mode: :calls)
    assert_refuses 1, /trace/, "report", "--by", "insn"
    assert_refuses 1, /trace/, "report", "--by", "pair"
    assert_refuses 1, /--allocations/, "report", "--by", "alloc"
  end

  def test_text_is_sorted_by_the_figure_that_it_shows
    source = "def idle = 1; def inner = GC.start; def outer = inner; idle; outer"
    record(source, mode: :calls)
    assert_equal %w[outer inner idle], tool!("tree", "--sort", "gc").scan(/Object#(\w+)/).flatten
    record("def inner = GC.start; def outer = (inner; GC.start); outer", mode: :gc)
    assert_equal tool!("report", "--sort", "total_gc"), tool!("report", "--sort", "total")
  end

  def test_collections_sort_from_the_first
    record("2.times { GC.start }; Process.wait(fork { GC.start })", mode: :gc)
    assert_equal tool!("gc"), tool!("gc", "--sort", "start")
    starts = pluck(tool_json("gc", "--sort", "start"), "start_ns")
    assert_equal starts.sort, starts
  end

  def test_bad_usage_is_named
    record_shop
    { %w[frobnicate] => /not a command/, %w[report --by colour] => /insn\|pair/,
      %w[report --limit -1] => /whole number/, %w[report --sort colour] => /self_ns/,
      %w[tree --frob] => /--frob/, %w[tree --depth] => /needs N/, %w[callers] => /needs a method/,
      %w[report --csv --json] => /one of/, %w[report --to 1m] => /2min/,
      %w[report --service a.so --csv] => /takes only/,
      %w[diff --by insn --depth 1 yarv-prof.dat yarv-prof.dat] => /--depth applies/,
      %w[report --from 2s --to 1s] => /later/ }.each do |command, message|
      assert_refuses 2, message, *command
    end
  end

  def test_every_command_has_help_with_examples
    commands = tool!("--help")[/^Commands:\n(.*?)\n\n/m, 1].lines.map { _1.split.first }
    assert_includes commands, "annotate"
    commands.each { assert_match(/^Usage: yarv-prof #{_1}.*^Examples:\n  \S/m, tool!("help", _1)) }
    assert_equal tool!("help", "tree"), tool!("tree", "-h")
  end

  def test_output_goes_to_a_file_but_never_over_a_recording
    record_shop
    assert_empty tool!("tree", "--csv", "-o", "tree.csv")
    assert_equal tool!("tree", "--csv"), read("tree.csv")
    assert_refuses 1, /is a recording/, "tree", "-o", "yarv-prof.dat"
    assert_refuses 1, /No space left/, "tree", "-o", "/dev/full"
  end

  def test_a_closed_pipe_ends_quietly
    record_shop
    IO.pipe do |reader, writer|
      reader.close
      assert_empty tool("tree", out: writer).err
    end
  end

  def test_the_header_says_where_a_cut_recording_ends
    file = record_shop
    refute_match(/Incomplete/, tool!("report"))
    File.truncate(file, File.size(file) - 1)
    result = assert_success(tool("report"))
    assert_match(/^# Incomplete: yarv-prof.dat ends at/, result.out)
    assert_match(/warning/, result.err)
  end

  def test_a_narrow_tree_keeps_the_measure_that_was_asked_for
    record("def #{'long_' * 20} = Array.new(1000) { 'x' * 1000 }\nKEPT = #{'long_' * 20}",
           mode: :calls, memory: 1)

    refute_includes on_terminal("tree"), "Retained"
    assert_includes on_terminal("tree", "--measure", "retained"), "Retained"
  end

  def test_text_fits_a_terminal_and_has_colour_only_there
    record("def #{'long_' * 20}😀 = nil\n#{'long_' * 20}😀\n")
    [%w[report --by method], %w[tree]].each do |view|
      assert_includes on_terminal(*view), "\e[1m"
      plain = on_terminal(*view, env: { "NO_COLOR" => "1" })
      refute_includes plain + tool!(*view), "\e"
      assert_operator plain.lines(chomp: true).grep_v(/\A#/).map(&:size).max, :<=, 72
      assert_match(/long_.*\.\.\.|\.\.\..*long_/, plain)
    end
  end
end
