// The call tree, as rows that fold. A row's children are made when it is unfolded.

const TREE = { indents: 24, openedRows: 80, rowsOfOne: 40 };

// Each has a title and a type, and takes its value from a branch.
function treeColumns({ shape: { measure, inverted, profile } }) {
  const whole = amountOf(profile.whole, measure);
  const total = (one) => ({ ...one, of: (branch) => branch.sum(one) });
  const own = selfMeasure(measure);
  const share = {
    title: "Share",
    type: "percent",
    of: (branch) => percentOf(branch.amount, whole),
  };
  if (data.sides)
    return [
      { title: "Change", type: measure.type, signed: true, of: changeOf },
      ...measures.toReversed().map(total),
    ];
  const MINOR = ["waiting", "gvl", "gc", "allocations", "retained"];
  return [
    share,
    total(measure),
    !inverted && {
      title: "Self",
      ofOneFrame: true,
      type: own.type,
      of: (branch) => branch.sum(own, "self"),
    },
    profile.calls.some(Boolean) && {
      title: "Calls",
      ofOneFrame: true,
      type: "count",
      of: (branch) => branch.calls || null,
    },
    ...measures.filter((one) => one !== measure && MINOR.includes(one.key)).map(total),
  ].filter(Boolean);
}

// Returns a test of whether a branch has a match in or under it.
function leadsToMatch({ shape: { profile, measure, inverted } }, matches) {
  if (matches.size === 0) return () => !state.search;
  if (inverted) return (branch) => branch.depth > 1 || matches.has(branch.method);
  const leads = new Uint8Array(2 * tree.count);
  for (let id = tree.count - 1; id > 0; id--) {
    leads[id] ||= matches.has(methods[tree.method[id]]) && amountAt(profile.total, measure, id) > 0;
    leads[tree.parent[id]] ||= leads[id];
  }
  return (branch) => branch.members.some((id) => leads[id]);
}

class CallTree {
  constructor(focus, matches) {
    this.matches = matches;
    this.under = itemsUnder(focus, matches);
    this.leads = leadsToMatch(focus, matches);
    this.columns = treeColumns(focus);
    this.body = element("tbody", { onkeydown: (event) => this.onKey(event) });
    this.body.append(this.makeRow({ branch: focus, level: 0 }));
    this.openFirstRows(focus);
  }

  // A search leaves the way to each match, and all that is under one.
  itemsOf(item) {
    const inside = item.inside || this.matches.has(item.branch.method);
    const items = this.under(item).filter(({ branch }) => inside || this.leads(branch));
    return items.map((child) => ({ ...child, inside, level: item.level + 1 }));
  }

  makeRow(item) {
    const { branch, folded, level } = item;
    const { method } = branch;
    const lost = level - (level % TREE.indents);
    const zoom = { zoom: branch.address, row: "" };
    const name = make(
      "div",
      lost > 0 && make("span.dim.lost", `+${lost}`),
      element("span.twisty", { onclick: () => this.toggle(row) }),
      folded
        ? dimmed(named(zoom, `⋯ ${foldedText(folded)}`))
        : [methodLink(method), methodPlace(method)],
      level > 0 && Object.assign(link(zoom, "zoom"), { className: "zoom" }),
    );
    const row = element(
      "tr",
      {
        item,
        tabIndex: -1,
        ariaLevel: level + 1,
        onclick: () => row.isConnected && this.choose(row),
      },
      make("td.name", name),
      this.columns.map((column) =>
        cell(column, folded && column.ofOneFrame ? null : column.of(branch)),
      ),
    );
    name.style.setProperty("--level", level - lost);
    for (const anchor of name.querySelectorAll("a")) anchor.tabIndex = -1;
    row.classList.toggle("match", !folded && this.matches.has(method));
    if (branch.children.length > 0) row.ariaExpanded = "false";
    return row;
  }

