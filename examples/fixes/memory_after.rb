#!/usr/bin/env -S ruby --yjit --yjit-exec-mem-size=16
# frozen_string_literal: true

# The same program, with room.
require_relative "memory_before"
