// The call tree. A node's rows are made when it is unfolded.

function treeView() {
  const MAX_INDENT = 40;
  const UNFOLDED_ROWS = 600; // enough to get through a framework
  const [main, ...others] = metrics;
  const hasCalls = nodes.some((node) => node.calls > 0);
  const rowOf = new Map();

  function makeRow(node) {
    const button = element("button", { onclick: () => toggle(node) }, node.method.name);
    const name = element("td", { className: "name" }, button, placeLink(node.method));
    if (node.children.length > 0) button.ariaExpanded = "false";
    name.style.paddingLeft = `${1 + 1.5 * Math.min(node.depth, MAX_INDENT)}ch`;
    if (node.depth > MAX_INDENT) name.prepend(`[${node.depth}] `);

    const row = element(
      "tr",
      {},
      cell("percent", (100 * node[main.key]) / root[main.key]),
      cell(main.type, node[main.key]),
      cell(main.type, selfOf(node, main.key)),
      ...others.map(({ type, key }) => cell(type, node[key])),
      ...(hasCalls ? [cell("count", node.calls || null)] : []),
      name,
    );
    rowOf.set(node, row);
    return row;
  }

  function removeBelow(top) {
    for (const pending = [...top.children]; pending.length > 0;) {
      const node = pending.pop();
      rowOf.get(node)?.remove();
      if (rowOf.delete(node)) node.children.forEach((child) => pending.push(child));
    }
  }

  function toggle(node) {
    if (node.children.length === 0) return;
    const row = rowOf.get(node);
    const unfolding = !rowOf.has(node.children[0]);
    row.querySelector("button").ariaExpanded = String(unfolding);
    if (unfolding)
      heaviestFirst(node.children, main.key)
        .reverse()
        .forEach((child) => row.after(makeRow(child)));
    else removeBelow(node);
  }

  const titles = [
    "Share",
    main.title,
    "Self",
    ...others.map(({ title }) => title),
    ...(hasCalls ? ["Calls"] : []),
  ];
  find("#calls thead").append(
    element("tr", {}, ...titles.map((title) => heading(title)), heading("Method", "name")),
  );
  find("#calls tbody").append(makeRow(root));

  // Opens the hottest path.
  for (
    let node = root;
    node && rowOf.size < UNFOLDED_ROWS;
    [node] = heaviestFirst(node.children, main.key)
  ) {
    toggle(node);
  }
}
