# frozen_string_literal: true

# What the tests of the option `memory` share.
module Census
  # The rows of the program's own objects, without the VM's.
  def retained(*args)
    tool_csv("report", "--by", "retained", *args).reject { _1["name"].end_with?("(internal)") }
  end

  # "file:line" of the line that ends in a comment with this word.
  def at(word, file = "app.rb")
    "#{file}:#{1 + read(file).lines.index { _1.end_with?("# #{word}\n") }}"
  end
end
