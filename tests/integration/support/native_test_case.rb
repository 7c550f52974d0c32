# frozen_string_literal: true

require_relative "sampler_test_case"

# The base of the tests of native frames. Their programs have native_extension.c loaded.
class NativeTestCase < SamplerTestCase
  SOURCE = File.join(__dir__, "native_extension.c")
  UNKNOWN = "(unknown native code)"
  CHAIN = "Object#calling;Kernel#outer;outer;middle;inner"
  BUILT = Dir.mktmpdir("yarv-prof-native").tap { |dir| Minitest.after_run { FileUtils.rm_rf(dir) } }

  def ruby(source, ...)
    super("require #{extension.dump}; def calling = outer;#{source}", ...)
  end

  def record_native(source, **options) = record(source, mode: :sample, native: 1, **options)
  def native_env(**options) = recorder_env(mode: :sample, native: 1, **options)

  # A library, NAME.so, that works in a function called NAME.
  def build_plugin(name, *flags)
    run_command!("cc", "-O2", "-shared", "-fPIC", "-DPLUGIN=#{name}", *flags, "-o", "#{name}.so",
                 SOURCE)
  end

  # CPU time by stack.
  def stacks(*args)
    tool!("export", "--format", "folded", "--clock", "cpu", "-o", "stacks.txt", *args)
    read("stacks.txt").lines.to_h { _1.rpartition(" ").values_at(0, 2) }.transform_values(&:to_f)
  end

  # Of the time under the frame `under`, how much is in stacks that match.
  def share(all, pattern, under:)
    part = all.select { |stack, _| stack.split(";").include?(under) }
    refute_empty part, -> { "no #{under} in #{all.keys}" }
    part.sum { |stack, time| stack.match?(pattern) ? time : 0 } / part.values.sum
  end

  # `frames` end the stacks that have most of the time of their first.
  def assert_mostly(frames, all = stacks)
    ending = /(\A|;)#{Regexp.escape(frames)}\z/

    assert_operator share(all, ending, under: frames[/[^;]*/]), :>, 0.7, -> { all.inspect }
  end

  private

  def extension
    File.join(BUILT, series, "native.so").tap do |file|
      next if File.exist?(file)

      FileUtils.mkdir_p(File.dirname(file))
      run_command!("cc", "-O2", "-shared", "-fPIC", *header_flags, "-o", file, SOURCE)
    end
  end
end
