# frozen_string_literal: true

require_relative "support/recorder_test_case"

# Inline cache misses: report --by miss, annotate and diff.
class MissesTest < RecorderTestCase
  # Each of these is healthy with a SICK of 0.
  CALLS = <<~RUBY
    kinds = Array.new(20) { Object.const_set("Kind\#{_1}", Class.new { def area = 1 }) }
    $things = Array.new(20) { kinds[_1 * SICK].new }
    def measure(thing)
      thing.area
    end
    def turn = $things.each { measure(_1) }
    50.times { turn }
  RUBY
  SHAPES = <<~RUBY
    class Bag
      def initialize(odd) = odd ? (@a = 1; @b = 2) : (@b = 2; @a = 1)
      def first = @a
    end
    bags = Array.new(2) { Bag.new(_1 * SICK == 1) }
    500.times { bags.each(&:first) }
  RUBY
  CONSTANTS = <<~RUBY
    LIMIT = 1
    def limit = LIMIT
    1000.times do
      limit
      Module.new.const_set(SICK == 1 ? :LIMIT : :OTHER, 2)
    end
  RUBY

  def count(code, sick: 1, **options) = record("SICK = #{sick};#{code}", mode: :count, **options)
  def gate(*args) = tool("diff", "--fail-over", 5, *args)
  def misses(*args) = tool_json("report", "--by", "miss", *args)
  def brief(row) = row.values_at("name", "kind", "operand", "count", "rate")
  def count_at(name, *args) = row(misses(*args), name)["count"]

  def totals
    counts = tool!("report", "--by", "miss").lines.last.delete(",").scan(/(\d+) (\w+)/)
    counts.to_h { |count, kind| [kind, Integer(count)] }
  end

  test_each_series("finds a call that meets many classes") do
    [{}, { stacks: 1 }].each do |options|
      count(CALLS, **options)

      assert_equal [["app.rb:4", "call", "area", 1000, 100]], misses.map { brief(_1) }
      assert_equal 20, misses.first["variety"]
      assert_includes misses.first["details"], "Kind19=50"
    end
  end

  test_each_series("finds a variable that meets two shapes") do
    count(SHAPES)

    assert_equal [["app.rb:3", "ivar", "@a", 1000, 100]], misses.map { brief(_1) }
    assert_includes tool!("report", "--by", "miss"), "2 shapes: Bag @a @b, Bag @b @a\n"
  end

  test_each_series("finds a constant, and the line that clears its cache") do
    count(CONSTANTS)

    assert_equal ["app.rb:2", "constant", "LIMIT", 1000, 100], brief(misses.first)
    assert_equal "cleared by app.rb:5=999; not cached=1", misses.first["details"]
  end

  test_each_series("reports nothing of healthy programs") do
    [CALLS, SHAPES, CONSTANTS, "#{CALLS}; 20.times { turn; GC.start }"].each do |program|
      count(program, sick: 0)

      assert_empty misses
      assert_operator totals["call"], :>, 0
    end
  end

  test_each_series("names classes that are too complex, singletons and missing methods") do
    count(<<~RUBY)
      class Wild; attr_reader :v0; def method_missing(name) = name; end
      last = Array.new(20) { |i| Wild.new.tap { _1.instance_variable_set("@v\#{i}", i) } }.last
      300.times { last.v0 }
      200.times { last.absent }
      100.times { Object.new.extend(Comparable).itself }
    RUBY

    assert_equal ["Wild (too complex)=300", "Wild=200", "#<Class:#<Object>>=99"],
                 misses.map { _1["details"] }
    assert_includes tool!("report", "--by", "miss"), "Too complex for any cache: Wild\n"
  end

  test_each_series("counts as many misses of constants as RubyVM.stat") do
    counted = ruby!(<<~RUBY).out
      vm, profiler = RubyVM, YarvProf
      profiler.start(mode: :count, out: "out")
      before = vm.stat(:constant_cache_misses)
      %w[optparse erb pp time].each { require _1 }
      OptionParser.new { _1.on("-n N", Integer) }.parse(%w[-n 3])
      20.times { ERB.new("<%= Time.parse('2020-01-01').pretty_inspect %>").result }
      print vm.stat(:constant_cache_misses) - before
      File.rename(profiler.end, "yarv-prof.dat")
    RUBY

    assert_operator Integer(counted), :>, 100
    assert_equal Integer(counted) + 1, totals["constant"], "File is looked up after the last stat"
  end

  test_each_series("keeps misses exact through forks, Ractors, freed code and moved classes") do
    count(<<~RUBY)
      def ask(n) = n.times { |i| (i.odd? ? 1 : :a).itself }
      ask(1000)
      Process.wait(fork { ask(200) })
      100.times do |i|
        kinds = Array.new(2) { Class.new.set_temporary_name("k\#{i}_\#{_1}").new }
        eval("proc { |o| o.itself }", nil, "made.rb").then { |ask| (kinds * 3).each(&ask) }
        GC.respond_to?(:compact) && i % 25 == 0 ? GC.compact : GC.start(full_mark: false)
      end
      Ractor.new { 3000.times { |i| (i.odd? ? 1 : :a).itself } }.take
    RUBY

    assert_equal [1200, 600, 3000], %w[app.rb:1 made.rb:1 app.rb:9].map { call_misses_at(_1) }
    assert_equal 200, row(misses, "made.rb:1")["variety"]
  end

  test_each_series("can stop while other Ractors name new shapes") do
    result = ruby!(<<~'RUBY', env: { "MALLOC_PERTURB_" => "165" })
      class Bag
        def initialize(last) = [*1..30, last].each { instance_variable_set("@v#{_1}", 1) }
        def first = @v1
      end
      BAGS = Ractor.make_shareable(Array.new(200) { Class.new(Bag).new(31 + _1 % 2) })
      3.times { Ractor.new { loop { BAGS.each { _1.first } } } }
      20.times { YarvProf.profile(mode: :count, out: "out") { sleep 0.001 } }
      exit!(0)
    RUBY

    assert_empty result.err
    assert_whole recordings("out/*.dat").last
  end

  def call_misses_at(name) = row(misses.select { _1["kind"] == "call" }, name)["count"]

  def test_a_snapshot_and_a_killed_process_have_their_misses
    program = "SICK = 1;#{CALLS}announce('snapshot', YarvProf.snapshot); turn; sleep"
    ruby(program, env: recorder_env(mode: :count)) do |pid|
      assert_equal 1000, count_at("app.rb:4", await("snapshot"))
      eventually("the timer to save them") { misses.dig(0, "count") == 1020 }
      Process.kill(:KILL, pid)
    end

    assert_equal 1020, count_at("app.rb:4")
  end

  def test_annotate_shows_misses_by_line_and_instruction
    count(CALLS)
    missed = tool_json("annotate", "measure").select { _1["misses"].positive? }

    assert_equal [["app.rb:4", 1000, nil], ["opt_send_without_block", 1000, 100]],
                 missed.map { _1.values_at("name", "misses", "miss_rate") }
    assert_match(/1,000 +4 +thing.area  # 20 classes: Kind1, /,
                 tool!("annotate", "--no-bytecode", "measure"))
  end

  def test_annotate_and_diff_have_what_yjit_hands_back
    skip_without_yjit
    { "few.dat" => 100, "many.dat" => 300 }.each do |file, times|
      record(<<~RUBY, file: file, mode: :sample, flags: ["--yjit"])
        def double(n) = n + n
        100.times { double(1) }
        #{times}.times { double(2**61) }
        SICK = 1;#{CALLS}
        def double(n) = 2 * n
      RUBY
    end
    listed = tool_json("annotate", "app.rb", "many.dat")
    exited = listed.select { _1["line"] == 1 && _1["exits"].positive? }

    assert_equal({ "app.rb:1" => 300, "opt_plus" => 300 },
                 exited.to_h { _1.values_at("name", "exits") })
    assert_equal count_at("app.rb:7", "many.dat"), row(listed, "app.rb:7")["misses"]
    assert_operator row(listed, "app.rb:12")["invalidations"], :>, 0
    assert_equal 1, gate("--by", "exit", "few.dat", "many.dat").code
    assert_success gate("--measure", "exits", "many.dat", "few.dat")
  end

  def test_diff_gates_on_misses
    count(CALLS, sick: 0, file: "well.dat")
    count(CALLS, file: "sick.dat")
    worse = gate("--by", "miss", "--json", "well.dat", "sick.dat")

    assert_equal 1, worse.code
    assert_equal [["app.rb:4", 1000]], JSON.parse(worse.out).map { _1.values_at("name", "change") }
    assert_equal 1, gate("--measure", "misses", "well.dat", "sick.dat").code
    assert_success gate("--by", "miss", "sick.dat", "well.dat")
    assert_match(/cannot compare misses/,
                 tool("diff", "--by", "file", "--measure", "misses", "well.dat", "sick.dat").err)
  end

  def test_filters_and_what_has_no_misses
    count(CALLS)

    assert_equal 1000, count_at("app.rb:4", "--include", "Object#measure")
    assert_empty misses("--exclude", "Object#measure")
    assert_match(/whole recording/, tool("report", "--by", "miss", "--thread", "main").err)
    [{ mode: :trace }, { mode: :count, misses: 0 }].each do |options|
      record("1", **options)

      assert_match(/has no cache misses/, tool("report", "--by", "miss").err)
    end
  end
end
