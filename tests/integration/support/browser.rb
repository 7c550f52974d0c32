# frozen_string_literal: true

require "fileutils"
require "io/nonblock"
require "json"
require "tmpdir"

# Headless Chromium, driven through the DevTools protocol on a pair of pipes.
class Browser
  TIMEOUT = 60
  FLAGS = %w[
    --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1280,900 --remote-debugging-pipe
  ].freeze
  KEY_CODES = { "Tab" => 9, "Enter" => 13, "Escape" => 27, "PageDown" => 34, "ArrowLeft" => 37,
                "ArrowUp" => 38, "ArrowRight" => 39, "ArrowDown" => 40 }.freeze

  def self.open
    browser = new
    yield browser
  ensure
    browser&.close
  end

  def initialize
    @events = []
    @id = 0
    launch(@profile = Dir.mktmpdir("browser"))
    open_tab
  rescue StandardError
    close if @pid
    raise
  end

  # Loads a page, and forgets the errors and requests of the one before.
  def visit(url)
    @events.clear
    command("Page.navigate", url: url)
    @events << receive while events("Page.loadEventFired").empty?
  end

  # The value of a JavaScript expression, or of the promise that it returns.
  def evaluate(expression)
    reply = command("Runtime.evaluate", expression: expression, returnByValue: true,
                                        awaitPromise: true)
    raise "#{expression}: #{reply.dig('result', 'description')}" if reply.key?("exceptionDetails")

    reply.dig("result", "value")
  end

  # The first value of the expression that is true to JavaScript.
  def wait_for(expression)
    evaluate("new Promise(done => { const poll = () => { const value = (#{expression}); " \
             "value ? done(value) : setTimeout(poll, 20) }; poll() })")
  end

  # Uncaught exceptions, console.error calls and the browser's own complaints.
  def errors
    events("Runtime.exceptionThrown") +
      events("Runtime.consoleAPICalled").select { |call| call["type"] == "error" } +
      events("Log.entryAdded").select { |log| log.dig("entry", "level") == "error" }
  end

  def requests
    urls = events("Network.requestWillBeSent").map { |event| event.dig("request", "url") }
    urls.grep_v(/\A(data|blob):/)
  end

  # Presses the mouse at the first point, and lets go at the last.
  def mouse(*points, clicks: 1)
    event = lambda do |type, (x, y), **more|
      command("Input.dispatchMouseEvent", type: type, x: x, y: y, **more)
    end
    event.call("mouseMoved", points.first)
    1.upto(clicks) do |count|
      event.call("mousePressed", points.first, button: "left", clickCount: count)
      points.drop(1).each { event.call("mouseMoved", _1, button: "left") }
      event.call("mouseReleased", points.last, button: "left", clickCount: count)
    end
  end

  # Each key is a character, or a name such as "Enter".
  def press(*keys)
    keys.product(%w[keyDown keyUp]) do |key, type|
      text = key.size == 1 ? key : { "Enter" => "\r" }[key]
      command("Input.dispatchKeyEvent", type: type, key: key, text: text.to_s,
                                        windowsVirtualKeyCode: KEY_CODES.fetch(key, 0))
    end
  end

  def resize(width, height)
    command("Emulation.setDeviceMetricsOverride", width: width, height: height,
                                                  deviceScaleFactor: 1, mobile: false)
  end

  def screenshot = command("Page.captureScreenshot").fetch("data").unpack1("m")

  def command(method, **params)
    request = { id: @id += 1, method: method, params: params, sessionId: @session }
    transmit(JSON.generate(request.compact))
    while (message = receive)["id"] != @id
      @events << message
    end
    message.fetch("result") { raise "#{method}: #{message.slice('error', 'message')}" }
  end

  def close
    Process.kill(:KILL, -@pid)
    Process.wait(@pid)
    [@input, @output].compact.each(&:close)
    FileUtils.rm_rf(@profile)
  end

  private

  def launch(profile)
    commands, @input = IO.pipe
    @output, replies = IO.pipe
    @output.timeout = TIMEOUT
    flags = [*FLAGS, "--user-data-dir=#{profile}", *("--no-sandbox" if Process.euid.zero?)]
    [commands, replies].each { |pipe| pipe.nonblock = false }
    @pid = spawn({ "TMPDIR" => profile }, ENV.fetch("CHROMIUM", "chromium"), *flags,
                 3 => commands, 4 => replies, %i[out err] => File::NULL, pgroup: true)
    [commands, replies].each(&:close)
  end

  def open_tab
    target = command("Target.createTarget", url: "about:blank").fetch("targetId")
    @session = command("Target.attachToTarget", targetId: target, flatten: true).fetch("sessionId")
    %w[Page Runtime Log Network].each { |domain| command("#{domain}.enable") }
  end

  def transmit(text) = @input.write(text, "\0")

  def receive
    JSON.parse(@output.readline("\0", chomp: true).force_encoding(Encoding::UTF_8))
  end

  def events(method)
    @events.filter_map { |event| event["params"] if event["method"] == method }
  end
end
