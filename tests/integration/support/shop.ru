# frozen_string_literal: true

require "json"
require "sinatra/base"

# A small Sinatra application, for Puma to serve.
class Shop < Sinatra::Base
  ITEMS = Array.new(20) { { name: "item #{_1}", price: _1 * 3 } }.freeze

  template(:items) { "<ul><% Shop::ITEMS.each do |item| %><li><%= item[:name] %><% end %></ul>" }

  before { headers "x-pid" => Process.pid.to_s }
  get("/items") { erb :items }
  get("/items/:id") { JSON.generate(ITEMS.fetch(Integer(params[:id]))) }
end

run Shop
