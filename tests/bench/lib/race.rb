# frozen_string_literal: true

require_relative "statistics"
require_relative "worker"

module Bench
  # One workload under several configurations, which take steps in turn and in a random order.
  class Race
    include Statistics

    # A smaller slowdown can't be told from none, and a geometric mean needs positive terms.
    LEAST_SLOWDOWN = 0.005

    def initialize(workload, names, dir, rounds:, steps:)
      names = names.map { CONFIGS[_1].base } | names
      @rounds = Array.new(rounds) { round(workload, names, dir, steps) }
    end

    def workers(name) = @rounds.map { _1.fetch(name) }
    def step_ns(name) = mean(calmest(workers(name).flat_map(&:step_ns), &:itself))
    def ratio(name) = step_ns(name) / step_ns(CONFIGS[name].base)
    def cpu_ratio(name) = compare(name, "cpu_ns") { |ours, base| ours.fdiv(base) }
    def added_mb(name) = compare(name, "peak_kb") { |ours, base| (ours - base) / 1024.0 }
    def slowdown(name) = [ratio(name) - 1, LEAST_SLOWDOWN].max

    # The time added to each of the things that the block counts in a worker.
    def added_ns(name)
      worker = workers(name).first
      slowdown(name) * step_ns(CONFIGS[name].base) * worker.steps.size / yield(worker)
    end

    private

    def pairs(name) = workers(name).zip(workers(CONFIGS[name].base))
    def compare(name, key) = typical(pairs(name).map { |pair| yield pair.map { _1.result[key] } })

    def round(workload, names, dir, steps)
      workers = {}
      names.each { workers[_1] = Worker.new(workload, _1, dir) }
      steps.times { workers.values.shuffle.each(&:step) }
      workers.each_value(&:finish)
    ensure
      workers.each_value(&:kill)
    end
  end
end
