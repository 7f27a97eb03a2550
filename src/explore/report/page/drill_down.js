// One subject in detail, and its calls seen through the other views.

function subjectFigures(view, row, { workload, kinds }) {
  const requests = row.readCalls + row.writeCalls;
  const moved = (name, bytes, calls) => bytes + calls > 0 && [name, formatBytes(bytes), calls > 0 && `in ${formatCount(calls, "call")}`];
  return figures([
    row.seconds > 0 && ["Time", formatSeconds(row.seconds), row.slowest > 0 && `${formatSeconds(row.slowest)} on the slowest thread`],
    row.lost > 0 && ["Time lost", formatSeconds(row.lost), row.level > 0 && `severity ${LEVELS[row.level]}`],
    row.calls > 0 && ["Calls", formatCount(row.calls), row.costliestCall && `${workload.isTimed ? "costliest" : "commonest"}: ${row.costliestCall}`],
    moved("Read", row.read, row.readCalls),
    moved("Written", row.written, row.writeCalls),
    requests > 0 && ["Small requests", formatShare(row.small / requests), "at most 100 KiB"],
    requests > 0 && workload.random && ["Random requests", formatShare(row.random / requests), "backward in their file"],
    ...kinds.map(({ key, label }) => row.time[key] > 0 && [`${label}, time`, formatSeconds(row.time[key]), formatShare(row.time[key] / row.seconds)]),
    row.files > 0 && view.name !== "file" && ["Files", formatCount(row.files)],
    row.processes > 0 && view.name !== "process" && ["Processes", formatCount(row.processes)],
  ]);
}

/** A row leads on to its own details if the page holds them. */
function partTable(part, { views, workload }, open) {
  const whole = views.find(({ name }) => name === part.name);
  const columns = columnsFor(part, BRIEF_COLUMNS);
  const cells = (row) => {
    const target = whole?.rows.find(({ name }) => name === row.name);
    return [target ? nameButton(target, () => open(whole, target)) : nameText(row), ...cellsOf(row, columns)];
  };
  const extent = part.count > part.rows.length && element("small", {}, ` the ${part.rows.length} ${workload.isTimed ? "costliest" : "busiest"} of ${formatCount(part.count)}`);
  return [element("h3", {}, part.label, extent), plainTable([capitalised(part.noun), ...columns.map(({ title }) => title)], part.rows.map(cells))];
}

function drillDownDialog(data) {
  const dialog = element("dialog", { "aria-labelledby": "drill-down-title", click: (event) => isOutside(event) && dialog.close() });
  let trail = [];

  function isOutside({ target, clientX, clientY }) {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    return target === dialog && (clientX < left || clientX > right || clientY < top || clientY > bottom);
  }

  function show(steps) {
    trail = steps;
    const { view, row } = trail[trail.length - 1];
    const close = element("button", { class: "button", click: () => dialog.close() }, "Close");
    const back = trail.length > 1 && element("button", { class: "button", click: () => show(trail.slice(0, -1)) }, "Back");
    const goOn = (nextView, nextRow) => show([...trail, { view: nextView, row: nextRow }]);
    replaceContent(dialog,
      element("div", { class: "bar" }, remark(capitalised(view.noun)), element("div", { class: "choices" }, back, close)),
      element("h2", { id: "drill-down-title" }, nameText(row)),
      subjectFigures(view, row, data),
      row.findings.length > 0 && element("p", {}, element("b", {}, "Findings here: "), row.findings.join("; ")),
      row.parts.map((part) => partTable(part, data, goOn)),
      row.parts.length === 0 && remark("This page breaks down only the costliest files, file families, processes and periods."));
    if (!dialog.open) dialog.showModal();
    (back || close).focus();
  }

  return { dialog, open: (view, row) => show([{ view, row }]) };
}
