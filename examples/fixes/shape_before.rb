# frozen_string_literal: true

# A parcel gets each variable when that is first asked for, so each order of asking is a shape.
class Parcel
  def width = @width ||= 3
  def height = @height ||= 4
  def depth = @depth ||= 5
  def weight = @weight ||= 6
  def cost = (@width * @height * @depth) + @weight
end
parcels = %i[width height depth weight].permutation.map do |order|
  Parcel.new.tap { |parcel| order.each { parcel.public_send(_1) } }
end

puts(200_000.times.sum { parcels.sum(&:cost) })
