# frozen_string_literal: true

require "optparse"
require_relative "comparison"
require_relative "configuration"
require_relative "job"

QUICK = %r{\Abootstraptest/|\Atest/(coverage|fiber)/|
           /test_(settracefunc|trace|iseq|backtrace|gc|gc_compact|fiber|continuation)\.rb\z}x

options = { series: %w[3.4 3.3], jobs: 1, results: "#{Configuration::BUILD}/mri-suites" }
patterns = OptionParser.new(<<~TEXT, 22, "  ") do |parser|
  Usage: scripts/mri-suites [OPTIONS] [PART_OF_A_PATH...]

  Run MRI's own test suites on stock and patched Ruby, and list the differences. A
  result is kept, with its log, until that Ruby is rebuilt.

TEXT
  parser.on("--quick", "CI's subset, traced; needs no stock Ruby")
  parser.on("--series LIST", Array, "default 3.4,3.3")
  parser.on("--as LIST", Array, "stock, off or recording modes; default trace,stock,off")
  parser.on("--jobs N", Integer, "files to run at a time; default 1")
  parser.on("--results DIR", "default build/mri-suites")
  parser.on("--stale", "also keep results from earlier builds")
  parser.on("--report", "run nothing; report the results that there are")
end.parse(ARGV, into: options)
options[:as] ||= options[:quick] ? %w[trace] : %w[trace stock off]

# A background job starts with these ignored, and the tests of signals would inherit that.
%w[INT QUIT].each { trap(_1, "DEFAULT") }
$stdout.sync = true

configurations = options[:as].product(options[:series]).map do |name, series|
  Configuration.new(series, name, options)
end
jobs = configurations.to_h do |configuration|
  chosen = Job.all(configuration.source).select do |job|
    (!options[:quick] || QUICK.match?(job.path)) &&
      (patterns.empty? || patterns.any? { job.path.include?(_1) })
  end
  abort "mri-suites: no test in #{configuration.source} matches." if chosen.empty?
  [configuration, chosen]
end

queue = Queue.new(jobs.flat_map { |configuration, list| [configuration].product(list) }).close
Array.new(options[:report] ? 0 : options[:jobs]) do
  Thread.new do
    while (item = queue.pop)
      configuration, job = item
      next if configuration.result(job)

      result = configuration.run(job)
      puts "#{configuration}: #{job.path}: #{result[:tests]} tests, #{result[:failures].size} fail"
    end
  end
end.each(&:join)

comparison = Comparison.new(jobs)
comparison.print_counts(configurations)
verdicts = configurations.reject { _1.name == "stock" }.map do |configuration|
  baseline = Configuration.new(configuration.series, options[:quick] ? "off" : "stock", options)
  comparison.print_differences(configuration) do |job, failures|
    next baseline.result(job) unless options[:quick]

    baseline.run(job, only: failures - [Configuration::UNFINISHED]) if failures.any?
  end
end
abort "mri-suites: there are unexplained differences." unless verdicts.all?
