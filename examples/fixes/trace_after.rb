#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# A TracePoint with a target rewrites only that.
def greet = "hello"
def fib(number) = number < 2 ? number : fib(number - 1) + fib(number - 2)

TracePoint.new(:call) { puts _1.method_id }.enable(target: method(:greet)) { greet }
puts fib(33)
