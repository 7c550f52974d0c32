# frozen_string_literal: true

require "rdoc"

# Turns Markdown into HTML with RDoc's generated parser.
class RdocWorkload
  def initialize
    @markdown = Array.new(4) { |i| <<~TEXT }.join("\n")
      ## Step #{i}

      Mix the *flour* with **#{i} eggs**, then call `rest(#{i})` and see [the notes](notes.html).

      - knead until smooth
      - leave it somewhere warm

          oven.heat(#{180 + i})
    TEXT
    @formatter = RDoc::Markup::ToHtml.new(RDoc::Options.new)
  end

  def run = RDoc::Markdown.parse(@markdown).accept(@formatter)
end
