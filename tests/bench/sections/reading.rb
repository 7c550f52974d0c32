# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # The speed and memory of each view, on a large trace and on a tenth of it.
  class Reading < Section
    WORKLOADS = %w[racc rails rubocop].freeze
    FORMATS = %w[folded speedscope callgrind pprof chrome].freeze
    VIEWS = { **%w[insn pair method line].to_h { [_1, ["report", "--by", _1]] },
      **%w[tree gc verify].to_h { [_1, [_1]] },
      "callers" => %w[callers Array#each], "annotate" => %w[annotate Object#measure],
      **FORMATS.to_h { [_1, ["export", "--format", _1]] },
      **%w[plot html].to_h { [_1, [_1, "-o", _1]] } }.freeze
    TRIES = 2
    Run = Struct.new(:seconds, :mb)
    # `runs` has the small and the large run of each view.
    Trace = Struct.new(:instructions, :bytes, :seconds, :added_mb, :runs)

    def run
      heading("A long trace", [*workloads, "worst"])
      row("million instructions", summary: :worst) { _1.instructions / 1e6 }
      row("seconds to record", summary: :worst, &:seconds)
      row("bytes an instruction", ..0.5, summary: :worst) { _1.bytes.fdiv(_1.instructions) }
      row("MB of memory added", ..32, summary: :worst, &:added_mb)
      tables
    end

    private

    def races = @races ||= workloads.to_h { [_1, trace(_1)] }
    def views = @options[:views] || VIEWS.keys

    def tables
      table("Reading: million instructions a second", 100.., "insn" => 300..) do |_, large, trace|
        trace.instructions / large.seconds / 1e6
      end
      table("Reading: time over the recording's", ..1) do |_, large, trace|
        large.seconds / trace.seconds
      end
      table("Reading: MB of memory", ..200) { |_, large| large.mb }
      { seconds: ..11, mb: ..1.1 }.each do |unit, target|
        table("Ten times the recording: #{unit}, as a multiple", target) do |small, large|
          large[unit] / small[unit]
        end
      end
    end

    def table(title, target, own_targets = {})
      heading(title, [*workloads, "geomean"])
      views.each { |view| row(view, own_targets.fetch(view, target)) { yield(*_1.runs[view], _1) } }
    end

    def trace(workload)
      steps = (@options[:instructions] / 10 / record(workload, 1).recording.instructions).ceil
      small, large = [steps, steps * 10].map { record(workload, _1) }
      Trace.new(large.recording.instructions, large.recording.bytes, large.step_ns.sum / 1e9,
                added_mb(large, record(workload, steps, "stock")),
                views.to_h { [_1, [read(_1, small), read(_1, large)]] })
    end

    def added_mb(worker, stock) = (worker.result["peak_kb"] - stock.result["peak_kb"]) / 1024.0

    # With one caller for all steps, a longer run has the same call tree.
    def record(workload, steps, name = "trace")
      worker = Worker.new(workload, name, @dir, callers: 1)
      steps.times { worker.step }
      worker.tap(&:finish)
    ensure
      worker&.kill
    end

    def read(view, worker)
      command = ["time", "-f", "%M", "-o", "peak", File.expand_path(Machine::TOOL), *VIEWS[view]]
      seconds = Array.new(TRIES) do
        Machine.seconds { Machine.capture(*command, worker.recording.path, chdir: @dir) }
      end
      Run.new(seconds.min, File.read("#{@dir}/peak").to_i / 1024.0)
    end
  end
end
