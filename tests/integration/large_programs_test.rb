# frozen_string_literal: true

require_relative "views_helper"

# What the views need for frameworks: gems to look through, and more call paths than fit.
class LargeProgramsTest < IntegrationTest
  include ViewsHelper

  test_each_series "a library's method is traced to the lines of the program that reach it" do
    write("gems/db.rb", "def query = 1\ndef fetch = 3.times { query }\n")
    record("require './gems/db'\ndef page = fetch\n2.times { page }")
    callers = tool_csv("callers", "--exclude", "gems", "query")
    assert_equal %w[Object#query Object#page], names(callers).first(2)
    assert_equal 6, callers[1]["count"].to_i
    assert_equal 2, row(report("method", "--exclude", "gems"), "Object#page")["count"]
    assert_equal 1, row(report("method", "--exclude", "gems"), "Integer#times")["count"]
    assert_includes tool!("tree"), "<top (required)> gems/db.rb"
    assert_includes tool!("annotate", "db.rb"), "def fetch = 3.times"
  end

  def test_a_tree_that_sheds_paths_keeps_flat_figures_exact
    record(<<~RUBY, allocations: true)
      module Left; def self.go(n) = [n].each { walk(_1 / 2) }; end
      module Right; def self.go(n) = Fiber.yield(walk(n / 2)); end
      def walk(n) = n < 2 ? Object.new : (n.odd? ? Left : Right).go(n)
      fibers = Array.new(2) { Fiber.new { 300.times { walk(_1) } } }
      fibers.each(&:resume) while fibers.all?(&:alive?)
    RUBY
    exact = %w[name count instructions total_instructions total_bytes]
    reports = %w[method class file thread].map { ["report", "--by", _1] }
    [*reports, %w[callers Left.go]].each do |view|
      whole, shed = [0, 40].map do |paths|
        tool_csv(*view, "--max-paths", paths).map { _1.to_h.values_at(*exact).to_s }.sort
      end
      assert_equal whole, shed, view
    end
    lines = report("line", "--max-paths", 40)
    assert_in_delta sum(report("method"), "self_ns"), sum(lines, "self_ns"), 2
    assert_operator tree("--max-paths", 40).size, :<, tree.size / 4
    assert_match(/paths were merged/, tool("tree", "--max-paths", 40).err)
  end
end
