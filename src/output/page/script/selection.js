// What is picked from the timeline, and the call tree's figures for that. A *part* is one thread's
// work inside one set of marks, in one step of time or in all: see analysis/parts.

const { timeline } = data;
const threads = timeline?.threads ?? [];
const threadAt = new Map(threads.map(({ pid, id }, index) => [`${pid}.${id}`, index]));
const markNames = [null, ...(timeline?.names ?? [])];
const marks = (timeline?.marks ?? []).map(([id, name, pid, thread, start, end], index) => ({
  ...{ id, start, end, ...markNames[name], nameNumber: name },
  number: index + 1,
  thread: threadAt.get(`${pid}.${thread}`),
}));
const markWithId = new Map(marks.map((mark) => [mark.id, mark]));
const markSets = records(timeline?.sets ?? "", 3);

const partsOf = remembered((sheet) =>
  timeline[sheet].map(([head, cells]) => {
    const [thread, step, set, ...sum] = unpack(head);
    return { thread, step, set, sum, cells };
  }),
);

// What --mark would take for a name.
const patternOf = ({ kind, name }) => (kind ? `${kind}:${name}` : name);
const NOTHING_PICKED = { pid: "", thread: "", mark: "", from: "", to: "" };
const seconds = (ns) => Number((ns / 1e9).toFixed(9));

// A stretch of time is a whole number of steps. What the page doesn't have is ignored.
function readSelection() {
  if (!timeline) return {};
  const stepAt = (text) =>
    text && isFinite(text) ? Math.round((text * 1e9) / timeline.step) : null;
  const pid = threads.find((thread) => `${thread.pid}` === state.pid)?.pid;
  const name = markNames.findIndex((one) => one && patternOf(one) === state.mark);
  return {
    pid,
    thread: threadAt.get(`${pid}.${state.thread}`),
    mark: markWithId.get(state.mark),
    name: name > 0 ? name : null,
    first: stepAt(state.from),
    end: stepAt(state.to),
  };
}

// Returns a test of parts.
function isPickedBy({ pid, thread, mark, name, first, end }) {
  const inside = [!mark && !name];
  for (const [ownName, ownMark, rest] of markSets)
    inside.push(inside[rest] || ownName === name || ownMark === mark?.number);
  return (part) =>
    inside[part.set] &&
    (thread ?? part.thread) === part.thread &&
    (!pid || threads[part.thread].pid === pid) &&
    part.step >= (first ?? -Infinity) &&
    part.step < (end ?? Infinity);
}

// The options that make the command line show the same.
function optionsOf({ pid, thread, mark, name, first, end }) {
  const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
  return [
    pid && `--pid ${pid}`,
    thread >= 0 && `--thread ${threads[thread].id}`,
    (mark || name) && `--mark ${mark?.id ?? quoted(patternOf(markNames[name]))}`,
    first > 0 && `--from ${seconds(first * timeline.step)}s`,
    Number.isInteger(end) && `--to ${seconds(end * timeline.step)}s`,
  ]
    .filter(Boolean)
    .join(" ");
}

// As in the terminal, a node that the probes' correction leaves below zero takes the rest from its
// caller, and all share what the root then lacks.
function passDeficitsUp(running) {
  for (let id = running.length - 1; id > 0; id--) {
    if (running[id] >= 0) continue;
    running[tree.parent[id]] += running[id];
    running[id] = 0;
  }
  if (running[0] >= 0) return;
  const sum = running.reduce((a, b) => a + b);
  const factor = sum > 0 ? sum / (sum - running[0]) : 0;
  running.forEach((ns, id) => (running[id] = id && Math.round(ns * factor)));
}

// Has an array by node of calls, and one for each field of self and of total figures.
function sumCells(lists) {
  const byNode = () => new Float64Array(2 * tree.count);
  const calls = byNode();
  const self = data.fields.map(byNode);
  for (const cells of lists) {
    for (let at = 0; at < cells.length; at += 3 + FIELDS) {
      const id = cells[at] + (cells[at + 1] === MERGED_LINE ? tree.count : 0);
      calls[id] += cells[at + 2];
      for (let i = 0; i < FIELDS; i++) self[i][id] += cells[at + 3 + i];
    }
  }
  if (data.fields.includes("running")) passDeficitsUp(self[data.fields.indexOf("running")]);
  const merged = noFigures();
  const total = self.map((own, i) => {
    const { parent, count } = tree;
    const sums = own.slice();
    for (let id = count; id < 2 * count; id++) merged[i] += own[id];
    for (let id = sums.length - 1; id > 0; id--) sums[parent[id]] += sums[id];
    return sums;
  });
  return { lists, calls, self, total, merged, whole: total.map((sums) => sums[0]) };
}

const cellsOf = remembered((part) => unpack(part.cells));
const wholeRun = { ...sumCells([unpack(data.tree.cells)]), selection: {}, options: "" };
let latestProfile = wholeRun;

// The figures of what is picked. Its `options` are empty if that is the whole run.
function pickedProfile() {
  const selection = readSelection();
  const options = optionsOf(selection);
  if (!options) return wholeRun;
  if (options === latestProfile.options) return latestProfile;
  const inSteps = selection.mark || selection.first !== null || selection.end !== null;
  const parts = partsOf(inSteps ? "byStep" : "overall").filter(isPickedBy(selection));
  return (latestProfile = { ...sumCells(parts.map(cellsOf)), selection, options });
}

// One node's amount of a measure. `byField` is a profile's self or total.
function amountAt(byField, measure, id) {
  let amount = 0;
  for (const field of measure.fields) amount += byField[field][id];
  return amount;
}
