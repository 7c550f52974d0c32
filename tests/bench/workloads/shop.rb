# frozen_string_literal: true

require "digest"
require "json"
require "logger"
require "matrix"
require "pp" # rubocop:disable Lint/RedundantRequireStatement
require "time"
require "uri"
require "yaml"

# Phases like those of a web application, mostly in libraries.
class ShopWorkload
  Order = Struct.new(:id, :customer, :cents, :placed)

  def initialize
    @orders = Array.new(200) do |i|
      Order.new(i, "customer #{i % 17}", i * 137, Time.at(1_700_000_000 + (i * 9000)).utc.httpdate)
    end
    @hashes = @orders.map { _1.to_h.transform_keys(&:to_s) }
    @logger = Logger.new(File.open(File::NULL, "w"))
    @ratings = Matrix.build(30) { |row, column| (row * column % 5) + 0.5 }
  end

  def routing = 600.times { URI.decode_www_form(URI("/orders/#{_1}?a=1&b=x+y").query) }
  def dates = 4.times { @orders.each { Time.httpdate(_1.placed).iso8601 } }
  def json = 20.times { JSON.parse(JSON.generate(@hashes)) }
  def yaml = YAML.dump(@hashes.first(100))
  def logging = 6.times { @orders.each { |order| @logger.info { "order #{order.id} paid" } } }
  def signing = 15.times { @orders.each { Digest::SHA256.hexdigest(_1.customer * 8) } }
  def recommending = @ratings * @ratings * @ratings
  def debugging = @hashes.first(70).pretty_inspect

  def reporting
    70.times do
      @orders.group_by(&:customer).transform_values do |all|
        all.sum(&:cents)
      end.max_by(3, &:last)
    end
  end

  def validating
    3000.times do |i|
      raise ArgumentError, "order #{i} is empty" if i.odd?

      Integer(i.to_s)
    rescue ArgumentError => e
      e.message
    end
  end
end
