# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # Records a whole program, follows `gc --advise`, and records it again.
  class Advice < Section
    WORKLOADS = %w[boot rails rubocop rdoc rexml prawn].freeze
    STEPS = 150
    # Each is a hash of collections, gc_ns and resident_bytes.
    Trial = Struct.new(:before, :predicted, :after) do
      def share(key, of: :after) = self[of][key].fdiv(before[key])
      def added(of) = (self[of]["resident_bytes"] - before["resident_bytes"]) / 1_048_576.0
    end

    def run
      heading("Advised settings, over Ruby's defaults", [*workloads, "overall"])
      row("collections", summary: :mean) { _1.share("collections") }
      row("  predicted", summary: :mean) { _1.share("collections", of: :predicted) }
      row("GC time", ..0.5, summary: :worst) { _1.share("gc_ns") }
      row("  predicted", summary: :worst) { _1.share("gc_ns", of: :predicted) }
      row("the program's CPU time") { _1.share("cpu") }
      memory_rows
    end

    private

    def memory_rows
      row("MiB added", summary: :mean) { _1.added(:after) }
      row("  predicted", summary: :mean) { _1.added(:predicted) }
      row("error of the predicted peak", ..0.2, summary: :worst) do |trial|
        (trial.predicted["resident_bytes"].fdiv(trial.after["resident_bytes"]) - 1).abs
      end
    end

    def mean(figures) = figures.sum / figures.size
    def races = @races ||= workloads.to_h { [_1, middle_trial(_1)] }

    # A whole run has no calm steps to choose, and one slow moment can decide it.
    def middle_trial(workload)
      trials = Array.new(@options[:rounds] | 1) { trial(workload) }
      trials.sort_by { _1.share("gc_ns") }[trials.size / 2]
    end

    def trial(workload)
      before = measure(workload, {})
      advice = advice_rows.to_h { _1.values_at("name", "count") }
      settings = advice.select { |name, _| name.start_with?("RUBY_GC_") }
      after = measure(workload, settings.transform_values { format("%.15g", _1) })
      Trial.new(before, advice, after)
    end

    def file = "#{@dir}/advice.dat"
    def advice_rows = JSON.parse(Machine.capture(Machine::TOOL, "gc", "--advise", "--json", file))

    # The peak is the kernel's own figure, not the recording's. "boot" is Rails with one step.
    def measure(name, settings)
      workload, steps = name == "boot" ? ["rails", 0] : [name, STEPS]
      plan = Worker::PLAN.merge(collect: false, callers: 1)
      env = Machine.gem_environment(workload).merge(settings, "YARV_PROF" => file,
                                                              "YARV_PROF_MODE" => "gc")
      usage = usage_of(env, Machine::RUBY, "#{Worker::HOME}/steps.rb", workload, "none", "{}",
                       plan.to_json, stdin_data: "\n" * steps, chdir: @dir)
      advice_rows.to_h { _1.values_at("name", "recorded") }.merge(usage)
    end

    def usage_of(...)
      start = cpu_seconds
      peak_kb = JSON.parse(Machine.capture(...).lines.last)["peak_kb"]
      { "resident_bytes" => peak_kb * 1024, "cpu" => cpu_seconds - start }
    end

    def cpu_seconds = Process.times.then { _1.cutime + _1.cstime }
  end
end