  // Adds rows after `last`, and one that stands for the rest if there are too many.
  addRows(last, items) {
    const rest = items.slice(TREE.rowsOfOne);
    const rows = items.slice(0, TREE.rowsOfOne).map((item) => this.makeRow(item));
    last.after(...rows);
    if (rest.length === 0) return rows;
    const onclick = () => {
      this.addRows(more, rest)[0].focus();
      more.remove();
    };
    const control = element("button", { onclick }, `${formats.count(rest.length)} more`);
    const more = element("tr", { item: { level: rest[0].level } }, make("td.name", control));
    rows.at(-1).after(more);
    return rows;
  }

  // Returns the rows that it added.
  toggle(row) {
    if (!row.ariaExpanded) return [];
    row.ariaExpanded = row.ariaExpanded === "false";
    if (row.ariaExpanded === "true") return this.addRows(row, this.itemsOf(row.item));
    while (row.nextSibling?.item.level > row.item.level) row.nextSibling.remove();
    return [];
  }

  // Opens the way to the row in the address, or else to the heaviest, and to matches.
  openFirstRows(focus) {
    const chosen = state.row && branchAt(pickedRoot(), state.row);
    const way = new Set();
    for (let branch = chosen; branch; branch = branch.parent) way.add(branch);
    const searching = this.matches.size > 0 && !focus.shape.inverted;
    let current = this.body.firstChild;
    for (const pending = [current]; pending.length > 0;) {
      const row = pending.pop();
      const { branch, level } = row.item;
      const onTheWay = way.has(branch);
      if (onTheWay) current = row;
      const hasRoom = this.body.childElementCount < TREE.openedRows;
      const isWanted = searching
        ? !this.matches.has(branch.method)
        : !focus.shape.inverted && branch.amount >= focus.amount / 10;
      if (level === 0 || (onTheWay && branch !== chosen) || (hasRoom && isWanted))
        pending.push(...this.toggle(row).reverse());
    }
    Object.assign(current, { tabIndex: 0, id: "current-row" }).classList.toggle(
      "chosen",
      Boolean(chosen),
    );
  }

  choose(row) {
    for (const old of this.body.querySelectorAll("#current-row"))
      Object.assign(old, { tabIndex: -1, id: "" }).classList.remove("chosen");
    Object.assign(row, { tabIndex: 0, id: "current-row" }).classList.add("chosen");
    row.focus();
    amend({ row: row.item.branch.address });
  }

  onKey(event) {
    const row = event.target;
    if (!row.item?.branch || event.ctrlKey || event.metaKey || event.altKey) return;
    const { branch, level } = row.item;
    const move = (way, wanted = () => true) => {
      let other = row[way];
      while (other && !(other.item.branch && wanted(other.item))) other = other[way];
      if (other) this.choose(other);
    };
    const action = {
      ArrowDown: () => move("nextSibling"),
      ArrowUp: () => move("previousSibling"),
      ArrowRight: () => (row.ariaExpanded === "false" ? this.toggle(row) : move("nextSibling")),
      ArrowLeft: () =>
        row.ariaExpanded === "true"
          ? this.toggle(row)
          : move("previousSibling", (item) => item.level < level),
      Enter: () => go({ zoom: branch.address }),
      Escape: () => go({ zoom: "" }),
      m: () => isFrame(branch.method) && go(toMethod(branch.method)),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }
}

function drawCallTree(focus, matches) {
  const { columns, body } = new CallTree(focus, matches);
  const first = make("th.name", focus.shape.inverted ? "Method, and its callers" : "Method");
  const headings = columns.map(({ title }) => make("th", title));
  return [
    element(
      "table",
      { id: "calls", role: "treegrid" },
      make("thead", make("tr", first, headings)),
      body,
    ),
    aside("Keys: arrows move and fold, Enter zooms, Esc resets, M opens the method."),
  ];
}

const callTreeView = () => treeView(drawCallTree);
