# frozen_string_literal: true

require "yarv-prof"

# Rack middleware that saves a full trace of any request slower than a threshold. In config.ru:
#
#   use SlowRequestTrace, seconds: 0.5, out: "tmp/slow"
#
# A file holds the last 10 seconds; `yarv-prof tree --mark /the/path FILE` narrows it.
class SlowRequestTrace
  def initialize(app, seconds: 0.5, out: "tmp/slow")
    @app = app
    @seconds = seconds
    YarvProf.start(keep_last: "10s", out: out) unless YarvProf.running?
  end

  def call(env)
    started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    YarvProf.mark(env["PATH_INFO"]) { @app.call(env) }
  ensure
    save(env) if Process.clock_gettime(Process::CLOCK_MONOTONIC) - started > @seconds
  end

  private

  def save(env)
    env["rack.errors"].puts "slow request traced in #{YarvProf.snapshot}"
  rescue YarvProf::Error => e
    env["rack.errors"].puts "slow request not traced: #{e.message}"
  end
end
