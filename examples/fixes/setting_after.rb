#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# What changes is an instance variable.
module Tax
  singleton_class.attr_writer :rate
  def self.on(cents) = cents * @rate / 100
end

totals = Array.new(5000) do |order|
  Tax.rate = order % 20
  (1..500).sum { Tax.on(_1) }
end
puts totals.sum
