// The timeline, from which the other views' selection is picked.

function timeAxis() {
  const { from, to } = shownSpan();
  const power = 10 ** Math.floor(Math.log10((to - from) / 10));
  const gap = [1, 2, 5, 10].map((n) => n * power).find((one) => one >= (to - from) / 10);
  const axis = make("div.axis");
  for (let ns = Math.ceil(from / gap) * gap; ns < to - gap / 2; ns += gap) {
    const tick = make(
      "span",
      to < 1e9 ? `${Number((ns / 1e6).toFixed(6))} ms` : `${seconds(ns)} s`,
    );
    tick.style.left = `${percentOf(ns - from, to - from)}%`;
    axis.append(tick);
  }
  return axis;
}

// Picking what is picked lets it go.
function trackPick({ pid, index, id }) {
  const { selection } = pickedProfile();
  const isPicked = selection.pid === pid && selection.thread === index;
  return isPicked ? { pid: "", thread: "" } : { pid, thread: id ?? "" };
}

function trackLabel(track, row) {
  const onclick = ({ detail }) => detail < 2 && go(trackPick(track));
  return element(
    isProcess(track) ? "button.process" : "button",
    { id: `track-${row}`, title: track.label, ariaPressed: !trackPick(track).pid, onclick },
    make("span", track.label),
    track.busy > 0 && make("span.dim", formats.time(track.busy)),
  );
}

function trackTooltip({ track, ns, mark }) {
  const times = stepsOf(track).get(Math.floor(ns / timeline.step)) ?? [];
  const titles = Object.values(STATES);
  return [
    make("b", mark ? mark.name : track.label),
    mark &&
      make(
        "div.dim",
        `${mark.kind || "mark"} of ${formats.time(mark.end - mark.start)} on the clock, in ${track.label}`,
      ),
    make(
      "div.dim",
      `In the ${formats.time(timeline.step)} at ${formats.time(ns)}:${times.length ? "" : " idle"}`,
    ),
    definitions(
      "dl",
      times.map((time, i) => time > 0 && [titles[i], formats.time(time)]),
    ),
  ];
}

// A drag picks a stretch of time. A click picks the mark under it, or else its track.
function followPointer(canvas, band, tracks) {
  const { from, to } = shownSpan();
  let start;

  function pointAt({ clientX, clientY }) {
    const { left, top, width } = canvas.getBoundingClientRect();
    const ns = from + Math.min(Math.max((clientX - left) / width, 0), 1) * (to - from);
    const track = tracks[Math.floor((clientY - top) / TRACK.height)] ?? tracks[0];
    const lane = Math.floor((((clientY - top) % TRACK.height) - TRACK.gap) / TRACK.lane);
    const slack = (to - from) / width;
    const near = track.marks.filter((mark) => mark.start - slack <= ns && ns <= mark.end + slack);
    return { clientX, track, ns, mark: lane === 1 ? near.at(-1) : near[0] };
  }

  const isDrag = (point) => start && Math.abs(point.clientX - start.clientX) > 3;
  const stretchTo = ({ ns }) => [
    Math.floor(Math.min(start.ns, ns) / timeline.step) * timeline.step,
    Math.ceil(Math.max(start.ns, ns) / timeline.step) * timeline.step,
  ];
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    start = pointAt(event);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const point = pointAt(event);
    if (isDrag(point)) placeBand(band, ...stretchTo(point));
    showTooltip(event, isDrag(point) ? stretchText(...stretchTo(point)) : trackTooltip(point));
  };
  canvas.onpointerleave = hideTooltip;
  canvas.onpointerup = (event) => {
    if (!start) return;
    const point = pointAt(event);
    const [first, last] = stretchTo(point).map(seconds);
    if (isDrag(point))
      go({ from: first, to: last, mark: pickedProfile().selection.mark ? "" : state.mark });
    else go(point.mark ? { ...NOTHING_PICKED, mark: point.mark.id } : trackPick(point.track));
    start = null;
  };
}

const stretchText = (from, to) => `${seconds(from)} s to ${seconds(to)} s`;

