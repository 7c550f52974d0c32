# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # What the option `memory` costs, in time and in memory, and how long a census takes.
  class Memory < Section
    WORKLOADS = %w[garbage trees rexml erb rails].freeze
    TARGETS = { "noise" => nil, "memory" => ..1.15, "memory-sample" => ..1.15,
                "memory-yjit" => ..1.15, "memory_profiler" => nil,
                "vernier-retained" => nil }.freeze
    CONFIGURATIONS = TARGETS.keys.freeze
    # The peers keep something of every object, so long runs would measure their swapping.
    MOST_STEPS = 8

    # Each makes n objects that stay alive.
    HEAPS = { "strings" => "Array.new(n, &:to_s)",
              "records" => "Array.new(n / 2) { Record.new(_1) }",
              "hashes" => "Array.new(n / 2) { { name: _1.to_s } }" }.freeze

    PROGRAM = <<~RUBY
      require "json"
      class Record
        def initialize(number) = @name = number.to_s
      end
      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      def timed(start = now) = yield.then { now - start }
      def peak_kb = File.read("/proc/self/status")[/VmHWM:\\s*(\\d+)/, 1].to_i
      n = Integer(ARGV.first)
      KEPT = %<heap>s
      figures = { gc: Array.new(3) { timed { GC.start } }.min, kb: peak_kb }
      if defined?(YarvProf)
        figures[:census] = Array.new(2) { timed { YarvProf.snapshot("snapshot.dat") } }.min
        figures[:census_kb] = peak_kb
      end
      print JSON.generate(figures)
    RUBY

    def initialize(options, dir)
      super(options.merge(steps: [options[:steps], MOST_STEPS].min), dir)
    end

    def run
      heading("Memory: time, as a multiple of stock Ruby's", [*workloads, "geomean"])
      configs.each { ratio_row(_1, TARGETS[_1]) }
      %w[memory_profiler vernier-retained].each { share_row("memory", _1, ..0.1) }
      row("memory: CPU time with the writer") { _1.cpu_ratio("memory") } if ran?("memory")
      (configs - ["noise"]).each do |name|
        row("#{name}: MB added", summary: :worst) { _1.added_mb(name) }
      end
      large_heaps
    end

    private

    def large_heaps
      heading("#{@options[:objects].to_i} live objects", [*HEAPS.keys, "worst"])
      stock = measure(Machine::STOCK)
      full, bare = %w[1 0].map do |holders|
        measure(Machine::RUBY, "YARV_PROF" => "1", "YARV_PROF_MEMORY" => "1",
                               "YARV_PROF_HOLDERS" => holders)
      end
      line("stock: seconds a full collection", stock["gc"])
      compare("census: full collections", full["census"], stock["gc"], ..2)
      compare("the same, without holders", bare["census"], stock["gc"], ..2)
      compare("peak memory, over stock's", full["kb"], stock["kb"], ..1.12)
      compare("the same, with a census", full["census_kb"], stock["kb"], nil)
      compare("and without holders", bare["census_kb"], stock["kb"], nil)
    end

    def compare(label, ours, stock, target)
      ratios = ours.zip(stock).map { |one, base| one.fdiv(base) }
      line(label, [*ratios, ratios.max], verdict(ratios.max, target))
    end

    # Each figure, for each heap.
    def measure(ruby, env = {})
      runs = HEAPS.values.map do |heap|
        JSON.parse(Machine.capture(env, File.expand_path(ruby), "-e", format(PROGRAM, heap: heap),
                                   @options[:objects].to_i.to_s, chdir: @dir))
      end
      runs.first.keys.to_h { |figure| [figure, runs.map { _1[figure] }] }
    end
  end
end
