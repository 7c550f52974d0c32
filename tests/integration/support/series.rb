# frozen_string_literal: true

# The releases of Ruby that the build scripts list, newest first, and their series.
RELEASES = File.read("#{__dir__}/../../../scripts/lib/releases.sh").scan(/^\d+\.\d+\.\d+/).freeze
ALL_SERIES = RELEASES.map { _1[/\d+\.\d+/] }.uniq.freeze

# The series to test: those that have been built, or that a variable such as TEST_RUBY_4_0 gives.
SERIES = ALL_SERIES.select do |series|
  ENV.key?("TEST_RUBY_#{series.tr('.', '_')}") ||
    File.exist?("#{__dir__}/../../../build/bin/ruby-#{series}")
end.freeze
