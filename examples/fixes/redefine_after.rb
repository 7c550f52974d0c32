#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# What changes is data.
class Cart
  attr_accessor :rate

  def total(cents) = cents + (cents * rate / 100)
end

cart = Cart.new
totals = Array.new(5000) do |order|
  cart.rate = order % 20
  (1..100).sum { cart.total(_1) }
end
puts totals.sum
