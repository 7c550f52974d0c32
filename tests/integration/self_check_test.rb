# frozen_string_literal: true

require_relative "test_helper"

# Every build runs the check, so a sound Ruby is known to pass it. These are ways to fail.
class SelfCheckTest < IntegrationTest
  parallelize_me!

  def test_finds_each_kind_of_fault
    write("faults.rb", <<~RUBY)
      YarvProf.singleton_class.prepend(Module.new do
        def start(mode:, **) = (super; $mode = mode; step(0) if mode == :calls; GC.start if mode == :gc)
      end)
      def fork(&) = super { $mode == :count ? Process.kill(:KILL, $$) : yield }
      def abort(*) = nil
      def self.spin = nil
    RUBY
    File.chmod(0o755, write("ruby", "#!/bin/sh\nexec #{ruby_path} -r#{path('faults')} \"$@\"\n"))
    result = run_command("#{ROOT}/scripts/self-check", "./ruby", timeout: 5 * TIMEOUT)

    assert_equal 1, result.code
    assert_equal %w[calls count sample gc self-check], result.err.scan(/^([\w-]+): /).flatten
    assert_match(/count of calls is wrong.*has no sample.*GC.start is not there once/m, result.err)
  end
end
