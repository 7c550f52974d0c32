# frozen_string_literal: true

require_relative "support/recorder_test_case"

# YJIT's code through many recordings that suspend it.
class YjitTest < RecorderTestCase
  FLAGS = %w[--yjit --yjit-stats=quiet --yjit-call-threshold=2].freeze
  # At each start, compiled frames are waiting on this stack, on a thread's and on a fiber's. Each
  # then goes on to call step.
  ROUNDS = <<~RUBY
    $ask, $answer = Queue.new, Queue.new
    def serve = ($ask.pop; work(20); $answer << 1)
    def produce = (Fiber.yield; work(300))
    Thread.new { loop { serve } }
    ($fiber = Fiber.new { loop { produce } }).resume
    def round(mode)
      YarvProf.start(mode:, out: "out", bufsize: "64k") if mode
      yield if block_given?
      work(1)
      $ask << 1
      $answer.pop
      $fiber.resume
      YarvProf.stop
    end
    def stat(name) = RubyVM::YJIT.runtime_stats.fetch(name)
    def compiled_sends = (before = stat(:num_send); 10.times { round(nil) }; stat(:num_send) - before)
    def warm_up = 5.times { compiled_sends }
  RUBY

  test_each_series("has the same code and memory after a thousand recordings") do
    skip_without_yjit
    # YJIT is still compiling this program in its third turn, however many recordings that makes.
    *, early, late = ruby!(<<~RUBY, flags: FLAGS).out.lines.map { JSON.parse(_1) }
      #{ROUNDS}
      200.times { |k| eval "def m\#{k}(a) = a.map { _1 + \#{k} }.sum.to_s.size" }
      eval "def all = (\#{Array.new(200) { "m\#{_1}([1, 2])" }.join('; ')})"
      def record(i) = (3.times { all }; File.delete(round(#{EXACT_MODES}[i % 3])))
      [30, 30, 30, 1000].each do |count|
        count.times { record(_1) }
        warm_up
        GC.start
        p [stat(:code_region_size), compiled_sends, resident_kb]
      end
    RUBY

    assert_in_delta early[0], late[0], 16_384, "bytes of code"
    assert_operator early[1], :>, 3000
    assert_in_delta early[1], late[1], early[1] / 50, "sends made by compiled code"
    assert_operator late[2] - early[2], :<, 1500, "KiB of memory"
  end

  {
    "nothing else happens" => "",
    "a method is redefined" => "eval 'def step(i) = i + 1'",
    "the heap is compacted" => "GC.compact",
    "a TracePoint discards the code" => "TracePoint.new(:line) {}.enable(target: method(:spin)) {}",
    "the code is collected" => "RubyVM::YJIT.code_gc",
    "the process forks" => "Process.wait2(fork { YarvProf.stop; $fiber.resume })[1] == 0 or abort"
  }.each do |name, event|
    test_each_series("counts exactly under compiled frames when #{name}") do
      skip_without_yjit
      lines = ruby!(<<~RUBY, flags: FLAGS).out.lines.map(&:split)
        #{ROUNDS}
        #{[*EXACT_MODES, 'calls']}.each do |mode|
          warm_up
          file = round(mode) { #{event} }
          warm_up
          puts "\#{file} \#{compiled_sends}"
        end
      RUBY

      assert_equal [321] * 4, steps_in_whole(lines.map(&:first))
      lines.each { assert_operator Integer(_1.last), :>, 3000 }
    end
  end
end
