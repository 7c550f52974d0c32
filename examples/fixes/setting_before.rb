#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# Setting the constant again discards the compiled code that has its value built in.
module Tax
  RATE = 0
  def self.on(cents) = cents * RATE / 100

  def self.rate=(rate)
    remove_const(:RATE)
    const_set(:RATE, rate)
  end
end

totals = Array.new(5000) do |order|
  Tax.rate = order % 20
  (1..500).sum { Tax.on(_1) }
end
puts totals.sum
