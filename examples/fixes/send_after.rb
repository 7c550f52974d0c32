#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# They are of one class, since only their data differs.
Unit = Struct.new(:scale)
UNITS = Array.new(20) { |power| Unit.new(2**power) }

def total(units)
  sum = index = 0
  while index < units.size
    sum += units[index].scale
    index += 1
  end
  sum
end

puts((1..1_000_000).sum { total(UNITS) })
