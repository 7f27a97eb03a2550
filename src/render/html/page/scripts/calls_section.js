// How often each call is made over time, on each node.

function callsChart({ heat, calls: { binSeconds, bins } }, label, rows) {
  const ROW = 46;
  const seconds = bins * binSeconds;

  function draw(width) {
    const area = { ...timeSpan(heat, width), y: 0, height: rows.length * ROW };
    const strips = rows.map(({ name, when, total, counts, top }, row) => {
      const strip = { ...area, y: row * ROW + 17, height: ROW - 19 };
      const heightOf = (count) => Math.max(1.5, (count / top) * strip.height);
      const title = fitted(name, area.width / 2);
      const words = `${when ? `${when} · ` : ""}${formatCount(total, "call")}`;
      const hasRoom = (title.length + words.length + 3) * CHARACTER_WIDTH < area.width;
      return [
        text(title, area.x, strip.y - 4, "start", "name"),
        text(hasRoom ? words : formatCount(total, "call"), area.x + area.width, strip.y - 4, "end"),
        shape("rect", { class: "ground", ...strip }),
        shape("path", { class: "mark cells heat-3", d: resourceOutline(strip, counts, area.width / bins, heightOf) }),
      ];
    });
    return { area, shapes: [strips, timeAxis(area, seconds)], height: area.height + 22 };
  }

  function describe(bin, row) {
    const { name, when, counts, nodes } = rows[row];
    return {
      title: `${name}, ${formatMoment(bin * binSeconds, binSeconds)} to ${formatMoment((bin + 1) * binSeconds, binSeconds)}`,
      lines: [[nodes > 1 ? "Calls, mean of the nodes" : "Calls", formatCount(counts[bin])], when && ["In the whole run", when]],
    };
  }

  return chart({ label, columns: bins, rows: rows.length, draw, describe });
}

function callsLegend() {
  return legend([{ key: "heat-3", label: "Calls in each period" }]);
}

function callsByNodeCard(data) {
  const { list, nodes, firstNode } = data.calls;
  const render = (call) => {
    const rows = call.byNode.map(({ when, total, counts }, index) =>
      ({ ...nodes[index], when, total, counts: unpackAmounts(counts).map((count) => count / nodes[index].nodes) }));
    const top = greatest(rows.flatMap(({ counts }) => counts));
    return callsChart(data, `${call.name} over time, by node`, rows.map((row) => ({ ...row, top })));
  };
  const body = element("div");
  const buttons = choices("Call", list.map((call) => ({ ...call, label: call.name })), (call) => replaceContent(body, render(call)));
  const isGrouped = nodes.some((group) => group.nodes > 1);
  return card("By node", element("p", {}, firstNode), buttons, body, callsLegend(),
    remark(`All rows have one scale.${isGrouped ? " A row of several nodes shows their mean." : ""}`));
}

function callsSection(data) {
  if (!data.calls) return null;
  const { list, count, nodes } = data.calls;
  const rows = list.map((call) => {
    const counts = unpackAmounts(call.counts);
    return { ...call, counts, top: greatest(counts) };
  });
  const extent = count > list.length ? `The ${list.length} most frequent of ${formatCount(count, "kind")} of call. ` : "";
  return section("calls", "Calls over time",
    card(null, callsChart(data, "Calls over time", rows), callsLegend(), remark(`${extent}Each row has its own scale.`)),
    nodes.length > 1 && callsByNodeCard(data));
}
