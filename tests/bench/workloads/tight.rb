# frozen_string_literal: true

# Small loops that never leave the VM loop, or only for a call, and so depend on how it is laid out.
class TightWorkload
  TURNS = 100_000
  LIST = Array.new(100, 1).freeze
  TABLE = (0..7).to_h { [_1, _1] }.freeze

  { empty: "", mask: "sum = (sum + (i * 3)) & 0xffff", index: "sum += list[i % 100]",
    lookup: "sum += TABLE[i & 7]", float: "sum = (sum * 0.5) + 1.5",
    variable: "@sum = i; sum = @sum", branch: "sum += i & 1 == 0 ? 1 : 2",
    call: "sum = same(i)" }.each do |name, body|
    class_eval(<<~RUBY, __FILE__, __LINE__ + 1)
      # def mask(i = 0, sum = 0, list = LIST) = (while i < 100000 do sum = ...; i += 1 end)
      def #{name}(i = 0, sum = 0, list = LIST) = (while i < #{TURNS} do #{body}; i += 1 end)
    RUBY
  end

  private

  def same(value) = value
end
