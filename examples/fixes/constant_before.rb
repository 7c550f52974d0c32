# frozen_string_literal: true

# Mixing in a module clears the cache of every constant that has the name of one of its own.
module Report
  WIDTH = 80
  def self.fit(size) = size.clamp(0, WIDTH)
end

# Something to mix in.
module Narrow
  WIDTH = 40
  def width = WIDTH
end

Page = Struct.new(:lines)

puts(200_000.times.sum { |n| Report.fit(n) + Page.new(n).extend(Narrow).width })
