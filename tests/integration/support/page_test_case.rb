# frozen_string_literal: true

require_relative "../test_helper"
require_relative "firefox"

# The base of the tests that open the page, as a file, in each browser.
class PageTestCase < IntegrationTest
  BROWSERS = { "chromium" => Browser, "firefox" => Firefox }.freeze
  UNITS = { "ns" => 1, "µs" => 1e3, "ms" => 1e6, "s" => 1e9, "B" => 1, "KiB" => 2**10,
            "MiB" => 2**20 }.freeze
  KEYS = { "Self" => "self_ns", "Total" => "total_ns", "Calls" => "count", "Count" => "count",
           "Samples" => "count", "Waiting" => "waiting_ns", "GVL" => "gvl_ns", "GC" => "gc_ns",
           "Self GC" => "gc_ns", "Total GC" => "total_gc_ns", "Objects" => "allocations",
           "Instructions" => "instructions", "Time" => "self_ns" }.freeze
  TREE_KEYS = { "Total time" => "total_ns", "GC time" => "total_gc_ns", "Calls" => "count" }.freeze
  MARK_KEYS = { "Total" => "total_ns", "Count" => "count", "Max" => "max_ns" }.freeze
  HOSTILE = "</script><img src=x onerror=console.error(1)><!-- {{script}} \"\\ `id` é"
  PROGRAM = <<~RUBY.freeze
    module Shop
      class Cart
        def total = Array.new(3_000) { |n| label(n) }.size
        def label(n) = n.to_s.center(40)
      end
    end
    def checkout = 8.times { Shop::Cart.new.total }
    def title = "shop".center(9)
    def nap = sleep(0.05)
    def named(name) = Thread.new { Thread.current.name = name; yield }
    Object.define_method(#{HOSTILE.dump}) { checkout }
    first = named("first") { YarvProf.mark("GET /cart", kind: :request) { checkout; GC.start; nap } }
    second = named("second") { 2.times { YarvProf.mark("import") { named("helper") { checkout }.join } } }
    [first, second].each(&:join)
    YarvProf.mark(#{HOSTILE.dump}) { send(#{HOSTILE.dump}) }
    5.times { title }
    nap
  RUBY

  # Starting one takes longer than a test does, so they share it.
  def self.browser(name)
    (@browsers ||= {})[name] ||= BROWSERS.fetch(name).new.tap do |browser|
      Minitest.after_run { browser.close }
      browser.resize(1280, 800)
    end
  end

  def self.test_each_browser(name, browsers = BROWSERS.keys, &block)
    browsers.each do |browser|
      define_method("test_#{name}_in_#{browser}".gsub(/\W+/, "_")) do
        @browser = browser
        instance_exec(&block)
      end
    end
  end

  def browser = PageTestCase.browser(@browser || BROWSERS.keys.first)

  # Opens the page that a command writes, and fails if it logs an error or requests anything.
  # Graphs take longer than the rest, so gnuplot is kept off the path unless they are wanted.
  def with_page(*args, command: "html", graphs: false)
    @page = "file://#{path("page#{@pages = @pages.to_i + 1}.html")}"
    tool!(*command, "-o", @page.delete_prefix("file://"), *args,
          env: graphs ? {} : { "PATH" => dir })
    browser.visit(@page)
    yield

    assert_empty browser.errors
    assert_empty browser.requests.map { _1[/[^#]*/] } - [@page]
  end

  # Goes to an address, as following a link to it does.
  def go(**state)
    state[:visit] = @visits = @visits.to_i + 1 # so that the address does change
    js("new Promise(done => { addEventListener('hashchange', () => done(), { once: true }); " \
       "location.hash = new URLSearchParams(#{state.to_json}) })")
  end

  def js(expression) = browser.evaluate(expression)
  def all(selector) = "[...document.querySelectorAll(#{selector.to_json})]"
  def texts(selector) = js("#{all(selector)}.map(node => node.textContent)")
  def text = texts("main").first
  def named(selector, text) = "#{all(selector)}.find(node => node.textContent === #{text.to_json})"
  def address = js("Object.fromEntries(new URLSearchParams(location.hash.slice(1)))")
  def show(view) = js("#{named('#tabs a', view)}.click()")

  # With the real mouse, so that what is hidden or covered cannot be clicked.
  def click(selector, text, clicks: 1)
    browser.mouse(middle_of(named(selector, text)), clicks: clicks)
  end

  def middle_of(node)
    js("{ const node = #{node}; node.scrollIntoView({ block: 'center' }); " \
       "const { x, y, width, height } = node.getBoundingClientRect(); " \
       "[x + width / 2, y + height / 2] }")
  end

  def enter(selector, value)
    js("{ const control = #{all(selector)}[0]; control.value = #{value.to_json}; " \
       "control.dispatchEvent(new Event(control.type === 'search' ? 'input' : 'change')) }")
  end

  # A table's rows as hashes by heading. "name" and "remark" are the parts of the first cell.
  def rows(table)
    js(<<~JS)
      { const titles = #{all("#{table} th")}.map(node => node.textContent);
        #{all("#{table} tbody tr")}.map(row => ({
          ...Object.fromEntries([...row.cells].map((cell, i) => [titles[i], cell.textContent])),
          name: row.querySelector(".label")?.textContent,
          remark: row.querySelector(".label + .label")?.textContent })) }
    JS
  end

  def cards = texts("main .figures dt").zip(texts("main .figures dd")).to_h

  # An amount that the page shows, such as "1.25 ms" or "3,000".
  def amount(shown)
    number, unit = shown.to_s.delete(",").split
    number.to_f * UNITS.fetch(unit, 1)
  end

  # A count is exact, and anything with a unit has three digits.
  def assert_shown(expected, shown, message = nil, slack: 0)
    rounding = shown.to_s.include?(" ") ? (expected.abs * 0.0051) + 1 : 0
    assert_in_delta expected, amount(shown), rounding + slack, message
  end

  def assert_rows(expected, shown, keys, what, slack: 0)
    assert_equal expected.map { _1["name"] }.sort, shown.map { _1["name"] }.sort, what
    expected.group_by { _1["name"] }.each do |name, alike|
      own = shown.select { _1["name"] == name }

      refute_empty keys.keys & own.first.keys
      keys.slice(*own.first.keys).each do |title, key|
        alike.map { _1[key].to_i }.sort.zip(own.map { _1[title] }.sort_by { amount(_1) }) do |a, b|
          assert_shown(a, b, "#{what}: #{title} of #{name}", slack: key.end_with?("ns") ? slack : 0)
        end
      end
    end
  end

  def assert_table(by, *options, view: "tables", keys: KEYS, slack: 0, **state)
    go(view: view, table: by, "rows.#{by}": 1000, **state)
    expected = tool_json("report", "--by", by, *options)
    shown = rows("#table-#{by}")
    shown = without_trunk(shown, expected) if state[:mark]
    assert_rows(expected, shown, keys, "#{by} #{options.join(' ')}", slack: slack)
  end

  # A mark that is picked keeps the frames that led to it, which cost nothing themselves.
  def without_trunk(shown, expected)
    shown.select do |row|
      expected.any? { _1["name"] == row["name"] } ||
        row.slice(*KEYS.keys.grep_v(/Total/)).values.any? { amount(_1).positive? }
    end
  end

  def open_method(name)
    go(view: "tables", table: "method", filter: name)
    js("#{named('main a', name)}.click()")
  end

  def assert_callers(name)
    expected = tool_json("callers", name, "--depth", 1).select { _1["depth"] == 2 }
    return if expected.empty? # no collection began there

    open_method(name)
    assert_rows(expected, rows("#table-caller"), TREE_KEYS, "callers of #{name}")
  end
end
