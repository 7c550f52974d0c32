#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# YJIT compiles a method once it has had 30 calls, and this has one.
def steps_below(limit)
  steps = 0
  number = start = 2
  while start < limit
    number = number.even? ? number / 2 : (3 * number) + 1
    number = start += 1 if number == 1
    steps += 1
  end
  steps
end

puts steps_below(100_000)
