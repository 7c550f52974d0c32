// The packed numbers of writer.h, and the joining of a diff's two sides into one profile.

// In place of a cell's line: what its node's lightest calls spent.
const MERGED_LINE = -1;

// An array of numbers is already unpacked.
function unpack(packed) {
  if (typeof packed !== "string") return packed;
  const [COMMA, MINUS, ZERO] = [...",-0"].map((character) => character.charCodeAt(0));
  let count = 0;
  for (let at = 0; at < packed.length; at++) if (packed.charCodeAt(at) === COMMA) count++;
  const numbers = new Float64Array(count);
  for (let at = 0, next = 0, value = 0, sign = 1; at < packed.length; at++) {
    const code = packed.charCodeAt(at);
    if (code === COMMA) {
      numbers[next++] = sign * value;
      value = 0;
      sign = 1;
    } else if (code === MINUS) sign = -1;
    else value = 10 * value + (code - ZERO);
  }
  return numbers;
}

// The same, cut into records of `size` numbers.
function records(packed, size) {
  const numbers = unpack(packed);
  return Array.from({ length: numbers.length / size }, (_, i) =>
    numbers.subarray(i * size, (i + 1) * size),
  );
}

// Adds one side's nodes to a tree in which a node's children are found by name.
function graftSide(root, side, field, key) {
  const { fields } = side.measures.find((measure) => measure.key === key);
  const nodes = [];
  for (const [parent, number] of records(side.tree.nodes, 3)) {
    const method = side.methods[number - 1];
    const siblings = nodes[parent]?.children;
    if (siblings && !siblings.has(method[0]))
      siblings.set(method[0], { method, children: new Map(), cells: [] });
    nodes.push(siblings?.get(method[0]) ?? root);
  }
  for (const record of records(side.tree.cells, 3 + side.fields.length)) {
    const amounts = [0, 0];
    for (const index of fields) amounts[field] += record[3 + index];
    nodes[record[0]].cells.push([record[1], 0, ...amounts]);
  }
}

// The result is as if one run had the measures "before" and "after".
function joinSides({ sides, compared, tables }) {
  const root = { children: new Map(), cells: [] };
  const [methods, nodes, cells] = [[], [], []];
  const numberOf = new Map();
  sides.forEach((side, field) => graftSide(root, side, field, compared.key));
  for (const pending = [[root, 0]]; pending.length > 0;) {
    const [{ method, children, cells: own }, parent] = pending.pop();
    const id = nodes.length / 3;
    if (method && !numberOf.has(method[0]))
      numberOf.set(method[0], methods.push([...method.slice(0, 3), 0, 0]));
    nodes.push(parent, method ? numberOf.get(method[0]) : 0, 0);
    for (const record of own) cells.push(id, ...record);
    for (const child of children.values()) pending.push([child, id]);
  }
  const { type } = compared;
  return {
    ...{ sides, compared, tables, methods, paths: [], files: [], graphs: [] },
    header: sides[1].header,
    mode: { ...sides[1].mode, stacks: sides.every((side) => side.mode.stacks), sampled: false },
    fields: ["before", "after"],
    measures: [
      { key: "after", title: "After", type, fields: [1] },
      { key: "before", title: "Before", type, fields: [0] },
    ],
    tree: { nodes: Float64Array.from(nodes), cells: Float64Array.from(cells) },
  };
}
