# frozen_string_literal: true

require_relative "support/recorder_test_case"

# Threads, fibers and Ractors, under both schedulers.
class ThreadsTest < RecorderTestCase
  SCHEDULERS = { "native threads" => {}, "M:N threads" => { "RUBY_MN_THREADS" => "1" } }.freeze

  SCHEDULERS.to_a.product(MODES).each do |(scheduler, env), mode|
    test_each_series("records #{scheduler} in #{mode} mode") do
      record(<<~RUBY, mode: mode, env: env)
        queue = SizedQueue.new(2)
        reader, writer = IO.pipe
        threads = Array.new(8) do
          Thread.new { 10.times { work(100); queue << 1; sleep 0.0001; writer << "x"; Thread.pass } }
        end
        80.times { queue.pop; reader.read(1) }
        threads.each(&:join)
        GC.start
        Thread.new { Fiber.new { work(10); sleep }.resume }.tap { |t| Thread.pass until t.stop? }.kill
        Thread.new { work(1); sleep }.tap { |t| Thread.pass until t.stop? }
      RUBY

      assert_whole
      assert_equal 8011, steps if EXACT_MODES.include?(mode)
    end

    test_each_series("records Ractors on #{scheduler} in #{mode} mode") do
      record(<<~RUBY, mode: mode, env: env)
        5.times do
          Array.new(4) do
            Ractor.new { work(500); Array.new(5000) { +"" }; sleep 0.001; work(4500) }
          end.each(&:take)
          GC.start
        end
        Ractor.new(Ractor.current) { work(3); _1 << 1; sleep }
        Ractor.receive
      RUBY

      assert_whole
      assert_equal 100_003, steps if EXACT_MODES.include?(mode)
    end
  end

  # Their increments of MRI's count of allocations collide, until it has freed more than it made.
  test_each_series("has whole GC rows when Ractors allocate in parallel") do
    record(<<~RUBY, mode: :gc)
      5.times { Array.new(4) { Ractor.new { Array.new(50_000) { +"" }.size } }.each(&:take); GC.start }
    RUBY

    assert_whole
  end

  # Stock Ruby can hang or crash when several Ractors make threads or fibers, so these make none.
  SCHEDULERS.each do |scheduler, env|
    test_each_series("starts and stops among busy Ractors on #{scheduler}") do
      ruby!(<<~RUBY, env: env)
        ractors = Array.new(2) do
          Ractor.new do
            until File.exist?("done")
              work(100); sleep 0.0001
              Array.new(100) { +"" }
            end
          end
        end
        (#{MODES} * 4).each { |mode| YarvProf.profile(mode:) { spin(0.001); YarvProf.snapshot } }
        announce("done")
        ractors.each(&:take)
      RUBY

      assert_equal 40, recordings.each { assert_whole _1 }.size
    end
  end
end
