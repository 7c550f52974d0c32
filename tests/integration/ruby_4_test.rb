# frozen_string_literal: true

require_relative "support/recorder_test_case"

# What is new in Ruby 4.0, but for ZJIT.
class Ruby4Test < RecorderTestCase
  parallelize_me!

  def executions(name) = row(tool_csv("report", "--by", "insn"), name)["count"]

  test_each_series "counts an object that is made with no call of new", since: "4.0" do
    EXACT_MODES.each do |mode|
      record(<<~RUBY, mode:, allocations: mode == "count" ? 0 : 1)
        class Point; def initialize = nil; end
        class Other; def self.new = 1; end
        def make = (Point.new; Other.new)
        50.times { make }
      RUBY
      assert_equal [50, 50, 0], %w[Point#initialize Other.new Class#new].map { calls(_1) }
      assert_equal 100, executions("opt_new") unless mode == "calls"
      next if mode == "count"

      assert_match(/^.*app.rb:3\b.*\b50\b/, tool!("report", "--by", "alloc", "--csv"))
    end
  end

  test_each_series "follows Ractors through ports, join and value", since: "4.0" do
    MODES.each do |mode|
      record(<<~RUBY, mode:)
        port = Ractor::Port.new
        workers = Array.new(3) { Ractor.new(port) { |out| work(Ractor.receive); out << 1; work(1); 2 } }
        workers.each { _1 << 100 }.each { port.receive }
        Ractor.select(workers.first)
        exit workers.each(&:join).sum(&:value) == 6
      RUBY
      assert_whole
      assert_equal 303, steps if EXACT_MODES.include?(mode)
    end
  end

  def record_boxes(**options)
    write("shop.rb", <<~RUBY)
      class Shop; def open = 1; end
      class String; def shout = upcase; end
      def Shop.run(times) = times.times { new.open; "a".shout }
    RUBY
    record(<<~RUBY, env: { "RUBY_BOX" => "1" }, **options)
      require "./shop"
      boxes = Array.new(2) { Ruby::Box.new.tap { _1.require(File.expand_path("shop")) } }
      YarvProf.mark("all") { [Shop, *boxes.map { _1::Shop }].zip([1, 20, 300]) { _1.run(_2) } }
      spin(0.05)
    RUBY
  end

  def counts_of(pattern, rows)
    rows.select { pattern.match?(_1["name"]) }.sort_by { _1["count"] }
        .map { [_1["name"].sub(/\d+/, "N"), _1["count"]] }
  end

  test_each_series "tells the methods of each box apart", since: "4.0" do
    MODES.each do |mode|
      record_boxes(mode:)
      assert_whole
      next unless EXACT_MODES.include?(mode)

      %w[Shop#open String#shout].each do |name|
        assert_equal [[name, 1], ["#<Box:N>::#{name}", 20], ["#<Box:N>::#{name}", 300]],
                     counts_of(/#{name}\z/, methods_in)
      end
    end
  end

  test_each_series "tells the objects of each box apart", since: "4.0" do
    record_boxes(mode: :gc, allocations: 1)
    table = tool!("report", "--by", "alloc", "--csv")
    assert_equal 2, table.scan(/#<Box:\d+>::Shop(?![.#])/).uniq.size
  end

  test_each_series "marks tests when boxes are on", since: "4.0" do
    record(<<~RUBY, mode: :calls, gems: true, env: { "RUBY_BOX" => "1" })
      require "minitest/autorun"
      class ShopTest < Minitest::Test; def test_open = pass; end
    RUBY
    assert_equal 1, row(tool_csv("report", "--by", "mark"), "ShopTest#test_open")["count"]
  end

  def test_one_tool_reads_and_compares_every_series
    files = SERIES.map.with_index(1) do |name, index|
      @series = name
      record("work(#{100 * index})", file: "#{name}.dat")
    end
    assert_equal 50 * files.size * (files.size + 1), steps(*files)
    files.each_cons(2) do |pair|
      assert_match(/^Object#step,.*\b400\b/,
                   tool!("diff", "--measure", "instructions", "--csv", *pair))
    end
  end
end
