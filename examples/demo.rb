# frozen_string_literal: true

# Reads a web server's log, sums it up by route and renders the result as a page.

require "erb"

Request = Struct.new(:client, :verb, :path, :status, :millis)

# A made-up log, the same on every run.
module Log
  PATHS = %w[/ /search /cart /users/%d /users/%d/orders /items/%d /items/%d/reviews].freeze
  STATUSES = [200, 200, 200, 200, 200, 200, 304, 304, 404, 500].freeze
  LINE = /\A(?<client>\S+) "(?<verb>[A-Z]+) (?<path>\S+)" (?<status>\d+) (?<millis>[\d.]+)\z/

  def self.generate(size, random = Random.new(1))
    Array.new(size) do
      path = PATHS.sample(random: random).sub("%d") { random.rand(10_000) }
      verb = random.rand < 0.8 ? "GET" : "POST"
      millis = (-40 * Math.log(random.rand)).round(1)
      client = "10.0.#{random.rand(8)}.#{random.rand(256)}"
      %(#{client} "#{verb} #{path}" #{STATUSES.sample(random: random)} #{millis})
    end
  end

  def self.parse(line)
    client, verb, path, status, millis = LINE.match(line).captures
    Request.new(client, verb, path, status.to_i, millis.to_f)
  end
end

# The requests that differ only in their ids.
class Route
  attr_reader :name, :requests

  def self.group(requests)
    groups = requests.group_by { |request| "#{request.verb} #{request.path.gsub(/\d+/, ':id')}" }
    groups.map { |name, members| new(name, members) }
  end

  def initialize(name, requests)
    @name = name
    @requests = requests
  end

  def clients = requests.map(&:client).uniq.size
  def errors = requests.count { |request| request.status >= 500 }

  def percentile(percent)
    @sorted ||= merge_sort(requests.map(&:millis))
    @sorted[(@sorted.size - 1) * percent / 100]
  end

  private

  def merge_sort(values)
    return values if values.size < 2

    half = values.size / 2
    merge(merge_sort(values.take(half)), merge_sort(values.drop(half)))
  end

  def merge(left, right)
    merged = []
    merged << (left.first <= right.first ? left : right).shift until left.empty? || right.empty?
    merged.concat(left, right)
  end
end

PAGE = ERB.new(<<~HTML, trim_mode: "-")
  <table>
  <%- routes.each do |route| -%>
    <tr><th><%= ERB::Util.h(route.name) %><td><%= route.clients %><td><%= route.errors %>
      <td><%= route.percentile(50) %><td><%= route.percentile(99) %>
  <%- end -%>
  </table>
HTML

requests = Log.generate(60_000).map { |line| Log.parse(line) }
routes = Route.group(requests).sort_by(&:name)
page = PAGE.result_with_hash(routes: routes)
puts "#{requests.size} requests on #{routes.size} routes, in a page of #{page.bytesize} bytes"