function placeBand(band, start, end) {
  const { from, to } = shownSpan();
  band.hidden = false;
  band.style.left = `${percentOf(start - from, to - from)}%`;
  band.style.width = `${percentOf(end - start, to - from)}%`;
}

// The time that a selection is limited to, or null.
function pickedStretch({ mark, first, end }) {
  if (mark) return [mark.start, mark.end];
  if (!Number.isInteger(first) && !Number.isInteger(end)) return null;
  return [first * timeline.step, end === null ? timeline.to : end * timeline.step];
}

function timelineControls(stretch) {
  const timeBox = (key, ariaLabel, ns) =>
    element("input", {
      ...{ id: key, type: "number", min: 0, step: seconds(timeline.step), ariaLabel },
      value: state[key] ?? "",
      placeholder: seconds(Math.round(ns / timeline.step) * timeline.step),
      onchange: ({ target }) => go({ [key]: target.value }),
    });
  const MOST_NAMES = 300;
  const choices = markNames
    .filter((one, number) => one && (number <= MOST_NAMES || patternOf(one) === state.mark))
    .map((one) => [patternOf(one), one.kind ? `${one.kind}: ${one.name}` : one.name])
    .sort(([a], [b]) => a.startsWith("initializer:") - b.startsWith("initializer:"));
  const legend = Object.entries(STATES).filter((_, i) => stateFields[i] >= 0);
  return [
    marks.length > 0 && menu("mark", "Mark", [["", "Any mark"], ...choices], state.mark),
    make(
      "label",
      timeBox("from", "From", timeline.from),
      "to",
      timeBox("to", "To", timeline.to),
      "s",
    ),
    stretch && button("span-in", "Zoom in", { span: stretch.map(seconds).join("_") }),
    state.span && button("span-out", "Zoom out", { span: "" }),
    make(
      "span.legend",
      legend.map(([key, title]) => make("span", make(`i.state-${key}`), title)),
      marks.length > 0 && make("span", make("i.state-mark"), "Marks"),
    ),
  ];
}

function timelineView() {
  const { tracks, idle, quiet } = allTracks(Boolean(state.quiet));
  const fold = button("fold", "Timeline", { folded: !state.folded && 1 });
  fold.ariaExpanded = !state.folded;
  if (tracks.length === 0) return null;
  if (state.folded) return make("div.controls", fold);
  const stretch = pickedStretch(pickedProfile().selection);
  const canvas = element("canvas", { role: "img", ariaLabel: "What each thread did, over time" });
  const band = element("div.band", { hidden: true });
  const lacking = [
    quiet > 0 &&
      (state.quiet ? make("span", `${quiet} left out`) : link({ quiet: 1 }, `Show ${quiet} quiet`)),
    state.quiet && link({ quiet: "" }, "Hide quiet"),
    idle > 0 && make("span", `${idle} idle`),
  ].filter(Boolean);
  drawTracks(canvas, tracks, Math.max(viewWidth() - TRACK.labelWidth, 1));
  canvas.style.height = `${tracks.length * TRACK.height}px`;
  followPointer(canvas, band, tracks);
  if (stretch) placeBand(band, ...stretch);
  return [
    make("div.controls", fold, timelineControls(stretch)),
    element(
      "div",
      { id: "tracks" },
      make("div.corner", lacking.length > 0 ? lacking : "Click or drag to pick"),
      timeAxis(),
      make("div.labels", tracks.map(trackLabel)),
      make("div.plot", canvas, band),
    ),
  ];
}

// What is picked, each with a way to let it go.
function selectionChips() {
  const { selection } = pickedProfile();
  const { pid, thread, mark, name } = selection;
  const stretch = pickedStretch({ ...selection, mark: null });
  const chip = (text, changes) =>
    Object.assign(link(changes, make("span", text), "×"), {
      className: "chip",
      title: `Remove ${text}`,
    });
  return [
    pid && chip(thread >= 0 ? threads[thread].label : `Process ${pid}`, { pid: "", thread: "" }),
    mark && chip(`${mark.name} at ${formats.time(mark.start)}`, { mark: "" }),
    name && chip(markNames[name].name, { mark: "" }),
    stretch && chip(stretchText(...stretch), { from: "", to: "" }),
  ];
}
