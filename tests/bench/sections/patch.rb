# frozen_string_literal: true

require_relative "../lib/section"

module Bench
  # The size of each patch set.
  class Patch < Section
    def run
      puts "\nLines added to MRI's own files"
      Dir["#{Machine::ROOT}/patches/[0-9]*"].each do |series|
        added = Dir["#{series}/*.patch"].sum { File.foreach(_1).grep(/\A\+(?!\+\+ )/).size }
        line(File.basename(series), [added], verdict(added, ..120))
      end
    end
  end
end
