# frozen_string_literal: true

require_relative "support/native_test_case"

# The native option does the program no harm, and gives no wrong name.
class NativeSafetyTest < NativeTestCase
  # At 20,000 samples a second, 180 is an hour's worth.
  STRESS_SECONDS = Float(ENV.fetch("TEST_NATIVE_SECONDS", 0.6))

  test_each_jit("survives dlopen, forks, fibers and threads at the highest rate") do |flags|
    %w[first other].each { build_plugin(_1) }
    record_native(<<~RUBY, flags: flags, rate: 20_000, timeout: PATIENCE + (STRESS_SECONDS * 20))
      def with_first(keep = false) = plugin("./first.so", rand(300_000), keep)
      def with_other = plugin("./other.so", rand(300_000), false)
      def chores = (with_first; with_other; in_locks; calling; on_own_stack; work(2000))
      switcher = Enumerator.new { |out| loop { chores; out << 1 } }
      for_cpu(#{STRESS_SECONDS}) do
        thread = Thread.new { 20.times { without_gvl(100_000); in_locks } }
        30.times { switcher.next; Fiber.new { 100.times { Fiber.new { 1 }.resume }; chores }.resume }
        Process.wait(fork { 3.times { chores }; exit!(true) })
        raise "a child failed" unless $?.success?
        thread.join
      end
      for_cpu(0.1) { with_first(true) }
    RUBY
    all = stacks

    assert_whole
    assert_operator share(all, /;first\z/, under: "Object#with_first"), :>, 0
    assert_empty all.keys.grep(/with_first.*;other\z|with_other.*;first\z/)
    puts tool!("report", "--by", "method", "--limit", 10) if ENV.key?("TEST_NATIVE_SECONDS")
  end

  test_each_series("gives each process and Ractor its own frames") do
    record_native(<<~RUBY)
      def in_child = for_cpu(0.1) { outer }
      def in_ractor = for_cpu(0.1) { outer }
      Process.wait(fork { in_child })
      done = Ractor.new { in_ractor }
      for_cpu(0.1) { calling }
      done.respond_to?(:value) ? done.value : done.take
    RUBY
    all = stacks

    %w[Object#in_child Object#in_ractor Object#calling].each do |name|
      assert_operator share(all, /;outer;middle;inner\z/, under: name), :>, 0.7
    end
  end

  def test_takes_no_name_from_another_build
    %w[older newer third].each { build_plugin(_1) }
    record_native(<<~RUBY)
      rounds = 0
      for_cpu(0.2) { plugin("./older.so", 1_000_000, true); rounds += 1_000_000 }
      define_method(:run) { |keep| plugin("./lib.so", rounds, keep) }
      def before = run(false)
      def rewritten = run(false)
      def replaced = run(true)
      IO.copy_stream("older.so", "lib.so"); before
      IO.copy_stream("newer.so", "lib.so"); rewritten
      IO.copy_stream("older.so", "lib.so"); plugin("./lib.so", 0, true)
      File.rename("third.so", "lib.so"); replaced
    RUBY
    all = stacks

    assert_empty all.keys.grep(/before.*;newer\z|rewritten.*;older\z|;third\z/)
    { before: /;older\z/, rewritten: /;newer\z/, replaced: /;(older|lib\.so\+0x\h+)\z/ }
      .each { |name, frame| assert_operator share(all, frame, under: "Object##{name}"), :>, 0 }
  end

  def test_damaged_unwind_tables_cost_only_their_own_samples
    build_plugin("broken")
    start, size = run_command!("readelf", "-SW", "broken.so")
                  .match(/ \.eh_frame +\w+ +\h+ (\h+) (\h+)/).captures.map(&:hex)
    files = Array.new(8) do |seed|
      random = Random.new(seed)
      bytes = File.binread(path("broken.so"))
      (1 + (seed * 8)).times { bytes.setbyte(start + random.rand(size), random.rand(256)) }
      write("broken#{seed}.so", bytes)
    end
    record_native("#{files}.each { |file| for_cpu(0.02) { plugin(file, 200_000, true) } }
                   for_cpu(0.1) { calling }")
    all = stacks

    assert_mostly CHAIN, all
    assert_operator share(all, /;broken\z/, under: "Kernel#plugin"), :>, 0.7
  end

  def test_a_worker_that_dies_is_replaced
    interrupted { |_supervisor, worker| Process.kill(:KILL, worker) }

    assert_mostly CHAIN
  end

  def test_a_dead_unwinder_costs_only_the_native_frames
    interrupted { |*both| Process.kill(:KILL, *both) }

    assert_mostly "Object#calling;Kernel#outer;#{UNKNOWN}"
  end

  def test_the_program_gets_no_child_signal_or_descriptor
    result = ruby!(<<~RUBY)
      signals = 0
      trap("CHLD") { signals += 1 }
      p([false, true].map do |native|
        YarvProf.start(mode: :sample, native: native)
        for_cpu(0.02) { calling }
        [descriptors, Process.waitall, signals].tap { YarvProf.end }
      end.uniq.size)
      puts File.read("/proc/self/maps").scan(/libdw|libelf|libunwind|memfd:yarv/)
    RUBY

    assert_equal "1\n", result.out.squeeze("\n")
  end

  def test_the_unwinder_ends_with_a_program_that_is_killed
    ruby("announce('ready'); sleep", env: native_env) do |pid|
      await("ready")
      eventually("the unwinder") { unwinders(pid).size == 2 }
      started = unwinders(pid)
      Process.kill(:KILL, pid)
      eventually("its end") { started.all? { descriptors_of(_1).empty? } }
    end
  end

  private

  # Yields the unwinder's two processes, before the program does its work.
  def interrupted
    ruby!("announce('ready'); await('go'); for_cpu(0.1) { calling }", env: native_env) do |pid|
      await("ready")
      eventually("the unwinder") { unwinders(pid).size == 2 }
      both = unwinders(pid)
      yield(*both.partition { !both.include?(parent_of(_1)) }.flatten)
      announce("go")
    end
    assert_whole
  end

  def parent_of(pid) = File.read("/proc/#{pid}/status")[/^PPid:\s*(\d+)/, 1].to_i

  def unwinders(pid)
    Dir.glob("[0-9]*", base: "/proc").map(&:to_i).select do |other|
      File.read("/proc/#{other}/comm").start_with?("yarv-prof-unw") &&
        descriptors_of(other).include?("/proc/#{pid}/maps")
    rescue SystemCallError
      false
    end
  end

  def descriptors_of(pid)
    Dir["/proc/#{pid}/fd/*"].map { File.readlink(_1) }
  rescue SystemCallError
    []
  end
end
