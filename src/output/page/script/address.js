// The whole state of the page is in its address, and every view is drawn from that.

let state = {};
let onStateChange;

function readAddress() {
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

// An empty value takes its key out.
function addressWith(changes) {
  const pairs = Object.entries({ ...state, ...changes }).filter(
    ([, value]) => value || value === 0,
  );
  return `#${new URLSearchParams(pairs)}`;
}

// For what changes as one types or moves, and so is no step for Back. It draws nothing.
function amend(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  readAddress();
}

// The history's copy serves a reload. Firefox can lose one that is written just before a new entry.
const scrolls = new Map();
function saveScroll() {
  scrolls.set(location.hash, scrollY);
  history.replaceState({ scrollY }, "");
}
const savedScroll = () => scrolls.get(location.hash) ?? history.state.scrollY;

function go(changes) {
  saveScroll();
  if (addressWith(changes) !== addressWith({})) history.pushState(null, "", addressWith(changes));
  readAddress();
  onStateChange();
}

function followAddress(draw) {
  const follow = () => {
    readAddress();
    draw();
  };
  onStateChange = draw;
  history.scrollRestoration = "manual";
  addEventListener("popstate", follow);
  addEventListener("scrollend", saveScroll);
  follow();
}

function link(changes, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (event.detail < 2) go(changes);
  };
  return element("a", { href: addressWith(changes), onclick }, children);
}

// Controls have an id, by which they get the focus back when the page is drawn again.
const button = (id, text, changes) => element("button", { id, onclick: () => go(changes) }, text);

// `choices` are pairs of a value and its title.
function menu(key, label, choices, chosen, others = {}) {
  const onchange = ({ target }) => go({ ...others, [key]: target.value });
  return element(
    "select",
    { id: `${key}-menu`, ariaLabel: label, title: label, onchange },
    choices.map(([value, title]) => new Option(title, value, false, `${value}` === `${chosen}`)),
  );
}

function checkbox(key, label, others = {}) {
  const onchange = ({ target }) => go({ ...others, [key]: target.checked && 1 });
  const checked = Boolean(state[key]);
  return make("label", element("input", { id: key, type: "checkbox", checked, onchange }), label);
}

function searchBox(key, placeholder, redraw) {
  const oninput = ({ target }) => {
    amend({ [key]: target.value });
    redraw();
  };
  const value = state[key] ?? "";
  return element("input", {
    id: key,
    type: "search",
    placeholder,
    ariaLabel: placeholder,
    value,
    oninput,
  });
}

const chosenMeasure = () => measures.find(({ key }) => key === state.measure) ?? measures[0];

const measureMenu = () =>
  measures.length > 1 &&
  menu(
    "measure",
    "Measure",
    measures.map(({ key, title }) => [key, title]),
    chosenMeasure().key,
  );
