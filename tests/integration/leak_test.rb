# frozen_string_literal: true

require_relative "support/recorder_test_case"

# Memory and descriptors stay flat, however much comes and goes.
class LeakTest < RecorderTestCase
  # What malloc and the writer's buffers may still take after the first stretch.
  SLACK_KB = 4096

  test_each_series("leaks nothing in 1000 recordings") do
    assert_flat(<<~RUBY, 1000, env: {})
      File.delete(YarvProf.profile(mode: #{MODES}[i % 5], bufsize: "256k") { work(100) })
    RUBY
  end

  test_each_series("leaks nothing for 1000 threads") do
    assert_flat("Thread.new { work(1) }.join", 1000)
    assert_equal 1200, steps
  end

  test_each_series("leaks nothing for 500 Ractors") do
    assert_flat("Ractor.new { work(1) }.take; GC.start if i % 20 == 0", 500)
    assert_equal 600, steps
  end

  test_each_series("leaks nothing for 100000 fibers") do
    assert_flat("Fiber.new { work(1) }.resume", 100_000)
    assert_equal 120_000, steps
  end

  # The table of ids grows to its limit of 8 MB, and has the last one beside it as it does.
  test_each_series("leaks nothing for 100000 evals") do
    assert_flat("eval('work(1)')", 100_000, slack_kb: SLACK_KB + 12_288)
    assert_equal 120_000, steps
  end

  test_each_series("stays flat in a long trace") do
    assert_flat("work(10_000)", 500)
  end

  test_each_series("stays flat as a flight recorder") do
    assert_flat("work(10_000)", 500, env: recorder_env(bufsize: "256k", keep_last: "256k"))
  end

  private

  # Runs the code `count` times, after a fifth as many to warm up.
  def assert_flat(code, count, env: recorder_env(bufsize: "256k"), slack_kb: SLACK_KB)
    growth_kb, opened = ruby!(<<~RUBY, env: env).out.split.map(&:to_i)
      def stretch(count)
        count.times { |i| #{code.chomp} }
        GC.start
        [resident_kb, descriptors]
      end
      before = stretch(#{count / 5})
      puts stretch(#{count}).zip(before).map { _1 - _2 }
    RUBY

    assert_operator growth_kb, :<, slack_kb
    assert_equal 0, opened
  end
end
