# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # What the hooks on YJIT's exits and dynamic sends cost, with no recording and in sample mode.
  class Jit < Section
    WORKLOADS = %w[rails rubocop].freeze
    CONFIGURATIONS = %w[off-yjit sample-yjit].freeze

    # Each is the body of a method that is given a number.
    EVENTS = {
      "a call into compiled code" => "number",
      "a side exit" => "number.to_s.match?(/1/o)",
      "a dynamic send" => "SHAPES[5 + (number % 15)].area"
    }.freeze

    # Prints the nanoseconds of one call, in the quickest of ten rounds.
    PROGRAM = <<~RUBY
      SHAPES = Array.new(20) { Class.new { attr_reader :area }.new }
      def now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID, :nanosecond)
      def timed(start = now) = ((1..500_000).each { event(_1) }; now - start)
      print Array.new(10) { timed }.min / 500_000.0
    RUBY

    def run
      heading("Under YJIT: ns, with its loop", %w[stock off sample])
      sampling = { "YARV_PROF" => "jit.dat", "YARV_PROF_MODE" => "sample" }
      rubies = [[Machine::STOCK, {}], [Machine::RUBY, {}], [Machine::RUBY, sampling]]
      EVENTS.each { |name, body| line(name, rubies.map { event_ns(body, *_1) }) }

      heading("Under YJIT: time, as a multiple of stock Ruby's", [*workloads, "geomean"])
      configs.each { ratio_row(_1, (..1.01 if _1 == "off-yjit")) }
    end

    private

    def event_ns(body, ruby, env)
      program = "def event(number) = #{body}\n#{PROGRAM}"
      Float(Machine.capture(env, File.expand_path(ruby), "--yjit", "-e", program, chdir: @dir))
    end
  end
end
