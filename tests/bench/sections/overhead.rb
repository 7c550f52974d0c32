# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # What each mode and each peer adds to a program's steady work.
  class Overhead < Section
    WORKLOADS = Worker::REAL_WORKLOADS
    TARGETS = { "noise" => nil, "off" => ..1.005, "off-yjit" => ..1.005, "control" => ..1.01,
                "trace" => ..2, "calls" => ..1.18, "count" => ..1.05, "gc" => ..1.01,
                "sample" => ..1.02, "sample-yjit" => ..1.02,
                "stackprof" => nil, "stackprof-yjit" => nil,
                "vernier" => nil, "vernier-yjit" => nil, "ruby-prof" => nil }.freeze
    CONFIGURATIONS = TARGETS.keys.freeze
    SAMPLE_AT_WORST = (..1.05)

    def run
      heading("Time, as a multiple of stock Ruby's", [*workloads, "geomean"])
      configs.map { CONFIGS[_1].base }.uniq.each do |base|
        row("#{base}: ms a step") { _1.step_ns(base) / 1e6 }
      end
      configs.each { ratio_row(_1, TARGETS[_1]) }
      heading("Costs", [*workloads, "geomean"])
      peers
      (configs & %w[trace trace-mono]).each { trace(_1) }
      (configs & %w[calls calls-mono]).each { calls(_1) }
      heading("Limits", [*workloads, "worst"])
      limits
      long_loops unless @options[:workloads]
    end

    private

    def peers
      share_row("trace", "ruby-prof", ..(1.0 / 6))
      share_row("calls", "ruby-prof", ..(1.0 / 40))
      ["", "-yjit"].product(%w[stackprof vernier]) do |jit, peer|
        next unless ran?(ours = "sample#{jit}", theirs = "#{peer}#{jit}")

        row("#{ours}: time over #{peer}'s", ..1) { _1.ratio(ours) / _1.ratio(theirs) }
      end
    end

    def trace(name)
      row("#{name}: ns an instruction", (..(0.8 * Machine.rdtsc_ns) if name == "trace")) do |race|
        race.added_ns(name) { _1.recording.instructions }
      end
      row("#{name}: bytes an instruction", ..0.5) do |race|
        recording = race.workers(name).first.recording
        recording.bytes.fdiv(recording.instructions)
      end
      row("#{name}: CPU time with the writer") { _1.cpu_ratio(name) }
    end

    def calls(name)
      row("#{name}: ns a call", (..20 if name == "calls")) do |race|
        race.added_ns(name) { _1.recording.calls }
      end
      row("#{name}: CPU time with the writer") { _1.cpu_ratio(name) }
    end

    # A sampler that makes compiled code exit leaves the rest of a loop to the interpreter.
    def long_loops
      samplers = configs.select { CONFIGS[_1].sampler? }
      return if samplers.empty?

      loops = race("loops", samplers)
      heading("Long loops: time, as a multiple of stock Ruby's", %w[loops])
      samplers.each do |name|
        ratio = loops.ratio(name)
        line(name, [ratio], verdict(ratio, (SAMPLE_AT_WORST if CONFIGS[name].ours?)))
      end
    end

    def limits
      (configs & %w[sample sample-yjit]).each do |name|
        row("#{name}: time", SAMPLE_AT_WORST, summary: :worst) { _1.ratio(name) }
      end
      (configs & %w[trace calls count sample gc]).each do |name|
        row("#{name}: MB of memory added", ..32, summary: :worst) { _1.added_mb(name) }
      end
      return unless ran?("count", "trace")

      # The nearest two processes, since a hash seed can change what a program runs.
      row("count: instructions unlike trace's", ..0, summary: :worst) do |race|
        counts = %w[count trace].map { |name| race.workers(name).map { _1.recording.instructions } }
        counts.reduce(:product).map { |counted, traced| (counted - traced).abs }.min
      end
    end
  end
end
