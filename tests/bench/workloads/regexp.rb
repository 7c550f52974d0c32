# frozen_string_literal: true

# Finds addresses and dates in a text.
class RegexpWorkload
  def initialize
    @text = Array.new(2000) { "On 2024-0#{(_1 % 9) + 1}-15 Zoë wrote to user#{_1}@example.org. " }.join
  end

  def run = @text.scan(/[\w.]+@\w+\.(?:org|com)\b|\d{4}-\d\d-\d\d/i)
end
