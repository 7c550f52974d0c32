# frozen_string_literal: true

require "etc"
require "fileutils"
require "open3"

module Bench
  # The programs under test, and what has to be built or installed to compare them.
  module Machine
    ROOT = File.expand_path("../../..", __dir__)
    STOCK = ENV.fetch("BENCH_STOCK", "#{ROOT}/build/bin/ruby-stock")
    RUBY = ENV.fetch("BENCH_RUBY", "#{ROOT}/build/bin/ruby")
    TOOL = ENV.fetch("BENCH_TOOL", "#{ROOT}/build/bin/yarv-prof")
    CACHE = "#{ROOT}/build/bench".freeze
    PEERS = %w[memory_profiler ruby-prof stackprof vernier].freeze
    # Apart, because each set brings newer versions of the libraries in other workloads.
    GEMS = { peers: PEERS, libraries: %w[chunky_png parslet prawn],
             applications: %w[railties:~>8.1.0 activerecord:~>8.1.0 sqlite3 rubocop] }.freeze
    GEMS_OF_WORKLOAD = { "png" => :libraries, "parslet" => :libraries, "prawn" => :libraries,
                         "sqlite" => :applications,
                         "rails" => :applications, "rubocop" => :applications }.freeze

    module_function

    def capture(*command, **options)
      output, errors, status = Open3.capture3(*command, **options)
      status.success? ? output : abort("bench: #{command.join(' ')} failed\n#{errors}")
    rescue Errno::ENOENT
      abort "bench: #{command.first} is missing; see docs/performance.md"
    end

    def seconds
      start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      yield
      Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
    end

    def stock_version = @stock_version ||= capture(STOCK, "-e", "print RUBY_VERSION")

    def gems(set)
      "#{CACHE}/#{set}-#{stock_version}".tap do |dir|
        missing = GEMS[set].select { Dir["#{dir}/specifications/#{_1[/[^:]*/]}-[0-9]*"].empty? }
        next if missing.empty?

        warn "bench: installing #{missing.join(', ')} in #{dir}"
        capture(STOCK, "-rrubygems/gem_runner", "-e", "Gem::GemRunner.new.run(ARGV)", "--",
                "install", "--no-document", "--install-dir", dir, *missing)
      end
    end

    def gem_environment(workload)
      { "GEM_HOME" => gems(GEMS_OF_WORKLOAD.fetch(workload, :peers)),
        "GEM_PATH" => "#{gems(:peers)}:" }
    end

    def compile(source, output, *flags)
      FileUtils.mkdir_p(CACHE)
      "#{CACHE}/#{output}".tap do |path|
        draft = "#{path}.#{Process.pid}"
        capture("cc", "-O2", *flags, "-o", draft, "#{ROOT}/tests/bench/#{source}")
        File.rename(draft, path)
      end
    end

    def rdtsc_ns = @rdtsc_ns ||= Float(capture(compile("rdtsc.c", "rdtsc")))

    def reference
      @reference ||= begin
        headers = capture(STOCK, "-rrbconfig", "-e", "puts RbConfig::CONFIG.values_at(*ARGV)",
                          "rubyhdrdir", "rubyarchhdrdir").lines(chomp: true)
        compile("reference.c", "reference.so", "-shared", "-fPIC", *headers.map { "-I#{_1}" })
      end
    end

    def description
      cpu = File.read("/proc/cpuinfo")[/^model name\s*: (.*)/, 1] || Etc.uname[:machine]
      peers = PEERS.flat_map { Dir.glob("#{_1}-[0-9]*", base: "#{gems(:peers)}/gems") }
      "#{Etc.nprocessors} cores of #{cpu}; a bare rdtsc takes #{rdtsc_ns} ns\n" \
        "Ruby #{stock_version}; #{peers.join(', ')}"
    end
  end
end
