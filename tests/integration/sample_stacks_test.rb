# frozen_string_literal: true

require_relative "support/sampler_test_case"

# Where samples fall: on stacks that existed, and on the lines that ran.
class SampleStacksTest < SamplerTestCase
  LOOPS = <<~RUBY
    def hot(n, list = [1, 2, 3])
      i = s = 0
      while i < n
        s = (s + i * i) % 1021 + list[i % 3] * s % 7 + list[s % 3] * i % 11
        i += 1
      end
    end
    40.times { hot(100) }
  RUBY

  test_each_jit("has only stacks that existed") do |flags|
    record(<<~RUBY, mode: :sample, rate: 10_000, flags: flags)
      LIST = [1, 2, 3]
      def one = LIST.max
      def two = LIST.min.abs + LIST.count
      def both(i = 0) = (one && two && i += 1 while i < 1000)
      for_cpu(0.3) { both }
    RUBY
    folded = tool!("export", "--format", "folded", "-o", "-")
    paths = folded.lines.map { _1[/.* /].strip.split(";") }
    callers = paths.flat_map { _1.each_cons(2).to_a }.group_by(&:last)

    { "Array#max" => "one", "Array#min" => "two", "Array#count" => "two" }.each do |callee, name|
      assert_equal ["Object##{name}"], callers.fetch(callee).map(&:first).uniq
    end
  end

  test_each_jit("puts a loop's time on its own lines") do |flags|
    record("#{LOOPS}for_cpu(0.3) { hot(50_000) }", mode: :sample, rate: 5000, flags: flags)
    lines = cpu_by_line(1..7)

    assert_operator lines[4], :>, 0.6 * lines.values.sum
    assert_operator lines[1] + lines[2], :<, 0.02 * lines.values.sum
  end

  test_each_series("finds the lines of code that was compiled before the recording") do
    skip_without_yjit
    ruby!(<<~RUBY, flags: %w[--yjit])
      #{LOOPS}File.rename(YarvProf.profile(mode: :sample) { for_cpu(0.3) { hot(10_000) } }, "yarv-prof.dat")
    RUBY
    lines = cpu_by_line(1..7)

    assert_operator lines[4], :>, 0.6 * lines.values.sum
  end

  # The interpreter's pc names the line before a jump's target until the next instruction begins.
  test_each_series("gives next to nothing to a branch that is never taken") do
    record(<<~RUBY, mode: :sample, rate: 10_000)
      def pick(bits, i = 0)
        while i < 1000
          if bits[i] == 2
            raise "never"
          elsif bits[i] == 0
            i += 1
          else i += 1
          end
        end
      end
      for_cpu(0.3) { pick(Array.new(1000) { rand(2) }) }
    RUBY
    lines = cpu_by_line(1..10)

    assert_operator lines[4], :<, 0.01 * lines.values.sum
  end

  test_each_series("gives YJIT's compiler a method, a line and an instruction of its own") do
    skip_without_yjit
    record(<<~RUBY, mode: :sample, rate: 5000, flags: %w[--yjit --yjit-call-threshold=1])
      def fresh = eval("->(a) { \#{'a = a.abs + 1 if a > 0;' * 100} }").call(1)
      for_cpu(0.3) { fresh }
    RUBY
    times = { "method" => "", "insn" => "", "line" => ":0" }.map do |view, suffix|
      row(tool_csv("report", "--by", view), "(YJIT compiler)#{suffix}")["self_ns"]
    end

    assert_whole
    assert_operator times.first, :>, 0
    assert_equal [times.first] * 3, times
  end

  test_each_series("never makes compiled code exit") do
    skip_without_yjit
    result = ruby!(<<~RUBY, flags: %w[--yjit-stats=quiet])
      #{LOOPS}def both = hot(100_000) || sleep(0.001) || ("a" * 100_000).sum
      def exits = RubyVM::YJIT.runtime_stats.sum { |name, n| name.match?(/interrupt/) ? n : 0 }
      40.times { both }
      YarvProf.profile(mode: :sample, rate: 10_000) { p(-exits + (100.times { both } && exits)) }
    RUBY

    assert_equal "0\n", result.out
  end

  # No frame is pushed by the interpreter, and deep stacks that differ soon fill the buffer.
  { "waits" => ["sleep(0.0002)", :wall], "works" => ["TEXT.sum", :cpu] }.each do |kind, how|
    test_each_series("tells methods apart in compiled code that only #{kind} in C") do
      skip_without_yjit
      ruby!(<<~RUBY, flags: %w[--yjit])
        TEXT = "a" * 1_000_000
        def one = #{how.first}
        def two = #{how.first}
        def both(n) = (one && two while (n -= 1) > 0)
        def deep(n, &) = n == 0 ? yield : deep(n - 1, &)
        40.times { both(2) }
        File.rename(deep(2000) { YarvProf.profile(mode: :sample) { both(800) } }, "yarv-prof.dat")
      RUBY
      rows = methods_in("--clock", how.last.to_s)
      less, more = %w[one two].map { row(rows, "Object##{_1}")["total_ns"] }.sort

      assert_operator more, :<, 3 * less
    end
  end

  test_each_jit("reads stacks that are changing") do |flags|
    record(<<~RUBY, mode: :sample, rate: 20_000, flags: flags)
      require "continuation"
      def escape = [1].each { [2].each { [3].each { binding } } }
      def callcc = proc {} unless respond_to?(:callcc, true) # as under AddressSanitizer
      def again(n = 0) = (k = callcc { _1 }; k.call(k) if (n += 1) < 5)
      def deep(n) = n == 0 ? work(1000) : [n].each { deep(n - 1) }
      def overflow = [1].each { overflow }
      def doomed = Class.new { eval "def m = work(100)" }.new.m
      for_cpu(0.1) { [1].each { [2].each { proc {} } } && escape && again }
      for_cpu(0.1) { Fiber.new { Fiber.yield(deep(5)) }.tap(&:resume).resume }
      for_cpu(0.1) { begin; deep(500); Fiber.new { overflow }.resume; rescue SystemStackError; end }
      GC.auto_compact = true
      for_cpu(0.2) { 20.times { doomed } && GC.start }
    RUBY

    assert_whole
    assert_includes names_in, "Object#deep"
  end

  test_each_series("samples Ractors that collect each other's code") do
    record(<<~RUBY, mode: :sample, rate: 10_000)
      def churn = for_cpu(0.2) { eval("->{ Array.new(500) { 'a' * 50 } }").call }
      Array.new(3) { Ractor.new { churn } }.each(&:take)
    RUBY
    threads = tool_csv("report", "--by", "thread").reject { _1["name"] == "main" }

    assert_whole
    assert_equal([true] * 3, threads.map { _1["samples"] > 10 })
  end

  private

  def cpu_by_line(lines)
    rows = tool_csv("report", "--by", "line", "--clock", "cpu").select { _1["path"] == "app.rb" }
    lines.to_h { |line| [line, rows.select { _1["line"] == line }.sum { _1["self_ns"] }] }
  end
end
