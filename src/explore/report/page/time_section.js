// Where the time goes: by kind of call, by file, and beside computation.

function workloadFigures({ workload }) {
  const { runtime, slowest, calls, reads, writes, random, files, sharedFiles } = workload;
  const requests = reads.calls + writes.calls;
  const moved = (name, work, noun) => [name, formatBytes(work.bytes), work.calls > 0 && `in ${formatCount(work.calls, noun)}`];
  return figures([
    runtime !== null && ["Run time", formatSeconds(runtime)],
    slowest > 0 && ["I/O, slowest thread", formatSeconds(slowest), slowest <= runtime && `${formatShare(slowest / runtime)} of the run`],
    moved("Read", reads, "call"),
    moved("Written", writes, "call"),
    calls > 0 && ["Calls", formatCount(calls), random && requests > 0 && `${formatShare(random.calls / requests)} of requests random`],
    files > 0 && ["Files", formatCount(files), `${formatCount(sharedFiles)} shared`],
  ], "card");
}

function kindsCard({ workload, kinds }, total) {
  const describe = (row) => {
    const { calls, bytes, seconds } = workload[kinds[row].key];
    return [
      ["Share of I/O time", formatShare(seconds / total)],
      ["Calls", formatCount(calls)],
      calls > 0 && ["Mean per call", formatFineSeconds(seconds / calls)],
      bytes > 0 && ["Moved", formatBytes(bytes)],
    ];
  };
  const series = kinds.map((kind) => ({ ...kind, values: kinds.map(({ key }) => (key === kind.key ? workload[key].seconds : 0)) }));
  const names = kinds.map(({ label, key }) => `${label}, ${formatShare(workload[key].seconds / total)}`);
  return card("By kind of call",
    stackedTimeChart({ label: "Time by kind of call", names, series, whole: total, describe }),
    !workload.syncs && remark(workload.metadata ? "This input counts the time of syncs as writing." : "This input cannot show syncs and metadata calls."));
}

function costliestCard({ views, kinds }) {
  const view = ["family", "file"].map((name) => views.find((one) => one.name === name)).find(Boolean);
  const rows = (view?.rows ?? []).filter((row) => row.seconds > 0).sort((a, b) => b.seconds - a.seconds).slice(0, 6);
  if (rows.length === 0) return null;
  const series = kinds.map((kind) => ({ ...kind, values: rows.map((row) => row.time[kind.key]) }));
  const describe = (index) => [["Calls", formatCount(rows[index].calls)], ["Moved", formatBytes(rows[index].read + rows[index].written)]];
  return card(`By ${view.noun}`,
    stackedTimeChart({ label: `Time by ${view.noun}`, names: rows.map((row) => row.name), series, describe }),
    view.count > rows.length && remark(`The ${rows.length} costliest of ${formatCount(view.count, view.noun)}.`));
}

function overlapCard({ overlap }) {
  if (!overlap || overlap.io <= 0) return null;
  const hidden = Math.max(0, overlap.io - overlap.unoverlapped);
  const series = [
    { key: "metadata", label: "I/O and computation at once", values: [hidden, hidden] },
    { key: "late", label: "I/O alone", values: [overlap.unoverlapped, 0] },
    { key: "neutral", label: "Computation alone", values: [0, Math.max(0, overlap.compute - hidden)] },
  ];
  const summary = `Computation hides ${formatShare(hidden / overlap.io)} of the time with I/O. ` +
    `The process that waits longest has ${formatSeconds(overlap.slowestUnoverlapped)} of I/O alone.`;
  return card("Overlap with computation",
    element("p", {}, summary),
    stackedTimeChart({ label: "Overlap of I/O and computation", names: ["I/O, all processes", "Computation, all processes"], series }));
}

function timeSection(data) {
  const works = data.kinds.map(({ key }) => data.workload[key]);
  const total = sum(works.map(({ seconds }) => seconds));
  const hasWork = works.some(({ calls, bytes }) => calls > 0 || bytes > 0);
  const charts = total > 0
    ? [element("div", { class: "pair" }, kindsCard(data, total), costliestCard(data)), remark("The bars' times are summed over all threads.")]
    : remark(hasWork ? "This input does not show how long the calls took." : "There are no calls to show.");
  return section("time", "Where the time goes", hasWork && workloadFigures(data), charts, overlapCard(data));
}
