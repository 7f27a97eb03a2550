// Processes by time, with the phases above and the stragglers beside them.

const HEAT_LEVELS = 6;

/** The upper bound of each colour. They fall by an even factor, which suits amounts of any spread. */
function heatBounds(values) {
  const most = greatest(values);
  const least = values.reduce((low, value) => (value > 0 ? Math.min(low, value) : low), most);
  const factor = clamp((most / least) ** (1 / HEAT_LEVELS), 1.25, 4);
  return range(HEAT_LEVELS).map((level) => most / factor ** (HEAT_LEVELS - 1 - level));
}

/** One path for each colour, as 32,768 elements would be slow. The hottest comes last, so that it shows when cells are thin. */
function heatCells(area, heat, values, bounds) {
  const width = area.width / heat.bins;
  const height = area.height / heat.rows.length;
  const outlines = bounds.map(() => []);
  values.forEach((value, index) => {
    if (value <= 0) return;
    const x = area.x + (index % heat.bins) * width;
    const y = area.y + Math.floor(index / heat.bins) * height;
    const shown = Math.max(1, width);
    outlines[bounds.findIndex((bound) => value <= bound)].push(`M${x} ${y}h${shown}v${height}h${-shown}z`);
  });
  return outlines.map((outline, level) => shape("path", { class: `mark cells heat-${level}`, d: outline.join("") }));
}

/** Whether a row, such as "rank 3" or "ranks 0-781", holds a process. */
function rowHolds(row, process) {
  const span = /^ranks (\d+)-(\d+)$/.exec(row);
  const rank = /^rank (\d+)$/.exec(process);
  return span && rank ? Number(span[1]) <= Number(rank[1]) && Number(rank[1]) <= Number(span[2]) : row === process;
}

function phaseMarks(area, phases, seconds) {
  const xOf = (time) => area.x + clamp(time / seconds, 0, 1) * area.width;
  return phases.map(({ start, end }) => mark("metadata", xOf(start), area.y - 12, Math.max(1, xOf(end) - xOf(start)), 7));
}

/** Where time runs, to the right of the rows' names. The charts below the heatmap line up with it. */
function timeSpan(heat, width) {
  const x = heat ? clamp(greatest(heat.rows.map((row) => axisName(row).length)) * CHARACTER_WIDTH, 40, width * 0.3) + 8 : 8;
  return { x, width: width - x - 12 };
}

function heatmap({ heat, phases }, measure) {
  const seconds = heat.bins * heat.binSeconds;
  const bounds = heatBounds(measure.values);
  const lateIn = heat.rows.map((row) => phases.stragglers.filter(({ name }) => rowHolds(row, name)));

  function draw(width) {
    const area = { ...timeSpan(heat, width), y: 18, height: clamp(heat.rows.length * 18, 48, 384) };
    const rowHeight = area.height / heat.rows.length;
    const middleOf = (row) => area.y + (row + 0.5) * rowHeight;
    const every = Math.ceil((rowHeight >= 16 ? 16 : 28) / rowHeight);
    const shapes = [
      shape("rect", { class: "ground", ...area }),
      heatCells(area, heat, measure.values, bounds),
      heat.rows.map((name, row) => row % every === 0 && text(fitted(axisName(name), area.x - 7), area.x - 6, middleOf(row) + 4, "end")),
      lateIn.map((late, row) => late.length > 0 && shape("path", { class: "mark late", d: `M${area.x + area.width + 2} ${middleOf(row)}l8 -4v8z` })),
      phaseMarks(area, phases.list, seconds),
      timeAxis(area, seconds),
      text("Time since the start", area.x + area.width / 2, area.y + area.height + 34, "middle"),
    ];
    return { area, shapes, height: area.y + area.height + 40 };
  }

  function describe(bin, row) {
    const cell = row * heat.bins + bin;
    const middle = (bin + 0.5) * heat.binSeconds;
    const phase = phases.list.findIndex(({ start, end }) => start <= middle && middle <= end);
    const moment = (edge) => formatMoment(edge * heat.binSeconds, heat.binSeconds);
    return {
      title: `${heat.rows[row]}, ${moment(bin)} to ${moment(bin + 1)}`,
      lines: [
        ["Read", formatBytes(heat.read[cell] ?? 0)],
        ["Written", formatBytes(heat.written[cell] ?? 0)],
        heat.seconds && ["Time in I/O", formatFineSeconds(heat.seconds[cell])],
        phase >= 0 && ["Phase", `${phase + 1} of ${formatCount(phases.count)}`],
        ...lateIn[row].map(({ name, late }) => [`Straggler ${name}`, `${formatSeconds(late)} late`]),
      ],
    };
  }

  const colours = bounds.map((bound, level) => ({ key: `heat-${level}`, label: `≤ ${measure.quantity.format(bound)}` }));
  const marks = [phases.list.length > 0 && { key: "metadata", label: "Phase" }, lateIn.some((late) => late.length > 0) && { key: "late", label: "Straggler" }];
  return [
    chart({ label: `${measure.label} by process and time`, columns: heat.bins, rows: heat.rows.length, draw, describe }),
    legend([{ key: "ground", label: "none" }, colours, marks], `${measure.label} per process in ${formatFineSeconds(heat.binSeconds)}:`),
  ];
}
