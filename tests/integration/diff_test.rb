# frozen_string_literal: true

require_relative "test_helper"

class DiffTest < IntegrationTest
  FILES = %w[before.dat after.dat].freeze

  # `work` runs four instructions a call.
  def program(calls, extra = "")
    <<~RUBY
      def work(x) = x + x
      def steady = Object.new
      #{calls}.times { work(2) }
      50.times { steady }
      #{extra}
    RUBY
  end

  def record_pair(before, after, **options)
    FILES.zip([before, after]) { |file, source| record(source, file: file, **options) }
  end

  def test_counts_by_method_line_and_instruction
    record_pair(program(100), program(150, "def added = 1; added"), mode: :count)
    rows = tool_csv("diff", *FILES)
    assert_equal [200, 50, 400, 600, 100, 150],
                 row(rows,
                     "Object#work").values_at(*%w[change percent before after count_before
                                                  count_after])
    assert_equal [2, nil], row(rows, "Object#added").values_at("change", "percent")
    refute_includes rows.map { _1["name"] }, "Object#steady"
    assert_equal 200, row(tool_csv("diff", "--by", "line", *FILES), "app.rb:1")["change"]
    assert_equal(-50, row(tool_json("diff", "--by", "insn", *FILES.reverse), "opt_plus")["change"])
    sizes = tool_csv("diff", *FILES.reverse).map { _1["change"].abs }
    assert_equal sizes.sort.reverse, sizes
  end

  def test_a_rails_template_is_matched_although_its_method_is_renamed
    template = lambda do |name, calls|
      "eval('def #{name} = 1', nil, 'views/orders/index.erb'); #{calls}.times { #{name} }"
    end
    record_pair(template["_index_erb__4384133210083580350_3160", 2],
                template["_index_erb___1262692269490508186_3096", 5], mode: :count)

    assert_match(%r{2 -> 5 +orders/index.erb$}, tool!("diff", "before.dat", "after.dat"))
  end

  def test_times_are_those_of_the_reports
    record_pair(program(10_000), program(30_000))
    expected = FILES.map { row(tool_csv("report", "--by", "method", _1), "Object#work")["self_ns"] }
    assert_equal expected, row(tool_csv("diff", *FILES), "Object#work").values_at("before", "after")
    assert_match(/running time went from .* to /, tool!("diff", *FILES))
  end

  def test_allocations
    record_pair(program(1), program(1, "25.times { steady }"), mode: :calls, allocations: 1)
    rows = tool_csv("diff", "--by", "line", "--measure", "allocations", *FILES)
    assert_equal 25, row(rows, "app.rb:2")["change"]
  end

  def test_the_gate_is_exact
    record_pair(program(100), program(101), mode: :count)
    before, after = FILES.map { tool_json("info", _1)["instructions"] }
    growth = 100.0 * (after - before) / before
    assert_equal 0, tool("diff", "--fail-over", growth + 0.001, *FILES).code
    assert_equal 0, tool("diff", "--fail-over", 0, *FILES.reverse).code
    failed = tool("diff", "--fail-over", growth - 0.001, *FILES)
    assert_equal 1, failed.code
    assert_match(/instructions run grew from/, failed.err)
    assert_includes failed.out, "Object#work"
  end

  def test_a_trace_and_counts_of_one_program_do_not_differ
    record(program(100), file: "before.dat")
    record(program(100), file: "after.dat", mode: :count)
    assert_includes tool!("diff", "--by", "insn", "--fail-over", 0, *FILES), "Nothing changed."
  end

  def test_the_gate_refuses_a_cut_off_recording
    record_pair(program(100), program(100), mode: :count)
    File.truncate(path("after.dat"), File.size(path("after.dat")) - 1)
    assert_equal 0, tool("diff", *FILES).code
    result = tool("diff", "--fail-over", 50, *FILES)
    assert_equal 1, result.code
    assert_match(/after.dat is incomplete/, result.err)
  end

  def test_mistakes_are_explained
    record(program(1), file: "before.dat", mode: :calls)
    record(program(1), file: "after.dat", mode: :count)
    { %w[before.dat] => [2, /two recordings/], FILES => [1, /record with --mode trace or count/],
      %w[before.dat gone.dat] => [1, /gone.dat/] }.each do |files, (code, message)|
      result = tool("diff", *files)
      assert_equal code, result.code
      assert_match message, result.err
    end
  end
end
