# frozen_string_literal: true

require "json"
require_relative "configs"
require_relative "recording"

module Bench
  # A process that runs steps.rb. Between steps it is stopped with all its threads, so a profiler's
  # timer can't disturb another worker, and its writer can't catch up for free.
  class Worker
    HOME = File.expand_path("..", __dir__)
    Phase = Struct.new(:ns, :gc_ns, :objects)

    attr_reader :phase_names, :steps, :result

    def self.workloads = Dir["#{HOME}/workloads/*.rb"].map { File.basename(_1, ".rb") }

    def initialize(workload, name, dir, callers: 100)
      @label = "#{workload} under #{name}"
      @steps = []
      @pipe = launch(workload, CONFIGS.fetch(name), Dir.mktmpdir(name, dir), callers)
      @phase_names = receive
      Process.kill(:STOP, @pipe.pid)
    end

    def step
      @pipe.puts
      Process.kill(:CONT, @pipe.pid)
      @steps << receive.map { Phase.new(*_1) }
      Process.kill(:STOP, @pipe.pid)
    end

    def finish
      @pipe.close_write
      Process.kill(:CONT, @pipe.pid)
      @result = receive
      @pipe.close
    end

    def kill
      return if @pipe.closed?

      Process.kill(:KILL, @pipe.pid)
      @pipe.close
    end

    def step_ns = steps.map { |phases| phases.sum(&:ns) }
    def objects = steps.flatten.sum(&:objects)
    def recording = @recording ||= Recording.new(result.fetch("recording"))

    private

    def launch(workload, config, dir, callers)
      options = config.profiler == :yarv_prof ? config.options.merge(out: dir) : config.options
      IO.popen(Machine.gem_environment(workload).merge(config.env),
               [File.expand_path(config.ruby), *config.flags, "#{HOME}/steps.rb", workload,
                config.profiler.to_s, JSON.generate(options), callers.to_s], "r+", chdir: dir)
    end

    def receive = JSON.parse(@pipe.gets || abort("bench: #{@label} ended early"))
  end
end
