// One method: its figures, its callers and callees, and its source.

const METHOD = { calls: 6, linesBefore: 10 };

// `end` is "caller" or "callee".
function callTable(calls, end, whole) {
  const measure = chosenMeasure();
  const hasCounts = calls.some(({ count }) => count);
  const rows = calls
    .filter(({ count, total }) => count || amountOf(total, measure))
    .map((call) => {
      const [other, { path }] = [methods[call[end]], methods[call.caller]];
      const amount = amountOf(call.total, measure);
      const place = path && call.line ? `at :${call.line}` : "";
      const name = other.number ? other.name : OUTSIDE;
      const figures = [percentOf(amount, whole), amount, ...(hasCounts ? [call.count] : [])];
      return [other.number, path, call.line, name, place, ...figures];
    });
  const columns = [
    { title: end === "caller" ? "Called by" : "Calls to", type: "text", name: true },
    { title: "Line", type: "text", name: true, dim: true },
    { title: "Share", type: "percent" },
    { title: measure.title, type: measure.type },
    ...(hasCounts ? [{ title: "Calls", type: "count" }] : []),
  ];
  const amountIn = (row) => row[FIRST_CELL + 3];
  rows.sort((a, b) => amountIn(b) - amountIn(a) || b.at(-1) - a.at(-1));
  if (rows.length === 0)
    return empty(`No ${end} was recorded${calls.length > 0 ? " for this measure" : ""}.`);
  return tableElement({ key: end, columns, rows, omitted: 0 }, { limit: METHOD.calls });
}

function methodCalls(method, entry) {
  if (!data.mode.stacks || !chosenMeasure()) return aside(whyNoTree());
  const profile = pickedProfile();
  const calls = callsOf(profile, method);
  const whole = amountOf(entry.total, chosenMeasure());
  const side = (end, own) =>
    make(
      "div",
      callTable(
        calls.filter((call) => call[own] === method.number),
        end,
        whole,
      ),
    );
  const pair = make("div.pair", side("caller", "callee"), side("callee", "caller"));
  const isExact = profile === wholeRun && !data.sides;
  return [
    estimateNotice(chosenMeasure()),
    isExact ? pair : withMergedNotice(pair),
    isExact && data.lacksCalls > 0 && aside("The page leaves out the run's lightest calls."),
  ];
}

function methodFigures(entry) {
  const profile = pickedProfile();
  const columns = data.sides
    ? measures
        .toReversed()
        .map(({ key, title, type }) => ({ title, type, measure: key, extent: "total" }))
    : tableNamed("method").columns.filter(({ name }) => !name);
  const pairs = columns.map((column) => {
    const value = figureOf(column, entry, profile);
    const isOwn =
      column.extent === "self" && !/^Self|^Share/.test(column.title) && data.mode.stacks;
    return (
      value > 0 && [isOwn ? `${column.title}, self` : column.title, formats[column.type](value)]
    );
  });
  return definitions("dl.figures", pairs);
}

function methodSource(method) {
  if (data.sides) return null;
  if (!isRuby(method)) return aside("It is not written in Ruby, so it has no source here.");
  const file = files.get(method.path);
  const own = file ? instructionsOf(file).filter((one) => one.method === method) : [];
  if (own.length === 0) return aside("The page has no source or bytecode for this method.");
  const last = own.reduce((line, one) => Math.max(line, one.line), method.line);
  const first = own.reduce((line, one) => Math.min(line, one.line), method.line);
  const lines = linesOf(file).filter((line) => line >= first && line <= last);
  const chosen = chosenLine(file, lines, "total");
  return [
    make(
      "div.controls",
      checkbox("bytecode", "All bytecode"),
      link(toLine(file.path, chosen), "Whole file"),
    ),
    listing(file, lines, chosen, state.line ? LISTING.lines / 2 : METHOD.linesBefore),
  ];
}

function methodView() {
  const method = methods[state.method];
  if (!method?.number || !isFrame(method)) return empty("This page has no such method.");
  const entry = methodEntries(pickedProfile()).get(method.number);
  const inTree = (view, inverted) => ({ view, inverted, search: method.name, zoom: "", row: "" });
  return [
    make("h2.method", method.name),
    make(
      "div.controls",
      methodPlace(method),
      data.mode.stacks && [
        link(inTree("flame", ""), "In the flame graph"),
        link(inTree("tree", 1), "In the inverted tree"),
      ],
      make("span.legend", measureMenu()),
    ),
    entry
      ? [methodFigures(entry), methodCalls(method, entry)]
      : empty("It has no figures in what is shown."),
    methodSource(method),
  ];
}
