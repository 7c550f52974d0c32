# frozen_string_literal: true

require "io/console"
require "pty"

# Runs the tool with a terminal as its output.
module Terminal
  def on_terminal(*command, env: {}, columns: 72)
    PTY.open do |screen, terminal|
      terminal.winsize = [24, columns]
      assert_success tool(*command, env: { "TERM" => "xterm" }.merge(env), out: terminal)
      terminal.puts "END"
      screen.gets("END").force_encoding("UTF-8")
    end
  end
end
