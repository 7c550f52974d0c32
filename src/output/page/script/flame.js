// The flame graph: callers above their callees, each as wide as its share.

const FLAME = { levels: 300, callers: 3, narrowest: 3, characterWidth: 7, padding: 8 };

function branchFigures({ branch, folded }) {
  const { measure, inverted } = branch.shape;
  const whole = pickedRoot();
  const text = (one, amount = branch.sum(one)) =>
    `${formats[one.type](amount)} (${formats.percent(percentOf(amount, whole.sum(one)))})`;
  if (data.sides) {
    const change = changeOf(branch);
    const pairs = measures.toReversed().map((side) => [side.title, text(side)]);
    return [...pairs, ["Change", change === null ? "unknown" : signed(measure.type, change)]];
  }
  const own = selfMeasure(measure);
  return [
    [measure.title, text(measure)],
    !inverted && !folded && ["Self", formats[own.type](branch.sum(own, "self"))],
    branch.calls > 0 && !folded && ["Calls", formats.count(branch.calls)],
    ...measures.map(
      (other) => other !== measure && branch.sum(other) > 0 && [other.title, text(other)],
    ),
  ].filter(Boolean);
}

function flameTooltip({ branch, folded, narrow }) {
  if (narrow) return `${counted(narrow, "callee")}, too narrow to draw. Click to zoom.`;
  const { name } = branch.method;
  return [
    make("b", folded ? foldedText(folded) : name),
    make("div.dim", folded ? `From ${name}. Click to unfold.` : methodPlace(branch.method)),
    definitions("dl", branchFigures({ branch, folded })),
  ];
}

function flameDetail({ branch, folded }) {
  const figures = branchFigures({ branch, folded }).slice(0, 3);
  return [
    make("div.names", methodLink(branch.method), methodPlace(branch.method)),
    definitions("dl", figures),
  ];
}

// Red for what grew and blue for what shrank, the deeper the more it changed.
function colourByChange(frame, branch) {
  const change = changeOf(branch);
  const greater = Math.max(...measures.map((side) => branch.sum(side)));
  frame.classList.add(change > 0 ? "grew" : change < 0 ? "shrank" : "plain");
  frame.style.setProperty("--change", `${percentOf(Math.abs(change), greater)}%`);
}

function flameFrame(item, pixels, matches) {
  const { branch, folded, narrow, left, width } = item;
  const room = (width * pixels - FLAME.padding) / FLAME.characterWidth;
  const text =
    room < 3 || narrow ? "" : folded ? `⋯ ${foldedText(folded)}` : fitted(branch.method.name, room);
  const frame = make("div", item.deeper ? "⋯ deeper" : text);
  if (narrow) frame.className = "narrow";
  else if (matches.has(branch.method)) frame.className = "match";
  else if (data.sides) colourByChange(frame, branch);
  else frame.className = folded ? "plain" : branch.method.kind;
  frame.classList.toggle("above", Boolean(item.above));
  frame.style.left = `${100 * left}%`;
  frame.style.width = `${100 * width}%`;
  return Object.assign(frame, { item });
}

// Rows of items, each with its left edge and width as fractions, and the item that it is under.
function layOutFlame(focus, pixels, matches) {
  const under = itemsUnder(focus, matches);
  const callers = [];
  for (let branch = focus.parent; branch; branch = branch.parent) callers.unshift(branch);
  callers.splice(1, callers.length - FLAME.callers - 1);
  const rows = [...callers, focus].map((branch) => [
    { branch, above: branch !== focus, left: 0, width: 1 },
  ]);
  rows.forEach(([item], i) => (item.over = rows[i - 1]?.[0]));
  while (rows.length < FLAME.levels) {
    const row = [];
    for (const over of rows.at(-1).filter(({ narrow }) => !narrow)) {
      let { left } = over;
      const rest = { branch: over.branch, over, narrow: 0, width: 0 };
      for (const item of under(over)) {
        const width = item.branch.amount / focus.amount;
        if (width * pixels >= FLAME.narrowest) {
          row.push(Object.assign(item, { over, left, width }));
          left += width;
        } else
          Object.assign(rest, { narrow: rest.narrow + (width > 0), width: rest.width + width });
      }
      if (rest.width * pixels >= 1) row.push({ ...rest, left });
    }
    if (row.length === 0) return rows;
    rows.push(row);
  }
  for (const item of rows.at(-1)) item.deeper = true;
  return rows;
}

// The frame that an arrow key moves to.
function frameAfterKey(frame, key) {
  const real = (row) => [...(row?.children ?? [])].filter(({ item }) => !item.narrow);
  const { parentNode: row, item } = frame;
  const beside = (step) => real(row)[real(row).indexOf(frame) + step];
  return {
    ArrowLeft: () => beside(-1),
    ArrowRight: () => beside(1),
    ArrowUp: () => real(row.previousSibling).find((other) => other.item === item.over),
    ArrowDown: () => real(row.nextSibling).find((other) => other.item.over === item),
  }[key]?.();
}

function drawFlame(focus, matches) {
  const pixels = viewWidth();
  const rows = layOutFlame(focus, pixels, matches);
  const frames = element(
    "div",
    { id: "frames", tabIndex: 0, role: "application", ariaLabel: "Flame graph" },
    rows.map((row) =>
      make(
        "div",
        row.map((item) => flameFrame(item, pixels, matches)),
      ),
    ),
  );
  const detail = element("div", { id: "detail", ariaLive: "polite" });
  const zoom = ({ branch }) => go({ zoom: branch.address });
  let current;

  function moveTo(frame) {
    current?.classList.remove("current");
    (current = frame).classList.add("current");
    refill(detail, flameDetail(frame.item));
  }

  frames.onclick = ({ target, detail: clicks }) => target.item && clicks < 2 && zoom(target.item);
  frames.onmousemove = (event) =>
    event.target.item ? showTooltip(event, flameTooltip(event.target.item)) : hideTooltip();
  frames.onmouseleave = hideTooltip;
  frames.onkeydown = (event) => {
    const next = frameAfterKey(current, event.key);
    const { method } = current.item.branch;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (next) {
      moveTo(next);
      next.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter") zoom(current.item);
    else if (event.key === "Escape") go({ zoom: "" });
    else if (event.key === "m" && isFrame(method)) go(toMethod(method));
    else return;
    event.preventDefault();
  };
  moveTo(frames.children[rows.findIndex(([item]) => !item.above)].firstChild);
  return [
    detail,
    frames,
    aside(
      "Click a frame to zoom, and its name above for its callers, callees and source. ",
      "Keys: arrows move, Enter zooms, Esc resets, M opens the method.",
    ),
  ];
}

function flameView() {
  const hasNative = methods.some(({ kind }) => kind === "native");
  const keys = data.sides
    ? { grew: "Grew", shrank: "Shrank" }
    : {
        own: "Application",
        library: "Gems and library",
        c: "C",
        ...(hasNative && { native: "Native" }),
      };
  const legend = Object.entries(keys).map(([kind, title]) =>
    make("span", make(`i.${kind}`), title),
  );
  return treeView(drawFlame, make("span.legend", legend));
}
