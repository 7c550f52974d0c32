#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# Defining the method again discards the compiled code of its callers.
class Cart
  def total(cents) = cents + (cents * rate / 100)
end

cart = Cart.new
totals = Array.new(5000) do |order|
  Cart.define_method(:rate) { order % 20 }
  (1..100).sum { cart.total(_1) }
end
puts totals.sum
