// The timeline's tracks: what each process and thread did in each step of time, and their marks.

const TRACK = {
  height: 22,
  lane: 4, // of marks
  gap: 1,
  labelWidth: 230,
  most: 150,
  few: 8, // threads, which are then all shown
  quiet: 50, // how many times less busy than the busiest
};
const STATES = { running: "Running", gc: "GC", gvl: "Waiting for the GVL", waiting: "Waiting" };
const stateFields = Object.keys(STATES).map((key) => data.fields.indexOf(key));
const stateOf = (figures, i) => Math.max(figures[stateFields[i]] ?? 0, 0);

// How deep each mark is among those of its thread.
function nestMarks(own) {
  const open = [];
  for (const mark of own.sort((a, b) => a.start - b.start || b.end - a.end)) {
    while (open.length > 0 && open.at(-1).end <= mark.start) open.pop();
    mark.depth = open.length;
    open.push(mark);
  }
  return own;
}

// Idle threads have no track, and quiet ones only if asked. A process has one if there are several.
const allTracks = remembered((withQuiet) => {
  const parts = Map.groupBy(partsOf("byStep"), (part) => part.thread);
  const marksOf = Map.groupBy(marks, (mark) => mark.thread);
  const timeIn = (own, states) =>
    own.reduce((sum, part) => states.reduce((more, i) => more + stateOf(part.sum, i), sum), 0);
  const all = [...parts].map(([index, own]) => ({
    ...{ ...threads[index], index, parts: own, busy: timeIn(own, [0, 1]) },
    marks: nestMarks(marksOf.get(index) ?? []),
  }));
  all.sort((a, b) => b.busy - a.busy);
  const isLoud = ({ busy, marks: own }) => own.length > 0 || busy > all[0].busy / TRACK.quiet;
  const shown = all
    .filter((track, rank) => withQuiet || all.length <= TRACK.few || rank === 0 || isLoud(track))
    .slice(0, TRACK.most);
  const processes = Map.groupBy(
    shown.sort((a, b) => a.index - b.index),
    ({ pid }) => pid,
  );
  const tracks = [...processes].flatMap(([pid, own]) => {
    const together = all.filter((track) => track.pid === pid).flatMap((track) => track.parts);
    const process = {
      pid,
      label: `Process ${pid}`,
      parts: together,
      busy: timeIn(together, [0, 1]),
      marks: [],
    };
    return threads.some((thread) => thread.pid !== pid) ? [process, ...own] : own;
  });
  return { tracks, idle: threads.length - all.length, quiet: all.length - shown.length };
});

const isProcess = (track) => track.index === undefined;

// The stretch of time that is drawn.
function shownSpan() {
  const [from, to] = (state.span ?? "").split("_").map((text) => text * 1e9);
  return from < to && to < Infinity ? { from, to } : timeline;
}

// For each step, the time in each state.
function sumSteps(parts) {
  const steps = new Map();
  for (const { step, sum } of parts) {
    const times = steps.get(step) ?? steps.set(step, [0, 0, 0, 0]).get(step);
    for (let i = 0; i < times.length; i++) times[i] += stateOf(sum, i);
  }
  return steps;
}

const stepsOf = remembered((track) => sumSteps(track.parts));

function drawTracks(canvas, tracks, width) {
  const { from, to } = shownSpan();
  const context = canvas.getContext("2d");
  const style = getComputedStyle(document.documentElement);
  const colours = Object.keys(STATES).map((key) => style.getPropertyValue(`--${key}`));
  const markColours = [0, 1, 2, 3, 4].map((i) => style.getPropertyValue(`--mark-${i}`));
  const xOf = (ns) => Math.round(((ns - from) / (to - from)) * canvas.width);
  const { selection, options } = pickedProfile();
  const isPicked = isPickedBy(selection);
  const scale = devicePixelRatio;
  const box = (start, end, top, height) =>
    context.fillRect(xOf(start), top * scale, Math.max(xOf(end) - xOf(start), 1), height * scale);

  // A process shows only its use of the CPU.
  function drawSteps(track, steps, bottom, height) {
    const states = isProcess(track) ? colours.slice(0, 2) : colours;
    const bases = new Map();
    states.forEach((colour, i) => {
      context.fillStyle = colour;
      for (const [step, times] of steps) {
        if (!times[i]) continue;
        const all = stepsOf(track)
          .get(step)
          .slice(0, states.length)
          .reduce((a, b) => a + b);
        const tall = (height * times[i]) / Math.max(all, timeline.step);
        bases.set(step, (bases.get(step) ?? bottom) - tall);
        box(step * timeline.step, (step + 1) * timeline.step, bases.get(step), tall);
      }
    });
  }

  Object.assign(canvas, { width: width * scale, height: tracks.length * TRACK.height * scale });
  tracks.forEach((track, row) => {
    const top = row * TRACK.height + TRACK.gap;
    const bars = [(row + 1) * TRACK.height - 1, TRACK.height - 2 * TRACK.lane - TRACK.gap - 1];
    context.globalAlpha = options ? 0.25 : 1;
    drawSteps(track, stepsOf(track), ...bars);
    context.globalAlpha = 1;
    if (options) drawSteps(track, sumSteps(track.parts.filter(isPicked)), ...bars);
    for (const mark of track.marks) {
      const isOther =
        (selection.mark ?? mark) !== mark ||
        (selection.name ?? mark.nameNumber) !== mark.nameNumber;
      const pixel = (to - from) / width;
      context.globalAlpha = isOther ? 0.25 : 1;
      context.fillStyle = markColours[mark.nameNumber % markColours.length];
      box(mark.start, mark.end - pixel, top + Math.min(mark.depth, 1) * TRACK.lane, TRACK.lane - 1);
    }
  });
}
