// Tables that sort by any column.

const ROWS_AT_A_TIME = 50;

// A percentage is also drawn as a bar.
function cell({ type, signed: hasSign }, value) {
  if (value === null) return make("td");
  if (value === 0) return make("td.dim", formats[type](0));
  if (hasSign) return make(value > 0 ? "td.grew" : "td.shrank", signed(type, value));
  const node = make(type === "percent" ? "td.share" : "td", formats[type](value));
  if (type === "percent") node.style.setProperty("--share", `${value}%`);
  return node;
}

const cellIn = (table, row, title) =>
  row[FIRST_CELL + table.columns.findIndex((column) => column.title === title)];

const pickMark = (mark) => ({ ...NOTHING_PICKED, mark, view: "flame", zoom: "", row: "" });

// Where the name of a row leads, in the tables whose rows are no method and no line.
const DESTINATIONS = {
  file: (name, [, path]) => toLine(path),
  class: (name) => !name.startsWith("(") && { view: "tables", table: "method", filter: name },
  gem: (name) => !name.startsWith("(") && { view: "tables", table: "file", filter: `${name}-` },
  insn: (opcode) => ({ view: "instructions", opcode }),
  mark(name, row, table) {
    const kind = table.columns.some(({ title }) => title === "Kind") && cellIn(table, row, "Kind");
    const known = markNames.find((one) => one?.name === name && one.kind === (kind || ""));
    return known && pickMark(patternOf(known));
  },
  instance(name, row, table) {
    const id = cellIn(table, row, "Id");
    return markWithId.has(id) && pickMark(id);
  },
};

function destination(table, column, row, text) {
  const [number, path, line] = row;
  if (column.name && table.key in DESTINATIONS) return DESTINATIONS[table.key](text, row, table);
  if (path && text.endsWith(`:${line}`)) return toLine(path, line);
  const method =
    number && methods[number].name === text ? methods[number] : methodNamed(text, path, line);
  return method && toMethod(method);
}

function textCell(table, columns, row) {
  const labels = columns.map((column) => {
    const text = row[column.index];
    const label = text && named(destination(table, column, row, text), text);
    return column.dim ? dimmed(label) : label;
  });
  return make(columns[0].name ? "td.name" : "td.text", make("div", labels));
}

// The address has a column's title, after a minus if it is sorted against its usual way.
function sortedRows(table, columns) {
  const wanted = state[`sort.${table.key}`] ?? "";
  const column = columns.find(({ title }) => title && title === wanted.replace(/^-/, ""));
  if (!column) return { rows: table.rows };
  const { index, type, signed: hasSign } = column;
  const ascending = (type === "text" || type === "id") !== wanted.startsWith("-");
  const value = (row) => (hasSign ? Math.abs(row[index]) : (row[index] ?? -Infinity));
  const order = (a, b) => (value(a) > value(b)) - (value(a) < value(b));
  const rows = table.rows.toSorted(ascending ? order : (a, b) => order(b, a));
  return { rows, column, ascending, partial: ascending || type === "text" };
}

function tableHeading(table, column, sorted) {
  const key = `sort.${table.key}`;
  const next = state[key] === column.title ? `-${column.title}` : column.title;
  const tag = column.name ? "th.name" : column.type === "text" ? "th.text" : "th";
  const ariaSort = sorted.column === column ? `${sorted.ascending ? "a" : "de"}scending` : null;
  return element(
    tag,
    { ariaSort },
    button(`${key}.${column.index}`, column.title, { [key]: next }),
  );
}

// A table that is cut has the first `sure` rows by each column, and gaps after those.
function tableFooter(table, shown, found, partial) {
  const all = table.rows.length + table.omitted;
  const more = { [`rows.${table.key}`]: shown + ROWS_AT_A_TIME };
  if (shown === found && !table.omitted) return null;
  return aside(
    `${formats.count(shown)} of ${counted(partial ? found : all, "row")}. `,
    table.omitted > 0 &&
      (partial || shown === found) &&
      `The page has the ${formats.count(table.sure)} greatest by each column, of ${formats.count(all)}. `,
    shown < found && button(`more.${table.key}`, "Show more", more),
  );
}

