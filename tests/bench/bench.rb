# frozen_string_literal: true

# Measures yarv-prof against stock Ruby and its peers. docs/performance.md explains the method.

require "optparse"
require "tmpdir"
Dir[File.join(__dir__, "{lib,sections}/*.rb")].each { require _1 }

# The benchmark's command line.
module Bench
  SECTIONS = { "overhead" => Overhead, "accuracy" => Accuracy, "gc" => Collector,
               "loops" => SmallLoops, "memory" => Memory,
               "startup" => Startup, "reading" => Reading, "marks" => Marks,
               "native" => Native, "misses" => Misses, "fixes" => Fixes,
               "jit" => Jit, "advice" => Advice, "page" => Page, "patch" => Patch }.freeze

  USAGE = <<~TEXT.freeze
    usage: bench.rb [OPTIONS] [#{SECTIONS.keys.join('|')}]...

    BENCH_STOCK, BENCH_RUBY and BENCH_TOOL name the stock Ruby, the patched Ruby and yarv-prof.

  TEXT

  def self.parser
    OptionParser.new(USAGE) do |o|
      o.on("-w", "--workloads A,B", Array, Worker.workloads.join(" "))
      o.on("-c", "--configs A,B", Array, CONFIGS.keys.join(" "))
      o.on("-v", "--views A,B", Array, Reading::VIEWS.keys.join(" "))
      o.on("-r", "--rounds N", /\A[1-9]\d*\z/, "fresh processes for each figure (4)", &:to_i)
      o.on("-s", "--steps N", /\A[1-9]\d?\z/, "timed steps in each process, below 100 (30)", &:to_i)
      o.on("-i", "--instructions N", Float, "size of the larger recording to read (1e9)")
      o.on("--objects N", Float, "in the heaps that a census is timed on (1e7)")
      o.on("-d", "--detail", "list the most misplaced methods, and every phase")
      o.on("--seconds N", Float, "of each sampler on a usual workload, for accuracy by method (2)")
      o.on("--rate N", Integer, "samples a second, likewise (10000)")
      o.on("--tuning", "leave out the workloads that are kept out of tuning")
    end
  end

  def self.check(what, given, known)
    unknown = Array(given) - known
    abort "bench: no #{what} #{unknown.first}; choose from #{known.join(' ')}" if unknown.any?
  end

  def self.parse(argv)
    options = { rounds: 4, steps: 30, instructions: 1e9, objects: 1e7, seconds: 2, rate: 10_000 }
    sections = parser.parse(argv, into: options)
    check("section", sections, SECTIONS.keys)
    check("workload", options[:workloads], Worker.workloads)
    check("configuration", options[:configs], CONFIGS.keys)
    check("view", options[:views], Reading::VIEWS.keys)
    [sections.empty? ? SECTIONS.keys : sections, options]
  rescue OptionParser::ParseError => e
    abort "bench: #{e.message}; see --help"
  end

  def self.main(argv)
    sections, options = parse(argv)
    $stdout.sync = true
    puts Machine.description
    sections.each do |name|
      Dir.mktmpdir("yarv-prof-bench") { SECTIONS[name].new(options, _1).run }
    end
  end
end

Bench.main(ARGV)
