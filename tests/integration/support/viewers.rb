# frozen_string_literal: true

require "cgi"
require_relative "browser"

# Reads exports with the programs that they are meant for. Each reader returns what that program
# made of the file, for an IntegrationTest.
module Viewers
  FLAMEGRAPH = ENV.fetch("FLAMEGRAPH", "/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
  SPEEDSCOPE_PACKAGE = "speedscope@1.25.0"
  NPM = "#{IntegrationTest::BUILD}/npm".freeze
  SPEEDSCOPE = "#{NPM}/node_modules/speedscope/dist/release/index.html".freeze

  # Has speedscope save the profiles that it built, and keeps what it would have downloaded.
  SAVE = <<~JS
    new Promise(done => {
      HTMLAnchorElement.prototype.click = () => {};
      URL.createObjectURL = blob => { done(blob.text()); return "" };
      window.dispatchEvent(new KeyboardEvent("keydown", { key: "s", ctrlKey: true }));
    })
  JS
  CATCH_WARNINGS = "window.warnings = []; console.warn = window.alert = text => warnings.push(text)"

  # Starting a browser takes longer than a test does, so they share one.
  def self.browser
    @browser ||= Browser.new.tap do |browser|
      Minitest.after_run { browser.close }
      browser.command("Page.addScriptToEvaluateOnNewDocument", source: CATCH_WARNINGS)
      # WebGL is drawn in software, so a small window is much quicker.
      browser.resize(320, 200)
    end
  end

  # The widths of the frames that flamegraph.pl draws, summed by name; "all" is the total.
  def flamegraph(file)
    # It cuts a label by bytes, at times within a character. The titles are whole.
    svg = quietly("perl", FLAMEGRAPH, "--minwidth=0", file).b.gsub(%r{<text .*?</text>}, "")
    svg.force_encoding("UTF-8")
    frames = svg.scan(%r{<title>(.*) \(([\d,]+) samples, [\d.]+%\)</title>})
    frames.each_with_object(Hash.new(0)) do |(name, width), widths|
      widths[CGI.unescapeHTML(name)] += number(width)
    end
  end

  # The cost of each "file:function" in one event; "PROGRAM TOTALS" is the total.
  def callgrind(file, event, *flags)
    text = quietly("callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no",
                   "--show=#{event}", "--sort=#{event}", *flags, file)
    text.scan(/^ *([\d,]+)  (\S.*)$/).to_h { |cost, name| [name, number(cost)] }
  end

  # The flat and cumulative value of each function, or of each line with -lines.
  def pprof(file, *flags)
    text = quietly("go", "tool", "pprof", "-top", "-unit=ns", "-nodefraction=0", *flags, file)
    text.scan(/^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$/)
        .to_h { |flat, sum, name| [name, [flat.to_i, sum.to_i]] }
  end

  # For each profile that speedscope shows, by name: the self value of each stack.
  def speedscope(file)
    browser = Viewers.browser
    write("load.js", "speedscope.loadFileFromBase64(#{file.to_json}, '#{[read(file)].pack('m0')}')")
    browser.visit("about:blank")
    browser.visit("file://#{speedscope_page}#localProfilePath=#{path('load.js')}")
    browser.wait_for("document.body.innerText.includes('Time Order') || warnings.length")
    assert_empty browser.errors + browser.evaluate("warnings")
    saved = JSON.parse(browser.evaluate(SAVE))
    names = saved.dig("shared", "frames").map { _1["name"] }
    saved["profiles"].to_h { [_1["name"], stacks(_1, names)] }
  end

  private

  def number(text) = text.delete(",").to_i

  def quietly(*command)
    result = assert_success(run_command(*command))
    assert_empty result.err
    result.out
  end

  def speedscope_page
    exclusively(NPM) do
      next if File.exist?(SPEEDSCOPE)

      run_command!("npm", "install", "--ignore-scripts", "--prefix", NPM, SPEEDSCOPE_PACKAGE)
    end
    SPEEDSCOPE
  end

  def stacks(profile, names)
    scale = profile["unit"] == "microseconds" ? 1000 : 1
    stack = []
    profile["events"].each_cons(2).with_object(Hash.new(0)) do |(event, following), values|
      event["type"] == "O" ? stack.push(names[event["frame"]]) : stack.pop
      values[stack.dup] += (following["at"] - event["at"]) * scale unless stack.empty?
    end
  end
end
