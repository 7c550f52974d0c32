# frozen_string_literal: true

require_relative "support/recorder_test_case"

# keep_last, and snapshots with or without it.
class FlightTest < RecorderTestCase
  %w[trace calls].each do |mode|
    test_each_series("keeps the last bytes of #{mode} mode with their names and stacks") do
      snapshot = ruby!(<<~RUBY, env: recorder_env(mode: mode, keep_last: "64k", bufsize: "64k")).out
        def early = 1
        def late = work(5)
        def outer = (early; work(1_000_000); late; print YarvProf.snapshot)
        outer
      RUBY

      [snapshot, "yarv-prof.dat"].each do |file|
        assert_whole file
        assert_equal %w[Object#late Object#outer], names_in(file).grep(/early|late|outer/).sort
        assert_includes 5...1_000_000, steps(file)
      end
    end
  end

  %w[trace sample gc].each do |mode|
    test_each_series("keeps the last moments of #{mode} mode") do
      record(<<~RUBY, mode: mode, keep_last: "100ms")
        def early = GC.start
        def late = GC.start
        early
        40.times { GC.start(full_mark: false); sleep 0.01 }
        late
      RUBY

      assert_whole
      assert_equal ["Object#late"], names_in.grep(/early|late/)
    end
  end

  test_each_series("keeps the newest events when max_size has no room for all") do
    record("def late = 1; work(3_000_000); late", keep_last: "1h", max_size: "200k", bufsize: "64k")

    assert_whole
    assert_equal 1, calls("Object#late")
    assert_operator File.size(path("yarv-prof.dat")), :<=, 200 << 10
  end

  test_each_series("keeps the late events of a quiet Ractor beside a busy one") do
    record(<<~RUBY, keep_last: "64k", bufsize: "64k")
      def late = 1
      quiet = Ractor.new(Ractor.current) { _1 << :ready; Ractor.receive; late }
      Ractor.receive
      2.times { YarvProf.snapshot("flushed.dat"); work(1_000_000); sleep 0.11 }
      quiet.send(:go).take
    RUBY

    assert_equal 1, calls("Object#late")
  end

  [{}, { keep_last: "1h" }].each do |options|
    test_each_series("keeps all snapshots within max_size with #{options.keys}") do
      result = ruby("work(1000); 200.times { YarvProf.snapshot }",
                    env: recorder_env(max_size: "64k", **options))

      assert_match(/max_size.*YarvProf::Error/, result.err)
      assert_includes(1..(64 << 10), recordings("*snapshot*").sum { File.size(path(_1)) })
    end
  end

  { "kill -9" => :KILL, "a crash" => :SEGV }.each do |name, signal|
    %w[trace calls].each do |mode|
      test_each_series("keeps the last of #{mode} mode in a small file through #{name}") do
        kill_when_saved(signal, mode: mode, keep_last: "128k", bufsize: "64k")

        assert_equal %w[Object#late Object#outer], names_in.grep(/early|late|outer/).sort
        assert_includes 1000...2_000_000, steps
        assert_operator File.size(path("yarv-prof.dat")), :<=, 256 << 10
        assert_one_line(/cut off after/, tool("verify").err)
      end
    end
  end

  test_each_series("keeps the newest that max_size has room for through kill -9") do
    kill_when_saved(:KILL, keep_last: "1h", max_size: "100k", bufsize: "64k")

    assert_equal %w[Object#late Object#outer], names_in.grep(/early|late|outer/).sort
    assert_includes (50 << 10)..(100 << 10), File.size(path("yarv-prof.dat"))
  end

  %w[sample gc].each do |mode|
    test_each_series("keeps the last moments of #{mode} mode through kill -9") do
      ruby(<<~RUBY, env: recorder_env(mode: mode, keep_last: "100ms"))
        def early = GC.start
        def late = GC.start
        early
        40.times { GC.start(full_mark: false); sleep 0.01 }
        late
        YarvProf.snapshot("flushed.dat")
        Process.kill(:KILL, $$)
      RUBY

      assert_equal ["Object#late"], names_in.grep(/early|late/)
      # Both have lost the same start.
      assert_in_delta(*%w[flushed.dat yarv-prof.dat].map { tool_csv("gc", _1).last["start_ns"] }, 1)
    end
  end

  test_each_series("takes snapshots that each stand alone") do
    files = ruby!(<<~RUBY, env: recorder_env).out.split
      Thread.new { sleep }
      work(10); puts YarvProf.snapshot
      work(10); puts YarvProf.snapshot
      work(10); puts YarvProf.snapshot("named.dat")
      work(10)
    RUBY

    assert_equal path("named.dat"), files.last
    assert_equal [10, 20, 30, 40], steps_in_whole([*files, "yarv-prof.dat"])
  end

  test_each_series("goes on after a snapshot that cannot be saved") do
    result = ruby!("begin; YarvProf.snapshot('app.rb'); rescue => e; p e; end; work(5)",
                   env: recorder_env)

    assert_match(/YarvProf::Error.*not a recording/, result.out)
    assert_equal 5, steps
  end

  private

  def kill_when_saved(signal, **options)
    result = ruby(<<~RUBY, env: recorder_env(**options), rlimit_core: 0) do |pid|
      def early = 1
      def late = 1
      def outer = (early; work(2_000_000); late; announce("idle"); sleep)
      outer
    RUBY
      await("idle")
      eventually("the flush") { tool("report", "--by", "method", "--csv").out["Object#late"] }
      Process.kill(signal, pid)
    end

    assert_predicate result.status, :signaled?
  end
end
