# frozen_string_literal: true

require_relative "../test_helper"

# The base of the recorder's tests. Their programs can call these:
#
#   work(n)       calls Object#step n times
#   spin(s)       keeps the CPU busy for s seconds
#   announce(f)   creates the file f, and await(f) sleeps until there is one
#   resident_kb   the process's memory, and descriptors how many it has open
class RecorderTestCase < IntegrationTest
  MODES = %w[trace calls count sample gc].freeze
  EXACT_MODES = %w[trace calls count].freeze
  PATIENCE = Integer(ENV.fetch("TEST_PATIENCE", TIMEOUT))
  PRELUDE = <<~RUBY.tr("\n", ";")
    def step(i) = i + 1
    def work(n, i = 0) = (i = step(i) while i < n)
    def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    def spin(s, limit = now + s) = (work(100) while now < limit)
    def announce(f, text = "") = File.write(f + "~", text) && File.rename(f + "~", f)
    def await(f) = (sleep 0.005 until File.exist?(f))
    def resident_kb = File.read("/proc/self/status")[/VmRSS:\\s*(\\d+)/, 1].to_i
    def descriptors = Dir.children("/proc/self/fd").size
    Ractor.alias_method(:take, :value) if RUBY_VERSION >= "4"
    Warning[:experimental] = false
  RUBY

  def run_command(*args, timeout: PATIENCE, **options) = super
  def ruby(source, ...) = super(PRELUDE + source, ...)
  def ruby!(...) = assert_success(ruby(...))

  def attach!(*args) = tool!("attach", *args).chomp
  def info(*args) = tool_json("info", *args)
  def methods_in(*args) = tool_csv("report", "--by", "method", *args)
  def names_in(*args) = methods_in(*args).map { _1["name"] }
  def calls(name, *args) = methods_in(*args).select { _1["name"] == name }.sum { _1["count"] }
  def steps(*args) = calls("Object#step", *args)
  def steps_in_whole(files) = files.each { assert_whole _1 }.map { steps(_1) }
  def recordings(pattern = "*.dat*") = Dir.glob(pattern, base: dir).sort

  def assert_whole(*files)
    assert_empty assert_success(tool("verify", *files)).err
  end

  def assert_one_line(pattern, text)
    assert_equal 1, text.lines.size, text
    assert_match pattern, text
  end

  def skip_without_yjit
    skip "this Ruby has no YJIT" if ruby!("print defined?(RubyVM::YJIT)").out.empty?
  end

  # Returns the block's first true value.
  def eventually(what)
    deadline = Time.now + PATIENCE
    until Time.now > deadline
      value = yield
      return value if value

      sleep 0.01
    end
    flunk "gave up waiting for #{what}"
  end

  def announce(name) = write(name, "")
  def await(name) = eventually(name) { File.exist?(path(name)) && read(name) }
end
