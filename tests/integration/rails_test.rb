# frozen_string_literal: true

require_relative "support/store_test_case"
require_relative "support/terminal"

# Real Rails and SQLite under clustered Puma, with no change to the application.
class RailsTest < StoreTestCase
  include Terminal

  SEARCH = "/search/#{SECRETS[0]}?token=#{SECRETS[1]}&pin=#{SECRETS[2]}".freeze
  LOAD = { "/orders" => 12, SEARCH => 17, "/export" => 9, "/#{SECRETS[0]}/missing" => 2 }.freeze
  REQUESTS = ["GET /orders", "GET /search/:term", "GET /export", "GET (no route)"]
             .zip(LOAD.values).to_h.freeze

  def test_finds_the_slow_endpoint_and_its_n_plus_one
    with_puma(TOOL, "record", "--mode", "sample", "--") { send_load }

    assert_whole
    assert_requests_are_ranked
    assert_n_plus_one_is_found
    assert_includes on_terminal("report", "--by", "query", "--limit", 3, columns: 120), ITEMS[0, 29]
    assert_equal({ "orders/index.html.erb" => 12, "orders/_order.html.erb" => 12 * ORDERS },
                 counts(marks, "view").slice("orders/index.html.erb", "orders/_order.html.erb"))
    assert_equal 1, counts(marks, "initializer")["config/initializers/catalogue.rb"]
    assert_equal 1, counts(marks, "initializer")["active_record.initialize_database"]
    assert_includes names_in("--mark", "GET /orders"), "OrdersController#ask_warehouse"
    assert_empty names_in("--mark", "GET /orders").grep(/SearchController|ExportsController/)
    assert_recording_has_statements_but_no_secrets
  end

  def test_attaching_keeps_endpoints_apart_and_changes_no_response
    with_puma(env: { "YARV_PROF_CONTROL" => "1" }) do |workers|
      idle = send_load
      attach!(*workers, "start", "--mode", "calls", "--allocations")

      assert_equal idle, send_load
      attach!(*workers, "stop")
    end

    assert_equal REQUESTS, counts(marks, "request")
    assert_operator row(marks, "GET /orders")["allocations"], :>, 12 * ORDERS
    assert_n_plus_one_is_found
    assert_endpoints_are_apart
    assert_recording_has_statements_but_no_secrets
  end

  def test_saves_slow_requests_from_a_flight_recorder
    recorder = %w[record --mode sample --keep-last 1min --save-slow 250ms --]
    with_puma(TOOL, *recorder) do
      get("/orders")
      eventually("a snapshot") { recordings("*snapshot*").any? }
    end
    snapshot = recordings("*snapshot*").first
    slowest = tool_csv("report", "--by", "instance", "--mark", "request:*", snapshot).first

    assert_equal "GET /orders", slowest["name"]
    assert_equal ORDERS, row(queries("--mark", slowest["id"], snapshot), ITEMS)["count"]
    assert_match(/ask_warehouse/, tool!("tree", "--mark", slowest["id"], snapshot))
  end

  def test_records_a_child_of_spring
    write("config/spring.rb", File.read("#{ROOT}/docs/applications.md")[/^Spring.after_fork.*/])
    write("Gemfile", <<~RUBY)
      source "file://#{dir}"
      %w[railties activerecord activejob sqlite3 spring].each { gem _1 }
    RUBY
    write("bin/rails", 'APP_PATH = "./config/application"; require "rails/commands"')
    write("job.rb", "InvoiceJob.perform_now(1)")
    with_spring do |env|
      run_command!(*spring, "rails", "runner", "job.rb",
                   env: env.merge("PROFILE" => "out", "YARV_PROF_MODE" => "calls"))
    end
    file = recordings("out/*.dat").first

    assert_whole file
    assert_equal({ "InvoiceJob" => 1 }, counts(marks(file), "job"))
    assert_equal ORDERS, row(queries(file), ITEMS)["count"]
  end

  private

  def spring = [ruby_path, "#{gem_home}/bin/spring"]

  def with_spring
    bin = File.dirname(File.realpath(ruby_path)) # Spring runs the first `ruby` on the path
    env = rails_env.merge("SPRING_SOCKET" => path("spring.sock"), "STORE_RELOADS" => "1",
                          "SPRING_PIDFILE" => path("spring.pid"),
                          "PATH" => "#{bin}:#{ENV.fetch('PATH')}")
    run_command(*spring, "server", env: env) do |pid|
      eventually("Spring") { File.socket?(path("spring.sock")) }
      yield env
      Process.kill(:TERM, pid)
    end
  end

  # Four clients. Returns what each path gave, less the headers that are new every time.
  def send_load
    paths = Queue.new(LOAD.flat_map { |path, times| [path] * times }.shuffle(random: Random.new(1)))
    clients = Array.new(4) { Thread.new { responses_to(paths.close) } }
    clients.flat_map(&:value).tally.tap do |responses|
      assert_equal({ "200" => 38, "404" => 2 }, responses.flat_map { |r, n| [r[1]] * n }.tally)
    end
  end

  def responses_to(paths)
    Enumerator.produce { paths.pop or raise StopIteration }.map do |path|
      response = get(path)
      [path, response.code, response.body,
       response.to_hash.except("date", "x-request-id", "x-runtime")]
    end
  end

  def assert_requests_are_ranked
    rows = marks("--mark", "request:*")
    orders = rows.first

    assert_equal REQUESTS, counts(rows, "request")
    assert_equal "GET /orders", orders["name"]
    assert_operator orders["p50_ns"], :>=, 3e8
    assert_operator orders["waiting_ns"], :>=, 12 * 2.99e8
    assert_in_epsilon orders["total_ns"],
                      orders.values_at("running_ns", "waiting_ns", "gvl_ns", "gc_ns").sum, 0.25
  end

  def assert_n_plus_one_is_found
    repeated = queries("--mark", "GET /orders").select { _1["n_plus_one"] == 1 }

    assert_equal([[ITEMS, 12 * ORDERS, ORDERS, path("app/models/order.rb"), 7]],
                 repeated.map { _1.values_at("name", "count", "repeats", "path", "line") })
    assert_match(%r{N\+1.*app/models/order.rb:7}, tool!("report", "--by", "query"))
  end

  def assert_endpoints_are_apart
    [["GET /orders", "OrdersController#index", 12], ["GET /search/*", "SearchController#show", 17],
     ["GET /export", "ExportsController::Lines#line", 27]].each do |mark, method, count|
      names = names_in("--mark", mark, "--include", "app/controllers")

      assert_equal [method[/\w+/]], names.filter_map { _1[/\w+Controller/] }.uniq
      assert_equal count, calls(method, "--mark", mark)
    end
  end

  def assert_recording_has_statements_but_no_secrets
    text = decompressed(*recordings)

    assert text.include?("WHERE (customer = ? OR id = ?)"), "the recording has no statements"
    assert_no_secrets text
  end
end
