# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # How far each profiler's picture of a program is from the phases' times on stock Ruby.
  class Accuracy < Section
    WORKLOADS = %w[kernels shop].freeze
    CONFIGURATIONS = %w[noise trace calls sample trace-mono calls-mono sample-mono ruby-prof].freeze

    def run
      heading("Misplaced time, in percent", [*workloads, "worst"])
      configs.each do |name|
        row(name, (..3 if ours?(name)), summary: :worst) { misplaced(_1, name) }
      end
      heading("Reported total, as a multiple of stock Ruby's", [*workloads, "worst"])
      configs.each do |name|
        row(name, (0.9..1.1 if ours?(name)), summary: :furthest) { total(_1, name) }
      end
      races.each { |workload, race| detail(workload, race) } if @options[:detail]
    end

    private

    def ours?(name) = CONFIGS[name].profiler == :yarv_prof
    def furthest(ratios) = ratios.max_by { (_1 - 1).abs }
    def shares(times) = times.map { 100.0 * _1 / times.sum }
    def total(race, name) = reported(race, name).sum / truth(race, name).sum

    def misplaced(race, name)
      pairs = shares(reported(race, name)).zip(shares(truth(race, name)))
      pairs.sum { |seen, real| (seen - real).abs } / 2
    end

    # For each phase, the mean of what the block says of its calmest runs. They are chosen by the
    # program's own clock, never by what the profiler reports, and within each process: the same
    # loop can be a quarter faster in one stock Ruby than in the next.
    def by_phase(race, name)
      workers = race.workers(name)
      workers.first.phase_names.each_with_index.map do |phase, index|
        typical(workers.map do |worker|
          runs = worker.steps.each_with_index.map do |step, i|
            [step[index], worker, "#{phase}_#{i}"]
          end
          mean(calmest(runs) { _1.first.ns }.map { yield(*_1) })
        end)
      end
    end

    # ruby-prof charges a collection to the method that it interrupts; yarv-prof keeps it apart.
    def truth(race, name)
      by_phase(race, CONFIGS[name].base) { |run| name == "ruby-prof" ? run.ns : run.ns - run.gc_ns }
    end

    def reported(race, name)
      by_phase(race, name) do |run, worker, method|
        totals = ours?(name) ? worker.recording.totals : worker.result["totals"]
        totals ? totals.fetch(method, 0) : run.ns - run.gc_ns
      end
    end

    def detail(workload, race)
      heading("#{workload}: each phase's reported time over its true time",
              ["true %", *configs.map { _1[0, 9] }])
      columns = configs.map do |name|
        reported(race, name).zip(truth(race, name)).map { |seen, real| seen / real }
      end
      race.workers("stock").first.phase_names.zip(shares(truth(race, "stock")),
                                                  *columns) do |name, *cells|
        line(name[/#(.*)/, 1], cells)
      end
    end
  end
end
