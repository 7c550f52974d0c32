# frozen_string_literal: true

# Builds and walks short-lived binary trees beside a long-lived one.
class TreesWorkload
  def initialize
    @kept = build(14)
  end

  def run = 18.times { size(build(12)) }

  private

  def build(depth) = depth.zero? ? [nil, nil] : [build(depth - 1), build(depth - 1)]
  def size(node) = node ? 1 + size(node[0]) + size(node[1]) : 0
end
