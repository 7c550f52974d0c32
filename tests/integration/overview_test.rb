# frozen_string_literal: true

require "shellwords"
require_relative "support/recorder_test_case"

# Plain `report`, and the program's name in it.
class OverviewTest < RecorderTestCase
  SCREEN_LINES = 45
  PROGRAM = <<~RUBY
    def fetch = sleep(0.2)
    def render = 30_000.times { |i| [i.to_s, step(i)] }
    YarvProf.mark("it's slow") { fetch && render }
  RUBY

  def commands(text) = text.scan(/yarv-prof (.*)/).flatten.map { Shellwords.split(_1) }

  def shares
    parts = tool!("report")[/^Time +(.*)/, 1].scan(/(\w[\w ]*) ([\d.]+)%/)
    parts.to_h.transform_values(&:to_f)
  end

  # The block gives what a row of the table of methods adds to that part.
  def assert_share(part, &block)
    rows = methods_in
    whole = rows.sum { _1.values_at("self_ns", "waiting_ns", "gvl_ns", "gc_ns").sum }

    assert_in_delta 100.0 * rows.filter_map(&block).sum / whole, shares.fetch(part, 0), 0.06
  end

  def test_fits_a_screen_and_each_of_its_commands_runs
    MODES.each do |mode|
      text = tool!("report", record(PROGRAM, mode:, file: "a run's.dat"))

      assert_operator text.lines.size, :<=, SCREEN_LINES, text
      assert_includes text, "it's slow"
      refute_match(/Variance/, text)
      commands(text).each { tool!(*_1) unless _1.first == "html" }
    end
  end

  def test_divides_the_time_as_the_tables_do
    record(PROGRAM, mode: :calls)

    assert_share("waiting") { _1["waiting_ns"] }
    assert_share("C") { _1["self_ns"] if _1["path"].to_s.empty? }
    assert_in_delta 100, shares.values.sum, 0.3
  end

  def test_keeps_the_compiler_apart_from_ruby_and_c
    skip_without_yjit
    record("3000.times { eval('def hot(i) = i.to_s * 2'); hot(_1) }",
           mode: :sample, flags: %w[--yjit-call-threshold=1])

    assert_match(/\(YJIT compiler\)$/, tool!("report", "--by", "method"))
    refute_includes tool!("report"), "(YJIT compiler):0"
    assert_share("JIT compiler") { _1["self_ns"] if _1["name"] == "(YJIT compiler)" }
    assert_share("C") { _1["self_ns"] if _1["path"].to_s.empty? }
  end

  def test_a_finding_keeps_the_selection_in_its_command
    record('YarvProf.mark("it\'s slow") { sleep 0.1 }', mode: :calls)
    text = tool!("report", "--mark", "it's *")

    assert_match(/^\* [\d.]+% of the time is spent waiting in Kernel#sleep$/, text)
    assert_includes commands(text), ["callers", "Kernel#sleep", "--mark", "it's *"]
  end

  def test_finds_a_leak_and_a_missing_cache_but_nothing_in_a_healthy_count
    record("KEPT = Array.new(100) { 'x' * 100_000 }", memory: 1)

    assert_match(/^\* 9.5\d MiB made at app.rb:1 is still alive, in KEPT/, tool!("report"))
    record(<<~RUBY, mode: :count)
      things = Array.new(20) { Class.new { def size = 1 }.new }
      2000.times { things.each { _1.size } }
    RUBY
    assert_match(/^\* app.rb:2 misses its cache [\d,]+ times/, tool!("report"))
    refute_match(/^\* /, tool!("report", record("work(100_000)", mode: :count)))
  end

  def test_options_for_tables_still_give_a_table
    record(PROGRAM, mode: :trace)

    assert_equal tool_csv("report", "--by", "insn"), tool_csv("report")
    assert_equal tool!("report", "--by", "insn", "--limit", 3), tool!("report", "--limit", 3)
  end

  test_each_series "names the command that bundler runs" do
    write("shop/Gemfile", "")
    File.chmod(0o755, write("shop/bin/serve", "#!/usr/bin/env ruby\n"))
    bundle = File.join(File.dirname(File.realpath(ruby_path)), "bundle")
    run_command!(ruby_path, bundle, "exec", "bin/serve", "s3cr3t",
                 chdir: path("shop"), env: recorder_env(path("yarv-prof.dat"), mode: :gc))

    assert_match(/\A# serve in shop \(ruby/, tool!("report"))
    assert_equal "bin/serve", info["program"]
  end
end
