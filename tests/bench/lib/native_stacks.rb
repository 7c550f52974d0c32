# frozen_string_literal: true

require_relative "machine"

module Bench
  # Native stacks, innermost first, with their weights, under names that perf and yarv-prof share.
  class NativeStacks
    # What has no native frame of its own: the interpreter's loop, and compiled code.
    RUBY = "(Ruby)"
    SPELLINGS = { /[.@].*/ => "", /\A(_|GI_|libc_)+/ => "", /\Acfree\z/ => "free",
                  /\Amemcpy_/ => "memmove_",
                  /\Avm_exec_core\z/ => RUBY }.freeze
    # From these outwards, Ruby's frames stand in place of perf's.
    VM = /\A(\(Ruby\)|rb_vm_exec|vm_call_cfunc|vm_call0_body|vm_yield_with_cfunc)/
    UNNAMED = /\+0x\h+\z/

    def self.spell(name)
      name.match?(UNNAMED) ? name : SPELLINGS.reduce(name) { |text, rule| text.sub(*rule) }
    end

    # The stacks under Object#step. No native function has the # or . of a Ruby method.
    def self.recorded(file)
      text = Machine.capture(Machine::TOOL, "export", "--format", "folded", "--clock", "cpu",
                             "-o", "/dev/stdout", file)
      new(text.lines.grep(/;Object#step;/).map do |line|
        stack, _, weight = line.rpartition(" ")
        frames = stack.split(";").reverse.take_while { _1.match?(UNNAMED) || !_1.match?(/[#.]/) }
        [frames.empty? ? [RUBY] : frames.map { spell(_1) }, weight.to_f]
      end)
    end

    # The samples that fell within `steps`, each a pair of times.
    def self.from_perf(file, steps)
      text = Machine.capture("perf", "script", "--no-inline", "-F", "time,ip,sym,dso", "-i", file)
      new(text.split("\n\n").filter_map do |sample|
        time, *frames = sample.strip.lines
        step = steps.bsearch { |_, stop| stop >= time.to_f }
        [frames.map { perf_name(_1) }, 1] if step && step.first <= time.to_f && frames.any?
      end)
    end

    def self.perf_name(line)
      address, name, library = line.match(/(\h+) (.*) \((.*)\)/).captures
      return spell(name) unless name == "[unknown]" || name.end_with?("@plt")
      return name unless File.file?(library)

      start = function_starts(library).bsearch { _1 <= address.hex }
      "#{File.basename(library)}+0x#{start&.to_s(16)}"
    end

    # perf leaves a stripped function as bare addresses. Highest first.
    def self.function_starts(library)
      (@starts ||= {})[library] ||=
        Machine.capture("readelf", "--debug-dump=frames,no-follow-links", library)
               .scan(/ FDE .* pc=(\h+)/).flatten.map(&:hex).sort.reverse
    end

    def initialize(stacks)
      @stacks = stacks
      @total = stacks.sum(&:last)
    end

    def self_percents = percents { _1.first(1) }
    def total_percents = percents { |all| all.take_while { !_1.match?(VM) }.uniq }

    private

    def percents
      @stacks.each_with_object(Hash.new(0)) do |(frames, weight), sums|
        yield(frames).each { sums[_1] += 100.0 * weight / @total }
      end
    end
  end
end
