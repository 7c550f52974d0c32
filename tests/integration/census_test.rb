# frozen_string_literal: true

require_relative "support/census"
require_relative "support/recorder_test_case"

# A census counts what is alive, as ObjectSpace would after a collection, and changes nothing.
class CensusTest < RecorderTestCase
  include Census

  # The work is done in threads that end, so that no stale word on a stack keeps an object.
  LIBRARIES = <<~'RUBY'
    require "objspace"
    require "json" # ObjectSpace gives its -Infinity to the built-in Float#-@, and we to the caller
    KEPT = []
    def use_libraries(round)
      %w[erb optparse pp time yaml].each { require _1 }
      data = Array.new(40) { { "id" => _1, "name" => "n#{_1}" * _1, "at" => Time.at(_1).iso8601 } }
      KEPT << YAML.load(YAML.dump(data)) << JSON.parse(JSON.generate(data)) << data.pretty_inspect
      KEPT << ERB.new("<% data.each do |row| %><%= row %><% end %>").result(binding).lines
      KEPT << OptionParser.new { _1.on("--round#{round} N", Integer) }.tap(&:help)
      KEPT.delete_at(1)
    end
    def round(number) = Thread.new { use_libraries(number) && nil }.join
    def check(name)
      3.times { GC.start }
      load "./list.rb"
      Thread.new { list("#{name}.txt") }.join
      YarvProf.snapshot("#{name}.dat")
    end
    YarvProf.start(memory: true, mode: ENV["MODE"], integrations: false)
    ObjectSpace.trace_object_allocations_start
    round 1
    round 2
    Process.wait(fork { round(3) && check("child") })
    check "parent"
  RUBY
  # Ruby 3.3's tracing loses objects that move, so it is asked first. Moving can change a size.
  LIST = <<~'RUBY'
    def list(file)
      made = ObjectSpace.each_object.select { ObjectSpace.allocation_sourcefile(_1) }
      places = made.map do
        "#{ObjectSpace.allocation_sourcefile(_1)}:#{ObjectSpace.allocation_sourceline(_1)}"
      end
      GC.verify_compaction_references(expand_heap: true, toward: :empty)
      File.write(file, made.zip(places).map { "#{_2}\t#{ObjectSpace.memsize_of(_1)}\n" }.join)
    end
  RUBY

  { "gc" => [], "sample" => ["--yjit"], "calls" => [] }.each do |mode, flags|
    test_each_series("equals ObjectSpace by line through compaction and a fork, in #{mode}") do
      skip_without_yjit if flags.any?
      write("list.rb", LIST)
      ruby!(LIBRARIES, flags: flags, env: { "MODE" => mode })

      %w[parent child].each { assert_equals_object_space _1 }
    end
  end

  test_each_series("counts each Ractor's objects, living or passed on") do
    record(<<~RUBY, memory: 1)
      # The prelude shares the first line.
      def make(count) = Array.new(count) { 3.times { [_1] }; Object.new } # made
      KEPT = Array.new(3) { Ractor.new { Ractor.make_shareable(make(20_000)) } }
                  .map(&:take)
      Ractor.new do
        own = Array.new(500) { "x" * 1000 } # own
        announce("made")
        sleep
      end
      await "made"
    RUBY

    assert_equal 60_003, row(retained, at("made"))["retained_objects"]
    assert_equal 501, row(retained, at("own"))["retained_objects"]
  end

  test_each_series("runs no collection, finalizer or method, and keeps nothing alive") do
    out = ruby!(<<~RUBY, env: recorder_env(memory: 1)).out
      class Spy < BasicObject
        def self.name = ::Kernel.abort("called")
        def self.to_s = name
        def method_missing(*) = ::Kernel.abort("called")
      end
      SPIES = Array.new(100) { Spy.new } # spies
      def watch(object) = ObjectSpace.define_finalizer(object, FINALIZER)
      FINALIZER = proc { $finalized += 1 }
      $finalized = 0
      GC.start
      GC.disable
      Thread.new { 1000.times { watch(Object.new) } && nil }.join # garbage
      before, calls = GC.count, []
      TracePoint.new(:call, :c_call) { calls << _1.method_id }.enable { YarvProf.snapshot("s.dat") }
      p [GC.count - before, $finalized, GC.enable, calls]
      GC.start
      p $finalized > 990
    RUBY

    assert_equal "[0, 0, true, [:snapshot]]\ntrue\n", out
    assert_equal 100, row(tool_csv("report", "--by", "retained-class", "s.dat"), "Spy")["count"]
    assert_operator retained("s.dat").sum { _1["name"] == at("garbage") ? _1["count"] : 0 }, :<, 10
  end

  test_each_series("is sound in the middle of a collection, and as pages are freed and reused") do
    record(<<~RUBY, memory: 1)
      GC.auto_compact = true
      KEPT = []
      [1, 20, 5, 70].each do |size|
        Array.new(20_000) { Array.new(size) }
        500.times { KEPT << Array.new(size) } # kept
        GC.start(immediate_mark: size > 5, immediate_sweep: false)
        YarvProf.snapshot("\#{size}.dat")
        3.times { GC.start }
      end
      GC.verify_internal_consistency
    RUBY

    assert_equal([500, 1000, 1500, 2000, 2000],
                 %w[1 20 5 70 yarv-prof].map { row(retained("#{_1}.dat"), at("kept"))["count"] })
  end

  test_each_series("gives ages in collections, up to a limit") do
    record(<<~RUBY, memory: 1)
      GC.disable
      ANCIENT = Object.new # ancient
      4200.times { GC.start(full_mark: false) }
      MIXED = Array.new(3) { Object.new.tap { 5.times { GC.start(full_mark: false) } } } # mixed
      YOUNG = Object.new # young
    RUBY
    ages = %w[ancient mixed young].map { row(retained, at(_1)).values_at("mean_age", "oldest_age") }

    assert_equal [[3000, 3000], [11, 15], [0, 0]], ages
  end

  test_each_series("counts inherited objects once in a run, and in a child that is shown alone") do
    record(<<~RUBY, memory: 1)
      # The prelude shares the first line.
      SHARED = Array.new(100) { Object.new } # shared
      children = Array.new(2) { fork { $own = Array.new(10) { Object.new }; exit! } } # own
      Process.waitall
      announce("child", children.last.to_s)
    RUBY
    alone = retained("--pid", read("child"))

    assert_equal 101, row(retained, at("shared"))["count"]
    assert_equal 101, row(alone, at("shared"))["count"]
    assert_equal "SHARED -> Array -> Object", row(alone, at("shared"))["holder"]
    assert_operator row(retained, at("own"))["count"], :>=, 22
  end

  test_each_series("is taken by attach, even in a flight recorder, and diff shows what grew") do
    ruby!(<<~RUBY, env: { "YARV_PROF_CONTROL" => "1" }) { take_two_snapshots(_1) }
      OLD = "o" * 50_000_000
      LEAK = []
      announce("0")
      [1, 2].each do |turn|
        await("go\#{turn}")
        $cache = Array.new(100) { "c" * 100_000 } # steady
        10.times { LEAK << "x" * 100_000 } # grows
        announce(turn.to_s)
      end
      await("done")
    RUBY
    grown = tool_csv("diff", "--by", "retained", "1.dat", "2.dat").first

    assert_equal at("steady"), retained("2.dat").first["name"]
    assert_equal [at("grows"), 10, 20], grown.values_at("name", "count_before", "count_after")
    assert_in_epsilon 1_000_000, grown["change"], 0.01
    assert_match(/MiB  OLD -> String$/, tool!("report", "--by", "retained", "2.dat"))
  end

  def test_says_what_is_missing
    record("", mode: :gc)

    assert_match(/record with --memory/, tool("report", "--by", "retained").err)
    assert_match(/record with --memory/, tool("tree", "--measure", "retained").err)
    assert_match(/memory needs mode trace, calls, sample or gc, not count/,
                 tool("record", "--memory", "--mode", "count", "--", ruby_path, "-e", "").err)
    ruby("sleep 0.005 until File.size('k.dat') > 1000; Process.kill(:KILL, $$)",
         env: recorder_env("k.dat", memory: 1))

    assert_match(/has no whole census/, tool("report", "--by", "retained", "k.dat").err)
  end

  private

  def take_two_snapshots(pid)
    await "0"
    attach!(pid, "start", "--memory", "--keep-last", "1min")
    %w[1 2].each do |turn|
      announce "go#{turn}"
      await turn
      attach!(pid, "snapshot", "-o", "#{turn}.dat")
    end
    announce "done"
  end

  # The program's own files go on allocating while they check.
  def in_library?(place) = place.match?(%r{/lib/ruby/|\(erb\)})

  def assert_equals_object_space(name)
    traced = read("#{name}.txt").lines.map { _1.split("\t") }.select { in_library?(_1.first) }
    expected = traced.group_by(&:first).transform_values { |all| all.map { _1.last.to_i } }
    found = retained("#{name}.dat").select { in_library?(_1["name"]) }

    assert_operator expected.size, :>, 300
    assert_empty differences(expected.transform_values(&:size), found)
    found.each do |row|
      assert_in_epsilon expected[row["name"]].sum, row["retained_bytes"], 0.05, row["name"]
    end
  end

  def differences(expected, rows)
    found = rows.to_h { _1.values_at("name", "retained_objects") }
    (expected.keys | found.keys).map { [_1, expected[_1], found[_1]] }.reject { _1[1] == _1[2] }
  end
end
