// The views that are made of tables, text and graphs.

// The tables that have a view of their own. Any other is among "Tables".
const TOPICS = {
  instructions: ["insn"],
  requests: ["mark", "instance"],
  queries: ["query"],
  memory: ["retained", "retained-class", "alloc", "trigger", "pool", "collection"],
  jit: ["tier", "interpreted", "exit", "invalidation", "miss"],
};

const viewOfTable = (key) =>
  Object.keys(TOPICS).find((view) => TOPICS[view].includes(key)) ?? "tables";

// Links that choose among tables, and the chosen one. At first that is one that has rows.
function tableChoice(keys, limit) {
  const tables = keys.map(tableNamed).filter(Boolean);
  const chosen =
    tables.find(({ key }) => key === state.table) ??
    tables.find(({ rows }) => rows.length) ??
    tables[0];
  const choice = ({ key, title }) =>
    Object.assign(link({ table: key, filter: "" }, title), {
      id: `choice-${key}`,
      ariaCurrent: key === chosen.key,
    });
  const choices = tables.length > 1 && make("nav.choices", tables.map(choice));
  const content = filteredTable(chosen.key, limit, choices);
  return tableFor(chosen.key).picked ? withMergedNotice(content, chosen.command) : content;
}

const tablesView = () =>
  tableChoice(data.tables.map(({ key }) => key).filter((key) => viewOfTable(key) === "tables"));

const textBlock = (lines) => make("pre", prose(lines.join("\n")));

const pictures = (graphs) =>
  make(
    "div.graphs",
    graphs.map(({ description, svg }) =>
      element("img", { alt: description, src: `data:image/svg+xml,${svg}` }),
    ),
  );

function graphsView() {
  if (data.graphs.length > 0) return [wholeRunNotice("plot"), pictures(data.graphs)];
  return empty(data.notes.find((note) => note.startsWith("Graphs")) ?? "There is nothing to plot.");
}

// The single marks that began in the selection, or that are what it picks.
function isPickedInstance(row) {
  const { pid, thread, mark, name, first, end } = pickedProfile().selection;
  const own = markWithId.get(cellIn(tableNamed("instance"), row, "Id"));
  const isInside =
    mark && own?.thread === mark.thread && own.start >= mark.start && own.start < mark.end;
  return (
    own &&
    (mark ? isInside : !name || own.nameNumber === name) &&
    (thread ?? own.thread) === own.thread &&
    (!pid || threads[own.thread]?.pid === pid) &&
    own.start >= (first ?? 0) * timeline.step &&
    own.start < (end ?? Infinity) * timeline.step
  );
}

function requestsView() {
  if (tableNamed("mark").rows.length === 0) return shownTable("mark");
  const only = pickedProfile() !== wholeRun && isPickedInstance;
  const tables = make("div");
  const draw = () =>
    refill(
      tables,
      section("By name", shownTable("mark", { limit: 12, filter: state.filter })),
      section(
        only ? "The slowest in the selection" : "The slowest",
        shownTable("instance", { limit: 25, filter: state.filter, only }),
      ),
    );
  return [
    make(
      "div.controls",
      searchBox("filter", "Filter by name or kind", draw),
      timeline && make("span.dim", "Click a name to see only its work in the other views."),
    ),
    draw(),
  ];
}

const queriesView = () => filteredTable("query");

function memoryView() {
  return [
    tableChoice(TOPICS.memory, 15),
    data.gc.length > 0 && section("Garbage collection", wholeRunNotice("gc"), textBlock(data.gc)),
    data.advice.length > 0 && section("Settings, for the whole run", textBlock(data.advice)),
  ];
}

function jitView() {
  return [data.jit.length > 0 && make("div.summary", textBlock(data.jit)), tableChoice(TOPICS.jit)];
}
