#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# One call has receivers of 20 classes, and compiled code checks for only five.
UNITS = Array.new(20) do |power|
  Class.new do
    attr_reader :scale

    define_method(:initialize) { @scale = 2**power }
  end.new
end

def total(units)
  sum = index = 0
  while index < units.size
    sum += units[index].scale
    index += 1
  end
  sum
end

puts((1..1_000_000).sum { total(UNITS) })
