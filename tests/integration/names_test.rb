# frozen_string_literal: true

require_relative "views_helper"

# Names and stacks that are hard to record or to print.
class NamesTest < IntegrationTest
  include ViewsHelper

  OWNERS = <<~RUBY
    module Loud; def speak = super; end
    class Dog
      prepend Loud
      def speak = nil
      def self.make = new
      def walk = nil
      alias stroll walk
    end
    module Tricks
      refine(Dog) { def walk = nil }
    end
    dog = Dog.make
    def dog.sit = nil
    dog.speak; dog.stroll; dog.sit
    Class.new { def roll = nil }.new.roll
    Class.new { def roll = nil }.new.roll
    using Tricks
    Dog.make.walk
  RUBY

  test_each_series "names are stable and distinct and have no addresses" do
    first, second = Array.new(2) do
      record(OWNERS, allocations: 1)
      %w[method class alloc].map { names(report(_1)).sort }
    end
    assert_equal first, second
    assert_empty first.flatten.grep(/0x\h{6}/)
    methods = report("method")
    assert_equal [1, 1, 1, 2], counts(methods, "Loud#speak", "Dog#speak", "Dog#walk", "Dog.make")
    assert_equal([2, 2, 1], [/walk\z/, /roll\z/, /sit\z/].map { names(methods).uniq.grep(_1).size })
  end

  test_each_series "a class's own naming methods are never called" do
    record(<<~RUBY, allocations: 1)
      class Shy
        %i[name inspect to_s].each do |naming|
          define_method(naming) { exit!(3) }
          define_singleton_method(naming) { exit!(3) }
        end
        def hide = nil
        def self.make = new
      end
      shy = Shy.make
      def shy.peek = hide
      shy.peek
    RUBY
    assert_empty %w[Shy#hide Shy.make] - names(report("method"))
    assert_includes report("alloc").map { _1["class"] }, "Shy"
  end

  test_each_series "a class at a freed class's address has its own name" do
    record(<<~RUBY, mode: :gc, allocations: 1)
      Kept = Class.new
      60.times do |i|
        name = :"Brief\#{i % 3}"
        [Kept, Object.const_set(name, Class.new)].each(&:new)
        Object.send(:remove_const, name)
        GC.start
      end
    RUBY
    made = report("alloc").to_h { _1.values_at("class", "count") }

    assert_equal [60, 20, 20, 20], made.values_at("Kept", "Brief0", "Brief1", "Brief2")
  end

  HOSTILE = <<~'RUBY'
    NAMES = ["😀", "表示".encode("Shift_JIS"), "\xFF\xFE".b, %(a"b',c;d), "two\nlines",
             "</script>", "`id`", "\e[31mred\e]0;x\a", "\u202Eflip"]
    NAMES.each do |name|
      Object.define_method(name) { [target] }
      Object.const_defined?(:DONE) or (DONE = def target = nil)
      send(name)
    end
    eval("def far = target", binding, "=cmd|' /C calc'!A0\e[2J\r\n.rb", 1)
    far
    Thread.new { Thread.current.name = "@SUM(1)\e[1m"; far }.join
  RUBY
  VIEWS = [*%w[method line file class thread alloc].map { ["report", "--by", _1] },
           %w[tree], %w[tree --per thread], %w[callers target], %w[annotate far],
           %w[annotate <main>]].freeze

  def assert_plain_text(text, view)
    assert_predicate text, :valid_encoding?, view
    refute_match(/[\p{Cc}\u202E&&[^\n]]/, text, view)
  end

  test_each_series "hostile names stay text in every format" do
    record(HOSTILE, allocations: 1)
    VIEWS.each do |view|
      text, csv, json = [%w[--limit 0], %w[--csv], %w[--json]].map { tool!(*view, *_1) }
      [text, csv, json].each { assert_plain_text(_1, view) }
      table = CSV.parse(csv)
      assert_equal [csv.lines.size, JSON.parse(json).size + 1], [table.size] * 2, view
      assert_empty table.flatten.compact.grep(/\A\s*[=+@]/), view
      refute_includes json, "</script>"
    end
    assert_empty ["😀", %(a"b',c;d), 'two\nlines', '\xFF\xFE', "</script>", '\e[31mred\e]0;x\x07']
      .map { "Object##{_1}" } - names(report("method"))
  end

  test_each_series "names and lines survive collected evals and compaction" do
    record(<<~RUBY)
      eval("def early\\n  1\\nend", binding, "template.erb", -7)
      def late = nil
      100_000.times { eval("1", nil, "many.rb", 3) }
      early; late
      GC.compact
      early; late
    RUBY
    methods = report("method")
    assert_equal [2, "template.erb", -7],
                 row(methods, "Object#early").values_at("count", "path", "line")
    assert_equal [2, "app.rb", 2], row(methods, "Object#late").values_at("count", "path", "line")
    lines = report("line")
    assert_equal([2, 100_000], %w[template.erb:-6 many.rb:3].map { row(lines, _1)["count"] })
  end

  test_each_series "an alias of an inherited method is named as that method" do
    record(<<~RUBY)
      module Greets; def greet = 1; end
      class Word < String; include Greets; alias hail greet; alias shout upcase; end
      Word.new("a").then { _1.hail; _1.shout; _1.upcase }
    RUBY
    methods = report("method")
    assert_equal([1, 2], %w[Greets#greet String#upcase].map { row(methods, _1)["count"] })
  end

  def test_the_loading_of_an_extension_is_called_by_its_file
    record('require "etc"', mode: :calls)

    assert_match(%r{ \(loading\) [^/ ]+/etc\.so }, tool!("report", "--by", "method", "--limit", 0))
  end

  test_each_series "every view works on a stack 10,000 deep" do
    record(<<~RUBY, env: { "RUBY_THREAD_VM_STACK_SIZE" => "8000000" })
      def leaf = nil
      def down(n) = (leaf; n > 1 && down(n - 1))
      down(10_000)
    RUBY
    assert_equal 10_002, tool_json("tree").map { _1["depth"] }.max
    assert_views_agree
    assert_operator tool!("tree", "--limit", 0).lines.map(&:size).max, :<, 250
    assert_equal "10002", tool!("tree", "--yourkit").lines.last.chomp.split(",").last
    traces = tool_json("callers", "leaf")
    assert_equal([9999, 1], named(traces, "<main>").map { _1["count"] }.sort.reverse)
    assert_equal 10_000, row(tool_json("annotate", "down"), "app.rb:2")["count"]
  end
end
