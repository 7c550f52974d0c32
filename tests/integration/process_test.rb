# frozen_string_literal: true

require_relative "support/recorder_test_case"

# However a process ends or multiplies, it behaves as if unrecorded and leaves whole files.
class ProcessTest < RecorderTestCase
  {
    "exit!" => "exit! 3",
    "abort" => "abort 'stop'",
    "an uncaught exception" => "raise 'boom'",
    "SIGINT in a loop" => "trap(:INT, 'DEFAULT'); $stderr.close; Process.kill(:INT, $$); loop {}",
    "SIGTERM while asleep" => "Thread.new { Process.kill(:TERM, $$) }; sleep",
    "SystemStackError" => "def deep = deep; deep",
    "a fiber too deep" => "def deep = [1].map { deep }; Fiber.new { deep }.resume",
    "a deadlock" => "begin; Queue.new.pop; rescue Exception; exit 4; end",
    "exit! in a thread" => "Thread.new { exit! 5 }; sleep",
    "exit! in a Ractor" => "Ractor.new { exit! 6 }; sleep",
    "exit in a trap" => "trap(:USR1) { exit 7 }; Process.kill(:USR1, $$); sleep",
    "exec" => "exec 'sh', '-c', 'echo replaced; exit 8'"
  }.each do |name, ending|
    test_each_series("ends as it would unrecorded on #{name}") do
      source = "work(100); puts 'worked'; $stdout.flush; #{ending}"
      plain = outcome(ruby(source))

      assert_equal plain, outcome(ruby(source, env: recorder_env))
      assert_whole
      assert_equal 100, steps
    end
  end

  # MRI survives a fault in the machine stack only by luck, so a probe must not cause one.
  EXACT_MODES.each do |mode|
    # Each level of `evals` runs new code. That is compiled first, because stock Ruby too hangs if
    # its parser overflows the stack inside malloc.
    test_each_series("rescues stack overflows in #{mode} mode") do
      assert_equal "rescued\n" * 9, ruby!(<<~RUBY, env: recorder_env(mode: mode)).out
        def blocks = [1].map { blocks }
        CODE = Array.new(15_000) { eval("proc { |_| evals }") }
        def evals = [1].map(&CODE.push(CODE.shift).last)
        def strings = Class.new { def to_s = "\#{self}" }.new.to_s
        %i[blocks evals strings].each do |name|
          try = proc { begin; send(name); rescue SystemStackError; puts "rescued"; end }
          try.call; Thread.new(&try).join; Fiber.new(&try).resume
        end
      RUBY
      assert_whole
    end
  end

  test_each_series("records at_exit blocks and finalizers") do
    record(<<~RUBY)
      at_exit { work(10) }
      def finalizer = proc { work(5) }
      ObjectSpace.define_finalizer($kept = Object.new, finalizer)
    RUBY

    assert_equal 15, steps
  end

  {
    "fork" => "Process.wait(fork { work(7) })",
    "fork and exit!" => "Process.wait(fork { work(7); exit! })",
    "fork in a thread" => "Thread.new { Process.wait(fork { work(7) }) }.join",
    "fork in a fiber" => "Fiber.new { Process.wait(fork { work(7) }) }.resume",
    "popen of itself" => "IO.popen('-') { |io| io ? io.read : work(7) }",
    "system" => "system(*child)",
    "spawn from another directory" => "Process.wait(spawn(*child, chdir: '/'))",
    "a shell" => "system('sh', '-c', '\"$@\"; :', 'sh', *child)",
    "exec" => "work(100); exec(*child)"
  }.each do |name, start|
    test_each_series("gives each process its own file after #{name}") do
      record(<<~RUBY)
        exit work(7) || 0 if ARGV.any?
        child = [#{ruby_path.dump}, "--disable-gems", File.expand_path($0), "child"]
        work(20); #{start}; work(100)
      RUBY

      assert_whole
      assert_equal 2, recordings.size
      assert_equal 2, info["processes"]
      assert_equal 127, steps
    end
  end

  MODES.each do |mode|
    test_each_series("forks beside busy threads in #{mode} mode") do
      record(<<~RUBY, mode: mode)
        busy = Array.new(2) { Thread.new { loop { Array.new(100) { +"" }; Thread.pass } } }
        work(20)
        5.times { Process.wait(fork { work(7); GC.start }); $?.success? or abort $?.inspect }
        busy.each(&:kill)
      RUBY

      assert_whole
      assert_equal 6, info["processes"]
      assert_equal 55, steps if EXACT_MODES.include?(mode)
    end
  end

  test_each_series("narrows a run to one process") do
    record("work(20); Process.wait(pid = fork { work(7) }); announce('child', pid)")

    assert_equal 7, steps("--pid", read("child"))
  end

  test_each_series("follows Process.daemon") do
    ruby!("work(20); Process.daemon(true); work(7)", env: recorder_env) do
      eventually("the daemon") { recordings.size == 2 && tool("verify").status.success? }
    end

    assert_equal 27, steps
  end

  test_each_series("goes on after an exec that fails") do
    record("work(20); (exec '/nonexistent' rescue work(7))")

    assert_whole
    assert_equal 27, steps
  end

  test_each_series("records through bundle exec") do
    write("Gemfile", "")
    write("app.rb", "#{PRELUDE} work(9)")
    bin = File.dirname(File.realpath(ruby_path))
    tool!("record", "--mode", "calls", "--", ruby_path, "#{bin}/bundle", "exec", "#{bin}/ruby",
          "app.rb", env: { "HOME" => dir })

    assert_whole
    assert_equal 2, info["processes"]
    assert_equal 9, steps
  end

  test_each_series("survives a fork storm with exact counts") do
    record(<<~RUBY, bufsize: "64k")
      def storm(depth)
        work(1000)
        pids = Array.new(depth.zero? ? 0 : 3) { fork { storm(depth - 1) } }
        pids.each { Process.wait2(_1).last.success? or abort "a child failed" }
      end
      storm(4)
    RUBY

    assert_whole
    assert_equal [121, 0], info.values_at("processes", "lost_events")
    assert_equal 121_000, steps
  end

  test_each_series("keeps a relative path after chdir") do
    record("Dir.mkdir('other'); Dir.chdir('other'); Process.wait(fork { work(7) }); work(20)")

    assert_empty Dir.children(path("other"))
    assert_equal 27, steps
  end

  test_each_series("passes no descriptor to a command") do
    source = "print `ls /proc/self/fd`; $stdout.flush; exec 'ls', '/proc/self/fd'"

    assert_equal ruby!(source).out, ruby!(source, env: recorder_env).out
  end

  {
    "Ruby" => "IO.for_fd(fd).close rescue nil",
    "native code" => "syscall(#{RUBY_PLATFORM.start_with?('x86_64') ? 3 : 57}, fd) if ours?(fd)"
  }.each do |name, close|
    test_each_series("writes only its own file after #{name} closes descriptors") do
      record(<<~RUBY)
        def ours?(fd) = (File.readlink("/proc/self/fd/\#{fd}").end_with?(".dat") rescue false)
        work(20)
        (3..300).each { |fd| #{close} }
        $files = Array.new(300) { File.open("mine", "a") }
        work(7)
      RUBY

      assert_empty read("mine")
      assert_whole
      assert_equal 27, steps
    end
  end

  private

  # How deep a stack gets depends on where it lies in memory.
  def outcome(result)
    [result.code, result.status.termsig, result.out, result.err.gsub(/\d+ levels/, "")]
  end
end
