// The summary of a run, and that of a diff.

// Where the time went, as one bar.
function breakdown() {
  const COLOURS = {
    C: "c",
    "JIT compiler": "native",
    GC: "state-gc",
    waiting: "state-waiting",
    GVL: "state-gvl",
  };
  const whole = data.breakdown.reduce((sum, [, ns]) => sum + ns, 0);
  const swatch = (name) => make(`i.${COLOURS[name] ?? "state-running"}`);
  const piece = ([name, ns]) => Object.assign(swatch(name), { style: `flex: ${ns / whole}` });
  const key = ([name, ns]) =>
    make(
      "span",
      swatch(name),
      `${name} `,
      make("b", formats.percent(percentOf(ns, whole))),
      ` ${formats.time(ns)}`,
    );
  return (
    whole > 0 &&
    make(
      "div.breakdown",
      make("div.bar", data.breakdown.map(piece)),
      make("div.legend", data.breakdown.map(key)),
    )
  );
}

// It leads to the view that has what its command prints, if there is one.
function finding([text, words]) {
  const table = data.tables.find(({ command: own }) => own === words)?.key;
  const view = table ? viewOfTable(table) : { gc: "memory", jit: "jit" }[words.split(" ")[0]];
  return make(
    "li",
    view ? link({ view, table, filter: "" }, prose(text)) : prose(text),
    " ",
    dimmed(command(words, wholeRun)),
  );
}

function briefTable(title, key, columns) {
  const table = tableFor(key);
  if (table.rows.length === 0 || (pickedProfile() !== wholeRun && !table.picked)) return null;
  return section(
    [title, link({ view: viewOfTable(key), table: key, filter: "" }, "all")],
    tableElement(table, { limit: 8, brief: columns }),
  );
}

const noteList = (notes) =>
  notes.length > 0 &&
  make(
    "ul.notes",
    notes.map((note) => make("li", prose(note))),
  );

function summaryView() {
  const profile = pickedProfile();
  const card = (measure) => {
    const amount = formats[measure.type](amountOf(profile.whole, measure));
    return [
      measure.title,
      data.mode.stacks ? link({ view: "flame", measure: measure.key }, amount) : amount,
    ];
  };
  return [
    definitions(
      "dl.figures.totals",
      measures.filter((one) => amountOf(profile.whole, one) > 0).map(card),
    ),
    profile === wholeRun
      ? [breakdown(), data.findings.length > 0 && make("ul.findings", data.findings.map(finding))]
      : withMergedNotice(null, "report"),
    make(
      "div.pair",
      briefTable("Methods", "method", 2),
      briefTable("Lines", "line", 2),
      briefTable("Requests and other marks", "mark", 3),
      briefTable("Queries", "query", 2),
      briefTable("Retained memory", "retained", 2),
      briefTable("Gems", "gem", 2),
      briefTable("Instructions", "insn", 2),
    ),
    section("The recording", textBlock(data.header), noteList(data.notes)),
  ];
}

function changeSummary() {
  const { title, type, before, after } = data.compared;
  const percent = before ? ` (${signed("percent", percentOf(after - before, before))})` : "";
  return definitions("dl.figures.totals", [
    [`Before: ${title}`, formats[type](before)],
    ["After", formats[type](after)],
    ["Change", signed(type, after - before) + percent],
  ]);
}

const changesView = () => [
  tableNamed("change").rows.length > 0 ? filteredTable("change") : empty("Nothing changed."),
  make(
    "div.pair",
    ["Before", "After"].map((title, i) =>
      section(title, textBlock(data.sides[i].header), noteList(data.sides[i].notes)),
    ),
  ),
];
