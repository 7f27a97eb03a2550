// The heatmap, and the phases and stragglers in figures.

function heatMeasures({ read, written, seconds }) {
  const hasAny = (values) => values && greatest(values) > 0;
  return present([
    hasAny(read) && hasAny(written) && { label: "Bytes moved", quantity: BYTES, values: read.map((bytes, cell) => bytes + written[cell]) },
    hasAny(read) && { label: "Bytes read", quantity: BYTES, values: read },
    hasAny(written) && { label: "Bytes written", quantity: BYTES, values: written },
    hasAny(seconds) && { label: "Time in I/O", quantity: SECONDS, values: seconds },
  ]);
}

function describePhases({ count, period }) {
  if (count === 0) return "";
  return `${formatCount(count, "phase")} of I/O${period === null ? "" : `, one every ${formatSeconds(period)}`}.`;
}

function phasesCard({ count, list }) {
  const shown = list.slice(0, 10);
  const row = ({ start, end, read, written, processes }, index) =>
    [`${index + 1}`, formatFineSeconds(start), formatFineSeconds(end - start), formatBytes(read), formatBytes(written), formatCount(processes)];
  return count > 1 && card("Phases",
    plainTable(["Phase", "Start", "Length", "Read", "Written", "Processes"], shown.map(row)),
    count > shown.length && remark(`The first ${shown.length} of ${formatCount(count)}.`),
    count > list.length && remark(`The heatmap marks the first ${formatCount(list.length)}.`));
}

function stragglersCard({ stragglers }) {
  const row = ({ name, phases, late }) => [name, formatCount(phases), formatSeconds(late)];
  return stragglers.length > 0 && card("Stragglers",
    plainTable(["Process", "Phases", "Total delay"], stragglers.map(row)),
    remark("These were still busy when most others had finished a phase."));
}

function timelineSection(data) {
  const measures = data.heat ? heatMeasures(data.heat) : [];
  const picture = measures.length > 0
    ? cardWithMeasures(describePhases(data.phases), measures, (measure) => [
      heatmap(data, measure),
      !data.heat.seconds && remark("This input shows when bytes moved, but not how long each period's calls took."),
    ])
    : remark(data.heat ? "No I/O was recorded in any period." : "This input does not show when the I/O happened.");
  return section("timeline", "Ranks over time", picture, resourcesCard(data),
    element("div", { class: "pair" }, phasesCard(data.phases), stragglersCard(data.phases)));
}
