# frozen_string_literal: true

require "digest"
require "fileutils"
require "json"
require "open3"
require "tmpdir"

# A Ruby and a way to run it: stock, off (patched, not recording), or a recording mode.
class Configuration
  BUILD = File.expand_path("../../build", __dir__)
  TOOL = ENV.fetch("TEST_TOOL", "#{BUILD}/bin/yarv-prof")
  UNFINISHED = "(the runner crashed or timed out)"
  # A program that is killed leaves such a file, and the suites kill many.
  CUT_OFF = /cut off (after|or damaged at its very start)|: (NOT )?whole$/
  # These start children that cannot record: under RJIT, or, if root runs them, as another user.
  HAS_UNRECORDED = %r{test/ruby/test_(process|rubyoptions)\.rb|spec/ruby/core/process}
  UNRECORDED = /processes could not record$/

  attr_reader :series, :name

  def initialize(series, name, options)
    @series = series
    @name = name
    @options = options
    @copying = Mutex.new
  end

  def to_s = "#{series} #{name}"
  def recording? = !%w[stock off].include?(name)

  def ruby
    variable, link = name == "stock" ? %w[TEST_STOCK ruby-stock] : %w[TEST_RUBY ruby]
    File.realpath(setting(variable) { "#{BUILD}/bin/#{link}-#{series}" })
  end

  def source = setting("TEST_SOURCE") { File.expand_path("../../../src", ruby) }

  # The job's last result, unless that is from another build of Ruby.
  def result(job)
    result = JSON.parse(File.read("#{stem(job)}.json"), symbolize_names: true)
    result if @options[:stale] || result[:build] == build
  rescue Errno::ENOENT
    nil
  end

  # Tests that fail get a second try, since some depend on timing. That clears no crash or hang
  # under recording: the recorder's races show only now and then. `only` narrows the first try.
  def run(job, only: [])
    result = attempt(job, only, "#{stem(job)}.log")
    first = result[:failures]
    result = second_try(job, result) if first.any?
    result[:flaky] = first - result[:failures] - result[:faults]
    File.write("#{stem(job)}.json", JSON.generate(result)) if only.empty?
    result
  end

  private

  def second_try(job, first)
    failures = first[:failures]
    again = attempt(job, failures - [UNFINISHED], "#{stem(job)}.retry.log")
    twice = failures & again[:failures]
    result = failures.include?(UNFINISHED) ? again : first.merge(failures: twice)
    result.merge(faults: first[:faults] | again[:faults], damage: first[:damage] | again[:damage])
  end

  def setting(prefix, &default) = ENV.fetch("#{prefix}_#{series.tr('.', '_')}", &default)
  def stem(job) = File.join(@options[:results], series, name, job.path)

  def build = @build ||= Digest::SHA256.file(ruby).hexdigest

  # The suites write beside their own files, so they run in a copy.
  def tree = @copying.synchronize { @tree ||= copy_source }

  def copy_source
    Dir.mktmpdir("mri").tap do |copy|
      at_exit { FileUtils.rm_rf(copy) }
      parts = %w[basictest bootstraptest gems lib sample spec test tool].map { "#{source}/#{_1}" }
      system("cp", "-r", *parts, copy, exception: true)
      FileUtils.rm("#{copy}/spec/default.mspec") # it is for a Ruby that is not installed
      objects = setting("TEST_OBJECTS") { File.expand_path("../obj", source) }
      FileUtils.mkdir("#{copy}/ext")
      FileUtils.ln_s(Dir["#{objects}/.ext/*/-test-"], "#{copy}/ext")
      File.chmod(0o755, copy)
    end
  end

  def attempt(job, only, log)
    FileUtils.mkdir_p(File.dirname(log))
    ended, damage = Dir.mktmpdir("mri") do |scratch|
      [exits?(spawn(environment(scratch), ruby, *job.arguments(ruby, only),
                    chdir: tree, in: File::NULL, %i[out err] => log)),
       recording? ? damage("#{scratch}/run/yarv-prof.dat") : []]
    end
    damage = damage.grep_v(UNRECORDED) if HAS_UNRECORDED.match?(job.path)
    { build:, damage:, **outcome(job, File.read(log, encoding: "UTF-8").scrub, ended) }
  end

  # A runner can crash or hang after its summary, as the recording ends.
  def outcome(job, log, ended)
    tests = job.tests(log)
    return { tests: tests || 0, failures: [UNFINISHED], faults: [UNFINISHED] } unless tests && ended

    { tests:, failures: job.failures(log), faults: job.faults(log) }
  end

  # Children inherit YARV_PROF, so they are recorded too.
  def environment(scratch)
    FileUtils.mkdir(["#{scratch}/run", "#{scratch}/tmp"])
    recorder = { "YARV_PROF" => "#{scratch}/run/yarv-prof.dat", "YARV_PROF_MODE" => name }
    { "TMPDIR" => "#{scratch}/tmp", "RUBYLIB" => "#{tree}/ext", "RUBY_EXE" => ruby,
      "LC_ALL" => "C.UTF-8", "RUBY_TEST_TIMEOUT_SCALE" => "3", "MAKEFLAGS" => nil, "MFLAGS" => nil,
      "RUBY_FLAGS" => "", **(recording? ? recorder : {}) }
  end

  def damage(recording)
    output, status = Open3.capture2e(TOOL, "verify", recording)
    lines = status.success? ? [] : output.scrub.lines(chomp: true).grep_v(CUT_OFF)
    status.signaled? ? ["verify: #{status}"] : lines
  end

  # Counts ticks, so that time spent suspended does not run the limit out.
  def exits?(pid)
    waiter = Process.detach(pid)
    return waiter.value.exited? if @options[:timeout].times.any? { waiter.join(1) }

    kill_tree(pid)
    false
  end

  def kill_tree(pid)
    children = Dir["/proc/#{pid}/task/*/children"].flat_map { File.read(_1).split }
    Process.kill(:KILL, pid)
    children.each { kill_tree(Integer(_1)) }
  rescue Errno::ESRCH, Errno::ENOENT
    nil
  end
end
