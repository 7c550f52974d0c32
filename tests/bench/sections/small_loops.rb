# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # What the patches do to small loops with recording off, which whole programs would hide.
  class SmallLoops < Section
    CONFIGURATIONS = %w[noise off].freeze

    def run
      loops = race("tight", configs)
      names = loops.workers("stock").first.phase_names.map { _1[/\w+\z/] }
      heading("Small loops: time, as a multiple of stock Ruby's", [*names, "worst"])
      configs.each do |name|
        base = CONFIGS[name].base
        ratios = names.each_index.map { time(loops, name, _1) / time(loops, base, _1) }
        line(name, [*ratios, ratios.max], verdict(ratios.max, (..1.1 if name == "off")))
      end
    end

    private

    def time(race, name, phase)
      mean(calmest(race.workers(name).flat_map(&:steps).map { _1[phase].ns }, &:itself))
    end
  end
end
