// Names: how they are shortened, and where they lead.

const NAME = /^((?:block|rescue|ensure) (?:\(.*?\) )?in |)((?:[A-Z]\w*::)*)([A-Z]\w*[#.])(.+)$/;

// Ways to write a name, each shorter than the last. The method's own name goes last of all.
function spellings(name) {
  const [, block, , owner, own] = NAME.exec(name) ?? [];
  if (!own) return [name, name.replace(/^<top \(required\)> /, ""), name.replace(/^.*\/(?=.)/, "")];
  return block
    ? [name, `block in ${owner}${own}`, `${owner}${own} {}`, `${own} {}`]
    : [name, owner + own, own];
}

function fitted(name, characters) {
  const all = spellings(name);
  return all.find((text) => text.length <= characters) ?? all.at(-1);
}

// In two pieces, of which the first gives way when there is no room: a namespace, or a directory.
function shrinking(text) {
  const [, block, namespace] = NAME.exec(text) ?? [];
  const directory = /^\S*\/(?=\S+$)/.exec(text)?.[0] ?? "";
  const cut = namespace ? block.length + namespace.length : directory.length;
  return [cut > 0 && make("span.start", text.slice(0, cut)), make("span.rest", text.slice(cut))];
}

function named(changes, text) {
  const node = changes ? link(changes, shrinking(text)) : make("span", shrinking(text));
  return Object.assign(node, { className: "label", title: text });
}

const placeText = (path, line) => paths[path].label + (line ? `:${line}` : "");

const toMethod = (method) =>
  isFrame(method) && { view: "method", method: method.number, line: "", filter: "" };
const toLine = (path, line) => files.has(path) && { view: "source", file: path, line: line || "" };

const methodLink = (method) => named(toMethod(method), method.name);
const lineLink = (path, line) => path > 0 && named(toLine(path, line), placeText(path, line));

function dimmed(node) {
  if (node) node.classList.add("dim");
  return node;
}

// Where it is defined. A native function's owner is its library.
const methodPlace = ({ kind, owner, path, line }) =>
  dimmed(kind === "native" ? named(null, owner) : lineLink(path, line));

const methodsByName = remembered(() => Map.groupBy(methods.filter(isFrame), ({ name }) => name));

// The method that a table's text names, if that leaves no doubt.
function methodNamed(name, path, line) {
  const all = methodsByName().get(name) ?? [];
  const inFile = all.filter((method) => method.path === path);
  return [all, inFile, inFile.filter((method) => method.line === line)].find(
    ({ length }) => length === 1,
  )?.[0];
}

const command = (words, { options }) => make("code", `yarv-prof ${words} ${options}`.trim());
