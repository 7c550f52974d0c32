# frozen_string_literal: true

require_relative "test_helper"

# Recordings of each released version of the format must keep opening, with the same figures.
# So never record these again: a new version gets a directory of its own.
class FixturesTest < IntegrationTest
  TOTALS = %w[instructions calls samples allocations gc_count threads].freeze
  KNOWN = { "trace" => [924, 174, 0, 147, 2, 2], "calls" => [0, 174, 0, 147, 2, 2],
            "count" => [924, 174, 0, 0, 0, 0], "sample" => [0, 0, 15, 0, 2, 2],
            "gc" => [0, 0, 0, 147, 2, 2] }.freeze

  def fixture(mode) = File.join(ROOT, "tests/fixtures/format-1/#{mode}.dat")
  def report(mode, by) = tool_json("report", "--by", by, fixture(mode))

  KNOWN.each do |mode, totals|
    define_method("test_a_#{mode}_recording_of_version_1_opens") do
      assert_equal "#{fixture(mode)}: whole\n", tool!("verify", fixture(mode))
      assert_equal [mode, *totals], tool_json("info", fixture(mode)).values_at("mode", *TOTALS)
    end
  end

  def test_calls_and_objects_are_those_of_the_program
    %w[trace calls count].each { assert_equal 67, row(report(_1, "method"), "Object#fib")["count"] }
    %w[trace count].each { assert_equal 66, row(report(_1, "insn"), "opt_minus")["count"] }
    %w[trace calls gc].each do |mode|
      assert_equal 25, report(mode, "alloc").select { _1["class"] == "Point" }.sum { _1["count"] }
    end
  end

  def test_a_trace_adds_its_instructions_to_counts
    result = assert_success(tool("report", "--by", "method", fixture("count"), fixture("trace")))
    assert_match(/ 1,464 +134 .*Object#fib/, result.out)
    assert_match(/trace mode, and the first file in count mode/, result.err)
  end

  def test_times_are_those_that_were_recorded
    { "trace" => 2_049_280, "calls" => 2_056_331, "sample" => 2_115_008 }.each do |mode, ns|
      assert_equal ns, row(report(mode, "method"), "Kernel#sleep")["waiting_ns"]
    end
    { "trace" => 3273, "calls" => 3227 }.each do |mode, ns|
      assert_in_delta ns, row(report(mode, "method"), "Object#fib")["self_ns"], 10
    end
  end
end
