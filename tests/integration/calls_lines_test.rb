# frozen_string_literal: true

require_relative "views_helper"

# A calls recording knows the line of each call and allocation, and of nothing between them.
class CallsLinesTest < IntegrationTest
  include ViewsHelper

  PROGRAM = <<~RUBY
    def leaf = Object.new
    def work
      i = 0
      i += 1 while i < 100_000
      leaf
      sleep(0.001)
      [i, i]
    end
    3.times { work }
  RUBY

  def lines = tool_json("annotate", "work", "--no-bytecode").to_h { [_1["line"], _1] }

  test_each_series "calls, waits and objects are on their lines" do
    record(PROGRAM, mode: :calls, allocations: 1)
    assert_views_agree
    assert_equal [0, 3, 3], pluck(lines.values_at(4, 5, 6), "count")
    assert_equal row(report("method"), "Object#leaf")["total_ns"], lines[5]["total_ns"]
    assert_equal row(report("method"), "Kernel#sleep")["waiting_ns"], lines[6]["waiting_ns"]
    assert_equal 3, lines[7]["allocations"]
    assert_views_agree "--exclude", "Object#leaf"
  end

  test_each_series "a method's own time is on the line where it begins" do
    record(PROGRAM, mode: :calls)
    own = row(report("method"), "Object#work")["self_ns"]
    assert_equal [own, 0, 0, 0], pluck(lines.values_at(2, 3, 4, 5), "self_ns")
    assert_match(/own time is all on/, tool!("report", "--by", "line"))
    File.delete(path("app.rb"))
    assert_equal own, lines[2]["self_ns"]
  end
end
