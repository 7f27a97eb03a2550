// The whole fleet: its figures, its rankings, the trend and the slow targets.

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
  const pair = (...cards) => element("div", { class: "pair" }, cards);
  const densities = [densityCard("volume", density.bytes, formatBytes), densityCard("processes", density.processes, formatCount)];
  return [
    fleetFigures(stats),
    stats.warnings.map((warning) => remark(`Note: ${warning}.`)),
    isDiagnosed && [partiesSection(view, stats), changesCard(view, stats), unexplainedCard(view, stats)],
    isDiagnosed && [pair(verdictsCard(stats), trendCard(stats)), pair(budgetCard(view, stats), patternsCard(view, stats)), pathsCard(stats)],
    !isDiagnosed && trendCard(stats),
    pair(densities),
    isDiagnosed && pair(ratesCard(stats), targetsCard(stats)),
    badLogsCard(stats),
  ];
}

function fleetFigures(stats) {
  const shareOf = (part, whole, words) => whole > 0 && `${formatShare(part / whole)} of ${words}`;
  const leaderNote = (share, note) => withLeader(note, mostlyFrom(share, stats, false));
  const isDiagnosed = stats.diagnosed_jobs > 0;
  return card(null, figures([
    ["Jobs counted", formatCount(stats.jobs), stats.first_day && `${stats.first_day} to ${stats.last_day}`],
    ["Data moved", formatBytes(stats.bytes)],
    stats.rank_hours > 0 && ["Rank-hours in I/O", formatHours(stats.io_rank_hours), shareOf(stats.io_rank_hours, stats.rank_hours, "the run time")],
    isDiagnosed && ["Rank-hours to save", formatHours(stats.recoverable_rank_hours), leaderNote(stats.recoverable, savingRange(stats))],
    isDiagnosed && stats.recoverable_node_hours !== null && ["Node-hours to save", formatHours(stats.recoverable_node_hours)],
    isDiagnosed && ["Rank-hours unexplained", formatHours(stats.unexplained_rank_hours), leaderNote(stats.unexplained_time, `in ${formatCount(stats.unexplained_jobs, "job")}`)],
    isDiagnosed && ["Jobs worth changing", formatCount(stats.costly_jobs), `of ${formatCount(stats.recoverable.users, "user")}`],
  ]));
}

function trendCard({ trends, period, diagnosed_jobs: diagnosed }) {
  if (trends.length === 0) return null;
  const hours = { unit: countUnit };
  const measures = [
    diagnosed > 0 && { label: "Rank-hours", quantity: hours, all: "io_rank_hours", part: "recoverable_rank_hours", names: ["in I/O", "to save"], format: formatHours },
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

function badLogsCard({ bad_logs: bad }) {
  return bad.length > 0 && card("Logs that could not be read", plainTable(["Kind", "Logs"], bad.map(({ kind, logs }) => [kind, formatCount(logs)]), 1));
}
