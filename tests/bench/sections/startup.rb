# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # What recording adds from exec to exit: to a one-line script, by each way of turning it on,
  # and to the boot of an application.
  class Startup < Section
    CONFIGURATIONS = %w[trace calls count sample gc].freeze

    def run
      heading("Start-up and exit: ms added to stock Ruby's", %w[variable record API worst])
      modes = configs & CONFIGURATIONS
      added = measure([[Machine::RUBY, "-e", "1"], *modes.flat_map { commands(_1) }])
      line("off", [added.shift])
      modes.zip(added.each_slice(3)) { |mode, ms| line(mode, [*ms, ms.max], verdict(ms.max, ..20)) }
      boot(modes)
    end

    private

    # Nearly all the code of a boot runs for the first time, and has to be described.
    def boot(modes)
      heading("Booting Rails", ["ms added", "x stock"])
      turns = Array.new(@options[:rounds]) do
        [boot_ms(Machine::STOCK), boot_ms(Machine::RUBY), *modes.map { boot_ms(Machine::RUBY, _1) }]
      end
      stock, *times = turns.transpose.map(&:min)
      ["off", *modes].zip(times) { |mode, ms| line(mode, [ms - stock, ms / stock]) }
    end

    def boot_ms(ruby, mode = nil)
      recording = { "YARV_PROF" => mode && "#{@dir}/boot.dat", "YARV_PROF_MODE" => mode }
      milliseconds([Machine.gem_environment("rails").merge(recording), File.expand_path(ruby),
                    "-C", @dir, "#{Worker::HOME}/workloads/rails.rb"])
    end

    def commands(mode)
      file = "#{@dir}/#{mode}.dat"
      [[{ "YARV_PROF" => file, "YARV_PROF_MODE" => mode }, Machine::RUBY, "-e", "1"],
       [Machine::TOOL, "record", "-o", file, "--mode", mode, "--", Machine::RUBY, "-e", "1"],
       [Machine::RUBY, "-e", "YarvProf.start(mode: :#{mode}, out: ARGV[0]); YarvProf.end", @dir]]
    end

    def measure(commands)
      turns = Array.new(@options[:rounds] * 4) do
        stock = milliseconds([Machine::STOCK, "-e", "1"])
        commands.map { milliseconds(_1) - stock }
      end
      turns.transpose.map { typical(_1) }
    end

    def milliseconds(command) = 1e3 * Machine.seconds { Machine.capture(*command) }
  end
end
