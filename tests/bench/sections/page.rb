# frozen_string_literal: true

require_relative "../../integration/support/firefox"
require_relative "../lib/section"

module Bench
  # How long the page of a Rails application takes to open, and to answer a click.
  class Page < Section
    MODES = %w[sample trace].freeze
    BROWSERS = [Browser, Firefox].freeze
    # Boots the application, and serves 300 requests on three threads.
    PROGRAM = <<~RUBY.freeze
      require #{"#{Machine::ROOT}/tests/bench/workloads/rails".dump}
      ActiveRecord::Base.connection_pool.pin_connection!(true)
      work = RailsWorkload.new
      Array.new(3) { Thread.new { 10.times { work.run } } }.each(&:join)
    RUBY
    # What is clicked, in turn. Each is new to the page, so that nothing has been worked out yet.
    CLICKS = {
      "the flame graph" => "#tab-flame", "a frame" => "#frames > :nth-child(4) div",
      "its method" => "#detail a", "the call tree" => "#tab-tree", "inverting it" => "#inverted",
      "the tables" => "#tab-tables", "a heading" => "th:nth-child(5) button",
      "the source" => "#tab-source", "the instructions" => "#tab-instructions",
      "an opcode" => "#table-insn a", "the requests" => "#tab-requests",
      "an endpoint" => "#table-mark a", "its summary" => "#tab-summary",
      "a thread" => ".labels button:last-child", "letting one go" => ".chip",
      "the queries" => "#tab-queries", "the memory" => "#tab-memory"
    }.freeze
    # A message that is sent from an animation frame arrives once that frame has been painted.
    PAINTED = "new Promise(done => requestAnimationFrame(() => { const { port1, port2 } = " \
              "new MessageChannel(); port1.onmessage = () => done(performance.now()); " \
              "port2.postMessage(0) }))"

    def run
      pages = MODES.map { write_page(_1) }
      heading("The page of a Rails application", MODES)
      line("MB", pages.map { File.size(_1) / 1e6 })
      BROWSERS.each { |kind| kind.open { measure(_1, pages) } }
    end

    private

    def write_page(mode)
      env = Machine.gem_environment("rails").merge("YARV_PROF" => "#{mode}.dat",
                                                   "YARV_PROF_MODE" => mode)
      Machine.capture(env, File.expand_path(Machine::RUBY), "-e", PROGRAM, chdir: @dir)
      Machine.capture(File.expand_path(Machine::TOOL), "html", "-o", "#{mode}.html", "#{mode}.dat",
                      chdir: @dir)
      "#{@dir}/#{mode}.html"
    end

    def measure(browser, pages)
      browser.resize(1280, 800)
      times = pages.map do |page|
        Array.new(@options[:rounds]) { visit(browser, page) }.transpose.map { median(_1).to_f }
      end
      heading("#{browser.is_a?(Firefox) ? 'Firefox' : 'Chromium'}: ms until it is painted", MODES)
      ["opening", *CLICKS.keys].zip(times.transpose) do |what, figures|
        line(what, figures, verdict(figures.max, what == "opening" ? ..1000 : ..100))
      end
    end

    def visit(browser, page)
      browser.visit("about:blank")
      browser.visit("file://#{page}")
      [browser.evaluate(PAINTED).tap { sleep 0.5 }, *CLICKS.values.map { click(browser, _1) }]
    end

    def click(browser, selector)
      sleep 0.2
      browser.evaluate("{ const start = performance.now(); " \
                       "document.querySelector(#{selector.to_json}).click(); " \
                       "#{PAINTED}.then(end => end - start) }")
    end
  end
end
