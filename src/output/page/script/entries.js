// What methods, lines and calls cost. The whole run has them from the terminal's own tables, and a
// selection sums them from its tree, by the same rules.

function addNode(sum, byField, id) {
  for (let i = 0; i < FIELDS; i++) sum[i] += byField[i][id];
}

function hasFigures(profile, byField, id) {
  for (let i = 0; i < FIELDS; i++) if (byField[i][id]) return true;
  return profile.calls[id] > 0;
}

const ranAt = (profile, id) => hasFigures(profile, profile.total, id);

// Entries by key. In a total, recursion counts once: only a node that no other of its key is above.
class Entries extends Map {
  at(key) {
    let entry = this.get(key);
    if (!entry)
      this.set(key, (entry = { count: 0, self: noFigures(), total: noFigures(), until: 0 }));
    return entry;
  }

  addTotal(key, profile, id) {
    const entry = this.at(key);
    if (id < entry.until) return entry;
    entry.until = tree.end[id];
    addNode(entry.total, profile.total, id);
    return entry;
  }

  // Gives rows to what is in no other, so that self figures add up.
  finish(profile, outside) {
    const { merged } = profile;
    if (merged.some(Boolean)) this.set(MERGED.name, { count: null, self: merged, total: merged });
    if (outside.some(Boolean)) this.set(OUTSIDE, { count: 0, self: outside, total: outside });
    if (data.mode.sampled)
      for (const entry of this.values())
        entry.count = amountOf(entry.self, measureNamed("samples"));
    return this;
  }
}

// `keyOf` gives a method's key. If `filed`, a C function counts towards the method that called it.
function entriesBy(profile, keyOf, filed = false) {
  const entries = new Entries();
  const outside = noFigures();
  for (let id = 0; id < tree.count; id++) {
    const number = (filed ? tree.ruby : tree.method)[id];
    if (!number) addNode(outside, profile.self, id);
    if (!number || !ranAt(profile, id)) continue;
    const entry = entries.addTotal(keyOf(methods[number]), profile, id);
    addNode(entry.self, profile.self, id);
    if (number === tree.method[id]) entry.count += profile.calls[id];
  }
  return entries.finish(profile, outside);
}

function cached(profile, name, compute) {
  return (profile[name] ??= compute());
}

const methodEntries = (profile) =>
  cached(profile, "methods", () =>
    profile === wholeRun && data.methodRows
      ? new Map(records(data.methodRows, 1 + ENTRY_SIZE).map((row) => [row[0], entryAt(row, 1)]))
      : entriesBy(profile, (method) => method.number),
  );

// For each node, its self figures by line. Its running time is shared out so that none is negative.
function linesByNode(profile) {
  const byNode = new Map();
  for (const cells of profile.lists) {
    for (let at = 0; at < cells.length; at += 3 + FIELDS) {
      const [id, line] = [cells[at], cells[at + 1]];
      if (line === MERGED_LINE) continue;
      const lines = byNode.get(id) ?? byNode.set(id, new Map()).get(id);
      const sum = lines.get(line) ?? lines.set(line, noFigures()).get(line);
      for (let i = 0; i < FIELDS; i++) sum[i] += cells[at + 3 + i];
    }
  }
  const running = data.fields.indexOf("running");
  for (const [id, lines] of running < 0 ? [] : byNode) {
    let sum = 0;
    for (const figures of lines.values()) sum += figures[running] = Math.max(figures[running], 0);
    for (const figures of lines.values())
      figures[running] = sum && (figures[running] * profile.self[running][id]) / sum;
  }
  return byNode;
}

const lineKey = (path, line) => line * paths.length + path;

function sumLines(profile) {
  const entries = new Entries();
  const outside = noFigures();
  const own = linesByNode(profile);
  const entryFor = (method, line) => {
    const entry = entries.at(lineKey(method.path, line));
    return entry.method ? entry : Object.assign(entry, { method, line });
  };
  for (let id = 0; id < tree.count; id++) {
    if (!ranAt(profile, id)) continue;
    const [caller, method] = [methods[id && tree.ruby[tree.parent[id]]], methods[tree.method[id]]];
    const site = caller.number && entryFor(caller, tree.line[id]);
    if (site)
      entries.addTotal(lineKey(caller.path, site.line), profile, id).count += profile.calls[id];
    if (!isRuby(method)) {
      addNode(site ? site.self : outside, profile.self, id);
      continue;
    }
    for (const [line, figures] of own.get(id) ?? []) {
      const entry = entryFor(method, line);
      addFigures(entry.self, figures);
      if (id >= entry.until) addFigures(entry.total, figures);
    }
  }
  for (const [key, { count, total, self }] of entries)
    if ((data.mode.executions || !count) && !total.some(Boolean) && !self.some(Boolean))
      entries.delete(key);
  // How often a line ran is known only for the whole run.
  if (data.mode.executions) for (const entry of entries.values()) entry.count = null;
  return entries.finish(profile, outside);
}

const lineEntries = (profile) => cached(profile, "lines", () => sumLines(profile));

const wholeLinesOf = remembered(
  (file) => new Map(records(file.lines, 2 + ENTRY_SIZE).map((row) => [row[0], entryAt(row, 2)])),
);

const lineEntry = (profile, file, line) =>
  profile === wholeRun
    ? wholeLinesOf(file).get(line)
    : lineEntries(profile).get(lineKey(file.path, line));

const wholeCalls = remembered(() => unpack(data.calls));

// The calls to and from a method: each has a caller, a callee, a line, a count and a total.
function callsOf(profile, { number }) {
  if (profile === wholeRun && data.calls) {
    const numbers = wholeCalls();
    const calls = [];
    for (let at = 0; at < numbers.length; at += 4 + FIELDS) {
      if (numbers[at] !== number && numbers[at + 1] !== number) continue;
      const [caller, callee, line, count, ...total] = numbers.subarray(at, at + 4 + FIELDS);
      calls.push({ caller, callee, line, count, total });
    }
    return calls;
  }
  const entries = new Entries();
  for (let id = 1; id < tree.count; id++) {
    const [caller, callee, line] = [tree.method[tree.parent[id]], tree.method[id], tree.line[id]];
    if ((caller !== number && callee !== number) || !ranAt(profile, id)) continue;
    const entry = entries.addTotal(`${caller} ${callee} ${line}`, profile, id);
    Object.assign(entry, { caller, callee, line }).count += profile.calls[id];
  }
  return [...entries.values()];
}
