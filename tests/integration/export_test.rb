# frozen_string_literal: true

require_relative "test_helper"
require_relative "support/viewers"

class ExportTest < IntegrationTest
  include Viewers

  SHOP = <<~RUBY
    module Shop
      class Cart
        def price(n) = n < 2 ? n : price(n - 1) + price(n - 2)
        def <=>(other) = 300.times { Object.new }
        def checkout
          price(15)
          self <=> self
          GC.start
          sleep 0.05
        end
      end
    end
    Shop::Cart.new.checkout
  RUBY

  # Each name, and how it reads in an export.
  NAMES = { "semi;colon" => "semi;colon", "new\nline" => 'new\nline', "ends in 12" => "ends in 12",
            "</script>\"\\" => "</script>\"\\", "\e[31m" => '\e[31m', "🎉" => "🎉",
            "(7) id" => "(7) id", "\xff".b => '\xFF' }.freeze
  SHOWN = NAMES.values.map { "Object##{_1}" }.freeze
  HOSTILE = <<~RUBY.freeze
    [#{NAMES.keys.map { "#{_1.dump}.b" }.join(', ')}].each do |name|
      Object.define_method(name) { sleep(0.001) }
      send(name)
    end
    eval("def negative = sleep(0.001)", nil, "-odd\\nfile.rb", -5)
    negative
  RUBY
  DEEP = "def down(n) = n.zero? ? sleep(0.05) : down(n - 1)\ndown(10_000)"
  BIG_STACK = { "RUBY_THREAD_VM_STACK_SIZE" => "8000000" }.freeze

  THREADS = <<~RUBY
    def spin = 50_000.times { |i| Thread.pass if (i % 10_000).zero? }
    def produce = 2.times { 5000.times { 1 }; Fiber.yield }
    worker = Thread.new { Thread.current.name = "worker"; spin }
    fiber = Fiber.new { produce }
    fiber.resume
    spin
    worker.join
    sleep 0.05
    fiber.resume
    GC.start
  RUBY

  def export(format, *flags, file: "out.#{format}")
    @notes = assert_success(tool("export", "--format", format, "-o", file, *flags)).err
    file
  end

  def methods_report(*flags) = tool_csv("report", "--by", "method", *flags)
  def sum(rows, *keys) = rows.sum { |one| one.values_at(*keys).sum(&:to_i) }
  def elapsed(rows) = sum(rows, "self_ns", "waiting_ns", "gvl_ns")
  def value(stacks) = stacks.sum { |stack, value| yield(stack) ? value : 0 }
  def track(tracks, name) = tracks.find { |title, _| title.include?("#{name} (tid") }.last

  def folded(*flags)
    read(export("folded", *flags)).lines.to_h do |line|
      stack, _, value = line.rpartition(" ")
      [stack.split(";"), Integer(value)]
    end
  end

  def test_flamegraph_draws_the_reports_times
    record(SHOP)
    rows = methods_report
    widths = flamegraph(export("folded"))
    assert_equal elapsed(rows), widths["all"]
    assert_equal row(rows, "Shop::Cart#checkout")["total_ns"], widths["Shop::Cart#checkout"]
    assert_equal sum(rows, "waiting_ns"), widths["(waiting)"]
    assert_empty @notes
  end

  def test_callgrind_annotate_agrees_with_the_report
    record(SHOP)
    rows = methods_report
    price = row(rows, "Shop::Cart#price")
    costs = callgrind(export("callgrind"), "running")
    assert_equal [sum(rows, "self_ns")] * 2, [costs.delete("PROGRAM TOTALS"), costs.values.sum]
    assert_equal price["self_ns"], costs["app.rb:Shop::Cart#price"]
    inclusive = callgrind("out.callgrind", "total", "--inclusive=yes")
    assert_equal price["total_ns"], inclusive["app.rb:Shop::Cart#price"]
  end

  def test_callgrind_names_a_required_file
    write("lib/part.rb", "1")
    record("require './lib/part'")
    assert_match(%r{^fn=\S+ <top \(required\)> lib/part.rb$}, read(export("callgrind")))
  end

  def test_callgrind_has_lines_and_positions
    source = "def twice(x)\n  x + x\nend\n7.times { twice(1) }"
    record(source, mode: :count)
    body = read(export("callgrind"))[/^fn=\S+ Object#twice\n(.*?)\n\n/m, 1]
    assert_equal ["0x0 2 7", "0x2 2 7", "0x4 2 7", "0x6 3 7"], body.lines(chomp: true)
    assert_match(/^ *21 .* x \+ x$/, run_command!("callgrind_annotate", "out.callgrind"))
  end

  def test_pprof_agrees_with_the_report
    record(SHOP, allocations: 1)
    rows = methods_report
    top = pprof(export("pprof"))
    assert_equal sum(rows, "self_ns"), top.values.sum(&:first)
    assert_equal row(rows, "Shop::Cart#<=>")["self_ns"], top["Shop::Cart#<=>"].first
    assert_equal row(rows, "Shop::Cart#checkout")["total_ns"],
                 pprof("out.pprof", "-sample_index=total")["Shop::Cart#checkout"].last
    objects = pprof("out.pprof", "-sample_index=allocations", "-lines")
    assert_includes 300..320, objects["Shop::Cart#checkout app.rb:7"].last
  end

  def test_speedscope_agrees_with_the_report
    record(SHOP)
    rows = methods_report
    price = row(rows, "Shop::Cart#price")["total_ns"]
    stacks = speedscope(export("speedscope")).fetch("total time")
    assert_equal [elapsed(rows), price],
                 [stacks.values.sum, value(stacks) { _1.include?("Shop::Cart#price") }]

    # A timeline moves each event that ties by a nanosecond, and cannot settle negative sums.
    tracks = speedscope(export("chrome"))
    main = track(tracks, "main")
    assert_in_epsilon elapsed(rows), value(main) { _1.last != "(GC)" }, 0.01
    assert_in_epsilon sum(rows, "gc_ns"), track(tracks, "GC").values.sum, 0.01
    assert_includes main.keys, ["<main>", "Shop::Cart#checkout", "Kernel#sleep", "(waiting)"]
    assert_includes track(tracks, "GC").keys, ["major GC"]
  end

  def test_a_timeline_has_tracks_for_threads_fibers_and_the_gvl
    record(THREADS, mode: :calls)
    tracks = speedscope(export("chrome", "--uncorrected", "--max-frames", 1000))
    assert_includes track(tracks, "worker").keys.flatten, "Object#spin"
    refute_includes track(tracks, "main").keys.flatten, "Object#produce"
    assert_equal 1, tracks.keys.grep(/main: fiber/).size
    waits = tracks.select { |name, _| name.include?(": GVL") }.values.flat_map(&:values)
    assert_in_epsilon sum(methods_report, "gvl_ns"), waits.sum, 0.05
  end

  def test_a_timeline_keeps_the_longest_slices_and_charges_no_suspended_fiber
    record(THREADS, mode: :calls)
    events = JSON.parse(read(export("chrome", "--uncorrected", "--max-frames",
                                    1000)))["traceEvents"]
    assert_match(/merged [\d,]+ slices under/, @notes)
    assert_operator events.count { _1["ph"] == "B" }, :<=, 1000
    phases = events.filter_map { _1["ph"] if _1["name"] == "Object#produce" }
    assert_equal %w[B E B E], phases
  end

  def test_hostile_names_stay_whole
    record(HOSTILE, mode: :calls)
    drawn = flamegraph(export("folded"))
    assert_equal elapsed(methods_report), drawn["all"]
    assert_empty ["Object#semi:colon", "Object#ends in_12", 'Object#new\nline'] - drawn.keys
    costs = callgrind(export("callgrind"), "total", "--inclusive=yes")
    assert_empty [*SHOWN.map { "app.rb:#{_1}" }, '-odd\nfile.rb:Object#negative'] - costs.keys
    assert_empty read("out.callgrind").lines.grep(/\A(calls=\d+ )?0x\h+ -/)
    assert_empty SHOWN - pprof(export("pprof")).keys
  end

  def test_hostile_names_stay_whole_in_speedscope
    record(HOSTILE, mode: :calls)
    %w[speedscope chrome].each do |format|
      shown = speedscope(export(format))
      assert_empty SHOWN - shown.values.flat_map(&:keys).flatten
    end
  end

  def test_a_deep_stack_is_cut_and_keeps_its_total
    record(DEEP, mode: :calls, env: BIG_STACK)
    total = elapsed(methods_report)
    assert_equal total, callgrind(export("callgrind"), "total").except("PROGRAM TOTALS").values.sum
    assert_equal total, pprof(export("pprof"), "-sample_index=total").values.sum(&:first)
    assert_equal total, flamegraph(export("folded"))["all"]
    assert_match(/merged 9,0\d\d frames into their callers at depth 1,000/, @notes)
    assert_operator read(export("speedscope", "--max-frames", 0)).scan('"O"').size, :>, 10_000
  end

  def test_a_deep_stack_opens_in_speedscope
    record(DEEP, mode: :calls, env: BIG_STACK)
    total = elapsed(methods_report)
    assert_equal total, speedscope(export("speedscope"))["total time"].values.sum
    main = track(speedscope(export("chrome")), "main")
    assert_in_epsilon total, value(main) { _1.last != "(GC)" }, 0.02
    assert_equal 1001, main.keys.map(&:size).max
  end

  def test_filters_keep_the_total
    record(SHOP)
    { %w[--exclude Shop::Cart#price] => ->(stack) { !stack.include?("Shop::Cart#price") },
      %w[--depth 2] => ->(stack) { stack.grep_v(/\A\(/).size <= 2 },
      %w[--clock cpu] => ->(stack) { !stack.include?("(waiting)") } }.each do |flags, rule|
      stacks = folded(*flags)
      assert_equal elapsed(methods_report(*flags)), stacks.values.sum
      assert stacks.keys.all?(&rule), flags.join(" ")
    end
    refute_includes read(export("chrome", "--exclude", "Shop::Cart#price")), "#price"
  end

  def test_merging_keeps_the_total
    record(SHOP)
    small = folded("--max-frames", 20, "--measure", "running")
    assert_equal sum(methods_report, "self_ns"), small.values.sum
    assert_operator small.keys.flatten.grep_v(/\A\(/).size, :<=, 20
    assert_match(/merged \d+ of the lightest call paths/, @notes)
  end

  def test_threads_can_be_kept_apart
    record(THREADS, mode: :calls)
    roots = folded("--per", "thread").keys.select { _1.include?("Object#spin") }.map(&:first).uniq
    assert_equal 2, roots.size
    assert_equal 1, roots.grep(/worker/).size
  end

  def test_each_mode_exports_what_it_has
    { count: %w[count], sample: %w[self_ns waiting_ns gvl_ns], gc: %w[gc_ns] }.each do |mode, keys|
      record("#{SHOP}Shop::Cart.new.price(27)", mode: mode)
      expected = sum(tool_csv("report"), *keys)
      assert_operator expected, :>, 0
      assert_equal expected, folded.values.sum
      assert_includes read(export("chrome")), '"major GC"' unless mode == :count
    end
  end

  def test_a_bad_selection_leaves_the_output_alone
    record("1")
    write("trace.json", "earlier")

    assert_equal 1, tool("export", "-f", "chrome", "--mark", "none", "-o", "trace.json").code
    assert_equal "earlier", read("trace.json")
  end

  def test_mistakes_are_explained
    record("1", mode: :count)
    { [] => [2, /needs --format folded\|speedscope\|callgrind\|pprof\|chrome/],
      %w[--format chrome] => [1, /record with --mode trace/],
      %w[--format folded --measure running] => [1, /running time cannot be made/],
      %w[--format folded -o yarv-prof.dat] => [1, /is a recording/],
      %w[--format pprof -o /dev/full] => [1, /No space left/] }.each do |flags, (code, message)|
      result = tool("export", *flags)
      assert_equal code, result.code
      assert_match message, result.err
    end
    record("1")
    assert_match(/--allocations/, tool("export", "--format", "pprof", "--measure", "bytes").err)
  end
end
