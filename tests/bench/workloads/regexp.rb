# frozen_string_literal: true

# Finds addresses and dates in a text.
class RegexpWorkload
  def initialize
    @text = Array.new(2000) do |i|
      "On 2024-0#{(i % 9) + 1}-15 Zoë wrote to user#{i}@example.org. "
    end.join
  end

  def run = @text.scan(/[\w.]+@\w+\.(?:org|com)\b|\d{4}-\d\d-\d\d/i)
end
