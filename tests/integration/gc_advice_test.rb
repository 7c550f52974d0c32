# frozen_string_literal: true

require_relative "support/recorder_test_case"

# Size pools, the settings in force, and `gc --advise`.
class GcAdviceTest < RecorderTestCase
  # Arrays of twelve take the slots of 160 bytes.
  CHURN = <<~RUBY
    kept = Array.new(30_000) { Object.new }
    1_000_000.times { |i| [i, i, i, i, i, i, i, i, i, i, i, i] }
  RUBY
  # As in real programs, each pool that holds much is also given garbage.
  MIXED = CHURN.sub("{ |i| [i,", "{ |i| [Object.new,").freeze

  def advice(*args) = tool_csv("gc", "--advise", *args).to_h { [_1["name"], _1] }
  def pasted(*args) = tool!("gc", "--advise", *args).scan(/^export (\w+)=(\S+)$/).to_h

  test_each_series "pools agree with GC.stat_heap, and the full one is named" do
    before, after = JSON.parse(ruby!(<<~RUBY).out)
      def stats = GC.stat_heap.values.map { _1.values_at(:slot_size, :total_allocated_objects) }
      YarvProf.start(mode: :gc)
      before = stats
      #{CHURN}
      after = stats
      File.rename(YarvProf.stop, "yarv-prof.dat")
      p [before, after]
    RUBY
    pools = tool_csv("gc", "--pools")

    assert_equal before.map(&:first), pools.map { _1["slot_bytes"] }
    pools.zip(before, after) { |pool, a, b| assert_in_delta b[1] - a[1], pool["allocations"], 50 }
    assert_equal 160, pools.max_by { _1["count"] }["slot_bytes"]
    assert_equal(tool_csv("gc").count { _1["reason"] == "newobj" }, pools.sum { _1["count"] })
    assert_includes 30_000..60_000, pools.first["live_slots"]
  end

  test_each_series "advised settings give the predicted collections and memory" do
    record(MIXED, mode: :gc)
    # The budget leaves enough collections for a share of them to mean something.
    predicted = advice("--budget", "8MB")
    settings = pasted("--budget", "8MB")
    record(MIXED, mode: :gc, env: settings)
    real = advice.transform_values { _1["recorded"] }

    assert_operator real["collections"], :<, predicted["collections"]["recorded"] / 2
    assert_in_epsilon real["collections"], predicted["collections"]["count"], 0.3
    assert_in_epsilon real["resident_bytes"], predicted["resident_bytes"]["count"], 0.2
    settings.each { |name, value| assert_match(/ #{name}=#{value}$/, tool!("gc")) }
  end

  def test_one_collection_is_singular
    record("GC.disable\nGC.start", mode: :gc)

    assert_match(/^# Recorded +1 collection,/, tool!("gc", "--advise"))
  end

  def test_a_budget_bounds_the_added_memory
    record(CHURN, mode: :gc)
    bytes = advice("--budget", "2MB")["resident_bytes"]

    assert_operator bytes["count"] - bytes["recorded"], :<=, 2 << 20
  end

  def test_only_settings_that_ruby_took_are_in_force
    record(CHURN, mode: :gc, env: { "RUBY_GC_HEAP_GROWTH_FACTOR" => "1.25",
                                    "RUBY_GC_MALLOC_LIMIT" => "plenty" })

    assert_equal ["RUBY_GC_HEAP_GROWTH_FACTOR=1.25"], tool!("gc").scan(/RUBY_GC_\S+/)
  end

  def test_has_no_advice_for_collections_that_the_program_asks_for
    record("5.times { GC.start }", mode: :gc)

    assert_empty pasted
    assert_match(/asked for most/, tool!("gc", "--advise"))
  end

  def test_says_why_there_is_no_advice
    record("YarvProf.mark('m') { GC.start }", mode: :gc)
    old = Dir["#{ROOT}/tests/fixtures/format-1/*gc*.dat"].first

    assert_match(/shared by all threads and marks/, tool("gc", "--advise", "--mark", "m").err)
    assert_match(/has no size pools/, tool("gc", "--advise", old).err)
  end

  def test_the_graph_of_memory_shows_a_leak_outside_the_heap
    record("kept = Array.new(64) { GC.start(full_mark: false) || ('x' * 1_048_576) }", mode: :gc)
    tool!("plot", "--format", "svg")
    first, last = read("yarv-prof-plots/gc_memory.txt").lines.values_at(0, -1).map(&:split)
    resident, outside, pages = (1..3).map { last[_1].to_f - first[_1].to_f }

    assert_in_delta 64, resident, 8
    assert_in_delta 64, outside, 8
    assert_operator pages, :<, 2
  end
end
