# frozen_string_literal: true

require_relative "test_helper"

# The command line of the 2016 gem.
class LoadTest < IntegrationTest
  DUMP = <<~TEXT
    insn,timestamp
    putself,1700000000000000000
    send,1700000000000000010
    putself,1700000000000001010
    leave,1700000000000001045
    putself,1700000000000001545
    pop,1700000000000001557
  TEXT

  TABLE = <<~TEXT
    total number of instruction calls: 5
    insn                                   count      total_walltime      mean        variance    stdev
    ---------------------------------------------------------------------------------------------------
    send                                  1(20%)           1000(64%)      1000             NaN      NaN
    leave                                 1(20%)            500(32%)       500             NaN      NaN
    putself                               3(60%)              57(3%)        19             193       14
  TEXT

  def load_dump(text, *options) = tool("--load", write("a.dump", text), *options)

  def test_table
    assert_equal TABLE, load_dump(DUMP).out
  end

  def test_csv_is_in_order_of_first_appearance_and_names_the_clock
    assert_equal <<~TEXT, load_dump(DUMP.sub("timestamp", "vtimestamp"), "--csv").out
      insn,count,total_cputime,mean,variance,stdev
      putself,3,57,19,193,14
      send,1,1000,1000,NaN,NaN
      leave,1,500,500,NaN,NaN
    TEXT
  end

  def test_raw_and_one_instruction
    assert_equal <<~TEXT, load_dump(DUMP, "--insn=putself").out
      insn                                 walltime
      ---------------------------------------------
      putself                                    10
      putself                                    35
      putself                                    12
    TEXT
    assert_equal "insn,walltime\nputself,10\nsend,1000\nputself,35\nleave,500\nputself,12\n",
                 load_dump(DUMP, "--raw", "--csv").out
    assert_match "no instruction named 'nope'", load_dump(DUMP, "--insn", "nope").err
  end

  def test_a_dump_as_an_editor_saves_it
    assert_equal TABLE, load_dump("\uFEFF#{DUMP.gsub("\n", " \r\n\r\n")}").out
    assert_equal TABLE, load_dump(DUMP.chomp).out
  end

  def test_drops_and_a_cut_line_give_no_false_time
    result = load_dump(DUMP.sub("leave", "dtrace: 9 drops on CPU 0\nleave")[..-8], "--raw", "--csv")
    assert_equal "insn,walltime\nputself,10\nsend,1000\nleave,500\n", result.out
    assert_match "left out: 2 or more", result.err
  end

  def test_bad_input_is_named
    {
      "" => "is empty",
      "name,time\n" => "a.dump:1: neither a recording nor a dump",
      DUMP.sub("1010", "1e3") => "a.dump:4: expected",
      "#{DUMP}#{'x' * 2000}" => "a.dump:8: the line is too long"
    }.each do |text, message|
      result = load_dump(text)
      assert_equal [1, ""], [result.code, result.out]
      assert_match message, result.err
    end
    assert_equal [1, 2], [tool("--load", "missing").code, tool("--csv").code]
  end

  def test_a_recording_gives_the_figures_of_report
    record("100.times { _1.to_s }")
    report = tool_csv("report").to_h { [_1["name"], _1.values_at("count", "self_ns")] }
    loaded = tool_csv("--load", "yarv-prof.dat")
    assert_equal report, loaded.to_h { [_1["insn"], _1.values_at("count", "total_walltime")] }
    assert_match "total_cputime", tool!("--load", "yarv-prof.dat", "--clock", "cpu")
  end
end
