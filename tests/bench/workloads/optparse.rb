# frozen_string_literal: true

require "optparse"

# Defines a command line, parses it and formats its help.
class OptparseWorkload
  ARGUMENTS = %w[-v --jobs 4 --format=json --tags a,b,c --no-colour --rat 0.5 in.txt out.txt].freeze

  def run = 100.times { parser.tap { _1.parse(ARGUMENTS, into: {}) }.help }

  private

  def parser
    OptionParser.new("usage: convert [options] FROM TO") do |o|
      o.on("-v", "--verbose", "say more")
      o.on("-j", "--jobs N", Integer, "work in parallel")
      o.on("--format NAME", %w[json text xml], "what to write")
      o.on("--tags A,B", Array, "what to keep")
      o.on("--[no-]colour", "use colour")
      o.on("--ratio X", Float, "how much to keep")
    end
  end
end
