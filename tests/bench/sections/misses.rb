# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # What counting inline cache misses adds to count mode.
  class Misses < Section
    WORKLOADS = %w[rexml rdoc psych rails rubocop].freeze
    CONFIGURATIONS = %w[off count-bare count].freeze

    def run
      heading("Cache misses: time, as a multiple of stock Ruby's", [*workloads, "geomean"])
      configs.each { ratio_row(_1, nil) }
      return unless ran?("count", "count-bare")

      row("count, as a multiple of count-bare", ..1.03) do |race|
        race.step_ns("count") / race.step_ns("count-bare")
      end
    end
  end
end
