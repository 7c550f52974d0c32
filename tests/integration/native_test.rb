# frozen_string_literal: true

require_relative "support/native_test_case"

# Where the native option puts its frames. tests/bench compares their times with perf's.
class NativeTest < NativeTestCase
  test_each_jit("shows an extension, a library and the VM under their Ruby frames") do |flags|
    build_plugin("plugged")
    record_native(<<~RUBY, flags: flags)
      def loading = plugin("./plugged.so", 200_000, true)
      def summing(text) = text.sum
      def indexing(table, key) = table[key]
      text = "a" * 200_000
      for_cpu(0.1) { calling }
      for_cpu(0.1) { loading }
      for_cpu(0.1) { summing(text) }
      table = (1..20).to_h { [_1.to_s, 1] }
      for_cpu(0.1) { 20.times { indexing(table, text) } }
      def in_fiber = outer
      Thread.new { Fiber.new { for_cpu(0.1) { in_fiber } }.resume }.join
    RUBY
    all = stacks

    assert_whole
    assert_mostly CHAIN, all
    assert_mostly CHAIN.sub("calling", "in_fiber"), all
    assert_mostly "Object#loading;Kernel#plugin;plugin;run;plugged", all
    assert_mostly "Object#summing;String#sum;rb_str_sum", all
    assert_operator share(all, /indexing;.*rb_hash_aref;/, under: "Object#indexing"), :>, 0.7
    assert_empty all.keys.grep(/vm_exec_core/)
  end

  test_each_series("samples C code that runs without the GVL") do
    record_native(<<~RUBY, rate: 2000)
      def brief = without_gvl(20_000)
      def long = without_gvl(400_000_000)
      def timed(start = cpu) = (yield; cpu - start)
      thread = Thread.new { timed { long } }
      announce("seconds", [timed { for_cpu(0.3) { brief } }, thread.value].join(" "))
    RUBY
    all = stacks
    rows = methods_in("--clock", "cpu")

    %w[Object#brief Object#long].zip(read("seconds").split) do |name, seconds|
      assert_operator share(all, /Kernel#without_gvl;.*;unlocked;inner\z/, under: name), :>, 0.5
      assert_in_delta 1, row(rows, name)["total_ns"] / 1e9 / Float(seconds), 0.5
    end
  end

  test_each_series("says where it could not unwind, and keeps the rest") do
    record_native("for_cpu(0.1) { deep }; for_cpu(0.1) { on_own_stack }; for_cpu(0.1) { calling }")
    all = stacks

    assert_mostly "Kernel#deep;#{UNKNOWN};#{'descend;' * 254}inner", all
    assert_mostly "Kernel#on_own_stack;#{UNKNOWN};inner", all
    assert_mostly CHAIN, all
  end

  def test_names_a_stripped_library_by_offset_and_needs_no_library_to_read
    build_plugin("hidden")
    offset = run_command!("nm", "hidden.so")[/^0*(\h+) t hidden$/, 1]
    run_command!("strip", "hidden.so")
    record_native("for_cpu(0.1) { plugin('./hidden.so', 200_000, true) }")
    File.delete(path("hidden.so"))

    assert_mostly "Kernel#plugin;plugin;run;hidden.so+0x#{offset}"
  end

  def test_spells_out_the_names_of_cpp_and_rust
    names = { "_ZN5shape4areaEl" => "shape::area(long)",
              "_ZN5crate4work17h0123456789abcdefE" => "crate::work" }
    names.each_key { build_plugin(_1) }
    record_native("Dir['./*.so'].each { |file| for_cpu(0.05) { plugin(file, 200_000, true) } }")

    assert_empty names.values - names_in
  end

  def test_every_view_and_export_has_native_frames
    record_native("\nYarvProf.mark('work') { for_cpu(0.1) { calling } }")

    ["report --by method", "report --by method --mark work", "tree", "callers inner"].each do |view|
      assert_match(/\bmiddle\b/, tool!(*view.split))
    end
    %w[folded speedscope chrome callgrind].each do |format|
      tool!("export", "--format", format, "-o", "out")

      assert_match(/\bmiddle\b/, read("out"))
    end
    tool!("export", "--format", "pprof", "-o", "out.gz")

    assert_includes run_command!("zcat", "out.gz").b, "middle"
    assert_equal "native.so", tool_csv("report", "--by", "class").first["name"]
    assert_equal "app.rb:1", tool_csv("report", "--by", "line").first["name"]
    refute_includes names_in("--exclude", "native.so"), "inner"
  end

  def test_starts_from_record_and_from_the_api
    file = ruby!("print YarvProf.profile(mode: :sample, native: true) { for_cpu(0.1) { calling } }")

    assert_mostly CHAIN, stacks(file.out)
    ruby!("for_cpu(0.1) { calling } if ARGV[0]")
    tool!("record", "--mode", "sample", "--native", "--", ruby_path, "app.rb", "go")

    assert_mostly CHAIN
    assert_match(/native needs mode sample, not trace/, tool("record", "--native", "true").err)
  end

  def test_starts_from_attach_and_is_in_a_flight_recorders_snapshot
    program = "announce('ready'); await('go'); for_cpu(0.1) { calling }
               announce('did'); await('end')"
    result = ruby!(program, env: { "YARV_PROF_CONTROL" => "1" }) do |pid|
      await("ready")
      attach!(pid, "start", "--native", "--keep-last", "1min")
      announce("go")
      await("did")

      assert_mostly CHAIN, stacks(attach!(pid, "snapshot"))
      announce("end")
    end

    assert_empty result.err
  end

  def test_says_what_a_ruby_without_an_unwinder_needs
    FileUtils.cp(File.realpath(ruby_path), path("ruby"))
    result = run_command(path("ruby"), "--disable-gems", "-e", "p 1", env: native_env)

    assert_equal "1\n", result.out
    assert_one_line(/native needs .*yarv-prof-unwinder: install libdw.*not recording/, result.err)
  end
end
