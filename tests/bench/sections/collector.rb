# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # The cost of recording collections and allocations.
  class Collector < Section
    WORKLOADS = %w[garbage trees rexml erb].freeze
    CONFIGURATIONS = %w[noise gc alloc objspace].freeze

    def run
      heading("GC and allocation: time, as a multiple of stock Ruby's", [*workloads, "geomean"])
      configs.each { ratio_row(_1, nil) }
      row("alloc: ns an object", ..15) { _1.added_ns("alloc", &:objects) } if ran?("alloc")
      share_row("alloc", "objspace", ..0.2)
      collections if ran?("gc")
    end

    private

    def collections
      row("gc: GC time over GC.total_time", 0.95..1.05) do |race|
        typical(race.workers("gc").map { _1.recording.gc_ns.fdiv(_1.result["gc_ns"]) })
      end
      ratio = races["garbage"]&.ratio("gc")
      line("gc: when mostly collecting", [ratio], verdict(ratio, ..1.03)) if ratio
    end
  end
end
