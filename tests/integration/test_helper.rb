# frozen_string_literal: true

require "csv"
require "fileutils"
require "json"
require "minitest/autorun"
require "tempfile"
require "tmpdir"
require_relative "support/series"

# The base of every integration test. Each test has a temporary directory of its own, where its
# commands run and to which its relative paths refer.
#
# The programs under test are those in build/bin, unless TEST_TOOL or a variable such as
# TEST_RUBY_3_4 names another.
class IntegrationTest < Minitest::Test
  ROOT = File.expand_path("../..", __dir__)
  BUILD = File.join(ROOT, "build")
  TOOL = File.expand_path(ENV.fetch("TEST_TOOL", "#{BUILD}/bin/yarv-prof"))
  RUBIES = SERIES.reverse.to_h do |series|
    path = ENV.fetch("TEST_RUBY_#{series.tr('.', '_')}", "#{BUILD}/bin/ruby-#{series}")
    [series, File.expand_path(path)]
  end.freeze
  (ALL_SERIES - SERIES).each { puts "Ruby #{_1} has not been built, so its tests are left out." }
  TIMEOUT = 60
  CLEAN_ENV = ENV.keys.grep(/\A(YARV_PROF|RUBY|GEM_|BUNDLE|NO_COLOR\z|COLUMNS\z)/)
                 .to_h { |name| [name, nil] }.merge("LC_ALL" => "C.UTF-8").freeze

  # What a command printed, and its Process::Status.
  Result = Struct.new(:out, :err, :status) do
    def code = status.exitstatus
  end

  # Defines the test once for each series. Inside it, `ruby` and `record` use that series.
  def self.test_each_series(name, since: "3.3", &block)
    RUBIES.keys.select { _1 >= since }.each do |series|
      define_method("test_#{name}_on_#{series}".gsub(/\W+/, "_")) do
        @series = series
        instance_exec(&block)
      end
    end
  end

  def series = @series || RUBIES.keys.last
  def ruby_path = RUBIES.fetch(series)
  def dir = @dir ||= File.realpath(Dir.mktmpdir("yarv-prof-test"))
  def path(name) = File.expand_path(name, dir)
  def read(name) = File.read(path(name), encoding: "UTF-8")

  def after_teardown
    FileUtils.rm_rf(@dir) if @dir
    super
  end

  # Writes a file, and returns its full path.
  def write(name, content)
    FileUtils.mkdir_p(File.dirname(path(name)))
    File.binwrite(path(name), content)
    path(name)
  end

  # Test files run side by side, so they take turns to install into a folder that they share.
  def exclusively(folder)
    FileUtils.mkdir_p(folder)
    File.open(folder) do |lock|
      lock.flock(File::LOCK_EX)
      yield
    end
  end

  # Runs a command with no shell, and returns its Result. The block, if any, gets the running
  # command's pid. Whatever the command started and left running is killed.
  def run_command(program, *args, env: {}, timeout: TIMEOUT, **options, &block)
    out, err = Array.new(2) { Tempfile.new }
    pid = spawn(CLEAN_ENV.merge(env), [program, program], *args.map(&:to_s),
                chdir: dir, pgroup: true, in: File::NULL, out: out, err: err, **options)
    status = supervise(pid, timeout, &block)
    output = [out, err].map { |file| File.read(file.path, encoding: "UTF-8") }
    flunk "#{program} #{args.join(' ')} ran for over #{timeout} s\n#{output.last}" unless status
    Result.new(*output, status)
  ensure
    [out, err].each { |file| file&.close! }
  end

  # The same for a command that must succeed. Returns its standard output.
  def run_command!(...) = assert_success(run_command(...)).out

  def assert_success(result)
    assert_predicate result.status, :success?, -> { "#{result.out}#{result.err}".scrub }
    result
  end

  # Runs Ruby source as app.rb, and returns the Result. RubyGems stays off unless asked for, since
  # loading it takes far more instructions than a test's program does.
  def ruby(source, *args, gems: false, flags: [], **options, &block)
    write("app.rb", source)
    run_command(ruby_path, *("--disable-gems" unless gems), *flags, "app.rb", *args,
                **options, &block)
  end

  # Records Ruby source, which must succeed, and returns the recording's path. Other keywords are
  # recorder options: `mode: :calls` sets YARV_PROF_MODE.
  def record(source, file: "yarv-prof.dat", env: {}, **options)
    run_options = options.slice(:gems, :flags, :timeout)
    recorder = recorder_env(file, **options.except(*run_options.keys))
    assert_success ruby(source, env: recorder.merge(env), **run_options)
    path(file)
  end

  def recorder_env(file = "yarv-prof.dat", **options)
    options.to_h { |name, value| ["YARV_PROF_#{name.upcase}", value.to_s] }
           .merge("YARV_PROF" => file)
  end

  def tool(...) = run_command(TOOL, ...)
  def tool!(...) = run_command!(TOOL, ...)
  def tool_json(*args, **options) = JSON.parse(tool!(*args, "--json", **options), max_nesting: 0)

  # The command's table as an array of hashes keyed by column name, with numbers converted.
  def tool_csv(*args, **options)
    CSV.parse(tool!(*args, "--csv", **options), headers: true, converters: :numeric).map(&:to_h)
  end

  # The one row with this name.
  def row(rows, name)
    found = rows.select { |candidate| candidate["name"] == name }
    assert_equal 1, found.size, -> { "rows named #{name} in #{rows.map { _1['name'] }}" }
    found.first
  end

  private

  # Returns the process's status, or nil if it ran out of time.
  def supervise(pid, timeout)
    waiter = Process.detach(pid)
    yield pid if block_given?
    waiter.join(timeout)&.value
  ensure
    kill_group(pid)
  end

  def kill_group(pid)
    Process.kill(:KILL, -pid)
  rescue Errno::ESRCH
    nil
  end
end
