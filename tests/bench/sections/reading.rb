# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # The speed and memory of each view, on a large trace and on a tenth of it.
  class Reading < Section
    WORKLOADS = %w[racc].freeze
    VIEWS = { **%w[insn pair method line].to_h { [_1, ["report", "--by", _1]] },
      "tree" => %w[tree], "callers" => %w[callers Array#each], "gc" => %w[gc],
      **%w[pprof callgrind chrome].to_h { [_1, ["export", "--format", _1]] } }.freeze
    Run = Struct.new(:seconds, :mb)

    def run
      workloads.each do |workload|
        steps = (@options[:instructions] / 10 / record(workload, 1).recording.instructions).ceil
        @small, @large = [steps, steps * 10].map { record(workload, _1) }
        recorder(workload)
        views
      end
    end

    private

    def record(workload, steps, name = "trace")
      worker = Worker.new(workload, name, @dir)
      steps.times { worker.step }
      worker.tap(&:finish)
    ensure
      worker&.kill
    end

    def recorder(workload)
      instructions = @large.recording.instructions
      puts "\nA trace of #{instructions} instructions of #{workload}"
      figure("bytes an instruction", @large.recording.bytes.fdiv(instructions), ..0.5)
      stock = record(workload, @small.steps.size, "stock")
      figure("MB of memory added", (@large.result["peak_kb"] - stock.result["peak_kb"]) / 1024.0,
             ..32)
    end

    def views
      runs = (@options[:views] || VIEWS.keys).to_h { [_1, [read(_1, @small), read(_1, @large)]] }
      table("Reading: million instructions a second", runs) do |view, _, large|
        [@large.recording.instructions / large.seconds / 1e6, view == "insn" ? (300..) : (100..)]
      end
      table("Reading: time over the recording's", runs) do |_, _, large|
        [large.seconds * 1e9 / @large.step_ns.sum, ..1]
      end
      table("Reading: MB of memory", runs) { |_, _, large| [large.mb, ..200] }
      { seconds: ..11, mb: ..1.1 }.each do |unit, target|
        table("Ten times the recording: #{unit}, as a multiple", runs) do |_, small, large|
          [large[unit] / small[unit], target]
        end
      end
    end

    def table(title, runs)
      puts "\n#{title}"
      runs.each { |view, (small, large)| figure(view, *yield(view, small, large)) }
    end

    def figure(label, value, target) = line(label, [value], verdict(value, target))

    def read(view, worker)
      peak = "#{@dir}/peak"
      command = ["time", "-f", "%M", "-o", peak, Machine::TOOL, *VIEWS[view], worker.recording.path]
      seconds = Machine.seconds { Machine.capture(*command) }
      Run.new(seconds, File.read(peak).to_i / 1024.0)
    end
  end
end
