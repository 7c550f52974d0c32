# frozen_string_literal: true

require "erb"

# Renders a page from a compiled template.
class ErbWorkload
  include ERB::Util

  Product = Struct.new(:name, :price, :tags)
  TEMPLATE = <<~HTML
    <% products.each_with_index do |product, i| %>
      <tr class="<%= i.even? ? "even" : "odd" %>">
        <td><%= h product.name %></td><td><%= format("%.2f", product.price) %></td>
        <td><% product.tags.each do |tag| %><a href="?tag=<%= u tag %>"><%= h tag %></a><% end %></td>
      </tr>
    <% end %>
  HTML
  ERB.new(TEMPLATE).def_method(self, "page(products)")
  private :page

  def initialize
    @products = Array.new(100) { Product.new("Nuts & <#{_1}>", _1 * 1.25, ["new", "size #{_1}"]) }
  end

  def run = 120.times { page(@products) }
end
