# frozen_string_literal: true

require_relative "views_helper"

# Programs for which profilers tend to give wrong figures.
class NumbersTest < IntegrationTest
  include ViewsHelper

  # Defines the test for both modes that record every call.
  def self.test_calls(name, source, &block)
    %i[trace calls].each do |mode|
      test_each_series("#{name} in #{mode} mode") do
        record(source, mode: mode)
        instance_exec(&block)
        assert_views_agree(views: mode == :trace ? %w[method line] : %w[method])
      end
    end
  end

  test_calls "recursion counts once", <<~RUBY do
    def direct(n) = n < 2 ? n : direct(n - 1) + direct(n - 2)
    def through(n) = n > 0 && 2.times { through(n - 1) }
    direct(15)
    through(8)
  RUBY
    nodes = tree("--uncorrected")
    methods = report("method", "--uncorrected")
    { "Object#direct" => 1973, "Object#through" => 511 }.each do |name, calls|
      outermost = named(nodes, name).min_by { _1["depth"] }
      assert_equal [calls, outermost["total_ns"]], row(methods, name).values_at("count", "total_ns")
    end
    assert_equal 15, named(nodes, "Object#direct").size
  end

  test_calls "each inside each has two nodes", <<~RUBY do
    (1..10).each { (1..20).each { _1.to_s } }
  RUBY
    outer, inner = named(tree("--uncorrected"), "Range#each")
    assert_equal [1, 10], [outer["count"], inner["count"]]
    assert_includes 1...outer["total_ns"], inner["total_ns"]
  end

  test_calls "a method called from two lines has two nodes in call order", <<~RUBY do
    def leaf = nil
    def other = nil
    def run(late)
      leaf if late
      other
      leaf; leaf
    end
    [false, true].each { run(_1) }
  RUBY
    children = tree.select { _1["stack"][-2] == "Object#run" }
    assert_equal([["Object#other", 5, 2], ["Object#leaf", 6, 4], ["Object#leaf", 4, 1]],
                 children.map { _1.values_at("name", "line", "count") })
  end

  test_calls "methods that share a block keep their names", <<~RUBY do
    class Foo
      body = proc { 1 }
      %i[a b].each { define_method(_1, &body) }
    end
    100.times { Foo.new.a + Foo.new.b }
  RUBY
    methods = report("method")
    assert_equal([100, 100], %w[Foo#a Foo#b].map { row(methods, _1)["count"] })
  end

  test_calls "frames close when they are left early", <<~RUBY do
    def down(n, &) = n == 0 ? yield : [0].each { down(n - 1, &) }
    def after = nil
    200.times do
      begin
        down(5) { raise "left" }
      rescue RuntimeError
        after
      end
      catch(:out) { down(5) { throw :out } }
      down(5) { break }
      after
    end
  RUBY
    nodes = tree
    assert_equal([[["<main>", "Integer#times", "block in <main>", "Object#after"], 200]] * 2,
                 named(nodes, "Object#after").map { _1.values_at("stack", "count") })
    assert_operator nodes.map { _1["depth"] }.max, :<, 30
    assert_equal 3600, sum(named(nodes, "Object#down"), "count")
  end

  test_calls "clauses are part of their method", <<~RUBY do
    def tidy = nil
    def risky
      raise "failed"
    rescue RuntimeError
      tidy
      raise
    ensure
      tidy
    end
    3.times { risky rescue nil }
  RUBY
    nodes = tree
    assert_equal([["Object#risky", 5, 3], ["Object#risky", 8, 3]],
                 named(nodes, "Object#tidy").map { [_1["stack"][-2], _1["line"], _1["count"]] })
    assert_equal 3, row(nodes, "Object#risky")["count"]
    assert_empty names(nodes).grep(/rescue|ensure/)
  end

  test_calls "fibers have their own stacks and one view", <<~RUBY do
    def step = Fiber.yield
    def produce(out) = 3.times { out << _1 }
    10_000.times { Fiber.new { step }.tap(&:resume).resume }
    numbers = Enumerator.new { produce(_1) }
    numbers.next
    sleep 0.02
    2.times { numbers.next }
  RUBY
    nodes = tree
    assert_equal [["block (2 levels) in <main>", "Object#step"], 10_000],
                 row(nodes, "Object#step").values_at("stack", "count")
    refute_includes row(nodes, "Object#produce")["stack"], "<main>"
    assert_equal 0, row(nodes, "Object#produce")["total_waiting_ns"]
    assert_predicate row(nodes, "Kernel#sleep")["waiting_ns"], :positive?
  end

  test_calls "waiting is apart from running", <<~RUBY do
    def spin(seconds)
      stop = Process.clock_gettime(Process::CLOCK_MONOTONIC) + seconds
      "x" * 50_000 while Process.clock_gettime(Process::CLOCK_MONOTONIC) < stop
    end
    reader, writer = IO.pipe
    worker = Thread.new { spin(0.02); sleep 0.02; writer.close; sleep 0.02 }
    reader.read
    worker.join
    rival = Thread.new { 3.times { spin(0.002); Thread.pass } }
    3.times { spin(0.002); Thread.pass }
    rival.join
  RUBY
    methods = report("method")
    waits = %w[IO#read Thread#join Kernel#sleep]
    waits.each { assert_predicate row(methods, _1)["waiting_ns"], :positive?, _1 }
    refute_includes waits, methods.first["name"]
    assert_predicate row(methods, "Thread.pass")["gvl_ns"], :positive?
    on_cpu = report("method", "--clock", "cpu")
    assert_equal [0, 0], [sum(on_cpu, "waiting_ns"), sum(on_cpu, "gvl_ns")]
  end

  test_calls "GC time is apart and goes to whoever triggered it", <<~RUBY do
    def litter = 5.times { "x" * 3 }
    def quiet = 1 + 1
    GC.stress = true
    litter
    GC.stress = false
    quiet
  RUBY
    methods = report("method")
    assert_equal row(methods, "String#*")["gc_ns"], row(tree, "String#*")["total_gc_ns"]
    assert_equal 0, row(tree, "String#*").then { _1["total_ns"] - _1["self_ns"] }
    assert_predicate row(methods, "String#*")["gc_ns"], :positive?
    assert_equal 0, row(methods, "Object#quiet")["total_gc_ns"]
  end

  test_each_series "a recording can start deep and end shallow" do
    assert_success ruby(<<~RUBY)
      def leaf = nil
      def down(n) = (n == 0 ? YarvProf.start(out: "out") : down(n - 1); leaf)
      down(20)
      leaf
      File.rename(YarvProf.end, "yarv-prof.dat")
    RUBY
    nodes = tree
    assert_equal [0] * 21, named(nodes, "Object#down").map { _1["count"] }
    assert_equal((2..23).to_a, named(nodes, "Object#leaf").map { _1["depth"] }.sort)
    assert_views_agree
  end

  LIBRARIES = <<~'RUBY'
    require "erb"
    require "optparse"
    require "pp"
    require "rdoc"
    require "rdoc/markdown"
    def work
      RDoc::Markdown.parse("# Title\n\nSome *text* and `code`.\n\n* one\n* two\n")
      ERB.new("<% 3.times do |i| %><%= i %><% end %>").result
      OptionParser.new { _1.on("-n N", Integer) }.parse(%w[-n 3 file])
      PP.pp({ list: (1..50).to_a, nested: { text: "x" * 90 } }, +"", 40)
    end
    work
  RUBY

  # TracePoint doesn't see Ruby's built-in methods the same way in every version.
  def library_calls(rows)
    rows.select { _1["path"].start_with?("/") && !_1["name"].start_with?("block ", "<") }
        .group_by { "#{_1['path']}:#{_1['line']}" }.transform_values { sum(_1, "count") }
  end

  test_each_series "call counts equal TracePoint's on real libraries" do
    expected = JSON.parse(assert_success(ruby(<<~RUBY, gems: true)).out)
      #{LIBRARIES}
      calls = Hash.new(0)
      TracePoint.new(:call) { calls["\#{_1.path}:\#{_1.lineno}"] += 1 }.enable { work }
      require "json"
      puts calls.select { |place, _| place.start_with?("/") }.to_json
    RUBY
    assert_operator expected.size, :>, 100
    %i[count calls trace].each do |mode|
      assert_success ruby(<<~RUBY, gems: true)
        #{LIBRARIES}
        YarvProf.start(out: "out", mode: :#{mode})
        work
        File.rename(YarvProf.end, "yarv-prof.dat")
      RUBY
      assert_equal expected, library_calls(report("method")), mode
    end
    assert_views_agree
    assert_views_agree "--clock", "cpu", "--exclude", "RDoc"
    methods = report("method")
    instructions = report("insn")
    assert_equal sum(methods, "instructions"), sum(instructions, "count")
    assert_in_delta sum(methods, "self_ns"), sum(instructions, "self_ns"), 2
  end

  %i[trace calls gc].each do |mode|
    test_each_series "allocations equal GC's count in #{mode} mode" do
      result = assert_success ruby(<<~RUBY)
        class Point; end
        def allocated = GC.stat(:total_allocated_objects)
        def work
          before = allocated
          1000.times { Point.new }
          Thread.new { sleep 0.001 }.tap { 30_000.times { |i| [i.to_s, { i => proc {} }] } }.join
          eval("->(x) { x.succ }").call(1)
          allocated - before
        end
        allocated
        YarvProf.start(out: "out", mode: :#{mode}, allocations: true)
        print(work)
        File.rename(YarvProf.end, "yarv-prof.dat")
      RUBY
      objects = report("alloc")
      assert_equal [1000, 40_000], row(objects, "app.rb:5 Point").values_at("count", "bytes")
      assert_equal sum(objects, "count"), sum(report("method"), "allocations")
      inside = objects.reject { _1["path"] == "app.rb" && !_1["line"].between?(5, 7) }
      assert_equal Integer(result.out), sum(inside, "count")
    end
  end
end
