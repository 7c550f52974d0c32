# frozen_string_literal: true

require_relative "support/recorder_test_case"

# The YarvProf module.
class ApiTest < RecorderTestCase
  test_each_series("starts and ends as the gem did") do
    states, file = ruby!(<<~RUBY, env: { "HOME" => dir }).out.lines(chomp: true)
      require "yarv-prof"
      work(1)
      states = [YarvProf.running?, YarvProf.end]
      YarvProf.start(clock: :cpu, out: "~/a/b", opt: "-x bufsize=20m")
      work(10)
      states << YarvProf.running?
      file = YarvProf.end
      work(100)
      p states << YarvProf.running? << YarvProf.stop
      puts file
    RUBY

    assert_equal "[false, nil, true, false, nil]", states
    assert_match %r{\A#{dir}/a/b/\d{8}_\d{6}\.dat\z}, file
    assert_whole file
    assert_equal 10, steps(file)
  end

  test_each_series("records again and again in any order of modes") do
    modes = MODES.permutation(2).to_a.flatten
    files = ruby!("#{modes}.each { |mode| puts YarvProf.profile(mode:) { work(9); GC.start } }")
            .out.lines(chomp: true)

    assert_equal modes.size, files.uniq.size
    modes.zip(files).each do |mode, file|
      assert_whole file
      assert_equal 9, steps(file) if EXACT_MODES.include?(mode)
    end
  end

  test_each_series("saves the file when the block is left early") do
    result = ruby(<<~RUBY)
      catch(:out) { YarvProf.profile(out: "throw") { work(3); throw :out } }
      YarvProf.profile(out: "raise") { work(4); raise "boom" }
    RUBY

    assert_match "boom (RuntimeError)", result.err
    assert_equal [4, 3], steps_in_whole(recordings("*/*.dat"))
  end

  test_each_series("saves the file when the program never stops it") do
    ruby!("YarvProf.start; work(3)")

    assert_whole(*recordings)
    assert_equal 3, steps(*recordings)
  end

  test_each_series("raises errors that name their cause") do
    write("file", "")
    {
      "YarvProf.start; YarvProf.start" => "already recording (YarvProf::Error)",
      "YarvProf.start(out: 'file/x')" => "Not a directory (YarvProf::Error)",
      "YarvProf.start(speed: 1)" => 'no option "speed" (ArgumentError)',
      "YarvProf.start(opt: '-z')" => '-x bufsize=20m" (ArgumentError)',
      "YarvProf.start(mode: :count, keep_last: 5)" => "not count (ArgumentError)",
      "YarvProf.start(out: 1)" => "(TypeError)",
      "YarvProf.profile" => "(LocalJumpError)",
      "YarvProf.snapshot" => "not recording (YarvProf::Error)"
    }.each { |source, message| assert_match message, ruby(source).err }
  end

  test_each_series("marks spans, and passes a block's value through") do
    result = ruby!("work(1); p YarvProf.mark(:inner) { work(20); 5 }; work(300)", env: recorder_env)

    assert_equal "5\n", result.out
    assert_equal 20, steps("--mark", "inner")
    assert_equal "5\n", ruby!("p YarvProf.mark('off') { 5 }").out
  end

  {
    "a thread" => "Thread.new { %s }.join",
    "a fiber" => "Fiber.new { %s }.resume",
    "a Ractor" => "Ractor.new { %s }.take",
    "a trap" => "trap(:USR1) { %s }; Process.kill(:USR1, $$)",
    "a TracePoint" => "TracePoint.new(:c_call) { %s }.enable { 1.itself }",
    "a rescue clause" => "begin; raise; rescue; %s; end"
  }.each do |name, place|
    test_each_series("starts and stops inside #{name}") do
      ruby!(EXACT_MODES.map do |mode|
        start = "YarvProf.start(mode: :#{mode}, out: '#{mode}') unless YarvProf.running?"
        "#{format(place, start)}; work(5); #{format(place, 'YarvProf.stop')}; work(9)\n"
      end.join)

      assert_equal [5, 5, 5], steps_in_whole(recordings("*/*.dat"))
    end
  end

  test_each_series("sees threads and fibers that were there before the start") do
    ruby!(<<~RUBY)
      #{EXACT_MODES}.each do |mode|
        queue = Queue.new
        thread = Thread.new { queue.pop; i = 0; i = step(i) while i < 5 }
        fiber = Fiber.new { [1].each { Fiber.yield }; i = 0; i = step(i) while i < 7 }
        fiber.resume
        Thread.pass until thread.stop?
        YarvProf.profile(mode:, out: mode) { queue << 1; thread.join; fiber.resume }
      end
    RUBY

    assert_equal [12, 12, 12], steps_in_whole(recordings("*/*.dat"))
  end

  test_each_series("hides its calibration from the program") do
    assert_equal "[]\n", ruby!(<<~RUBY).out
      require "coverage"
      Coverage.start
      $seen = []
      class BasicObject
        def singleton_method_added(name) = $seen << name
      end
      trace = TracePoint.new(:script_compiled, :call, :b_call) { $seen << _1.path }
      trace.enable
      YarvProf.start
      trace.disable
      p $seen - ["<internal:trace_point>"] + Coverage.result.keys
    RUBY
  end
end
