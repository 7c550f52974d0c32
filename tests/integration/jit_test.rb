# frozen_string_literal: true

require_relative "support/sampler_test_case"
require_relative "views_helper"

# Problems that are planted for YJIT, each beside a healthy twin. A program's guilty line ends in
# "# here".
class JitTest < SamplerTestCase
  include ViewsHelper

  def setup = skip_without_yjit

  # Returns the name of the guilty line's row. Ruby's start leaves garbage with finalizers, whose
  # interrupt would be one more exit, wherever it fell.
  def plant(source, *flags)
    record("GC.start; #{source}", mode: :sample, flags: ["--yjit", *flags])
    "app.rb:#{source.lines.index { _1.end_with?("# here\n") }&.succ}"
  end

  def totals(*options) = tool_json("jit", *options).to_h { [_1["name"], _1] }
  def first(view, *columns) = pluck(report(view), *columns).first

  def assert_healthy(source, *flags)
    plant(source, *flags)
    assert_empty(%w[exit invalidation miss].flat_map { report(_1) })
    refute_match(/FULL|--by (exit|invalidation)/, tool!("jit"))
  end

  OVERFLOW = <<~RUBY
    def add(a, b)
      c = a + 1
      c + b # here
    end
    (1..1000).each { add(_1, _1 > 300 ? STEP : 1) }
  RUBY

  test_each_series "an overflow's exits are counted at its line and instruction" do
    line = plant(OVERFLOW.sub("STEP", ((2**62) - 1).to_s))
    assert_equal [[line, 700, "opt_plus", "Object#add"]],
                 pluck(report("exit"), "name", "count", "instruction", "method")
    assert_match(/^Side exits +700$.*#{line} +opt_plus/m, tool!("jit"))
    FileUtils.mv(path("yarv-prof.dat"), path("slow.dat"))

    assert_healthy OVERFLOW.sub("STEP", "2")
    gate = %w[diff --by exit --fail-over 10]
    assert_success tool(*gate, "slow.dat", "yarv-prof.dat")
    failed = tool(*gate, "yarv-prof.dat", "slow.dat")
    assert_equal 1, failed.code
    assert_includes failed.err, "exits"
  end

  test_each_series "code that an exception resumed has exits, but returning from it is none" do
    plant(<<~RUBY)
      def step_for(i) = i > 400 ? 4_611_686_018_427_387_903 : 1
      def rescues(i) = (Integer("x") rescue i + step_for(i))
      def breaks(i) = [1].cycle { break i }
      def calls(i) = breaks(i) + step_for(i - 50)
      (1..500).each { rescues(_1); calls(_1) }
    RUBY
    assert_equal [["app.rb:2", 100], ["app.rb:4", 50]], pluck(report("exit"), "name", "count")
  end

  REDEFINITION = <<~RUBY
    class Cart; def rate = 1; def total = rate + 1; end
    cart = Cart.new
    (1..100).each do |i|
      Cart.define_method(:NAME) { i } # here
      (1..50).each { cart.total }
    end
  RUBY

  test_each_series "a redefinition is charged with the compiling that follows" do
    line = plant(REDEFINITION.sub("NAME", "rate"))
    assert_equal [[line, 99, "method", "Cart#rate"]],
                 pluck(report("invalidation"), "name", "count", "cause", "subject")
    assert_predicate first("invalidation", "compile_ns"), :positive?
    assert_healthy REDEFINITION.sub("NAME", "unused")
  end

  CONSTANT = <<~RUBY
    $VERBOSE = nil
    LIMIT = 1
    def limit = LIMIT + 1
    (1..100).each do |i|
      Object.const_set(:NAME, i) # here
      (1..USES).each { limit }
    end
  RUBY

  # With one use between changes, the value is never compiled in, and only the lookups cost code.
  test_each_series "a constant's invalidations are at the line that sets it" do
    %w[1 50].each do |uses|
      line = plant(CONSTANT.sub("NAME", "LIMIT").sub("USES", uses))
      assert_equal [[line, "constant", "LIMIT"]],
                   pluck(report("invalidation"), "name", "cause", "subject")
    end
    assert_healthy CONSTANT.sub("NAME", "UNUSED").sub("USES", "50")
  end

  SENDS = <<~RUBY
    shapes = Array.new(CLASSES) { |i| Object.const_set("Shape\#{i}", Class.new { def area(*) = 1 }).new }
    def measure(shape)
      shape.area # here
    end
    (1..100).each { shapes.each { |shape| measure(shape) } }
  RUBY

  test_each_series "a megamorphic send has the classes that compiled code does not check for" do
    line = plant(SENDS.sub("CLASSES", "20"))
    assert_equal [[line, "dynamic", "area"]], pluck(report("miss"), "name", "kind", "operand")
    assert_includes [15, 16], first("miss", "variety")
    assert_healthy SENDS.sub("CLASSES", "3")
  end

  test_each_series "many dynamic sends add up to YJIT's count, and are shared in proportion" do
    plant(<<~RUBY, "--yjit-stats=quiet")
      shapes = Array.new(500) { Class.new { def area(*) = 1 }.new }
      def once(shape) = shape.area
      def thrice(shape) = shape.area + shape.area + shape.area
      i = 0
      once(shapes[i % 500]) + thrice(shapes[i % 500]) while (i += 1) < 300_000
      announce "sends", RubyVM::YJIT.runtime_stats[:num_send_dynamic]
    RUBY
    once, thrice = counts(report("miss"), "app.rb:2", "app.rb:3")
    assert_includes 0...1024, Integer(read("sends")) - once - thrice
    assert_in_delta 3, thrice.fdiv(once), 0.3
  end

  FILLER = <<~RUBY
    (1..60).each do
      step = eval("->(s) { \#{'s = s.succ;' * 60} }", binding, __FILE__, __LINE__) # here
      (1..31).each { step.call("a") }
    end
    def hot(i = 0) = (i += 1 while i < 10_000)
    for_cpu(0.1) { hot }
  RUBY

  test_each_series "full memory has the line that filled it and the method that went without" do
    line = plant(FILLER, "--yjit-exec-mem-size=1")
    memory = totals["code_memory"]
    assert_equal [1, 2**20, line],
                 [*memory.values_at("count", "limit_bytes"), "#{memory['path']}:#{memory['line']}"]
    assert_operator memory["bytes"], :>, (2**20) * 0.9
    assert_equal %w[Object#hot memory_full], first("interpreted", "name", "reason")
    assert_includes tool!("jit"), "FULL since #{line}"

    assert_healthy FILLER.sub("1..60", "1..4"), "--yjit-exec-mem-size=1"
    assert_equal [0, nil], totals["code_memory"].values_at("count", "line")

    line = plant(FILLER, "--yjit-exec-mem-size=1", "--yjit-code-gc")
    assert_equal [line, "code_gc"], first("invalidation", "name", "cause")
  end

  test_each_series "each other cause has its line" do
    plant(<<~RUBY)
      LIST = []
      def use(i) = (binding if i == 0; "s".length + LIST.size + (i & 1))
      def warm = (1..100).each { use(_1) }
      warm; Ractor.new {}
      warm; "s".singleton_class
      warm; use(0)
      warm; class Integer; def &(other) = 0; end
      warm; TracePoint.new(:line) {}.enable {}
    RUBY
    expected = { "ractor" => 4, "operator" => 7, "tracing" => 8 }
    expected.merge!("singleton" => 5, "closure" => 2) unless series == "3.3"
    assert_empty expected.to_a - pluck(report("invalidation"), "cause", "line")
  end

  # Each method has the same loop, which spends most of its time in a helper of the VM's.
  TIERS = <<~'RUBY'
    LOOP = 't = "x" * 200; n = 0; while n < limit; u = "#{t}#{t}"; n += 1; end'
    eval "def compiled(limit) = (#{LOOP})"
    eval "def exits(limit, big) = (big + 1; #{LOOP})"
    eval "def few_calls(limit) = (#{LOOP})"
    eval "def too_large(limit) = (#{LOOP}; [#{'limit,' * 200}])"
    eval "def jit_off(limit) = (#{LOOP})"
    eval "def traced(limit) = (#{LOOP})"
    def in_c = ("ab" * 10_000).count("a")
    for_cpu(0.1) { jit_off(1000) }
    RubyVM::YJIT.enable
    (1..50).each { compiled(2); exits(2, 1) }
    for_cpu(0.1) { compiled(1000) }
    for_cpu(0.1) { exits(1000, 2**62 - 1) }
    for_cpu(0.1) { too_large(1000) }
    for_cpu(0.1) { in_c }
    (1..5).each { few_calls(100_000) }
    TracePoint.new(:call) {}.enable(target: method(:traced))
    for_cpu(0.1) { traced(1000) }
  RUBY

  def share(row, column) = row[column].fdiv(row.values_at(*%w[compiled_ns interpreted_ns c_ns]).sum)

  test_each_series "time goes to the kind of code that ran, with the interpreter's reason" do
    record(TIERS, mode: :sample)
    rows = report("tier", "--clock", "cpu")
    assert_operator share(row(rows, "Object#compiled"), "compiled_ns"), :>, 0.8
    assert_operator share(row(rows, "Object#in_c"), "c_ns"), :>, 0.8
    %w[exits few_calls too_large jit_off traced].each do |reason|
      method = row(rows, "Object##{reason}")
      assert_equal reason, method["reason"]
      assert_operator share(method, "interpreted_ns"), :>, 0.8, reason
    end

    whole = %w[self_ns gc_ns].sum { sum(report("method"), _1) }
    parts = totals.values_at(*%w[compiled interpreter compiler c gc])
    assert_in_delta whole, sum(parts, "ns"), whole / 1000
    assert_equal %w[compiled interpreter compiler c gc code_memory], totals("--from", "1ms").keys
  end

  test_each_series "the return addresses that compiled code leaves behind are not taken for it" do
    plant(<<~RUBY)
      def spill(big, n = 0) = (big + big; (big + big + n) & big while (n += 1) < 1000)
      (1..50).each { spill(1) }
      for_cpu(0.3) { spill(2**62 - 1) }
    RUBY
    assert_operator share(row(report("tier"), "Object#spill"), "compiled_ns"), :<, 0.04
  end

  STATS = %w[--yjit-stats=quiet --yjit-call-threshold=5].freeze
  LIBRARIES = <<~'RUBY'
    %w[erb optparse psych pp time ripper tsort].each { require _1 }
    source = File.read($LOADED_FEATURES.grep(/\/erb\/compiler\.rb/).first)
    40.times do |i|
      data = { "at" => Time.parse("2020-01-0#{i % 9 + 1}"), "tokens" => Ripper.tokenize(source).first(20) }
      Psych.unsafe_load(Psych.dump(data)).pretty_inspect
      ERB.new("<% data.each do |k, v| %><%= k %><% end %>").result(binding)
      OptionParser.new { _1.on("-n N", Integer) }.parse(["-n", "x"]) rescue nil
    end
  RUBY

  test_each_series "totals on real libraries are those of --yjit-stats" do
    before, after = JSON.parse(ruby!(<<~RUBY, flags: STATS, gems: true).out)
      require "json"
      before = RubyVM::YJIT.runtime_stats
      YarvProf.start(mode: :sample, out: "out")
      #{LIBRARIES}
      File.rename(YarvProf.stop, "yarv-prof.dat")
      print JSON.generate([before, RubyVM::YJIT.runtime_stats].map { _1.select { |_, n| Integer === n } })
    RUBY
    stats = after.to_h { |name, count| [name, count - before[name]] }
    exits = Hash.new(0)
    report("exit").each { exits["exit_#{_1['instruction']}"] += _1["count"] }

    assert_operator stats["side_exit_count"], :>, 10
    assert_operator stats["invalidation_count"], :>, 10
    # YJIT gives an exit from a stub no instruction, and leaves it out of its total.
    from_stubs = stats.delete("exit_from_branch_stub")
    surplus = stats.filter_map { |name, count| exits[name] - count if name.start_with?("exit_") }
    assert_equal [0, from_stubs], [surplus.min, surplus.sum]
    assert_equal [stats["side_exit_count"] + from_stubs, stats["invalidation_count"]],
                 pluck(totals.values_at("exits", "invalidated_blocks"), "count")
  end

  test_each_series "Ractors, forks and a second recording each count their own" do
    file = ruby!(<<~RUBY, flags: %w[--yjit]).out.lines.last.chomp
      def overflow(n) = (1..n).each { |i| i + 4_611_686_018_427_387_903 }
      def redefine = (1..10).each { eval "def rate = 1"; (1..50).each { rate } }
      overflow(100); redefine
      %w[first second].each do |out|
        YarvProf.start(mode: :sample, out:)
        Process.wait(fork { overflow(1000); redefine })
        redefine
        Process.wait(fork { Array.new(2) { Ractor.new { overflow(100) } }.each { _1.respond_to?(:take) ? _1.take : _1.join } })
        puts YarvProf.stop
      end
    RUBY
    assert_equal 1200, row(report("exit", file), "app.rb:1")["count"]
    redefinitions = report("invalidation", file).select { _1["subject"] == "Object#rate" }
    assert_equal 20, sum(redefinitions, "count")
  end

  def test_it_says_what_a_recording_lacks
    old = File.expand_path("../fixtures/format-1/sample.dat", __dir__)
    {
      /--mode sample/ => record("1", file: "count.dat", mode: :count, flags: %w[--yjit]),
      /no JIT was on.*--yjit/ => record("1", file: "plain.dat", mode: :sample),
      /record it again/ => old
    }.each do |advice, file|
      [%w[jit], *%w[tier exit invalidation].map { ["report", "--by", _1] }].each do |command|
        result = tool(*command, file)
        assert_equal 1, result.code
        assert_one_line advice, result.err
      end
    end
  end
end
