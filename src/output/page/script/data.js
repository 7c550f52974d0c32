// What the page holds. *Figures* are an array with an amount for each of data.fields, and an
// *entry* is what a method or line cost: a count, and self and total figures.

const written = JSON.parse(lookUp("#data").textContent);
const data = written.sides ? joinSides(written) : written;
const FIELDS = data.fields.length;

// Both are by number, and 0 is none.
const paths = [["", "", 0], ...data.paths].map(([path, label, own]) => ({ path, label, own }));
const methods = [
  ["(all)", "", "plain", 0, 0],
  ...data.methods,
  ["(merged)", "", "merged", 0, 0],
].map(([name, owner, kind, path, line], number) => ({ number, name, owner, kind, path, line }));
const MERGED = methods.at(-1);
const OUTSIDE = "(no frame shown)";
const isFrame = (method) => method.number > 0 && method !== MERGED;
const isRuby = ({ kind }) => kind === "own" || kind === "library";

const files = new Map(data.files.map((file) => [file.path, file]));
const tableNamed = (key) => data.tables.find((table) => table.key === key);

const measureNamed = (key) => data.measures.find((measure) => measure.key === key);
const amountOf = (figures, measure) => measure.fields.reduce((sum, i) => sum + figures[i], 0);

// Those that can be chosen, with the default first. Without waiting, total time is running time.
const measures = data.measures
  .filter(({ key, title, fields }) => title && fields.length > (key === "total" ? 1 : 0))
  .sort((a, b) => (b.key === "total") - (a.key === "total"));

// As in the terminal, the Self beside total time is running time.
const selfMeasure = (measure) => (measure.key === "total" ? measureNamed("running") : measure);

const noFigures = () => Array(FIELDS).fill(0);

function addFigures(sum, more) {
  for (let i = 0; i < FIELDS; i++) sum[i] += more[i];
}

const ENTRY_SIZE = 1 + 2 * FIELDS;
const entryAt = (record, at) => ({
  count: record[at],
  self: record.subarray(at + 1, at + 1 + FIELDS),
  total: record.subarray(at + 1 + FIELDS),
});

// The call tree's shape. Nodes are numbered in the order of a walk, so that a node's subtree lasts
// up to its `end`. Node `count + i` is a leaf under node i, for what was merged there.
function readTree() {
  const numbers = unpack(data.tree.nodes);
  const count = numbers.length / 3;
  const [parent, method, line, ruby, end] = [0, 0, 0, 0, 0].map(() => new Int32Array(2 * count));
  for (let id = 0; id < count; id++) {
    parent[id] = numbers[3 * id];
    method[id] = numbers[3 * id + 1];
    line[id] = numbers[3 * id + 2];
    ruby[id] = isRuby(methods[method[id]]) ? method[id] : ruby[parent[id]];
    end[id] = id + 1;
    parent[count + id] = id;
    method[count + id] = MERGED.number;
  }
  for (let id = count - 1; id > 0; id--) end[parent[id]] = Math.max(end[parent[id]], end[id]);
  return { count, parent, method, line, ruby, end };
}

const tree = readTree();

function childrenOf(id) {
  if (id >= tree.count) return [];
  const children = [tree.count + id];
  for (let child = id + 1; child < tree.end[id]; child = tree.end[child]) children.push(child);
  return children;
}

const instructionNumbers = remembered((file) => unpack(file.instructions));

// A file's instructions, in order of method and position.
const instructionsOf = remembered((file) =>
  records(instructionNumbers(file), 5 + FIELDS).map((record, i) => ({
    line: record[0],
    method: methods[record[1]],
    position: record[2],
    opcode: data.opcodes[record[3]],
    operands: file.operands[i] ?? "",
    count: record[4],
    self: record.subarray(5),
  })),
);
