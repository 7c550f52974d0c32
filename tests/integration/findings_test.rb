# frozen_string_literal: true

require_relative "support/sampler_test_case"

# What leads from a summary to the line to change, in a program as noisy as an application.
class FindingsTest < SamplerTestCase
  MODELS = <<~RUBY
    module Models
      def self.find(turns) = (turns -= 1 while turns > 0)
      def self.transaction = yield
      def self.row
        [
          "a" * 1000,
          "b" * 1000,
          "c" * 1000
        ]
      end
    end
  RUBY

  def record_app(source, **options)
    write("gems/models-1.0/lib/models.rb", MODELS)
    record(%(require_relative "gems/models-1.0/lib/models"; #{source}), **options)
  end

  # Each finding's command, by its text.
  def findings = tool!("report").scan(/^\* (.*)\n +yarv-prof (.*)/).to_h
  def finding(pattern) = findings.find { |text, _| text.match?(pattern) } || flunk(tool!("report"))

  def test_names_the_line_whose_gems_take_the_time
    record_app(<<~RUBY, mode: :calls, clock: :cpu)
      Models.transaction do
        Models.find(1_000_000)
        3.times { Models.find(2_000_000) }
      end
    RUBY
    text, command = finding(/^The gems that app.rb:3 calls/)

    assert_in_delta tool!(*command.split)[/([\d.]+)%.*app.rb:3/, 1].to_f, text[/[\d.]+%/].to_f, 0.5
  end

  def test_adds_up_the_lines_of_one_holder
    record_app("RECENT = Array.new(2000) { Models.row }\nTABLE = 'x' * 3_000_000", memory: 1)

    assert_equal "report --by retained --exclude gems",
                 finding(/^About [56].\d+ MiB made on \d lines is still alive, in RECENT$/).last
  end

  def test_gives_no_holder_for_the_bytecode_of_before_the_recording
    ruby!(<<~'RUBY')
      10_000.times { eval("def method_#{_1}(a) = [a, a].map { it }") }
      YarvProf.start(memory: true, out: "out")
      File.rename(YarvProf.stop, "yarv-prof.dat")
    RUBY

    assert_match(/^#   [\d.]+ MiB  \(internal iseq\)$/, tool!("report", "--by", "retained"))
  end

  def test_lists_endpoints_and_leaves_their_parts_to_findings
    record(<<~RUBY, mode: :calls)
      YarvProf.mark("flags.rb", kind: :initializer) { sleep 0.1 }
      YarvProf.mark("GET /slow", kind: :request) do
        YarvProf.mark("layout", kind: :view) { YarvProf.mark("index", kind: :view) { sleep 0.1 } }
      end
      YarvProf.mark("GET /quick", kind: :request) {}
    RUBY

    assert_match(%r{Mark\n.*GET /slow\n.*GET /quick\n\n}, tool!("report"))
    assert_match(/ layout\n.* index\n/, tool!("report", "--mark", "GET /slow"))
    assert_equal "report --by mark --mark 'initializer:*'",
                 finding(/^The initializer flags.rb/).last
  end

  test_each_series "a method that is hot in the interpreter names the line at which it left" do
    skip_without_yjit
    record(<<~RUBY, mode: :sample, flags: %w[--yjit])
      def total(step, turns)
        first = step + 1
        sum = first + step
        turns -= 1 while turns > 0
      end
      100.times { total(1, 1) }
      for_cpu(0.1) { total(2**61, 100_000) }
    RUBY

    assert_equal 3, row(tool_csv("report", "--by", "interpreted"), "Object#total")["exit_line"]
    assert_match(/leaves compiled code at line 3 +Object#total/, tool!("jit"))
  end

  def test_finds_the_loading_of_files
    write("large.rb", Array.new(20_000) { "def method_#{_1}(a) = [a, a].sum\n" }.join)
    record('require_relative "large"', mode: :calls)

    assert_equal "tree --include '<top (required)>'", finding(/^Finding and compiling files/).last
    assert_empty findings.keys.grep(/C function/)
  end

  def test_a_method_has_the_share_that_its_row_has
    record("300_000.times { 'a b c d e f g h'.split }", mode: :calls, clock: :cpu)

    assert_equal tool!("report")[/([\d.]+%).*  String#split/, 1],
                 finding(/^The C function String#split/).first[/[\d.]+%/]
  end
end
