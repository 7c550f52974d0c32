# frozen_string_literal: true

# One class holds the number, so each call meets only that class.
class Tax
  attr_reader :percent

  def initialize(percent) = @percent = percent
  def on(price) = price * percent / 100
end
taxes = (1..20).map { |percent| Tax.new(percent) }

puts((1..200_000).sum { |price| taxes.sum { |tax| tax.on(price) } })
