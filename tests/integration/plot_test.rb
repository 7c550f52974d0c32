# frozen_string_literal: true

require "rexml/document"
require_relative "test_helper"

class PlotTest < IntegrationTest
  SCRIPTS = Dir.glob("*.gp", base: "#{ROOT}/gnuplot").map { _1.chomp(".gp") }.sort.freeze
  COLLECTIONS = %w[gc_frequency gc_heap gc_memory gc_mmu gc_pauses gc_phases].freeze
  PROGRAM = <<~RUBY
    def churn = 30_000.times { |n| [n + 1] }
    3.times { churn; GC.start }
  RUBY

  def plot(*args) = tool!("plot", "--format", "svg", "-o", "out", *args)
  def graphs(list) = list.lines.map { File.basename(_1.chomp, ".*") }.uniq.sort
  def table(name) = read("out/#{name}.txt").lines.grep_v(/\A#/).map(&:split)

  def texts(name)
    svg = REXML::Document.new(read("out/#{name}.svg"))
    svg.get_elements("//text").map { |node| node.texts.map(&:value).join }
  end

  def test_draws_every_script_as_png_and_svg
    record(PROGRAM)
    result = assert_success(tool("plot", "-o", "new/out"))

    assert_empty result.err
    assert_equal SCRIPTS, graphs(result.out)
    graphs(result.out).each do |name|
      assert_equal "\x89PNG".b, File.binread(path("new/out/#{name}.png"), 4)
      assert_equal "svg", REXML::Document.new(read("new/out/#{name}.svg")).root.name
    end
  end

  def test_graphs_show_the_recording
    record(PROGRAM)
    plot("--insn", "newarray")
    counts = tool_csv("report").to_h { _1.values_at("name", "count") }

    table("instructions_count").each { |name, n| assert_equal counts[name.undump], Integer(n) }
    assert_equal counts["newarray"], table("instruction_times").sum { Integer(_1[2]) }
    assert_equal tool_csv("gc", "--pauses").size, table("gc_pauses").sum { Integer(_1[2]) }
    assert_equal tool!("gc", "--dat"), read("out/gc.txt")
    assert_includes texts("instructions_count"), "opt_plus"
    assert_includes texts("instruction_times"), "Distribution of the times of newarray"
    assert_empty ["mark", "sweep", "Time (ms)", "Heap pages"] - texts("gc_phases")
  end

  def test_timeline_and_frequency_add_up
    record(PROGRAM, mode: :gc)
    plot
    area = ->(name) { table(name).sum { |from, to, *ys| (to.to_f - from.to_f) * ys.sum(&:to_f) } }
    paused = tool_csv("gc", "--pauses").sum { _1["duration_ns"] }

    assert_in_epsilon paused / 1e9, area["timeline"] / 100, 0.001
    assert_in_epsilon tool_csv("gc").size, area["gc_frequency"], 0.001
  end

  { count: %w[instructions_count],
    calls: ["flame", *COLLECTIONS, "timeline"] }.each do |mode, names|
    define_method("test_#{mode}_mode_draws_what_it_has") do
      record(PROGRAM, mode: mode)

      assert_equal names, graphs(plot)
    end
  end

  def test_a_single_collection_draws_no_complaint
    record("GC.start", mode: :calls)

    assert_empty assert_success(tool("plot", "--format", "svg")).err
  end

  def test_no_collection_is_no_error
    record("1 + 1", env: { "RUBY_GC_HEAP_0_INIT_SLOTS" => "100000" })
    write("out/gc_phases.svg", "an earlier one")
    result = assert_success(tool("plot", "--format", "svg", "-o", "out"))

    assert_empty graphs(result.out) & COLLECTIONS
    assert_includes graphs(result.out), "timeline"
    assert_includes result.err, "out/gc_phases.svg is left from an earlier plot"
  end

  def test_thousands_of_collections_are_merged
    record("2000.times { GC.start(full_mark: false) }", mode: :gc)
    plot

    assert_operator table("gc").size, :<=, 300
    assert_equal tool_csv("gc").size, table("gc").sum { Integer(_1[18]) }
    assert_includes texts("gc_phases"), "GC phases per collection (each bar is the mean of 7)"
  end

  def test_names_stay_text
    name = "`touch made` \"q\" 'a' \\n @x {/b}_^ %s <script>&amp; # é"
    record(<<~RUBY, mode: :calls)
      Object.define_method(#{name.dump}) { sleep 0.05 }
      Object.define_method("\\e[2J\\n\\xFF".b) { send(#{name.dump}) }
      send("\\e[2J\\n\\xFF".b)
    RUBY
    tool!("plot", "-o", "out/`touch made`'\"/..")

    assert_includes texts("flame"), "Object##{name}".tr(%("\\), "″∖")
    assert_includes texts("flame"), "Object#∖e[2J∖n∖xFF"
    assert_empty Dir.glob("**/made", base: dir)
  end

  def test_a_long_chain_of_calls_shares_a_row
    record("def down(n) = n.zero? ? sleep(0.2) : down(n - 1)\ndown(5000)", mode: :calls)
    plot

    assert_empty ["(a chain of calls)", "Kernel#sleep"] - texts("flame")
  end

  def test_scripts_run_by_hand
    record(PROGRAM, mode: :gc)
    script = "#{ROOT}/gnuplot/gc_phases.gp"
    by_hand = -> { run_command!("gnuplot", "-e", "format='svg'", script, chdir: path("out")) }
    write("out/gc.txt", tool!("gc", "--dat"))
    by_hand.call

    assert_includes texts("gc_phases"), "GC phases per collection"
    write("out/gc.txt", tool!("gc", "--dat").lines.first)
    by_hand.call

    assert_includes texts("gc_phases"), "Nothing was recorded for this graph"
  end

  def test_uses_edited_scripts
    record(PROGRAM, mode: :count)
    FileUtils.cp_r("#{ROOT}/gnuplot", path("mine"))
    write("mine/instructions_count.gp", read("mine/instructions_count.gp").sub("Top", "My top"))
    plot("--scripts", "mine")

    assert_includes texts("instructions_count"), "My top instructions by count"
  end

  def test_says_what_to_do_about_bad_input
    record(PROGRAM)
    { tool("plot", env: { "PATH" => dir }) => "apt install gnuplot-nox",
      tool("plot", "--insn", "nope") => "no instruction named nope",
      tool("plot", "--scripts", ".") => "instructions_time.gp",
      tool("plot", "-o", "app.rb") => "app.rb" }.each do |result, message|
      assert_equal 1, result.code
      assert_includes result.err, message
    end
  end
end
