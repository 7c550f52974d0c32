// Source, with each line's figures beside it and its instructions under it.

const LISTING = { lines: 150, leftColumns: 4, badgedRows: 30 };

// The lines that the page knows, in order.
const linesOf = remembered((file) => {
  const known = [...Object.keys(file.text).map(Number), ...wholeLinesOf(file).keys()];
  for (const { line } of instructionsOf(file)) known.push(line);
  return [...new Set(known)].sort((a, b) => a - b);
});

function hottestLine(file, lines, extent) {
  const [profile, measure] = [pickedProfile(), chosenMeasure()];
  const weight = (line) => {
    const entry = measure && lineEntry(profile, file, line);
    return entry ? amountOf(entry[data.mode.stacks ? extent : "self"], measure) : 0;
  };
  return lines.reduce((best, line) => (weight(line) > weight(best) ? line : best), lines[0]);
}

// For each line, links to the tables of particular findings that have it among their first rows.
const badges = remembered(() => {
  const found = new Map();
  for (const table of data.tables.filter(
    ({ key }) => !(key in GROUPINGS) && !["alloc", "tier", "retained-class"].includes(key),
  )) {
    for (const [, path, line] of table.rows.slice(0, LISTING.badgedRows).filter((row) => row[2])) {
      const key = lineKey(path, line);
      found.set(key, (found.get(key) ?? new Set()).add(table));
    }
  }
  return found;
});

// Its text is drawn by the style, so that it is not copied with the source.
const badge = ({ key, title }) =>
  Object.assign(link({ view: viewOfTable(key), table: key, filter: "" }), {
    className: "badge",
    title,
  });

function instructionText({ position, opcode, operands, method }, previous) {
  const name =
    tableNamed("insn").rows.length > 0 ? link({ view: "instructions", opcode }, opcode) : opcode;
  return [
    make("span.dim", `${position}`.padStart(4, "0"), " "),
    opcode === state.opcode ? make("mark", name) : name,
    ` ${operands}`,
    previous && previous.method !== method && make("span.dim", `  # ${method.name}`),
  ];
}

// The first few figures go before the code, and the others after it.
const aroundCode = (figures, ...middle) => [
  figures.slice(0, LISTING.leftColumns),
  middle,
  figures.slice(LISTING.leftColumns),
];

const listingColumns = remembered(() =>
  tableNamed("line").columns.filter(
    ({ name, base, extent }) => !name && !(base && extent === "total"),
  ),
);

function listingRow(tag, entry, number, ...code) {
  const profile = pickedProfile();
  const figures = listingColumns().map((column) =>
    cell(column, (entry && figureOf(column, entry, profile)) || null),
  );
  return make(tag, aroundCode(figures, make("td.number", number), make("td.code", code)));
}

const gapRow = (line, text) => listingRow("tr.gap", null, "⋯", text && link({ line }, text));

function lineRows(file, line, instructions, isChosen) {
  const profile = pickedProfile();
  const hasCode = instructions.length > 0;
  const number = hasCode ? Object.assign(link({ line }, line), { id: `line-${line}` }) : line;
  const tables = [...(badges().get(lineKey(file.path, line)) ?? [])];
  const entry = lineEntry(profile, file, line);
  const row = listingRow(
    isChosen ? "tr.line.chosen" : "tr.line",
    entry,
    number,
    file.text[line],
    tables.map(badge),
  );
  const instructionRow = (one, at) =>
    listingRow(
      "tr.instruction",
      profile === wholeRun && one,
      "",
      instructionText(one, instructions[at - 1]),
    );
  if (hasCode)
    row.onclick = ({ target }) =>
      !target.closest("a") && getSelection().isCollapsed && go({ line });
  return [row, (isChosen || state.bytecode) && instructions.map(instructionRow)];
}

// Shows some of `lines` around the chosen one, from at most `before` lines ahead of it.
function listing(file, lines, chosen, before) {
  const byLine = Map.groupBy(instructionsOf(file), ({ line }) => line);
  const first = Math.max(lines.indexOf(chosen) - before, 0);
  const shown = lines.slice(first, first + LISTING.lines);
  const after = lines[first + LISTING.lines];
  const titles = listingColumns().map(({ title }) => make("th", title));
  const { note } = tableNamed("line");
  return [
    file.why && notice(`${file.why} Only figures and bytecode are shown.`),
    element(
      "table",
      { id: "lines" },
      make(
        "thead",
        make("tr", aroundCode(titles, make("th"), make("th.name", paths[file.path].label))),
      ),
      make(
        "tbody",
        first > 0 && gapRow(lines[Math.max(first - before, 0)], "Earlier lines"),
        shown.map((line, i) => [
          shown[i - 1] < line - 1 && gapRow(),
          lineRows(file, line, byLine.get(line) ?? [], line === chosen),
        ]),
        after && gapRow(after, "Later lines"),
      ),
    ),
    aside(
      "Click a line for its instructions. ",
      pickedProfile() !== wholeRun && "Those have figures only for the whole run. ",
      sentence(note),
    ),
  ];
}

const chosenLine = (file, lines, extent) =>
  lines.includes(Number(state.line)) ? Number(state.line) : hottestLine(file, lines, extent);

// The application's first, and then the heaviest.
const rankedFiles = remembered(() => {
  const rank = new Map(tableNamed("file").rows.map(([, path], i) => [path, i]));
  const place = ({ path }) => rank.get(path) ?? rank.size;
  return data.files.toSorted(
    (a, b) => paths[b.path].own - paths[a.path].own || place(a) - place(b),
  );
});

function sourceView() {
  const file = files.get(Number(state.file)) ?? rankedFiles()[0];
  if (!file) return empty("No Ruby code has figures in this recording.");
  const choices = rankedFiles().map(({ path }) => [path, paths[path].label]);
  const lines = linesOf(file);
  const chosen = chosenLine(file, lines, "total");
  const content = listing(file, lines, chosen, LISTING.lines / 2);
  const owners = new Set(
    instructionsOf(file)
      .filter(({ line }) => line === chosen)
      .map(({ method }) => method),
  );
  return [
    make(
      "div.controls.sticky",
      menu("file", "File", choices, file.path, { line: "" }),
      checkbox("bytecode", "All bytecode"),
      owners.size > 0 &&
        make("div.names", make("span.dim", `Line ${chosen} is in`), [...owners].map(methodLink)),
    ),
    pickedProfile() === wholeRun ? content : withMergedNotice(content, "report --by line"),
  ];
}
