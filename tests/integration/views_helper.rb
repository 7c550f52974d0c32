# frozen_string_literal: true

require_relative "test_helper"

# Reads the tables of the views, and checks what must hold for any recording.
module ViewsHelper
  TIMES = %w[self_ns waiting_ns gvl_ns gc_ns].freeze

  def report(by, *options) = tool_json("report", "--by", by, *options)
  def sum(rows, column) = rows.sum { _1.fetch(column) }
  def named(rows, name) = rows.select { _1["name"] == name }
  def pluck(rows, *columns) = rows.map { columns.one? ? _1[columns.first] : _1.values_at(*columns) }
  def counts(rows, *names) = names.map { row(rows, _1)["count"] }
  def elapsed(rows) = TIMES.first(3).sum { sum(rows, _1) }
  def names(rows) = rows.map { _1["name"] }

  # The tree's rows. Each also has "stack": the names from the outermost frame down to its own.
  def tree(*options, command: "tree")
    stack = []
    tool_json(command, *options).each do |node|
      stack = node["stack"] = stack.first(node["depth"] - 1) << node["name"]
    end
  end

  def assert_views_agree(*options, views: %w[method class file line thread])
    nodes = tool_json("tree", *options)
    assert_valid_tree nodes
    totals = TIMES.map { sum(nodes, _1) }
    views.each do |by|
      rows = report(by, *options)
      assert_equal totals, TIMES.map { sum(rows, _1) }, by
      assert_bounded rows, elapsed(nodes)
    end
  end

  def assert_bounded(rows, limit)
    assert_empty(rows.reject { _1["self_ns"].between?(0, _1["total_ns"]) })
    assert_operator rows.map { _1["total_ns"] }.max, :<=, limit
  end

  # Each node's total is its own time and its children's totals.
  def assert_valid_tree(nodes)
    below = Hash.new(0)
    wrong = nodes.reverse.reject do |node|
      own = node.values_at(*TIMES.first(3))
      below[node["depth"]] += node["total_ns"]
      node["total_ns"] == own.sum + below.delete(node["depth"] + 1).to_i && own.none?(&:negative?)
    end
    assert_empty wrong
  end
end
