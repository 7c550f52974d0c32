# frozen_string_literal: true

# Each of these starts a profiler, and returns what stops it and describes its result.
# A result's `frames` are rows of name, path, first line, and self time in any unit.
module Profilers
  def self.none = -> { {} }

  def self.yarv_prof(**options)
    YarvProf.start(**options.to_h { |key, value| [key, symbolize(key, value)] })
    -> { { recording: YarvProf.end } }
  end

  def self.symbolize(key, value) = key != :out && value.is_a?(String) ? value.to_sym : value

  def self.reference(library:, rate:)
    require library
    reference = Reference.start(rate)
    -> { { frames: reference.stop } }
  end

  def self.ruby_prof
    require "ruby-prof"
    profile = RubyProf::Profile.new.tap(&:start)
    lambda do
      methods = profile.stop.threads.flat_map(&:methods)
      { totals: methods.to_h { [_1.full_name, _1.total_time * 1e9] },
        frames: methods.map { [_1.full_name, _1.source_file, _1.line, _1.self_time] } }
    end
  end

  def self.stackprof(rate:)
    require "stackprof"
    StackProf.start(mode: :wall, raw: true, interval: 1_000_000 / rate)
    lambda do
      StackProf.stop
      frames = StackProf.results[:frames].values
      { frames: frames.map { _1.values_at(:name, :file, :line, :samples) } }
    end
  end

  def self.vernier(rate:, **options)
    require "vernier"
    Vernier.start_profile(interval: 1_000_000 / rate, **options)
    -> { { frames: vernier_frames(Vernier.stop_profile) } }
  end

  def self.vernier_frames(result)
    table = result.stack_table
    stacks, weights = result.main_thread.values_at(:samples, :weights)
    samples = Hash.new(0)
    stacks.zip(weights) do |stack, weight|
      samples[table.frame_func_idx(table.stack_frame_idx(stack))] += weight
    end
    samples.map do |func, count|
      [table.func_name(func), table.func_filename(func), table.func_first_lineno(func), count]
    end
  end

  # These two are timed without their reports, which take far longer.
  def self.memory_profiler
    require "memory_profiler"
    MemoryProfiler.start
    none
  end

  def self.vernier_retained
    require "vernier"
    collector = Vernier::Collector.new(:retained).tap(&:start)
    -> { {}.tap { collector.stop } }
  end

  def self.objspace
    require "objspace"
    ObjectSpace.trace_object_allocations_start
    -> { {}.tap { ObjectSpace.trace_object_allocations_stop } }
  end
end
