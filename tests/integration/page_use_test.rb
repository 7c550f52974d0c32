# frozen_string_literal: true

require_relative "support/page_test_case"

# The page as it is used: with the mouse, the keyboard and the address.
class PageUseTest < PageTestCase
  FRAMES = "#frames div div"
  # The least contrast, as WCAG has it, between any text on the page and what is behind it.
  CONTRAST = <<~JS
    { const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
      const light = (colours) => {
        for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1) }
        const linear = (c) => (c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4);
        const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05 };
      const behind = (node) => node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
      const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
      Math.min(...[...document.querySelectorAll("body :not(script, noscript, option)")].filter(hasText).map((node) => {
        const [a, b] = [light(behind(node)), light([getComputedStyle(node).color])];
        return Math.max(a / b, b / a) })) }
  JS

  def setup = record(PROGRAM, allocations: 1)
  def zoomed = texts("#detail .label").first
  def width(name) = js("parseFloat(#{named(FRAMES, name)}.style.width)")
  def names(table) = rows(table).map { _1["name"] }
  def chosen_line = texts("#lines .chosen .code").first
  def focus(selector) = js("#{all(selector)}[0].focus()")

  def back
    js("new Promise(done => { addEventListener('popstate', () => done(), { once: true }); " \
       "history.back() })")
  end

  # A point of a track, at a fraction of the timeline's width.
  def point(label, fraction)
    js("{ scrollTo(0, 0); const plot = #{all('canvas')}[0].getBoundingClientRect(); " \
       "const track = #{named('.labels span', label)}.getBoundingClientRect(); " \
       "[plot.x + #{fraction} * plot.width, track.y + track.height / 2] }")
  end

  test_each_browser("the timeline picks a thread, a mark and a stretch of time") do
    with_page do
      go(view: "tables", quiet: 1)

      assert_equal %w[first helper helper main second], texts(".labels span:first-child").sort
      click(".labels span", "first")

      assert_equal ["first"], texts(".chip span")
      refute_includes names("#table-method"), "Object##{HOSTILE}"
      click(".chip span", "first")
      assert_picks_a_mark
      browser.mouse(point("main", 0.25), point("main", 0.4), point("main", 0.5))

      assert_in_epsilon 2 * Float(address["from"]), Float(address["to"]), 0.05
      assert_equal ["#{address['from']} s to #{address['to']} s"], texts(".chip span")
    end
  end

  def assert_picks_a_mark
    mark = row(tool_json("report", "--by", "instance"), "GET /cart")
    fraction = js("(#{mark['start_ns']} + 2e7 - timeline.from) / (timeline.to - timeline.from)")
    browser.mouse(point("first", fraction))

    assert_equal mark["id"], address["mark"]
    show("Instructions")

    assert_includes text, "For the selection: yarv-prof report --by insn --mark #{mark['id']}"
    show("Requests")
    click("#table-mark a", "import")
    enter("#search", "checkout")

    assert_includes texts("#frames .match").join, "checkout"
    refute_includes texts(FRAMES), "Object#nap"
    click(".chip span", "import")
  end

  test_each_browser("every name leads to its callers, callees and source") do
    with_page do
      go(view: "tables", "sort.method": "Calls")
      click("#table-method a", "String#center")

      assert_equal({ "Shop::Cart#label" => "96,000", "Object#title" => "5" },
                   rows("#table-caller").to_h { _1.values_at("name", "Calls") })
      click("#table-caller a", "Shop::Cart#label")

      assert_equal ["Integer#to_s", "String#center"], names("#table-callee").sort
      assert_equal PROGRAM.lines[3].chomp, chosen_line
      assert_opcode_leads_to_lines
      assert_inverted_tree_has_callers
    end
  end

  def assert_opcode_leads_to_lines
    click(".instruction a", "opt_send_without_block")

    assert_equal "192,000", row(rows("#table-opcode"), "app.rb:4")["Count"]
    assert_match(/ns²/, row(rows("#table-insn"), "leave")["Variance"])
    click("#table-opcode a", "app.rb:4")

    assert_equal PROGRAM.lines[3].chomp, chosen_line
    assert_equal ["opt_send_without_block"] * 2, texts(".instruction mark")
  end

  def assert_inverted_tree_has_callers
    go(view: "tree", measure: "allocations")
    click("label", "Inverted")
    enter("#search", "center")

    assert_equal ["(all)", "String#center"], names("#calls")
    browser.mouse(middle_of("#{all('.twisty')}[1]"))

    assert_equal({ "Shop::Cart#label" => "96,000", "Object#title" => "5" },
                 rows("#calls").drop(2).to_h { _1.values_at("name", "Calls") })
  end

  test_each_browser("the address holds the whole state") do
    with_page do
      go(view: "tables", table: "line", mark: "import")
      click("th button", "Total")
      enter("#filter", "cart")
      table = text
      show("Flame graph")
      enter("#measure-menu", "allocations")
      enter("#search", "label")
      click(FRAMES, "Object#checkout", clicks: 2)
      flame = text
      browser.visit(js("location.href").tap { browser.visit("about:blank") })

      assert_equal ["Object#checkout", 100, flame], [zoomed, width("Object#checkout"), text]
      assert_back_returns(table)
    end
  end

  def assert_back_returns(table)
    go(view: "tables", table: "line", mark: "import", "sort.line": "Total", filter: "cart")

    assert_equal table, text
    go(view: "source", bytecode: 1)
    js("scrollTo(0, 900)")
    show("Summary")
    back

    assert_equal ["source", 900], [address["view"], js("scrollY")]
    go(view: "method", method: "x", thread: 99, pid: 1, mark: "none", from: "x", zoom: "9-9")
    texts("#tabs a").each { show(_1) }
  end

  test_each_browser("the keyboard scrolls and reaches frames") do
    with_page do
      go(view: "source", bytecode: 1)
      before = js("scrollY")
      browser.press("PageDown")
      browser.wait_for("scrollY > #{before}")
      go(view: "flame", measure: "allocations", mark: "request:GET /cart")
      focus("#frames")
      20.times { browser.press("ArrowDown") unless zoomed == "Object#checkout" }
      browser.press("Enter")

      assert_equal "Object#checkout", zoomed
      refute_empty texts("#frames .above")
      browser.press("Escape", "/", "l")

      assert_equal [nil, "l"], address.values_at("zoom", "search")
      assert_keys_walk_the_tree
    end
  end

  def assert_keys_walk_the_tree
    go(view: "tree")
    focus("#current-row")
    browser.press("ArrowLeft")

    assert_equal ["(all)"], names("#calls")
    browser.press("ArrowRight", "ArrowDown")
    name = texts("#calls .chosen .label").first
    browser.press("m")

    assert_equal [name], texts("h2.method")
    back

    assert_equal name, texts("#calls .chosen .label").first
  end

  test_each_browser("a remark with no room loses all of its namespace") do
    record("module Shop; class Cart; def self.#{'long_' * 20} = sleep(0.01); end; end\n" \
           "Shop::Cart.#{'long_' * 20}", file: "long.dat")
    with_page("long.dat") do
      start = named(".label.dim .start", "Shop::")

      assert_equal 0, js("#{start}.getBoundingClientRect().width")
    end
  end

  test_each_browser("it is readable at 1280 pixels in both themes") do
    with_page(graphs: true) do
      texts("#tabs a").product(%w[light dark]) do |view, theme|
        go(theme: theme, mark: "request:GET /cart", search: "label")
        show(view)

        assert js("document.documentElement.scrollWidth <= innerWidth"), view
        assert_operator js(CONTRAST), :>=, 4.5, "#{view} in the #{theme} theme"
        refute_match(/\d us\b/, text)
      end
      assert_operator js("Promise.all(#{all('img')}.map(image => image.decode()))").size, :>=, 9
      assert_frames_keep_their_methods
    end
  end

  def assert_frames_keep_their_methods
    assert_equal ["Shop::Cart#total", "Cart#total", "total"],
                 js("[20, 12, 6].map(room => fitted('Shop::Cart#total', room))")
    go(view: "flame", measure: "allocations", mark: "import")
    browser.mouse(middle_of(named(FRAMES, "Shop::Cart#label")), clicks: 0)

    assert_match(/\AShop::Cart#labelapp.rb:4Allocations[\d,]+/,
                 texts("#tooltip:not([hidden])").first)
  end
end
