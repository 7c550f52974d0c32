# frozen_string_literal: true

require "csv"

# Writes a table as CSV, and reads it back with headers and numbers.
class CsvWorkload
  def initialize
    @rows = Array.new(600) { [_1, "Street #{_1}, flat \"#{_1 % 9}\"", _1 * 0.75, "open"] }
  end

  def run
    text = CSV.generate(headers: %w[id address amount state], write_headers: true) do |csv|
      @rows.each { csv << _1 }
    end
    CSV.parse(text, headers: true, converters: :numeric).sum { _1["amount"] }
  end
end
