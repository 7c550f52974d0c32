#!/usr/bin/env -S ruby --yjit --yjit-exec-mem-size=1
# frozen_string_literal: true

# The code of the start fills YJIT's memory, and leaves none for the work.
100.times do |number|
  step = eval("->(text) { #{'text = text.succ;' * 20} }", binding, "step#{number}") # rubocop:disable Style/EvalWithLocation
  40.times { step.call("a") }
end

def fib(number) = number < 2 ? number : fib(number - 1) + fib(number - 2)
puts fib(35)
