# frozen_string_literal: true

require_relative "support/recorder_test_case"

# count mode.
class CountTest < RecorderTestCase
  PROGRAM = <<~RUBY
    require "optparse"
    parser = OptionParser.new { |o| o.on("-n N", Integer); o.on("--[no-]wide") }
    20.times { parser.parse(%w[-n 3 --wide]); parser.parse(%w[--bad]) rescue parser.help }
    numbers = Enumerator.new { |out| 9.times { out << _1 } }
    loop { catch(:skip) { numbers.next.odd? ? throw(:skip) : eval("work(3)") } }
    Thread.new { work(100) }.join
    def options(first = 1, second = nil) = (first; second)
    options; options(1); options(1, 2)
    tries = 0
    begin; tries += 1; raise "again" if tries < 3; rescue; retry; ensure; tries = nil; end
    [1, :a, "b", nil].each { case _1 when 1 then next when :a then 2 when "b" then nil end }
    TracePoint.new(:line) {}.enable { work(2) }
    { one: :two, two: :three, three: nil }.each do |name, other|
      Object.define_method(name) do |n|
        n.times { send(other, _1) if other; Fiber.yield if $pausing }
        Integer("x") rescue work(n)
      end
    end
    one(5)
    $pausing = true
    fibers = %i[one two three].map { |name| Fiber.new { send(name, 4) } }
    fibers.each(&:resume).select!(&:alive?) until fibers.empty?
    3.times { |n| Class.new { def go(n) = n.times { nil } }.set_temporary_name("c\#{n}").new.go(n) }
    GC.start
    Process.wait(fork { work(5) })
  RUBY

  test_each_series("agrees exactly with trace") do
    %w[count trace].each { record(PROGRAM, file: "#{_1}.dat", mode: _1) }

    { "insn" => %w[name count], "method" => %w[name path line count instructions],
      "line" => %w[name instructions], "file" => %w[name instructions] }.each do |view, columns|
      counted, traced = %w[count.dat trace.dat].map { counts(_1, view, columns) }

      refute_empty counted
      assert_equal [[], []], [counted - traced, traced - counted], view
    end
  end

  test_each_series("gives each method its own part of shared bytecode") do
    define = "{ a: 1, b: 1000 }.each { |m, n| Object.define_method(m, &Ractor.make_shareable(" \
             "nil.instance_exec(n) { |k| proc { i = 0; i += 1 while i < k } })) }"
    programs = ["a; b; a", "a; [Ractor.new { b }, Ractor.new { a }].each(&:take)"]
    alone, with_ractors = programs.map do |program|
      rows = methods_in(record("#{define}; #{program}", mode: :count))
      %w[Object#a Object#b].map { |name| row(rows, name)["instructions"] }
    end

    fixed = series < "4.0" ? 10 : 9 # a block began with a nop
    assert_equal [[2 * (fixed + 8), fixed + (8 * 1000)]] * 2, [alone, with_ractors]
  end

  EXACT_MODES.each do |mode|
    test_each_series("leaves a leaf built-in to its caller in #{mode} mode") do
      record("def ask(n) = n.even?; 1000.times { ask(_1); _1.send(:odd?) }; (1..9).map(&:zero?)",
             mode: mode)

      assert_whole
      assert_empty names_in.grep(/even|odd|zero/)
      assert_equal 1000, calls("Object#ask")
    end
  end

  %w[calls gc].each do |mode|
    test_each_series("gives a leaf built-in's objects to its caller in #{mode} mode") do
      record("def flip(n) = n.send(:abs)\nx = -1e300; 100.times { flip(x) }", mode:, allocations: 1)

      assert_equal 100, row(tool_csv("report", "--by", "alloc"), "app.rb:1 Float")["count"]
    end
  end

  test_each_series("gives the same counts every time") do
    first, second = Array.new(2) { tool!("report", "--csv", record(PROGRAM, mode: :count)) }

    assert_match(/^opt_plus,\d+/, first)
    assert_equal first, second
  end

  test_each_series("has a size that follows the code") do
    short, long = [1, 3_000_000].map { File.size(record("work(#{_1})", mode: :count)) }

    assert_equal 3_000_000, steps
    # Not equal, since timers decide how often the counts are saved.
    assert_operator long, :<, 2 * short
  end

  test_each_series("annotates a method") do
    record("work(4321)", mode: :count)

    assert_match(/4,?321.*opt_plus/, tool!("annotate", "Object#step"))
  end

  test_each_series("counts up to each snapshot") do
    first, second = ruby!("2.times { work(10); puts YarvProf.snapshot }; work(10)",
                          env: recorder_env(mode: :count)).out.split

    assert_equal [10, 20, 30], [steps(first), steps(second), steps]
  end

  test_each_series("keeps its counts when an idle process is killed") do
    ruby(<<~RUBY, env: recorder_env(mode: :count))
      work(1234)
      sleep 0.05 until `#{TOOL} report --by method --csv 2> /dev/null`.include?("Object#step,1234,")
      Process.kill(:KILL, Process.pid)
    RUBY

    assert_equal 1234, steps
  end

  private

  # A trace also has rows that only took time. A Hash calls eql? when keys collide, which depends on
  # the process's random seed.
  def counts(file, view, columns)
    tool_csv("report", "--by", view, file).map { _1.fetch_values(*columns) }
                                          .reject { _1.last.zero? && _1[-2].to_i.zero? }
                                          .reject { _1.first.end_with?("#eql?") }
  end
end
