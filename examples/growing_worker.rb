# frozen_string_literal: true

# A worker that grows: its cache's keys never repeat. docs/memory.md finds the line and its holder.

# Keeps each rendered page.
module PageCache
  STORE = {} # rubocop:disable Style/MutableConstant

  def self.fetch(key) = STORE[key] ||= yield
end

PRICES = Array.new(100_000) { "#{_1}.00" }

def render(rows) = rows.map { "<tr><td>#{_1}</td></tr>" }.join

def handle(number) = PageCache.fetch("/prices?session=#{number}") { render(PRICES.first(2000)) }

1.upto(600) do |number|
  handle(number)
  YarvProf.snapshot("after-#{number}.dat") if (number % 300).zero?
end
