# frozen_string_literal: true

require_relative "support/recorder_test_case"

# sample mode. These ask only where samples fall; tests/bench measures how accurately.
class SampleTest < RecorderTestCase
  { "the interpreter" => [], "YJIT" => %w[--yjit --yjit-call-threshold=1] }.each do |name, flags|
    test_each_series("sees Ruby and C functions on all threads under #{name}") do
      skip_without_yjit if flags.any?
      record(<<~RUBY, mode: :sample, rate: 5000, flags: flags)
        def in_c(text = "a" * 1_000_000) = 100.times { text.sum }
        def in_ruby(i = 0) = (i += 1 while i < 10_000_000)
        Thread.new { in_ruby }.join
        in_c
      RUBY

      assert_whole
      %w[String#sum Object#in_ruby].each { assert_operator row(methods_in, _1)["self_ns"], :>, 0 }
      assert_match(/estimate/i, tool!("report"))
    end
  end

  test_each_series("leaves YJIT on") do
    skip_without_yjit
    result = ruby!(<<~RUBY, env: recorder_env(mode: :sample), flags: %w[--yjit])
      before = RubyVM::YJIT.runtime_stats[:inline_code_size]
      100.times { work(100) }
      p RubyVM::YJIT.runtime_stats[:inline_code_size] > before
    RUBY

    assert_equal ["true\n", false], [result.out, info["jit_suspended"]]
  end

  test_each_series("says whether a JIT was on") do
    skip_without_yjit
    late = "RubyVM::YJIT.enable; 100.times { work(1) }"
    { /No JIT was on/ => [:sample, ""], /YJIT was on/ => [:sample, late],
      /^# YJIT was on/ => [:gc, "", "--yjit"],
      /interpreter's times.*sample mode/m => [:calls, "", "--yjit"] }.each do |text, (mode, *run)|
      record(run.first, mode: mode, flags: run.drop(1))

      assert_match text, tool!("report")
    end
  end

  test_each_series("shows waits on the wall clock only") do
    record(<<~RUBY, mode: :sample)
      def nap = sleep(0.1)
      def stuck = Queue.new.pop
      Thread.new { stuck }
      nap
    RUBY
    wall = methods_in("--idle")

    %w[Object#nap Object#stuck].each { assert_operator row(wall, _1)["total_waiting_ns"], :>, 0 }
    assert_equal(0, methods_in("--clock", "cpu").sum { _1["waiting_ns"].to_i })
  end

  # The lines have no call or jump, so a sampler that waited for a safe point would never see them.
  test_each_series("is not biased to safe points") do
    lines = 2..41
    record(<<~RUBY, mode: :sample, rate: 10_000)
      def straight(a = 1)
      #{"a = (a + a + a + a + a + a + a + a) & 255\n" * lines.size}end
      limit = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + 0.2
      100.times { straight } while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < limit
    RUBY
    seen = tool_csv("report", "--by", "line").select { _1["self_ns"].positive? }

    assert_operator seen.count { lines.cover?(_1["line"]) }, :>, lines.size / 2
    assert_operator row(tool_csv("report", "--by", "insn"), "opt_plus")["self_ns"], :>, 0
  end
end
