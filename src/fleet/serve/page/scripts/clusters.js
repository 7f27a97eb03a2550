// The page of clusters: the tree, and a column for each node that is open.

const NAME_COLOURS = ["reads", "writes", "metadata", "syncs", "late"];

/** Models are asked for in turn, so that they never hold all of the browser's connections. */
let modelQueue = Promise.resolve();

function cleaningTable(steps) {
  return plainTable(["Jobs", "Left"], steps.map((step) => [step.kept, formatCount(step.jobs)]), 1);
}

function clustersPage(view) {
  const { tree, jobs, sampled_jobs: sampled, cleaning, clusters } = view.clustering;
  if (tree.length === 0) {
    return card("No job is fit for clustering", remark("Lower --min-bytes, or widen the filters. The search still finds every job."), cleaningTable(cleaning));
  }
  const open = new Map();
  const row = element("div", { class: "columns" });
  let colouring = "application";
  const columns = {
    has: (id) => open.has(id),
    toggle(id) {
      if (open.has(id)) {
        open.get(id).remove();
        open.delete(id);
      } else {
        open.set(id, clusterColumn(view, tree[id], () => colouring, () => columns.toggle(id)));
        row.append(open.get(id));
        row.scrollLeft = row.scrollWidth;
      }
      picture.refresh();
    },
  };
  const picture = treeCard(view, columns);
  const colours = choices("Colour by", [{ label: "application" }, { label: "user" }], ({ label }) => {
    colouring = label;
    open.forEach((column) => column.repaint());
  });
  (clusters.length > 0 ? clusters.slice(0, 3) : [0]).forEach(columns.toggle);
  row.scrollLeft = 0;
  view.revealCluster = (id) => {
    if (!open.has(id)) columns.toggle(id);
    open.get(id).scrollIntoView({ block: "start", inline: "nearest" });
  };
  return [
    remark(`Of ${formatCount(cleaning[0].jobs, "job")}, ${formatCount(jobs)} are clustered: those ${cleaning.slice(1).map((step) => step.kept).join(", ")}.`),
    sampled < jobs && element("p", { class: "sampled" }, `The hierarchy is built from a sample of ${formatCount(sampled, "job")}. Each of the other ${formatCount(jobs - sampled)} is placed with its nearest in the sample.`),
    picture,
    element("div", { class: "bar" }, element("p", {}, element("b", {}, "Clusters side by side. "), "Drag along an axis to select jobs; click a line or a dot for its diagnosis."), element("div", { class: "tools" }, element("span", { class: "quiet" }, "Colour by"), colours)),
    row,
  ];
}

function columnHead(view, node, close) {
  const split = node.parent !== null && differenceText(view, view.clustering.tree[node.parent], node.id);
  const sibling = view.clustering.tree[node.parent]?.children.find((child) => child !== node.id);
  return element("div", {},
    element("div", { class: "bar" }, element("h3", {}, `Cluster ${node.id}`), element("button", { class: "button", click: close, "aria-label": `Close cluster ${node.id}` }, "Close")),
    element("p", {}, `${formatCount(node.jobs, "job")}, median ${formatRate(node.throughput[1])}`),
    node.causes.length > 0 && element("p", { class: "causes" }, element("b", {}, "I/O time: "), causesText(view, node)),
    split && remark(`Unlike cluster ${sibling}: ${split}.`));
}

function clusterColumn(view, node, colouring, close) {
  const [plots, selection, ...modelParts] = range(5).map(() => element("div"));
  const column = element("article", { class: "column", "data-cluster": node.id }, columnHead(view, node, close), plots, fill(selection, { class: "selection" }, []), modelParts);
  const brushes = new Map();
  const names = element("div", { class: "names" });
  const leaders = () => node[`${colouring()}s`];
  const colourOf = (job) => NAME_COLOURS[leaders().findIndex(({ name }) => name === job[colouring()])] ?? "neutral";
  const showSelection = latestInto(selection);

  column.repaint = () => {
    const entries = leaders().map(({ name, jobs }, place) => ({ key: NAME_COLOURS[place], label: `${shortened(nameOf(name), 150)} ${formatShare(jobs / node.jobs)}` }));
    replaceContent(names, legend([entries, sum(leaders().map(({ jobs }) => jobs)) < node.jobs && { key: "neutral", label: "others" }]));
    column.querySelectorAll(".chart").forEach((frame) => frame.redraw());
  };

  function brushed() {
    column.repaint();
    const chosen = { cluster: node.id, brush: [...brushes].map(([name, bounds]) => [name, ...bounds].join(":")).join(",") };
    const clear = () => (brushes.clear(), brushed());
    showSelection(brushes.size > 0 ? ask("jobs", { ...chosen, limit: 0 }) : { total: node.jobs }, ({ total }) => [
      element("p", {}, element("b", {}, brushes.size > 0 ? `${formatCount(total)} of ${formatCount(node.jobs, "job")} selected` : `All ${formatCount(total, "job")}`)),
      brushes.size > 0 && remark(brushText(view, chosen.brush)),
      element("div", { class: "choices" }, element("button", { class: "button", click: () => view.findJobs(chosen) }, "List"), exportLink("Export CSV", chosen),
        brushes.size > 0 && element("button", { class: "button", click: clear }, "Clear")),
    ]);
  }

  async function load() {
    const cluster = await ask(`clusters/${node.id}`);
    const plot = (titles) => parallelPlot(view, cluster, titles, { brushes, colourOf, brushed });
    replaceContent(plots, element("h4", {}, "Amounts, on logarithmic axes"), plot(AMOUNT_AXES), element("h4", {}, "Shares"), plot(SHARE_AXES), names,
      cluster.sample.length < cluster.jobs && remark(`${formatCount(cluster.sample.length)} jobs are drawn; a selection applies to all.`));
    brushed();
    replaceContent(modelParts[0], waiting("Fitting the models…"));
    const fitted = modelQueue.then(() => column.isConnected && ask(`clusters/${node.id}/model`));
    modelQueue = fitted.catch(() => null);
    const answer = await fitted;
    if (answer) modelRows(view, cluster, answer, brushes).forEach((content, place) => replaceContent(modelParts[place], content));
  }

  load().catch((error) => replaceContent(modelParts[0], failure(error)));
  return column;
}

/** The parameter `brush` in words. */
function brushText(view, brush) {
  const describe = ([name, ...bounds]) => {
    const axis = view.axes.get(name);
    return `${axis.meaning} ${bounds.map((bound) => axis.format(Number(bound) < 1e-4 ? 0 : Number(bound))).join(" to ")}`;
  };
  return brush.split(",").map((part) => describe(part.split(":"))).join("; ");
}
