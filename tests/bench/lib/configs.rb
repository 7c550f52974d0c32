# frozen_string_literal: true

require_relative "machine"

# The ways in which a workload is run.
module Bench
  # `base` names the configuration that this one is compared with.
  Config = Struct.new(:ruby, :profiler, :options, :flags, :env, :base) do
    def self.stock(profiler = :none, **options) = new(Machine::STOCK, profiler, options, [], {},
                                                      "stock")

    def self.off(env = {}) = new(Machine::RUBY, :none, {}, [], env, "stock")
    def self.record(**options) = new(Machine::RUBY, :yarv_prof, options, [], {}, "stock")
    def yjit = self.class.new(ruby, profiler, options, ["--yjit"], env, "stock-yjit")
    def ours? = profiler == :yarv_prof
    def sampler? = options.key?(:rate)
  end

  SAMPLERS = {
    "sample" => Config.record(mode: :sample, rate: 1000),
    **%w[stackprof vernier reference].to_h { [_1, Config.stock(_1.to_sym, rate: 1000)] },
    "again" => Config.stock(:reference, rate: 1000)
  }.freeze

  CONFIGS = {
    "stock" => Config.stock,
    "noise" => Config.stock,
    "off" => Config.off,
    "control" => Config.off("YARV_PROF" => "1", "YARV_PROF_CONTROL" => "1"),
    "stock-yjit" => Config.stock.yjit,
    "off-yjit" => Config.off.yjit,
    **%w[trace calls count gc].to_h { [_1, Config.record(mode: _1)] },
    **%w[trace calls sample].to_h { ["#{_1}-mono", Config.record(mode: _1, timer: :monotonic)] },
    **SAMPLERS,
    **SAMPLERS.to_h { |name, config| ["#{name}-yjit", config.yjit] },
    "native" => Config.record(mode: :sample, rate: 1000, native: true),
    "sample-bare" => Config.record(mode: :sample, integrations: false),
    "count-bare" => Config.record(mode: :count, misses: false),
    "vernier-hooks" => Config.stock(:vernier, rate: 1000, hooks: [:rails]),
    "alloc" => Config.record(mode: :gc, allocations: true),
    "memory" => Config.record(memory: true),
    "memory-sample" => Config.record(mode: :sample, memory: true),
    "memory-yjit" => Config.record(memory: true).yjit,
    "memory_profiler" => Config.stock(:memory_profiler),
    "vernier-retained" => Config.stock(:vernier_retained),
    "ruby-prof" => Config.stock(:ruby_prof),
    "objspace" => Config.stock(:objspace)
  }.freeze
end
