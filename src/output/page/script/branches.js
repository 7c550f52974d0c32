// The tree that the flame graph and the call tree show, either way up. A *branch* is all the nodes
// with one path of methods, whatever the lines. Its children are found when they are first needed.

class Branch {
  // `members` are the nodes whose figures it has. Upside down, `at` has the caller that each has
  // reached; otherwise it is the same.
  constructor(shape, parent, method) {
    Object.assign(this, { shape, parent, method, members: [], at: [], amount: 0 });
    this.depth = parent ? parent.depth + 1 : 0;
  }

  // Upside down, all that a branch has is its members' self.
  sum(measure, extent = this.shape.inverted && this.parent ? "self" : "total") {
    const byField = this.shape.profile[extent];
    return this.members.reduce((sum, id) => sum + amountAt(byField, measure, id), 0);
  }

  get calls() {
    return this.members.reduce((sum, id) => sum + this.shape.profile.calls[id], 0);
  }

  // Finds it again in any selection.
  get address() {
    return this.parent ? `${this.members[0]}-${this.depth}` : "";
  }

  // Heaviest first.
  get children() {
    return (this.found ??= this.findChildren());
  }

  findChildren() {
    const { profile, measure, inverted } = this.shape;
    const byField = inverted ? profile.self : profile.total;
    const byMethod = new Map();
    const add = (member, at) => {
      if (!hasFigures(profile, byField, member)) return;
      const method = methods[tree.method[at]];
      if (!byMethod.has(method)) byMethod.set(method, new Branch(this.shape, this, method));
      const child = byMethod.get(method);
      child.members.push(member);
      child.at.push(at);
      child.amount += amountAt(byField, measure, member);
    };
    if (!inverted)
      for (const id of this.members) for (const child of childrenOf(id)) add(child, child);
    else if (!this.parent) for (let id = 1; id < 2 * tree.count; id++) add(id, id);
    else this.at.forEach((at, i) => tree.parent[at] > 0 && add(this.members[i], tree.parent[at]));
    const hasAny = (child) => child.amount > 0 || (data.sides && child.sum(otherSide(measure)) > 0);
    return [...byMethod.values()].filter(hasAny).sort((a, b) => b.amount - a.amount);
  }

  // It and its heaviest callees, for as long as they are a library's and pass nearly all of it on.
  chain(matches) {
    const NEARLY_ALL = 0.97;
    const chain = [];
    for (let branch = this; branch; [branch] = branch.children) {
      const { method, amount } = branch;
      if (amount < NEARLY_ALL * this.amount || method.kind === "own" || matches.has(method)) break;
      chain.push(branch);
    }
    return chain;
  }
}

const otherSide = (measure) => measures.find((other) => other !== measure);

function pickedRoot() {
  const [profile, measure, inverted] = [pickedProfile(), chosenMeasure(), Boolean(state.inverted)];
  return cached(profile, `${measure.key} ${inverted}`, () => {
    const root = new Branch({ profile, measure, inverted }, null, methods[0]);
    return Object.assign(root, { members: [0], amount: amountOf(profile.whole, measure) });
  });
}

// The branch at an address, or the nearest above it that is in the selection.
function branchAt(root, address = "") {
  const [member, depth] = address.split("-").map(Number);
  const path = [];
  for (let id = member; id > 0; id = tree.parent[id]) path.push(tree.method[id]);
  if (!root.shape.inverted) path.reverse();
  let branch = root;
  for (const number of path.slice(0, depth)) {
    const child = branch.children.find(({ method }) => method.number === number);
    if (!child?.amount) break;
    branch = child;
  }
  return branch;
}

