# frozen_string_literal: true

require_relative "support/census"
require_relative "support/recorder_test_case"
require_relative "support/viewers"

# Bytes from malloc, and the stacks that memory is charged to.
class MemoryStacksTest < RecorderTestCase
  include Census
  include Viewers

  GEM = <<~RUBY
    module Maker
      def self.small = Object.new # small
      def self.large = "x" * 100_000 # large
    end
  RUBY
  PROGRAM = <<~RUBY
    require "./gems/maker"
    KEPT, OTHER, BUFFER, PIECE = [], [], +"", "y" * 1000
    def thrice = 300_000.times { Maker.small } # thrice
    def once = 100_000.times { Maker.small } # once
    def keep = 30.times { KEPT << Maker.large } # keep
    def other = 10.times { OTHER << Maker.large } # other
    def drop = 60.times { Maker.large && nil } # drop
    def grow = 4000.times { BUFFER << PIECE } # grow
    def rescuing
      raise "no"
    rescue RuntimeError
      KEPT << "z" * 500_000 # rescue
    end
    def main = [thrice, once, YarvProf.mark("keeping") { keep }, other, drop, grow, rescuing]
    main
  RUBY

  def setup = write("gems/maker.rb", GEM)

  { gc: [], sample: ["--yjit"], calls: [] }.each do |mode, flags|
    test_each_series("charges memory to lines and to their callers in #{mode} mode") do
      skip_without_yjit if flags.any?
      record(PROGRAM, memory: 1, mode: mode, flags: flags)

      assert_whole
      assert_lines_are_exact
      assert_callers_have_their_shares
      assert_gems_are_charged_to_the_application
    end
  end

  def test_gc_mode_with_allocations_alone_has_a_tree_and_malloc
    record(PROGRAM, allocations: 1, mode: :gc)
    tree = tool_csv("tree")

    assert_in_epsilon 300_000, row(tree, "Object#thrice")["total_allocations"], 0.05
    assert_empty(tree.select { _1["name"] == "Maker.small" && _1["depth"] == 1 })
    assert_match(/String +\S*maker.rb:3/,
                 tool!("report", "--by", "alloc", "--sort", "malloc_bytes", "--limit", 1))
  end

  def test_a_mark_selects_what_was_made_inside_it
    record(PROGRAM, memory: 1)

    assert_equal 30, retained("--mark", "keeping").first["retained_objects"]
  end

  def test_a_small_limit_on_paths_loses_nothing
    record(PROGRAM, memory: 1)
    whole, bounded = [0, 4].map do |paths|
      tool_csv("report", "--by", "alloc", "--max-paths", paths).map { _1.slice("name", "count") }
    end

    assert_equal whole, bounded
  end

  def test_pprof_and_flame_graphs_have_space_in_use_and_allocated
    record(PROGRAM, memory: 1)
    tool!("export", "--format", "pprof", "-o", "out.pb.gz")
    in_use, allocated = %w[inuse_space alloc_space].map do |type|
      pprof("out.pb.gz", "-sample_index=#{type}", "-unit=B")
    end
    folded = tool!("export", "--format", "folded", "--measure", "retained")

    assert_in_epsilon 3_000_000, in_use["Object#keep"].last, 0.01
    assert_in_epsilon 6_000_000, allocated["Object#drop"].last, 0.01
    assert_in_epsilon 3_000_000, folded[/Object#keep;.*Maker.large (\d+)$/, 1].to_i, 0.01
  end

  private

  def in_gem(word) = path(at(word, "gems/maker.rb"))

  def assert_lines_are_exact
    rows = tool_csv("report", "--by", "alloc")
    grown = tool_csv("annotate", "--no-bytecode", "Object#grow").sum { _1["malloc_bytes"] }

    assert_equal 400_000, row(rows, "#{in_gem('small')} Object")["count"]
    assert_in_epsilon 10_000_000, row(rows, "#{in_gem('large')} String")["malloc_bytes"], 0.05
    assert_includes 4_000_000..8_200_000, row(rows, "#{at('grow')} (malloc)")["malloc_bytes"]
    assert_includes 4_000_000..8_200_000, grown
    assert_in_epsilon 500_000, row(rows, "#{at('rescue')} String")["malloc_bytes"], 0.05
    assert_in_epsilon 500_000, row(retained, at("rescue"))["retained_bytes"], 0.01
  end

  def assert_callers_have_their_shares
    tree = tool_csv("tree").select { _1["depth"] > 1 }

    assert_in_epsilon 300_000, row(tree, "Object#thrice")["total_allocations"], 0.05
    assert_in_epsilon 100_000, row(tree, "Object#once")["total_allocations"], 0.05
    assert_in_epsilon 6_000_000, row(tree, "Object#drop")["total_malloc_bytes"], 0.05
    assert_in_epsilon 3_000_000, row(tree, "Object#keep")["total_retained_bytes"], 0.01
  end

  def assert_gems_are_charged_to_the_application
    rows = retained("--exclude", "gems")

    assert_equal [30, "KEPT -> Array -> String"], row(rows, at("keep")).values_at("count", "holder")
    assert_equal [10, "OTHER -> Array -> String"],
                 row(rows, at("other")).values_at("count", "holder")
  end
end
