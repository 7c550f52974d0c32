# frozen_string_literal: true

require_relative "test_helper"

# Expected counts come from Ruby's own disassembly, never from the recorder.
class InstructionsTest < IntegrationTest
  SUBJECT = <<~RUBY
    module Subject
      def self.sum = 1 + 1
      def self.twice(value) = [value, sum].map { |item| item * 2 }
      def self.rescued
        Integer("x")
      rescue ArgumentError
        sum
      end
      def self.spin(limit)
        i = 0
        i += 1 while i < limit
      end
    end
  RUBY

  # Instructions as [position, name, operands]. A clause is printed inside its method, behind bars.
  def listing(method, label)
    text = assert_success(ruby(<<~RUBY)).out
      #{SUBJECT}
      iseqs = [RubyVM::InstructionSequence.of(Subject.method(:#{method}))]
      iseqs.each { |iseq| iseq.each_child { iseqs << _1 } }
      puts iseqs.find { _1.label == #{label.inspect} }.disasm.split(/^== disasm/)[1]
    RUBY
    text.scan(/^(\d{4}) (\w+) *(.*)/).map { |position, name, rest| [position.to_i, name, rest] }
  end

  def names(method, label = method) = listing(method, label.to_s).map { _1[1] }

  def counts(call, *options, mode: :trace)
    record("#{SUBJECT}\n#{call}", mode: mode)
    tool_csv("report", "--include", "*Subject.*", *options).to_h { [_1["name"], _1["count"]] }
  end

  test_each_series("1 + 1 runs as opt_plus") do
    assert_includes names(:sum), "opt_plus"
    assert_equal names(:sum).tally, counts("Subject.sum")
    refute_includes tool_csv("report", "--by", "method", "--include", "Integer#+")
      .map { _1["name"] }, "Integer#+"
  end

  test_each_series("methods and blocks run each of their instructions") do
    once = names(:twice) + names(:sum) + (names(:twice, "block in twice") * 2)
    %i[trace count].each do |mode|
      assert_equal (once * 7).tally, counts("7.times { Subject.twice(3) }", mode: mode), mode
    end
  end

  test_each_series("an exception skips what follows it") do
    body = names(:rescued)
    until_raise = body[..body.index("opt_send_without_block")]
    clause = names(:rescued, "rescue in rescued")
    expected = until_raise + clause[..clause.index("leave")] + names(:sum) + ["leave"]
    assert_equal expected.tally, counts("Subject.rescued")
  end

  test_each_series("a loop is exact over many segments") do
    code = listing(:spin, "spin")
    last, _, target = code.find { _1[1] == "branchif" }
    body = code.select { _1.first.between?(target.to_i, last) }.map { _1[1] }
    rounds = 1_000_000
    {
      [] => body.tally,
      %w[--by pair] => (body + [body.first]).each_cons(2).map { _1.join(" -> ") }.tally
    }.each do |options, each_round|
      before, after = [2, rounds + 2].map { counts("Subject.spin(#{_1})", *options) }
      growth = after.to_h { |name, count| [name, count - before[name]] }.reject { |_, n| n.zero? }
      assert_equal each_round.transform_values { _1 * rounds }, growth
    end
  end

  test_each_series("the raw list is in the order run") do
    record("#{SUBJECT}\nSubject.sum")
    listed = CSV.parse(tool!("--load", "yarv-prof.dat", "--raw", "--csv"))
    assert_equal %w[insn walltime], listed.shift
    assert_includes listed.map(&:first).each_cons(names(:sum).size).to_a, names(:sum)
    assert_equal tool_json("info")["instructions"], listed.size
    assert(listed.all? { _1.last.match?(/\A\d+\z/) })
  end
end
