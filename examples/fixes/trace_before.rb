#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# A TracePoint rewrites the bytecode of every method, and it stays so once that is disabled.
def greet = "hello"
def fib(number) = number < 2 ? number : fib(number - 1) + fib(number - 2)

TracePoint.new(:call) { puts _1.method_id }.enable { greet }
puts fib(33)
