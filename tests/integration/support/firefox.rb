# frozen_string_literal: true

require "socket"
require_relative "browser"

# Headless Firefox, driven through WebDriver BiDi on a WebSocket. It answers as a Browser does.
class Firefox < Browser
  # A page that is a file needs no network, and Firefox is to make no use of it either.
  PREFERENCES = { "network.dns.disabled" => true, "network.process.enabled" => false,
                  "dom.ipc.processPrelaunch.enabled" => false,
                  "general.smoothScroll" => false }.freeze
  KEYS = { "Tab" => "\uE004", "Enter" => "\uE006", "Escape" => "\uE00C", "PageDown" => "\uE00F",
           "ArrowLeft" => "\uE012", "ArrowUp" => "\uE013", "ArrowRight" => "\uE014",
           "ArrowDown" => "\uE015" }.freeze

  def visit(url)
    @events.clear
    command("browsingContext.navigate", context: @context, url: url, wait: "complete")
  end

  def evaluate(expression)
    source = "Promise.resolve((0, eval)(#{expression.to_json})).then(v => JSON.stringify([v]))"
    reply = command("script.evaluate", expression: source, target: { context: @context },
                                       awaitPromise: true)
    raise "#{expression}: #{reply.dig('exceptionDetails', 'text')}" if reply["type"] != "success"

    JSON.parse(reply.dig("result", "value")).first
  end

  def errors = events("log.entryAdded").select { _1["level"] == "error" }

  def requests
    events("network.beforeRequestSent").map { _1.dig("request", "url") }.grep_v(/\A(data|blob):/)
  end

  def mouse(*points, clicks: 1)
    first, *rest = points.map { |x, y| { type: "pointerMove", x: x.round, y: y.round } }
    click = [{ type: "pointerDown", button: 0 }, *rest, { type: "pointerUp", button: 0 }]
    perform("pointer", [first, *(click * clicks)])
  end

  def press(*keys)
    strokes = keys.product(%w[keyDown keyUp])
    perform("key", strokes.map { |key, type| { type: type, value: KEYS.fetch(key, key) } })
  end

  def resize(width, height)
    command("browsingContext.setViewport", context: @context,
                                           viewport: { width: width, height: height })
  end

  def screenshot
    command("browsingContext.captureScreenshot",
            context: @context)["data"].unpack1("m")
  end

  private

  def launch(profile)
    File.write("#{profile}/user.js",
               PREFERENCES.map { |name, value| "user_pref(#{name.to_json}, #{value});\n" }.join)
    @pid = spawn({ "HOME" => profile, "TMPDIR" => profile }, ENV.fetch("FIREFOX", "firefox-esr"),
                 "--headless", "--profile", profile, "--remote-debugging-port", "0",
                 %i[out err] => "#{profile}/log", pgroup: true)
    connect(port_in("#{profile}/log"))
  end

  def port_in(log)
    (TIMEOUT * 10).times do
      port = File.read(log)[%r{listening on ws://127.0.0.1:(\d+)}, 1]
      return port if port

      sleep 0.1
    end
    raise "Firefox did not start:\n#{File.read(log)}"
  end

  def connect(port)
    @input = @output = TCPSocket.new("127.0.0.1", port).tap { _1.timeout = TIMEOUT }
    @input.write("GET /session HTTP/1.1\r\nHost: 127.0.0.1:#{port}\r\nUpgrade: websocket\r\n" \
                 "Connection: Upgrade\r\nSec-WebSocket-Key: #{[Random.bytes(16)].pack('m0')}\r\n" \
                 "Sec-WebSocket-Version: 13\r\n\r\n")
    @output.readline("\r\n\r\n")
  end

  def open_tab
    command("session.new", capabilities: {})
    command("session.subscribe", events: %w[log.entryAdded network.beforeRequestSent])
    @context = command("browsingContext.create", type: "tab").fetch("context")
  end

  # Letting go makes the next click a first one, however soon it comes.
  def perform(type, actions)
    command("input.performActions", context: @context,
                                    actions: [{ type: type, id: type, actions: actions }])
    command("input.releaseActions", context: @context)
  end

  # One frame of text, which a client must mask.
  def transmit(text)
    size = text.bytesize
    length = size < 126 ? [0x80 | size].pack("C") : [0xfe, size].pack("Cn")
    @input.write("\x81".b + length + ([1, 1, 1, 1] + text.bytes.map { _1 ^ 1 }).pack("C*"))
  end

  def receive
    size = @output.read(2).getbyte(1)
    size = @output.read(size == 126 ? 2 : 8).unpack1(size == 126 ? "n" : "Q>") if size >= 126
    JSON.parse(@output.read(size).force_encoding(Encoding::UTF_8))
  end
end
