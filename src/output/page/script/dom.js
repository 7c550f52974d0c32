// Elements and units. What the program named reaches the document only as text.

const lookUp = (selector) => document.querySelector(selector);

// A child that is false, null or undefined is left out, and arrays are spread.
function fill(parent, ...children) {
  for (const child of children.flat(Infinity)) if (child || child === 0) parent.append(child);
  return parent;
}

// The tag can have classes, as in "td.name.dim".
function element(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  if (classes.length > 0) node.className = classes.join(" ");
  return fill(Object.assign(node, properties), children);
}

const make = (tag, ...children) => element(tag, null, children);

function refill(parent, ...children) {
  parent.replaceChildren();
  return fill(parent, children);
}

// Three significant digits, as in the terminal.
function scaled(value, step, units) {
  let unit = 0;
  for (; unit < units.length - 1 && Math.abs(value) >= 999.5; unit++) value /= step;
  let decimals = (Math.abs(value) < 99.95) + (Math.abs(value) < 9.995);
  if (unit === 0 && decimals > 0) decimals = Number.isInteger(value) ? 0 : 1;
  return `${value.toFixed(decimals)} ${units[unit]}`;
}

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const formats = {
  text: String,
  id: String,
  count: (count) => grouped.format(count),
  time: (ns) => (ns ? scaled(ns, 1000, ["ns", "µs", "ms", "s"]) : "0"),
  variance: (squared) => `${grouped.format(Number(squared.toPrecision(3)))} ns²`,
  bytes: (bytes) => (bytes ? scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]) : "0"),
  percent: (percent) => `${percent.toFixed(1)}%`,
};

const percentOf = (part, whole) => (whole ? (100 * part) / whole : 0);
const signed = (type, value) => (value > 0 ? "+" : "") + formats[type](value);
const counted = (count, noun) => `${formats.count(count)} ${noun}${count === 1 ? "" : "s"}`;

// Text that was written for the terminal, with the page's units.
const prose = (text) => text.replace(/(\d) us\b/g, "$1 µs");

// The lines of a note, of which one that begins in lower case goes on from the last.
function sentence(lines) {
  const text = prose(lines.join("\n"))
    .replace(/^# +/gm, "")
    .replace(/\n(?=[a-z])/g, " ")
    .replaceAll("\n", ". ");
  return text && `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

const section = (title, ...children) => make("section", make("h2", title), children);
const aside = (...children) => make("p.aside", children);
const notice = (...children) => make("p.notice", children);
const empty = (...children) => make("p.empty", children);

// Pairs of a term and its value, as a list of definitions.
const definitions = (tag, pairs) =>
  make(
    tag,
    pairs.filter(Boolean).map(([term, value]) => make("div", make("dt", term), make("dd", value))),
  );

function showTooltip({ clientX, clientY }, ...content) {
  const MARGIN = 14;
  const tooltip = Object.assign(refill(lookUp("#tooltip"), content), { hidden: false });
  const { width, height } = tooltip.getBoundingClientRect();
  const fitsBelow = clientY + height + 2 * MARGIN < innerHeight;
  const left = Math.min(clientX + MARGIN, document.body.clientWidth - width - MARGIN);
  const top = fitsBelow ? clientY + MARGIN : clientY - height - MARGIN;
  tooltip.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
}

function hideTooltip() {
  lookUp("#tooltip").hidden = true;
}

// Gives a function that works its value out once for each key.
function remembered(compute) {
  const values = new Map();
  return (key) => (values.has(key) ? values : values.set(key, compute(key))).get(key);
}
