// Draws the page from its address.

// The first is the default, and one with no title has no tab.
const VIEWS = data.sides
  ? [
      { key: "flame", title: "Flame graph", draw: flameView },
      { key: "tree", title: "Call tree", draw: callTreeView },
      { key: "tables", title: "Changes", draw: changesView },
      { key: "method", draw: methodView },
    ]
  : [
      { key: "summary", title: "Summary", draw: summaryView },
      { key: "flame", title: "Flame graph", draw: flameView },
      { key: "tree", title: "Call tree", draw: callTreeView },
      { key: "tables", title: "Tables", draw: tablesView },
      { key: "source", title: "Source", draw: sourceView },
      { key: "instructions", title: "Instructions", draw: instructionsView },
      { key: "requests", title: "Requests", draw: requestsView },
      { key: "queries", title: "Queries", draw: queriesView },
      { key: "memory", title: "Memory", draw: memoryView },
      { key: "jit", title: "JIT", draw: jitView },
      { key: "graphs", title: "Graphs", draw: graphsView },
      { key: "method", draw: methodView },
    ];

const PROGRAM = data.header[0].replace(/ \([^(]*\)$/, "");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
// What was drawn last, so that only what has changed is drawn again.
const drawn = { width: 0, timeline: null, place: null };

function viewWidth() {
  return drawn.width;
}

function drawHeader(view) {
  const isDark = state.theme ? state.theme === "dark" : systemIsDark.matches;
  const tab = ({ key, title }) =>
    Object.assign(link({ view: key, filter: "" }, title), {
      id: `tab-${key}`,
      ariaCurrent: key === view.key,
    });
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  refill(lookUp("#tabs"), VIEWS.filter(({ title }) => title).map(tab));
  refill(
    lookUp("#chips"),
    selectionChips(),
    button("theme", isDark ? "Light" : "Dark", { theme: isDark ? "light" : "dark" }),
  );
}

function drawTimeline() {
  const { span, folded, quiet } = state;
  const key = [
    pickedProfile().options,
    span,
    folded,
    quiet,
    drawn.width,
    document.documentElement.dataset.theme,
  ].join();
  if (key === drawn.timeline) return;
  const scrollTop = lookUp("#tracks")?.scrollTop;
  drawn.timeline = key;
  refill(lookUp("#timeline"), data.sides ? changeSummary() : timeline && timelineView());
  if (scrollTop) lookUp("#tracks")?.scrollTo(0, scrollTop);
}

// Back returns to where one was. A new place starts at its top, or at its chosen row.
function scrollToPlace(view) {
  const place = [view.key, state.method, state.file, state.opcode, state.zoom].join();
  const isNew = place !== drawn.place;
  const top = lookUp("main").offsetTop - lookUp("header").offsetHeight;
  drawn.place = place;
  if (history.state) return scrollTo(0, savedScroll());
  if (isNew) scrollTo(0, view.key === "method" ? top : Math.min(scrollY, top));
  if (view.key !== "method" || !isNew)
    lookUp(".chosen")?.scrollIntoView({ block: isNew ? "center" : "nearest" });
}

// Unpacks what a click may need, a piece at a time, once the page is open.
function prepare([first, ...rest]) {
  const PAUSE_MS = 50;
  setTimeout(() => {
    first();
    if (rest.length > 0) prepare(rest);
  }, PAUSE_MS);
}

function drawPage() {
  const view = VIEWS.find(({ key }) => key === state.view) ?? VIEWS[0];
  const focused = document.activeElement.id;
  drawn.width ||= lookUp("main").clientWidth;
  hideTooltip();
  drawHeader(view);
  drawTimeline();
  refill(lookUp("main"), view.draw());
  document.title = `${view.key === "method" ? (methods[state.method]?.name ?? "") : view.title} · ${PROGRAM} · yarv-prof`;
  scrollToPlace(view);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

lookUp("#program").textContent = PROGRAM;
lookUp("#mode").textContent = data.sides ? "diff" : `${data.mode.name} mode`;
followAddress(drawPage);
prepare([
  () => methodEntries(wholeRun),
  () => data.calls && wholeCalls(),
  () => data.files.forEach(instructionNumbers),
  ...(timeline ? ["overall", "byStep"] : []).map((sheet) => () => partsOf(sheet).forEach(cellsOf)),
  methodsByName,
]);
systemIsDark.onchange = drawPage;
addEventListener("resize", () => {
  if (lookUp("main").clientWidth === drawn.width) return;
  drawn.width = 0;
  drawPage();
});
addEventListener("keydown", (event) => {
  const box = lookUp("main [type=search]");
  if (event.key !== "/" || !box || event.target.matches("input, select")) return;
  event.preventDefault();
  box.select();
});
