# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # What each change in examples/fixes gains, on stock Ruby. A #! line can give options.
  class Fixes < Section
    def run
      heading("Acting on a finding: ms for the whole program", ["before", "after", "x faster"])
      Dir["#{Machine::ROOT}/examples/fixes/*_before.rb"].each do |program|
        pair = [program, program.sub(/before\.rb\z/, "after.rb")]
        before, after = Array.new(@options[:rounds]) { pair.map { ms(_1) } }.transpose.map(&:min)
        line(File.basename(program, "_before.rb"), [before, after, before / after])
      end
    end

    private

    def ms(program)
      options = File.foreach(program).first[/\A#!.*ruby(.*)/, 1].to_s.split
      1e3 * Machine.seconds { Machine.capture(Machine::STOCK, "--disable-gems", *options, program) }
    end
  end
end
