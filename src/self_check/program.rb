# frozen_string_literal: true

# Records work whose counts are known, and prints each recording's path for check.c.

def step(number) = number + 1

def work(steps)
  done = 0
  done = step(done) while done < steps
end

def cpu_seconds = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

def spin
  limit = cpu_seconds + 0.05
  work(10_000) while cpu_seconds < limit
end

def record(mode)
  YarvProf.start(mode:, out: File.join(ARGV.fetch(0), mode.to_s)) if mode
  100.times { work(100) }
  return unless mode

  GC.start
  spin if mode == :sample
  abort "the child failed" unless Process.wait2(fork { work(234) }).last.success?
  puts YarvProf.stop
end

%i[trace calls count sample gc].each do |mode|
  100.times { record(nil) } # for a JIT to compile it all
  record(mode)
end
