// The summary, the graphs, and the choice of a view by the address's fragment.

function summaryView() {
  const methods = data.tables.find(({ title }) => title === "Methods");

  fill(
    find("#totals"),
    metrics.map(({ title, type, key }) =>
      element("div", {}, element("dt", {}, title), element("dd", {}, formats[type](root[key]))),
    ),
  );
  find("#header").textContent = data.header.join("\n");
  fill(
    find("#notes"),
    [data.merged, ...data.notes].filter(Boolean).map((note) => element("li", {}, note)),
  );
  find("#hottest").hidden = !methods;
  if (methods) sortableTable(find("#hottest"), methods, 10);
  find("#gc").hidden = data.gc.length === 0;
  find("#gc pre").textContent = data.gc.join("\n");
}

function graphsView() {
  fill(
    find("[data-view=graphs]"),
    data.graphs.map(({ description, svg }) =>
      element("img", { alt: description, src: `data:image/svg+xml,${svg}` }),
    ),
  );
}

// A view is built when it is first shown. It can return a function to call each time that it is.
const views = new Map([
  ["summary", summaryView],
  ["flame", metrics.length > 0 && flameView],
  ["tree", metrics.length > 0 && treeView],
  ["tables", data.tables.length > 0 && tablesView],
  ["source", data.files.length > 0 && sourceView],
  ["graphs", data.graphs.length > 0 && graphsView],
]);
const built = new Map();

function route() {
  const [wanted, ...details] = location.hash.slice(1).split("/");
  const name = views.get(wanted) ? wanted : "summary";

  for (const [other, view] of views) {
    find(`[data-view=${other}]`).hidden = other !== name;
    Object.assign(find(`nav [href="#${other}"]`), { hidden: !view, ariaCurrent: other === name });
  }
  find("main").scrollTo(0, 0);
  if (!built.has(name)) built.set(name, views.get(name)());
  built.get(name)?.(...details);
}

document.title = `${data.program} · yarv-prof`;
find("#program").textContent = data.program;
for (const note of document.querySelectorAll(".merged")) note.textContent = data.merged;
addEventListener("hashchange", route);
route();
