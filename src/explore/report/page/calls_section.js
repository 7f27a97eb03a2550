// How often each call is made over time, on each node.

function callsChart({ heat, calls: { binSeconds, bins } }, label, rows) {
  const strips = rows.map(({ name, when, total, counts, top }) => {
    const words = `${when ? `${when} · ` : ""}${formatCount(total, "call")}`;
    const note = (room) => (words.length < room ? words : formatCount(total, "call"));
    return { name, note, top, leastHeight: 1.5, series: [{ key: "heat-3", values: counts }] };
  });

  function describe(bin, row) {
    const { name, when, counts, nodes } = rows[row];
    return {
      title: `${name}, ${formatMoment(bin * binSeconds, binSeconds)} to ${formatMoment((bin + 1) * binSeconds, binSeconds)}`,
      lines: [[nodes > 1 ? "Calls, mean of the nodes" : "Calls", formatCount(counts[bin])], when && ["In the whole run", when]],
    };
  }

  return stripChart({ label, rows: strips, bins, seconds: bins * binSeconds, span: (width) => timeSpan(heat, width), describe });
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
