# frozen_string_literal: true

require_relative "support/recorder_test_case"

# YarvProf.profile, where it has to share a recording; and saving slow work.
class ProfileBlockTest < RecorderTestCase
  test_each_series "gives a block inside a recording its own profile" do
    result = ruby!(<<~RUBY, env: recorder_env)
      work(3_000_000)
      puts YarvProf.profile(out: "out") { work(20); Thread.new { work(3) }.join }
      work(500)
    RUBY
    inner = result.out.chomp

    assert_equal [23, 3_000_523], steps_in_whole([inner, "yarv-prof.dat"])
    assert_operator File.size(inner), :<, File.size(path("yarv-prof.dat")) / 4
  end

  test_each_series "nests" do
    paths = ruby!(<<~RUBY).out.split
      puts YarvProf.profile(mode: :calls) { work(1); puts YarvProf.profile { work(20) }; work(300) }
      abort "still recording" if YarvProf.running?
    RUBY

    assert_equal [20, 321], steps_in_whole(paths)
  end

  test_each_series "gives each thread its own, whichever ends first" do
    [[0, 1, 2], [2, 1, 0]].each do |order|
      FileUtils.rm_rf(path("out"))
      paths = ruby!(<<~RUBY).out.split
        gates = Array.new(3) { Queue.new }
        threads = gates.each_with_index.map do |gate, i|
          Thread.new { YarvProf.profile(out: "out") { work(10**i); gate.pop; work(10**i) } }
                .tap { Thread.pass until gate.num_waiting == 1 }
        end
        #{order}.each { gates[_1].close; threads[_1].join }
        puts threads.map(&:value)
        abort "still recording" if YarvProf.running?
      RUBY

      assert_equal [2, 20, 200], steps_in_whole(paths)
      assert_equal 3, recordings("out/*").size
    end
  end

  test_each_series "saves a block that raises, and lets the error through" do
    result = ruby!("YarvProf.profile(out: 'out') { work(4); raise IOError } rescue p $!.class",
                   env: recorder_env(mode: :calls))

    assert_equal "IOError\n", result.out
    assert_equal [4], steps_in_whole(recordings("out/*"))
  end

  test_each_series "runs the block even if its profile cannot be saved" do
    result = ruby!("p YarvProf.profile(out: 'out') { Dir.rmdir('out'); print 1 }",
                   env: recorder_env)

    assert_equal "1nil\n", result.out
    assert_one_line(/this block has no profile/, result.err)
  end

  test_each_series "says so if the shared recording ends first" do
    result = ruby!("p YarvProf.profile { YarvProf.end }", env: recorder_env)

    assert_equal "nil\n", result.out
    assert_one_line(/has ended; this block has no profile/, result.err)
  end

  test_each_series "saves only slow requests and jobs, within max_size" do
    env = recorder_env(mode: :calls, keep_last: "80ms", save_slow: "20ms", max_size: "32k")
    result = ruby!(<<~RUBY, env: env)
      YarvProf.mark("not a unit of work") { sleep 0.05 }
      sleep 0.1
      abort "saved too soon" if Dir["*snapshot*"].any?
      60.times { YarvProf.mark("slow", kind: :job) { work(5); sleep 0.025 } }
    RUBY
    saved = recordings("*snapshot*")

    assert_whole saved.first
    assert_operator saved.sum { File.size(path(_1)) }, :<=, 32 * 1024
    # A smaller snapshot can still fit after one that did not. Each run of failures gets one line.
    failed = result.err.lines.map { _1.include?("are not being saved") }
    assert_includes failed, true, result.err
    refute_includes failed.each_cons(2), [true, true], result.err
  end

  def test_save_slow_needs_a_flight_recorder_that_outlasts_it
    assert_match(/set keep_last/, tool("record", "--save-slow", "1s", "--", "true").err)
    assert_match(/must be longer/,
                 tool("record", "--save-slow", "1s", "--keep-last", "1s", "--", "true").err)
  end
end
