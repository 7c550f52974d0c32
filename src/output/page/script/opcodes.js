// The instructions, and the lines that each cost most in.

// They come from the bytecode that the page has.
function opcodeLines(opcode) {
  const lines = new Entries();
  const number = data.opcodes.indexOf(opcode);
  for (const file of data.files) {
    const numbers = instructionNumbers(file);
    for (let at = 0; at < numbers.length; at += 5 + FIELDS) {
      if (numbers[at + 3] !== number || !numbers[at + 4]) continue;
      const [line, method, , , count, ...self] = numbers.subarray(at, at + 5 + FIELDS);
      const entry = Object.assign(lines.at(lineKey(file.path, line)), { file, line, method });
      entry.count += count;
      addFigures(entry.self, self);
    }
  }
  return [...lines.values()];
}

function opcodeSection(opcode) {
  const table = tableNamed("insn");
  const title = data.mode.sampled ? "Samples" : "Count";
  const row = table.rows.find((one) => cellIn(table, one, "Instruction") === opcode);
  if (!row) return null;
  const [lines, all] = [opcodeLines(opcode), cellIn(table, row, title)];
  const rows = lines.map(({ file, line, method, count, self }) => [
    ...[method, file.path, line, placeText(file.path, line), methods[method].name],
    ...(data.mode.timed ? [amountOf(self, measureNamed("running"))] : []),
    ...[count, percentOf(count, all)],
  ]);
  const columns = [
    { title: "Line", type: "text", name: true },
    { title: "In", type: "text", name: true, dim: true },
    ...(data.mode.timed ? [{ title: "Time", type: "time" }] : []),
    { title, type: "count" },
    { title: `${title}%`, type: "percent" },
  ];
  const known = lines.reduce((sum, { count }) => sum + count, 0);
  rows.sort((a, b) => b[FIRST_CELL + 2] - a[FIRST_CELL + 2]);
  return section(
    `Hottest lines of ${opcode}`,
    tableElement({ key: "opcode", columns, rows, omitted: 0 }, { limit: 12 }),
    known < all &&
      aside(`The page has bytecode for ${formats.count(known)} of its ${formats.count(all)}.`),
  );
}

function instructionsView() {
  if (tableNamed("insn").rows.length === 0) return shownTable("insn");
  return [
    wholeRunNotice("report --by insn"),
    opcodeSection(state.opcode),
    section(
      "Instructions",
      aside("Click one for its hottest lines."),
      tableElement(tableNamed("insn")),
    ),
  ];
}