// Names come first, and a remark shares the cell of the name before it. `only` can narrow the rows.
function tableElement(table, { limit = ROWS_AT_A_TIME, filter = "", only, brief } = {}) {
  const columns = table.columns.map((column, i) => ({ ...column, index: FIRST_CELL + i }));
  const names = [];
  for (const column of columns.filter(({ name }) => name).slice(0, brief))
    if (column.dim) names.at(-1).push(column);
    else names.push([column]);
  const wraps = !brief && (names.length > 1 || table.key === "query");
  const others = columns.filter(({ name }) => !name).slice(0, brief);
  const sorted = brief ? { rows: table.rows } : sortedRows(table, columns);
  const wanted = filter.toLowerCase();
  const matches = (value) => typeof value === "string" && value.toLowerCase().includes(wanted);
  const partial = Boolean(sorted.partial || wanted || only);
  let found = sorted.rows.filter((row) => (!wanted || row.some(matches)) && (!only || only(row)));
  if (table.omitted && !partial) found = found.slice(0, table.sure);
  const shown = found.slice(0, (!brief && Number(state[`rows.${table.key}`])) || limit);

  const heading = (column) =>
    brief
      ? make(column.name ? "th.name" : "th", column.title)
      : tableHeading(table, column, sorted);
  const cells = (row) => [
    names.map((group) => textCell(table, group, row)),
    others.map((column) =>
      column.type === "text" ? textCell(table, [column], row) : cell(column, row[column.index]),
    ),
  ];
  return [
    element(
      wraps ? "table.wraps" : "table",
      { id: `table-${table.key}` },
      make("thead", make("tr", [...names.map(([first]) => first), ...others].map(heading))),
      make(
        "tbody",
        shown.map((row) => make("tr", cells(row))),
      ),
    ),
    found.length === 0 && empty("No row matches."),
    !brief && tableFooter(table, shown.length, found.length, partial),
  ];
}

const wholeRunNotice = (words) =>
  pickedProfile() !== wholeRun &&
  notice("This is the whole run. For the selection: ", command(words, pickedProfile()));

// A table with what must be said of it, or why it has no rows.
function shownTable(key, options) {
  const table = tableFor(key);
  if (table.rows.length === 0)
    return empty(
      table.picked
        ? "Nothing ran in the selection."
        : sentence(table.note) || "This recording has none.",
    );
  return [
    !table.picked && !options?.only && wholeRunNotice(table.command),
    tableElement(table, options),
    table.note.length > 0 && !(key in DESTINATIONS) && aside(sentence(table.note)),
  ];
}

// The same, under a box that filters its rows.
function filteredTable(key, limit, ...controls) {
  const rows = make("div");
  const draw = () => refill(rows, shownTable(key, { limit, filter: state.filter }));
  const hasRows = tableNamed(key).rows.length > 0;
  return [
    make("div.controls", controls, hasRows && searchBox("filter", "Filter rows", draw)),
    draw(),
  ];
}

// Says so if some of what is shown has lost its names: ahead of it, if that is much.
function withMergedNotice(content, words) {
  const [profile, measure] = [pickedProfile(), chosenMeasure()];
  const { merged } = profile;
  if (!merged.some(Boolean)) return content;
  const share = percentOf(amountOf(merged, measure), amountOf(profile.whole, measure));
  const note = aside(
    `${measure.title}: ${share < 0.05 ? "under 0.1%" : formats.percent(share)} is in calls too light to keep apart, `,
    "which are shown as (merged). ",
    words && ["For exact figures: ", command(words, profile)],
  );
  return share >= 1 ? [note, content] : [content, note];
}
