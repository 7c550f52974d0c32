# frozen_string_literal: true

# Repeats a workload for some seconds of CPU time, with native frames if it is given a rate. It
# collects only between steps. Prints when each step ran, and how much of a core the unwinder took.

require "json"

def now(clock = Process::CLOCK_MONOTONIC) = Process.clock_gettime(clock)
def cpu = now(Process::CLOCK_THREAD_CPUTIME_ID)

def unwinder_seconds
  Dir["/proc/[0-9]*"].sum do |process|
    ours = File.read("#{process}/comm").start_with?("yarv-prof-unw") &&
           Dir["#{process}/fd/*"].any? { File.readlink(_1) == "/proc/#{Process.pid}/maps" }
    ours ? File.read("#{process}/schedstat").to_i / 1e9 : 0
  rescue SystemCallError
    0
  end
end

def step(workload) = workload.run

def repeat(workload, seconds)
  steps = []
  limit = cpu + seconds
  while cpu < limit
    GC.start(full_mark: false)
    start = now
    step(workload)
    steps << [start, now]
  end
  steps
end

name, seconds, rate, out = ARGV
require_relative "workloads/#{name}"
workload = Object.const_get("#{name.capitalize}Workload").new
GC.disable
repeat(workload, 0.1)
YarvProf.start(mode: :sample, native: true, rate: Integer(rate), out: out) if rate
steps = repeat(workload, 0.5) # in which the unwinder reads symbols, once
before = unwinder_seconds
steps += repeat(workload, Float(seconds))
unwinder = (unwinder_seconds - before) / Float(seconds)
print JSON.generate(steps: steps, unwinder: unwinder, recording: rate && YarvProf.end)