// The methods that the search finds, and the share of the tree that is under any of them.
function searchTree({ shape: { profile, measure }, amount: whole }) {
  const text = state.search?.toLowerCase();
  const has = (method) =>
    isFrame(method) && `${method.name} ${paths[method.path].label}`.toLowerCase().includes(text);
  const matches = new Set(text ? methods.filter(has) : []);
  let amount = 0;
  for (let id = 1; matches.size > 0 && id < tree.count;) {
    const found = matches.has(methods[tree.method[id]]);
    if (found) amount += amountAt(profile.total, measure, id);
    id = found ? tree.end[id] : id + 1;
  }
  const share = `${formats[measure.type](amount)}, ${formats.percent(percentOf(amount, whole))}`;
  return { matches, summary: !text ? "" : amount ? `Matched ${share}` : "No match" };
}

// Returns what to show under an item. An item is a branch, and `folded` has the frames from it
// to `next` that share its row. A chain that has been zoomed to is not folded.
function itemsUnder(focus, matches) {
  const SHORTEST_CHAIN = 5;
  const open = new Set(focus.parent ? focus.chain(matches) : []);
  const folds = !state.unfolded && !focus.shape.inverted;
  const itemFor = (branch) => {
    const chain = folds && branch.amount && !open.has(branch) ? branch.chain(matches) : [];
    if (chain.length < SHORTEST_CHAIN) return { branch };
    return { branch, folded: chain.slice(0, -1), next: chain.at(-1) };
  };
  return ({ branch, next }) => (next ? [next] : branch.children).map(itemFor);
}

// Such as "32 frames of puma, rack".
function foldedText(folded) {
  const gemOf = ({ method }) => /^([^/]+)-\d[^/]*\//.exec(paths[method.path].label)?.[1];
  const gems = [...new Set(folded.map(gemOf).filter(Boolean))];
  return `${folded.length} frames${gems.length > 0 ? ` of ${gems.join(", ")}` : ""}`;
}

// Null where a side lacks it, but may only have merged it.
function changeOf(branch) {
  const [after, before] = measures.map((measure) => branch.sum(measure));
  const lacking = measures.find((measure) => !branch.sum(measure));
  let above = branch;
  while (lacking && above.parent && !above.sum(lacking)) above = above.parent;
  const merged = lacking && above.children.find(({ method }) => method === MERGED);
  return branch.method === MERGED || (merged && merged.sum(lacking)) ? null : after - before;
}

// Why there is no tree to show, or else null.
function whyNoTree() {
  if (!data.mode.stacks)
    return "A count recording knows what ran, but not who called it. Record with --stacks for a tree.";
  if (measures.length === 0) return "Nothing was measured in this recording.";
  return pickedRoot().amount > 0
    ? null
    : `${chosenMeasure().title}: there is none in what is shown.`;
}

function estimateNotice({ key }) {
  const isAllocation = (key === "allocations" || key === "memory") && !data.mode.calls;
  if (isAllocation && !data.fields.includes("malloc"))
    return notice(
      "This recording has only the nearest frame of each allocation, and not its callers.",
    );
  return (
    (isAllocation || key === "retained") &&
    aside("Callers' shares of memory are estimates, from sampled stacks.")
  );
}

// Draws the controls that both views have, and under them what `draw` makes of the tree.
function treeView(draw, ...extras) {
  const body = make("div");
  const matched = element("output", { id: "matched" });
  const redraw = () => {
    const root = pickedRoot();
    const { matches, summary } = searchTree(root);
    matched.value = summary;
    refill(body, draw(branchAt(root, state.zoom), matches));
  };
  const why = whyNoTree();
  if (why) return [data.mode.stacks && make("div.controls", measureMenu()), empty(why)];
  redraw();
  return [
    make(
      "div.controls",
      measureMenu(),
      searchBox("search", "Search methods and files", redraw),
      checkbox("inverted", "Inverted", { zoom: "", row: "" }),
      !state.inverted && checkbox("unfolded", "Every frame"),
      state.zoom && button("reset", "Reset zoom", { zoom: "" }),
      matched,
      extras,
    ),
    estimateNotice(chosenMeasure()),
    withMergedNotice(body, !data.sides && "tree"),
  ];
}
