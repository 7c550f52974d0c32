# frozen_string_literal: true

# Spends most of its time in the collector, marking a live heap and sweeping mixed garbage.
class GarbageWorkload
  def initialize
    @kept = Array.new(20_000) { [_1.to_s] }
  end

  def run
    6.times do |i|
      5000.times { [Object.new, "x" * 700, { i => _1 }] }
      GC.start(full_mark: i.even?)
    end
  end
end
