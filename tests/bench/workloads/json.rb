# frozen_string_literal: true

require "json"

# Generates and parses a JSON document.
class JsonWorkload
  def initialize
    @orders = Array.new(3000) do |i|
      { "id" => i, "customer" => "No. #{i} \"Ltd\"", "total" => i / 4.0, "paid" => i.odd?,
        "items" => [{ "name" => "bolt", "count" => i % 9 }, { "name" => "nut", "count" => nil }] }
    end
  end

  def run = JSON.parse(JSON.generate(@orders))
end
