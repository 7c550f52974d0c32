#!/usr/bin/env -S ruby --yjit
# frozen_string_literal: true

# The sum outgrows a small integer, so each call leaves compiled code for the rest of its loop.
MASK = (2**62) - 1

def checksum(bytes)
  sum = index = 0
  while index < bytes.bytesize
    sum = (sum + sum + bytes.getbyte(index)) & MASK
    index += 1
  end
  sum
end

text = "yarv-prof" * 100
puts((1..5000).sum { checksum(text) % 1000 })
