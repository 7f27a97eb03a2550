// The tree of clusters, and what is said of one node.

const TREE_ROW = 24;

/** "requests that read > 50%": how a node differs from its sibling. */
function separationText(view, separation, child) {
  const axis = view.axes.get(separation.feature);
  // A threshold often lies a hair from 0% or 100%, and rounding it there would say something impossible.
  const { threshold } = separation;
  const gap = Math.min(threshold, 1 - threshold);
  const digits = gap > 0 ? clamp(Math.ceil(-Math.log10(gap * 100)), 0, 6) : 0;
  const value = axis.isShare ? `${(threshold * 100).toFixed(digits)}%` : axis.format(threshold);
  return `${axis.meaning} ${separation.above === child ? ">" : "≤"} ${value}`;
}

/** How a node differs from its sibling: by a measured cause if one tells, or else by a feature. Null if nothing is clear. */
function differenceText(view, parent, child) {
  const cause = parent.cause_separation;
  const own = parent.children.indexOf(child);
  if (cause) return `${cause.cause} takes ${formatShare(cause.shares[own])} of the I/O time, against ${formatShare(cause.shares[1 - own])}`;
  return parent.separations[0]?.clear ? separationText(view, parent.separations[0], child) : null;
}

function causesText(view, { causes }) {
  const describe = (one) => `${view.causeTitle(one.cause)} ${formatShare(one.share)}${one.sets_speed ? ` (${formatShare(one.share_in_slowest)} in the slowest quarter)` : ""}`;
  return causes.filter((one) => one.share >= 0.05 || one.sets_speed).map(describe).join("; ");
}

function commonest(names, jobs) {
  return names.slice(0, 3).map(({ name, jobs: count }) => `${nameOf(name)} ${formatShare(count / jobs)}`).join(", ");
}

function nodeFacts(view, node, matches) {
  const [low, median, high] = node.throughput.map(formatRate);
  const fact = (name, value) => [element("dt", {}, name), element("dd", {}, value)];
  const split = (separation) => element("li", {},
    `In ${separation.above}, ${separationText(view, separation, separation.above)} `,
    element("small", {}, `(${formatShare(separation.accuracy)} accurate)`));
  const reasons = present([
    node.cause_separation && element("li", {}, `In ${node.children[0]}, ${differenceText(view, node, node.children[0])}`),
    node.separations.filter((separation) => separation.clear).slice(0, 3).map(split),
  ]);
  return [
    element("h3", {}, `Cluster ${node.id}`),
    element("dl", { class: "facts" },
      fact("Jobs", formatCount(node.jobs) + (matches ? `, ${formatCount(matches[node.id])} highlighted` : "")),
      fact("Epsilon", known(node.epsilon, (epsilon) => epsilon.toFixed(2))),
      fact("Throughput", `${median} (90% within ${low} to ${high})`),
      node.causes.length > 0 && fact("I/O time", causesText(view, node)),
      fact("Applications", commonest(node.applications, node.jobs)),
      fact("Users", commonest(node.users, node.jobs))),
    node.children.length === 0 ? remark("It does not split into two large clusters.") : [
      element("h4", {}, `What separates ${node.children.join(" from ")}`),
      reasons.length > 0 ? element("ul", {}, reasons) : remark("No cause or feature tells them apart more clearly than chance would."),
    ],
  ];
}

/** Each node's depth, and its row: leaves have one each, and a parent lies between its children. */
function placeNodes(tree) {
  const places = [];
  let leaves = 0;
  for (const node of tree) places.push({ depth: node.parent === null ? 0 : places[node.parent].depth + 1, row: node.children.length === 0 ? leaves++ : 0 });
  for (const { id, children } of [...tree].reverse()) {
    if (children.length > 0) places[id].row = sum(children.map((child) => places[child].row)) / children.length;
  }
  return { places, leaves, depth: greatest(places.map((place) => place.depth)) };
}

