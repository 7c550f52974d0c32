# frozen_string_literal: true

require "rexml/document"

# Parses, searches and writes an XML catalogue.
class RexmlWorkload
  def initialize
    books = Array.new(90) { |i| <<~XML.chomp }
      <book id="b#{i}" year="#{1950 + i}"><title>Tome #{i} &amp; notes</title><price>#{i}.50</price></book>
    XML
    @xml = "<catalogue>#{books.join("\n")}</catalogue>"
  end

  def run
    document = REXML::Document.new(@xml)
    REXML::XPath.match(document, "//book[@year > 1990]/title").map(&:text)
    document.write(+"", 2)
  end
end
