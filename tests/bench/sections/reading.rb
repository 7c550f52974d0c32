# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # The speed and memory of each view, on a large trace and on a tenth of it; and its time on a
  # boot and on a sampled server, where fixed costs count.
  class Reading < Section
    WORKLOADS = %w[racc rails rubocop].freeze
    FORMATS = %w[folded speedscope callgrind pprof chrome].freeze
    VIEWS = { **%w[insn pair method line].to_h { [_1, ["report", "--by", _1]] },
      **%w[report tree gc verify].to_h { [_1, [_1]] },
      "callers" => %w[callers Array#each], "annotate" => %w[annotate Object#measure],
      **FORMATS.to_h { [_1, ["export", "--format", _1]] },
      **%w[plot html].to_h { [_1, [_1, "-o", _1]] } }.freeze
    # Neither a boot nor the server has Object#measure.
    RAILS_VIEWS = { **VIEWS, "annotate" => %w[annotate Instrumenter#instrument] }.freeze
    RAILS = "#{Worker::HOME}/workloads/rails.rb".freeze
    # As many samples as ten minutes have at the usual rate.
    SAMPLES = 600_000
    TRIAL_SECONDS = 5 # of CPU time, to learn how long those take
    SERVER = <<~RUBY.freeze
      require #{RAILS.dump}
      ActiveRecord::Base.connection_pool.pin_connection!(true)
      work = RailsWorkload.new
      busy = -> { Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) < ARGV[0].to_f }
      Array.new(3) { Thread.new { work.run while busy.call } }.each(&:join)
    RUBY
    TRIES = 2
    Run = Struct.new(:seconds, :mb)
    # `runs` has the small and the large run of each view.
    Trace = Struct.new(:instructions, :bytes, :seconds, :added_mb, :runs)

    def run
      heading("A long trace", [*workloads, "worst"])
      row("million instructions", summary: :worst) { _1.instructions / 1e6 }
      row("seconds to record", summary: :worst, &:seconds)
      row("bytes an instruction", ..0.5, summary: :worst) { _1.bytes.fdiv(_1.instructions) }
      row("MB of memory added", ..32, summary: :worst, &:added_mb)
      tables
      rails if workloads.include?("rails")
    end

    private

    def races = @races ||= workloads.to_h { [_1, trace(_1)] }
    def views = @options[:views] || VIEWS.keys

    def tables
      reports = { "report" => 500.., "insn" => 500.. }
      table("Reading: million instructions a second", 200.., reports) do |_, large, trace|
        trace.instructions / large.seconds / 1e6
      end
      table("Reading: time over the recording's", ..1) do |_, large, trace|
        large.seconds / trace.seconds
      end
      table("Reading: MB of memory", ..200) { |_, large| large.mb }
      { seconds: ..11, mb: ..1.2 }.each do |unit, target|
        table("Ten times the recording: #{unit}, as a multiple", target) do |small, large|
          large[unit] / small[unit]
        end
      end
    end

    def table(title, target, own_targets = {})
      heading(title, [*workloads, "geomean"])
      views.each { |view| row(view, own_targets.fetch(view, target)) { yield(*_1.runs[view], _1) } }
    end

    def rails
      boot = record_rails("trace", RAILS)
      server = serve(TRIAL_SECONDS * SAMPLES.fdiv(serve(TRIAL_SECONDS).samples))
      heading("Reading Rails: seconds", %w[boot server worst])
      line("million instructions", [boot.instructions / 1e6])
      line("samples", ["", server.samples])
      views.each do |view|
        recordings = view == "pair" ? [boot] : [boot, server]
        seconds = recordings.map { read(RAILS_VIEWS[view], _1).seconds }
        line(view, [*seconds.values_at(0, 1), seconds.max], verdict(seconds.max, ..0.5))
      end
    end

    def serve(seconds) = record_rails("sample", "--yjit", "-e", SERVER, seconds.to_s)

    def record_rails(mode, *arguments)
      path = "#{Dir.mktmpdir(mode, @dir)}/rails.dat"
      env = { "YARV_PROF" => path, "YARV_PROF_MODE" => mode,
              "YARV_PROF_RATE" => ("20000" if mode == "sample") }
      Machine.capture(Machine.gem_environment("rails").merge(env), File.expand_path(Machine::RUBY),
                      *arguments, chdir: @dir)
      Recording.new(path)
    end

    def trace(workload)
      steps = (@options[:instructions] / 10 / record(workload, 1).recording.instructions).ceil
      small, large = [steps, steps * 10].map { record(workload, _1) }
      Trace.new(large.recording.instructions, large.recording.bytes, large.step_ns.sum / 1e9,
                added_mb(large, record(workload, steps, "stock")),
                runs(small.recording, large.recording))
    end

    def runs(*recordings) = views.to_h { |view| [view, recordings.map { read(VIEWS[view], _1) }] }

    def added_mb(worker, stock) = (worker.result["peak_kb"] - stock.result["peak_kb"]) / 1024.0

    # With one caller for all steps, a longer run has the same call tree.
    def record(workload, steps, name = "trace")
      worker = Worker.new(workload, name, @dir, callers: 1)
      steps.times { worker.step }
      worker.tap(&:finish)
    ensure
      worker&.kill
    end

    def read(arguments, recording)
      command = ["time", "-f", "%M", "-o", "peak", File.expand_path(Machine::TOOL), *arguments]
      seconds = Array.new(TRIES) do
        Machine.seconds { Machine.capture(*command, recording.path, chdir: @dir) }
      end
      Run.new(seconds.min, File.read("#{@dir}/peak").to_i / 1024.0)
    end
  end
end
