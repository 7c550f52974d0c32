# frozen_string_literal: true

require_relative "../lib/native_stacks"
require_relative "../lib/section"

module Bench
  # Native frames: their cost, and how well they agree with perf on a process of its own.
  class Native < Section
    WORKLOADS = %w[sqlite json zlib regexp].freeze
    CONFIGURATIONS = %w[sample native].freeze
    RATE = 5000
    # Unwinding is slow for perf, so it finds callers from fewer samples.
    CALLERS = ["-F", "997", "--call-graph", "dwarf,32768"].freeze
    SELF = %W[-F #{RATE - 1} --call-graph fp].freeze

    def run
      heading("Native frames", [*workloads, "worst"])
      row("time, as a multiple of sample's", ..1.03, summary: :worst) do |race|
        race.step_ns("native") / race.step_ns("sample")
      end
      row("the thread's CPU time, likewise", ..1.03, summary: :worst) do |race|
        thread_ns(race, "native") / thread_ns(race, "sample")
      end
      figures("the unwinder, in % of a core", nil) { 100 * ours(_1, 1000, seconds / 5)["unwinder"] }
      compare
    end

    private

    def seconds = 5.0 * @options[:seconds]

    def thread_ns(race, name) = typical(race.workers(name).flat_map(&:steps).flatten.map(&:cpu_ns))

    def figures(label, target, &block)
      all = workloads.map(&block)
      line(label, [*all, all.max], verdict(all.max, target))
    end

    def compare
      profiles = workloads.to_h { [_1, profile(_1)] }
      figures("% of self time misplaced", ..5) do |workload|
        errors(*profiles[workload].first(2)).values.sum(&:abs) / 2
      end
      figures("largest error in a total, in points", ..5) do |workload|
        errors(*profiles[workload].last(2)).values.map(&:abs).max
      end
      profiles.each { |workload, all| detail(workload, all) } if @options[:detail]
    end

    # Our self times and perf's, then our totals and perf's.
    def profile(workload)
      references = Thread.new do
        [perf(workload, SELF, seconds), perf(workload, CALLERS, seconds / 4)]
      end
      stacks = NativeStacks.recorded(ours(workload, RATE, seconds)["recording"])
      innermost, whole = references.value
      [stacks.self_percents, innermost.self_percents, stacks.total_percents,
       whole.total_percents]
    end

    def errors(ours, truth) = (ours.keys | truth.keys).to_h { [_1, ours[_1] - truth[_1]] }

    def detail(workload, profiles)
      profiles.each_slice(2).zip(%w[self total]) do |(ours, truth), measure|
        heading("#{workload}: % of #{measure} time", %w[yarv-prof perf])
        errors(ours, truth).max_by(8) { _1.last.abs }.each do |name, _|
          line(name, [ours[name].to_f, truth[name].to_f])
        end
      end
    end

    def ours(workload, rate, seconds) = launch([], workload, seconds, rate, @dir)

    def perf(workload, options, seconds)
      command = ["perf", "record", "-qN", "-e", "cpu-clock", "-k", "monotonic", "--user-callchains",
                 *options, "-o", "#{@dir}/perf.data", "--"]
      NativeStacks.from_perf("#{@dir}/perf.data", launch(command, workload, seconds)["steps"])
    end

    def launch(command, workload, *arguments)
      JSON.parse(Machine.capture(Machine.gem_environment(workload), *command,
                                 File.expand_path(Machine::RUBY), "#{Worker::HOME}/native_run.rb",
                                 workload, *arguments.map(&:to_s)))
    end
  end
end
