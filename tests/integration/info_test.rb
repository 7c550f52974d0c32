# frozen_string_literal: true

require_relative "test_helper"

# info and verify.
class InfoTest < IntegrationTest
  def test_info_covers_the_run
    record(<<~RUBY)
      $0 = "renamed"
      YarvProf.mark("\\e[31m\\xff") { 2.times { GC.start } }
      Process.wait(fork { Thread.new { Thread.current.name = "helper" }.join })
    RUBY
    info = tool_json("info")
    assert_equal ["trace", true, 0, 2], info.values_at(*%w[mode complete lost_events processes])
    assert_equal tool_csv("report").sum { _1["count"] }, info["instructions"]
    assert_equal tool_csv("gc").size, info["gc_count"]
    assert_equal ['\e[31m\xFF'], info["marks"].map { _1["name"] }
    assert_includes info["thread_list"].map { _1["name"] }, "helper"
    assert_includes tool!("info"), '\e[31m\xFF'

    child = info["process_list"].last["pid"]
    assert_equal [1, child], tool_json("info", "--pid", child).values_at("processes", "pid")
  end

  def test_the_program_is_the_one_that_a_launcher_execs
    write("real.rb", "1")
    record("exec(#{ruby_path.dump}, '--disable-gems', 'real.rb')")
    assert_equal "real.rb", tool_json("info")["program"]
    assert_match(/\A# real.rb /, tool!("report"))
  end

  test_each_series("every mode verifies") do
    %i[trace calls count sample gc].each do |mode|
      record("Array.new(300_000) { _1.to_s }.each_slice(1000).next", mode: mode)
      assert_equal "yarv-prof.dat: whole\n", tool!("verify")
      assert_equal mode.to_s, tool_json("info")["mode"]
    end
  end

  def test_a_cut_or_damaged_file_is_reported_but_does_not_verify
    whole = File.binread(record("i = 0; i += 1 while i < 1_000_000"))
    all = tool_json("info")["instructions"]
    middle = whole.size / 2
    damaged = whole.dup.tap { _1.setbyte(middle, _1.getbyte(middle) ^ 1) }
    { whole[0, middle] => "cut off", damaged => "damaged" }.each do |bytes, word|
      write("yarv-prof.dat", bytes)
      assert_match word, assert_success(tool("report")).err
      info = tool_json("info")
      refute info["complete"]
      assert_includes 1..all, info["instructions"]
      assert_equal [1, "yarv-prof.dat: NOT whole\n"], tool("verify").then { [_1.code, _1.out] }
    end
  end
end
