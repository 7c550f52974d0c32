#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# The inner loop is a method, which is called often.
def steps_from(number)
  steps = 0
  while number > 1
    number = number.even? ? number / 2 : (3 * number) + 1
    steps += 1
  end
  steps
end

puts((1...100_000).sum { steps_from(_1) })
