# frozen_string_literal: true

require_relative "support/census"
require_relative "support/store_test_case"

# What holds the live objects, in small programs and in Rails under Puma.
class HoldersTest < StoreTestCase
  include Census

  PROGRAM = <<~'RUBY'
    module PageCache
      STORE = {}
      @list = []
      @@all = []
    end
    Link = Struct.new(:rest)
    class Box
      def initialize = @items = []
      attr_reader :items
    end
    HOOKS = []
    def hook(payload) = HOOKS << -> { payload }
    def finalizer(note) = proc { note }
    def worker(buffer) = announce("waiting") && sleep
    $box = Box.new
    $list = nil
    20.times do |i|
      PageCache::STORE["s3cr3tpath#{i}"] = $last = "x" * 10_000 # constant
      PageCache.instance_variable_get(:@list) << "x" * 10_000 # ivar
      PageCache.class_variable_get(:@@all) << "x" * 10_000 # cvar
      $box.items << "x" * 10_000 # global
      (Thread.current[:seen] ||= []) << "x" * 10_000 # thread
      hook("x" * 10_000) # closure
      1000.times { $list = Link.new($list) } # list
    end
    note = ->(text) { ObjectSpace.define_finalizer($box, finalizer(text)) }
    note.call("x" * 10_000) # finalizer
    Thread.new do
      worker("x" * 10_000) # local
    end
    top = "x" * 10_000 # top
    await "waiting"
  RUBY
  HOLDERS = {
    "constant" => "PageCache::STORE -> Hash -> String",
    "ivar" => "PageCache @list -> Array -> String",
    "cvar" => "PageCache @@all -> Array -> String",
    "global" => "$box -> Box @items -> Array -> String",
    "thread" => "Thread[:seen] -> Array -> String",
    "closure" => "HOOKS -> Array -> Proc -> local payload in hook -> String",
    "list" => "$list -> Link rest -> Link rest -> ... -> Link",
    "finalizer" => "(a finalizer) -> Proc -> local note in finalizer -> String",
    "top" => "TOPLEVEL_BINDING -> Binding -> local top in <main> -> String"
  }.freeze

  LEAKS = <<~'RUBY'
    module PageCache
      STORE = {}
    end
    Visit = Struct.new(:number)

    class LeaksController < ActionController::Base
      def self.visits = @visits ||= []

      def strings
        PageCache::STORE[params[:id]] = params[:token] * 200_000 # strings
        head :ok
      end

      def objects
        60_000.times { self.class.visits << Visit.new(_1) } # objects
        head :ok
      end

      def closure
        report = params[:token] * 500_000 # closure
        ActiveSupport::Notifications.subscribe("report") { report }
        head :ok
      end
    end
  RUBY
  # Each leaks more than the one before, and so comes to be first.
  LEAK_HOLDERS = {
    "strings" => /\APageCache::STORE -> Hash -> String\z/,
    "objects" => /\ALeaksController @visits -> Array -> Visit\z/,
    "closure" => /\AActiveSupport::Notifications @.* -> local report in closure -> String\z/
  }.freeze
  CONTROLLER = "app/controllers/leaks_controller.rb"

  test_each_series("names the path to each kind of root, and no key or value") do
    record(PROGRAM, memory: 1)
    rows = retained

    assert_equal(HOLDERS, HOLDERS.to_h { |word, _| [word, row(rows, at(word))["holder"]] })
    assert_match(/\AThread -> (Fiber -> )?local buffer in worker -> String\z/,
                 row(rows, at("local"))["holder"])
    assert_no_secrets decompressed("yarv-prof.dat")
  end

  def test_holders_can_be_left_out
    with, without = [1, 0].map do |holders|
      retained(record(PROGRAM, file: "#{holders}.dat", memory: 1, holders: holders))
    end

    assert_equal [""], without.map { _1["holder"].to_s }.uniq
    assert_equal(*[with, without].map { row(_1, at("constant")).except("holder") })
  end

  test_each_series("ranks each of three leaks first in Rails under Puma, with its holder") do
    plant_leaks
    with_puma(TOOL, "record", "--memory", "--control", "--") do |workers|
      attach!(*workers, "start", "--memory")
      get("/orders")
      LEAK_HOLDERS.each_key { leak(_1, workers) }
    end

    LEAK_HOLDERS.each do |name, holder|
      first = retained(*recordings("#{name}-*.dat")).first

      assert_equal path(at(name, CONTROLLER)), first["name"]
      assert_match holder, first["holder"]
    end
    assert_no_secrets decompressed(*recordings("closure-*.dat"))
  end

  private

  def plant_leaks
    write(CONTROLLER, LEAKS)
    routes = LEAK_HOLDERS.keys.map { "  get '#{_1}', to: 'leaks##{_1}'\n" }.join
    write("config/routes.rb", read("config/routes.rb").sub(/^end/, "#{routes}end"))
  end

  def leak(name, workers)
    6.times { assert_equal "200", get("/#{name}?id=s3cr3tpath#{_1}&token=s3cr3ttoken").code }
    workers.each { attach!(_1, "snapshot", "-o", "#{name}-#{_1}.dat") }
  end
end
