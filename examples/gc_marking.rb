# frozen_string_literal: true

# Bound by marking: a tree that only grows, so each collection visits much and frees little.

Node = Struct.new(:left, :right)

def grow(depth)
  depth.zero? ? Node.new : Node.new(grow(depth - 1), grow(depth - 1))
end

forest = Array.new(120) { grow(14) }
puts "#{forest.size} trees kept, #{GC.count} collections"
