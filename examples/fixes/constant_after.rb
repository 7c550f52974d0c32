# frozen_string_literal: true

# The module is mixed in once, so the cache stays filled.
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
NarrowPage = Class.new(Page) { include Narrow }

puts(200_000.times.sum { |n| Report.fit(n) + NarrowPage.new(n).width })
