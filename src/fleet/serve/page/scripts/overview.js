// The whole fleet: its figures, whom to talk to, the patterns, the trend and the slow targets.

/** The server counts in rank-seconds and node-seconds, and the page in hours. */
function inHours(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(inHours);
  const convert = ([key, inner]) => (/(rank|node)_seconds$/.test(key) ? [key.replace(/seconds$/, "hours"), inner === null ? null : inner / 3600] : [key, inHours(inner)]);
  return Object.fromEntries(Object.entries(value).map(convert));
}

function overviewPage(view, { stats: inSeconds, density }) {
  const stats = inHours(inSeconds);
  const isDiagnosed = stats.diagnosed_jobs > 0;
  const densities = [densityCard("volume", density.bytes, formatBytes), densityCard("processes", density.processes, formatCount)];
  return [
    fleetFigures(stats),
    stats.warnings.map((warning) => remark(`Note: ${warning}.`)),
    isDiagnosed && [partiesSection(view, stats), element("div", { class: "pair" }, patternsCard(view, stats), trendCard(stats))],
    !isDiagnosed && trendCard(stats),
    element("div", { class: "pair" }, densities),
    element("div", { class: "pair" }, isDiagnosed && targetsCard(stats), card("Which jobs the figures count", cleaningTable(stats.cleaning), badLogs(stats))),
  ];
}

function fleetFigures(stats) {
  const shareOf = (part, whole, words) => whole > 0 && `${formatShare(part / whole)} of ${words}`;
  const isDiagnosed = stats.diagnosed_jobs > 0;
  return card(null, figures([
    ["Jobs counted", formatCount(stats.jobs), stats.first_day && `${stats.first_day} to ${stats.last_day}`],
    ["Data moved", formatBytes(stats.bytes)],
    stats.rank_hours > 0 && ["Rank-hours in I/O", formatHours(stats.io_rank_hours), shareOf(stats.io_rank_hours, stats.rank_hours, "the run time")],
    isDiagnosed && ["Recoverable rank-hours", formatHours(stats.recoverable_rank_hours), shareOf(stats.recoverable_rank_hours, stats.io_rank_hours, "the I/O time, at most")],
    isDiagnosed && stats.recoverable_node_hours !== null && ["Recoverable node-hours", formatHours(stats.recoverable_node_hours), "at most"],
    isDiagnosed && ["Jobs worth changing", formatCount(stats.costly_jobs), shareOf(stats.costly_jobs, stats.diagnosed_jobs, "those diagnosed")],
  ]));
}

function partiesSection(view, stats) {
  const lists = [
    { label: "Conversations", parties: stats.conversations, names: ["user", "application"] },
    { label: "Users", parties: stats.users, names: ["user"] },
    { label: "Applications", parties: stats.applications, names: ["application"] },
    stats.projects?.length > 0 && { label: "Projects", parties: stats.projects, names: ["project"] },
  ];
  const hasNodes = stats.recoverable_node_hours !== null;
  const render = ({ parties, names }) => {
    if (parties.length === 0) return remark("No job has anything worth changing.");
    const row = (party) => [
      ...names.map((name) => (name === "project" || !party[name] ? nameOf(party[name]) : linkButton(party[name], () => view.findJobs({ [name]: party[name] })))),
      party.pattern ? view.patternTitle(party.pattern) : UNKNOWN,
      `${formatCount(party.costly_jobs)} of ${formatCount(party.jobs)}`,
      meter(party.recoverable_rank_hours / parties[0].recoverable_rank_hours, formatHours(party.recoverable_rank_hours)),
      ...(hasNodes ? [known(party.recoverable_node_hours, formatHours)] : []),
      linkButton("Diagnosis", () => view.openJob(party.worst_job)),
    ];
    const titles = names.map((name) => name[0].toUpperCase() + name.slice(1));
    return plainTable(present([titles, "Costliest pattern", "Jobs to change", "Recoverable rank-hours", hasNodes && "Node-hours", "Worst job"]), parties.map(row), names.length + 1);
  };
  const table = cardWithMeasures(element("b", {}, "Whom to talk to"), present(lists), render);
  return fill(table, { id: "parties" }, [remark("Rank-hours are a time multiplied by the job's processes. Recoverable time is an upper bound.")]);
}

function meter(share, label) {
  const bar = element("span", { class: "meter" });
  bar.style.width = `${clamp(share || 0, 0, 1) * 4}rem`;
  return element("span", { class: "metered" }, bar, element("span", {}, label));
}