/** `columns` knows which nodes are open. The card's `refresh()` follows it. */
function treeCard(view, columns) {
  const { tree } = view.clustering;
  const { places, leaves, depth } = placeNodes(tree);
  const epsilons = extent(tree.map((node) => node.epsilon ?? 0));
  const facts = element("aside", { id: "node" }, nodeFacts(view, tree[0]));
  let matches = null;

  const draw = (width) => {
    const labels = Math.min(280, width * 0.46);
    const x = (id) => 18 + (tree[id].children.length === 0 ? 1 : places[id].depth / depth) * (width - labels - 18);
    const y = (id) => 18 + places[id].row * TREE_ROW;
    const size = (jobs) => Math.sqrt(jobs / tree[0].jobs);
    const isDim = (id) => matches && matches[id] === 0;
    const edge = ({ id, parent, jobs }) => {
      const d = `M${x(parent)},${y(parent)}V${y(id)}H${x(id)}`;
      const split = differenceText(view, tree[parent], id);
      const room = x(id) - x(parent) - 30;
      return [
        shape("path", { class: "edge", d, "stroke-width": 1 + 6 * size(jobs) }),
        matches?.[id] > 0 && shape("path", { class: "edge lit", d, "stroke-width": 1 + 6 * size(matches[id]) }),
        split && tree[id].children.length === 0 && room > 6.3 * split.length && text(split, x(id) - 16, y(id) - 5, "end", "split"),
      ];
    };
    const dot = (node) => {
      const { id, jobs, children } = node;
      const show = () => replaceContent(facts, nodeFacts(view, node, matches));
      const press = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), columns.toggle(id));
      const count = matches ? `${formatCount(matches[id])} of ${formatCount(jobs)}` : formatCount(jobs, "job");
      const label = `${id}: ${count}, ${nameOf(node.applications[0]?.name)}${node.applications[0]?.jobs < jobs / 2 ? " and others" : ""}`;
      const radius = 4 + 9 * size(jobs);
      return shape("g", { class: `node${isDim(id) ? " dim" : ""}`, "data-node": id, tabindex: 0, role: "button", "aria-label": `Cluster ${id}, ${formatCount(jobs, "job")}`, pointerenter: show, focus: show, click: () => columns.toggle(id), keydown: press },
        shape("circle", { class: `mark ${heat(scale(epsilons, [0, 1])(node.epsilon ?? 0))}`, cx: x(id), cy: y(id), r: radius }),
        text(children.length === 0 ? shortened(label, (labels - 15) * 0.85) : String(id), x(id) + (children.length === 0 ? 15 : radius + 4), y(id) + 4, "start", "name"));
    };
    queueMicrotask(refresh);
    return { height: 16 + leaves * TREE_ROW, shapes: [tree.slice(1).map(edge), tree.map(dot)] };
  };
  const picture = drawing("The tree of clusters", draw);
  const refresh = () => picture.querySelectorAll(".node").forEach((node) => node.setAttribute("aria-pressed", columns.has(Number(node.dataset.node))));

  const found = element("span", { class: "quiet", role: "status" });
  const showFound = latestInto(found);
  const highlight = debounced(() => showFound(input.value.trim() && ask("jobs", { q: input.value, limit: 0 }), (answer) => {
    matches = answer ? answer.by_cluster : null;
    picture.redraw();
    return matches && formatCount(matches[0], "clustered job");
  }));
  const input = element("input", { type: "search", id: "highlight", placeholder: "Highlight a user or application", "aria-label": "Highlight a user or application", input: highlight });
  const frame = card(null,
    element("div", { class: "bar" }, element("p", {}, element("b", {}, "Jobs that behave alike. "), "Click a node to open or close its column below."), element("div", { class: "tools" }, found, input)),
    element("div", { class: "tree" }, element("div", {}, element("div", { class: "branches" }, picture), heatLegend("Size: jobs. Colour: epsilon, the distance at which a node parts from its sibling", ...epsilons.map((epsilon) => epsilon.toFixed(1)))), facts));
  return Object.assign(frame, { refresh });
}
