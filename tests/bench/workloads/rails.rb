# frozen_string_literal: true

ENV["RAILS_ENV"] = "production"
# The pool's reaper runs on a timer, so it would make counts differ between processes.
ENV["DATABASE_URL"] = "sqlite3::memory:?reaping_frequency=0"
require "rails"
require "active_record/railtie"
require "action_controller/railtie"
require "action_view/testing/resolvers"

# The whole application, with every middleware that Rails gives it.
class Store < Rails::Application
  config.load_defaults 8.1
  config.root = Dir.pwd
  config.eager_load = true
  config.yjit = false # the configuration under test decides
  config.logger = ActiveSupport::Logger.new(nil)
  config.secret_key_base = "benchmark"
  config.active_record.migration_error = false
  routes.append { resources :orders, only: %i[index show] }
  initialize!
end

ActiveRecord::Migration.verbose = false
ActiveRecord::Schema.define do
  create_table(:orders) { |table| table.string :customer }
  create_table :items do |table|
    table.references :order
    table.decimal :price
    table.timestamps
  end
end

# An order has items.
class Order < ActiveRecord::Base
  has_many :items
  def total = items.sum(&:price)
end

class Item < ActiveRecord::Base; end

# One page from a template, and one of JSON.
class OrdersController < ActionController::Base
  prepend_view_path ActionView::FixtureResolver.new("orders/index.html.erb" => <<~HTML)
    <% @orders.each do |order| %>
      <li><%= link_to order.customer, order %>: <%= number_to_currency order.total %></li>
    <% end %>
  HTML

  def index = @orders = Order.order(id: :desc).limit(20).includes(:items)
  def show = render(json: Order.find(params[:id]).as_json(include: :items))
end

# Serves requests from SQLite.
class RailsWorkload
  def initialize
    20.times do |number|
      Order.create!(customer: "No. #{number}", items: Array.new(4) { Item.new(price: _1) })
    end
    @client = Rack::MockRequest.new(Rails.application)
  end

  def run
    ["", "", *(1..8).map { "/#{_1}" }].each do |path|
      raise "GET /orders#{path} failed" unless @client.get("https://localhost/orders#{path}").ok?
    end
  end
end
