# frozen_string_literal: true

require "zlib"

# Compresses a log and expands it again, which Ruby does without the GVL.
class ZlibWorkload
  def initialize
    @log = Array.new(10_000) { "GET /orders/#{_1 * 7919 % 10_007} 200 in #{_1 % 97} ms\n" }.join
  end

  def run = Zlib.gunzip(Zlib.gzip(@log))
end
