# frozen_string_literal: true

require_relative "recorder_test_case"

# The base of the sampler's tests. Their programs can also call these:
#
#   cpu            the thread's CPU time
#   for_cpu(s) {}  repeats the block until the thread has used s seconds
#
# So a busy machine changes neither how many samples there are nor where they fall.
class SamplerTestCase < RecorderTestCase
  CPU = "def cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID);" \
        "def for_cpu(s, limit = cpu + s) = (yield while cpu < limit);"

  # Defines the test for the interpreter and for YJIT. The block gets Ruby's flags.
  def self.test_each_jit(name, &block)
    { "in the interpreter" => [], "under YJIT" => %w[--yjit] }.each do |how, flags|
      test_each_series("#{name} #{how}") do
        skip_without_yjit if flags.any?
        instance_exec(flags, &block)
      end
    end
  end

  def ruby(source, ...) = super(CPU + source, ...)

  # Builds sampler_extension.c, which the program can then require as "./native".
  def build_native
    run_command!("cc", "-shared", "-fPIC", *header_flags, "-o", "native.so",
                 File.join(__dir__, "sampler_extension.c"))
  end

  def header_flags
    script = "puts RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir')"
    run_command!(ruby_path, "-e", script).lines.map { "-I#{_1.chomp}" }
  end
end
