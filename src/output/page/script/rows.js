// The rows of tables for a selection, in the columns that the whole run's have. A row is its method,
// path and line, and then its cells.

const FIRST_CELL = 3;

// What a column of figures has for an entry.
function figureOf({ counts, extent, measure, base }, entry, profile) {
  if (counts) return entry.count;
  if (!measure || !entry[extent]) return null;
  const amount = amountOf(entry[extent], measureNamed(measure));
  return base ? percentOf(amount, amountOf(profile.whole, measureNamed(base))) : Math.round(amount);
}

// For the tables that a selection can have: its entries, and the link and names of one of those.
const GROUPINGS = {
  method: [
    methodEntries,
    (number) => {
      const { name, path, line } = methods[number];
      return [number, path, line, name, placeText(path, line)];
    },
  ],
  line: [
    lineEntries,
    (key, { method, line }) => {
      const { number, name, path } = method;
      return [number, path, line, `${paths[path].label}:${line}`, name];
    },
  ],
  file: [
    (profile) => entriesBy(profile, ({ path }) => path, true),
    (path) => [0, path, 0, paths[path].label],
  ],
  class: [
    (profile) => entriesBy(profile, ({ owner }) => owner || "(no class)"),
    (owner) => [0, 0, 0, owner],
  ],
};

function groupedRows(table, profile) {
  const [entriesOf, describe] = GROUPINGS[table.key];
  const rows = [...entriesOf(profile)].map(([key, entry]) => {
    const isRest = key === OUTSIDE || key === MERGED.name;
    const row = isRest ? [0, 0, 0, key] : describe(key, entry);
    const names = row.splice(FIRST_CELL);
    for (const column of table.columns)
      row.push(column.name ? (names.shift() ?? "") : figureOf(column, entry, profile));
    return row;
  });
  return rows;
}

function queryRows({ columns }, { selection }) {
  const isPicked = isPickedBy(selection);
  const sums = new Map();
  for (const [statement, thread, step, set, unit, ns] of records(timeline.queries, 6)) {
    if (!isPicked({ thread, step, set })) continue;
    if (!sums.has(statement))
      sums.set(statement, { Total: 0, Count: 0, Max: 0, most: 0, units: new Map() });
    const sum = sums.get(statement);
    sum.Total += ns;
    sum.Count++;
    sum.Max = Math.max(sum.Max, ns);
    if (unit) sum.units.set(unit, (sum.units.get(unit) ?? 0) + 1);
    sum.most = Math.max(sum.most, sum.units.get(unit) ?? 0);
  }
  return [...sums].map(([number, sum]) => {
    const [Statement, path, line, isHousekeeping] = timeline.statements[number];
    const cells = {
      ...{ ...sum, Statement },
      Mean: Math.floor(sum.Total / sum.Count),
      Repeats: sum.most >= timeline.nPlusOne && !isHousekeeping ? `N+1: ${sum.most} times` : "",
      Line: placeText(path, line),
    };
    return [0, path, line, ...columns.map(({ title }) => cells[title])];
  });
}

// The table for what is picked, or else the whole run's.
function tableFor(key) {
  const [table, profile] = [tableNamed(key), pickedProfile()];
  if (profile === wholeRun || table.rows.length === 0) return table;
  const rowsOf =
    key in GROUPINGS ? groupedRows : key === "query" && timeline.hasAllQueries && queryRows;
  if (!rowsOf) return table;
  return cached(profile, `${key} table`, () => {
    const rows = rowsOf(table, profile).sort((a, b) => b[FIRST_CELL] - a[FIRST_CELL]);
    return { ...table, rows, omitted: 0, picked: true };
  });
}
