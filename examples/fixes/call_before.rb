# frozen_string_literal: true

# Twenty classes that differ only in a number take turns at one call.
class Tax
  def on(price) = price * percent / 100
end
taxes = (1..20).map do |percent|
  Object.const_set("Tax#{percent}", Class.new(Tax)).tap do |tax|
    tax.class_eval("def percent = #{percent} # def percent = 7", __FILE__, __LINE__)
  end.new
end

puts((1..200_000).sum { |price| taxes.sum { |tax| tax.on(price) } })