function patternsCard(view, stats) {
  const row = ([name, pattern]) => [
    element("span", { title: name }, view.patternTitle(name)),
    formatCount(pattern.jobs),
    meter(pattern.share_of_io_time, known(pattern.share_of_io_time, formatShare)),
  ];
  const rows = Object.entries(stats.patterns).map(row);
  if (rows.length === 0) return card("Patterns", remark("No job shows a pattern."));
  return card("Patterns", plainTable(["Pattern", "Jobs", "Share of I/O time"], rows, 1), remark("Patterns in the same files overlap, so the shares do not add up."));
}

function trendCard({ trends, period, diagnosed_jobs: diagnosed }) {
  if (trends.length === 0) return null;
  const hours = { unit: countUnit };
  const measures = [
    diagnosed > 0 && { label: "Rank-hours", quantity: hours, all: "io_rank_hours", part: "recoverable_rank_hours", names: ["in I/O", "recoverable"], format: formatHours },
    { label: "Jobs", quantity: COUNT, all: "jobs", part: diagnosed > 0 && "costly_jobs", names: ["all", "worth changing"], format: formatCount },
    { label: "Data", quantity: BYTES, all: "bytes", names: ["moved"], format: formatBytes },
  ];
  const render = ({ label, quantity, all, part, names, format }) => {
    const fields = present([all, part]);
    const series = fields.map((field, place) => ({ key: ["neutral", "writes"][place], label: names[place], values: trends.map((trend) => trend[field]) }));
    const days = trends.map((trend) => trend.first_day.slice(0, period === "month" ? 7 : 10));
    const describe = (index) => ({ title: `${label} from ${trends[index].first_day}`, lines: fields.map((field, place) => [names[place], format(trends[index][field])]) });
    return columnChart({ label: `${label} by ${period}`, names: days, series, quantity, overlaid: true, describe });
  };
  return cardWithMeasures(element("b", {}, `Trend by ${period}`), present(measures), render);
}

/** Cells are [x, y, jobs], by powers of two. */
function densityCard(name, cells, format) {
  const title = `Throughput against ${name}`;
  if (cells.length === 0) return card(title, remark("No job has both."));
  const [[left, right], [bottom, top], [, most]] = range(3).map((place) => extent(cells.map((cell) => cell[place])));
  const [columns, rows] = [right - left + 1, top - bottom + 1];
  const draw = (width) => {
    const area = { x: 70, y: 8, width: width - 86, height: 220 };
    const x = scale([left, right + 1], [area.x, area.x + area.width]);
    const y = scale([bottom, top + 1], [area.y + area.height, area.y]);
    const powers = (first, count, room) => range(count + 1).map((step) => first + step).filter((power) => power % ([1, 2, 5].find((every) => count / every <= room) ?? 10) === 0);
    const shapes = [
      powers(bottom, rows, 9).map((power) => [gridLine(area.x, y(power), x(right + 1), y(power)), text(formatRate(2 ** power), area.x - 6, y(power) + 4, "end")]),
      powers(left, columns, area.width / 50).map((power) => [gridLine(x(power), area.y, x(power), y(bottom) + 4), text(format(2 ** power), x(power), y(bottom) + 17, "middle")]),
      cells.map(([across, up, jobs]) => mark(`cells ${heat(Math.log(jobs) / Math.log(most + 1))}`, x(across), y(up + 1), area.width / columns, area.height / rows)),
    ];
    return { height: 252, area, shapes };
  };
  const describe = (column, row) => {
    const span = (power, print) => `${print(2 ** power)} to ${print(2 ** (power + 1))}`;
    const jobs = cells.find(([x, y]) => x === left + column && y === top - row)?.[2] ?? 0;
    return { title: formatCount(jobs, "job"), lines: [[name, span(left + column, format)], ["throughput", span(top - row, formatRate)]] };
  };
  return card(title, chart({ label: title, columns, rows, draw, describe }), heatLegend("Jobs in a cell (log scale)", "1", formatCount(most)));
}

function targetsCard({ slow_targets: targets }) {
  const row = (target) => [target.day, target.file_system ?? UNKNOWN, String(target.target), formatCount(target.jobs), formatCount(target.users), formatHours(target.rank_hours)];
  const table = targets.length > 0 && plainTable(["Day", "File system", "Target", "Jobs", "Users", "Rank-hours"], targets.map(row), 2);
  return fill(card("Slow storage targets", table || remark("No target was found slow by several jobs on one day.")), { id: "targets" }, []);
}

function cleaningTable(steps) {
  return plainTable(["Jobs", "Left"], steps.map((step) => [step.kept, formatCount(step.jobs)]), 1);
}

function badLogs({ bad_logs: bad }) {
  return bad.length > 0 && remark(`Logs that could not be read: ${bad.map(({ kind, logs }) => `${formatCount(logs)} ${kind}`).join(", ")}.`);
}
