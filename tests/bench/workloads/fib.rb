# frozen_string_literal: true

# The worst case for a tracer: nothing but calls and the cheapest instructions.
class FibWorkload
  def run = fib(27)

  private

  def fib(number) = number < 2 ? number : fib(number - 1) + fib(number - 2)
end
