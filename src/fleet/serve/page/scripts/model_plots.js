// What a cluster's models say: how far they miss, which features matter, and those features against each other.

const ERROR_ROWS = [["constant", "Constant", "neutral"], ["linear", "Linear", "neutral"], ["boosted", "Boosted", "reads"], ["noise_floor", "Noise floor", "metadata"]];

function errorPlot({ errors }) {
  const most = Math.max(1.1, greatest(ERROR_ROWS.map(([name]) => errors[name]?.percentiles[4] ?? 1)));
  return drawing("The models' errors", (width) => {
    const position = scale([0, Math.log(most)], [78, width - 52]);
    const x = (factor) => position(Math.log(factor));
    let last = -Infinity;
    const steps = [1, 1.05, 1.1, 1.2, 1.5, 2, 3, 5, 10, 30, 100, 1000, 10000].filter((factor) => factor <= most && x(factor) - last > 36 && (last = x(factor)));
    const box = ([name, label, colour], row) => {
      const y = 14 + row * 22;
      const title = text(label, 0, y + 4, "start", "name");
      if (!errors[name]) return [title, text("no jobs with equal features", 84, y + 4)];
      const { percentiles, median, jobs } = errors[name];
      const [low, first, middle, third, high] = percentiles.map(x);
      const describe = () => ({ title: `${label}, on ${formatCount(jobs, "job")}`, lines: ["5th", "25th", "50th", "75th", "95th"].map((rank, place) => [`${rank} percentile`, formatFactor(percentiles[place])]) });
      return shape("g", { class: "box", ...hovering(describe) }, title, gridLine(low, y, high, y, "axis"), mark(colour, first, y - 7, Math.max(third - first, 1), 14),
        gridLine(middle, y - 7, middle, y + 7, "median"), text(formatFactor(median), width, y + 4, "end", "name"));
    };
    return { height: 112, shapes: [steps.map((factor) => [gridLine(x(factor), 2, x(factor), 94), text(`${factor}×`, x(factor), 107, "middle")]), ERROR_ROWS.map(box)] };
  });
}

function shapPlot(view, effects, explained) {
  const reach = greatest(explained.flatMap((job) => job.shap.slice(0, effects.length).map(Math.abs))) || 1;
  return drawing("SHAP summary", (width) => {
    const x = scale([-reach, reach], [8, width - 8]);
    const height = effects.length * 38;
    const row = (effect, place) => {
      const axis = view.axes.get(effect.feature);
      const shade = scale(extent(explained.map((job) => job.values[place])), [0, 1]);
      // The golden ratio spreads the dots evenly, and the same way at each drawing.
      const dot = (job, index) => shape("circle", {
        class: `dot ${["low", "middling", "high"][clamp(Math.floor(shade(job.values[place]) * 3), 0, 2)]}`, r: 2,
        cx: x(job.shap[place]).toFixed(1), cy: (place * 38 + 19 + ((index * 0.618) % 1) * 14).toFixed(1),
        ...jobMark(view, job, () => [[axis.meaning, axis.format(job.values[place])], ["its effect on throughput", formatFactor(10 ** job.shap[place])]]),
      });
      const describe = () => ({ title: axis.meaning, lines: [[`from ${axis.format(effect.low)} to ${axis.format(effect.high)}`, `${formatFactor(effect.factor)} the throughput`]] });
      return [
        gridLine(x(0), place * 38 + 16, x(0), place * 38 + 36, "axis"),
        shape("g", { class: "effect", ...hovering(describe) }, text(shortened(axis.meaning, width - 60), 0, place * 38 + 12, "start", "name"), text(formatFactor(effect.factor), width, place * 38 + 12, "end", "name")),
        explained.map(dot),
      ];
    };
    const ends = [text(`← ${formatFactor(10 ** reach)} slower`, 0, height + 14), text(`${formatFactor(10 ** reach)} faster →`, width, height + 14, "end")];
    return { height: height + 18, shapes: [effects.map(row), ends] };
  });
}

function scatterPlot(view, cluster, across, up, brushes) {
  return drawing(`${up.meaning} against ${across.meaning}`, (width) => {
    const [left, right, top, bottom] = [54, width - 6, 22, 132];
    const [xs, ys] = [across, up].map((axis) => cluster.ranges[axis.place]);
    const [x, y, shade] = [scale(xs, [left + 4, right - 4]), scale(ys, [bottom - 4, top + 4]), scale(cluster.ranges[0], [0, 1])];
    const dot = (job) => shape("circle", {
      class: passesBrushes(view, job, brushes) ? `dot ${heat(shade(job.values[0]))}` : "dot out", r: 2.6,
      cx: x(job.values[across.place]).toFixed(1), cy: y(job.values[up.place]).toFixed(1),
      ...jobMark(view, job, () => [view.axes.get("log_throughput"), across, up].map((axis) => [axis.meaning, axis.format(job.values[axis.place])])),
    });
    const shapes = [
      text(shortened(`↑ ${up.meaning}`, width), 0, 13, "start", "title"),
      gridLine(left, top, left, bottom, "axis"), gridLine(left, bottom, right, bottom, "axis"),
      ys.map((value) => text(up.format(value), left - 4, y(value) + 4, "end", "end")),
      text(across.format(xs[0]), left, bottom + 13, "start", "end"), text(across.format(xs[1]), right, bottom + 13, "end", "end"),
      text(shortened(`${across.meaning} →`, right - left - 90), (left + right) / 2, bottom + 14, "middle", "title"),
      cluster.sample.map(dot),
    ];
    return { height: bottom + 22, shapes };
  });
}

/** The three rows of a column that need its model. */
function modelRows(view, cluster, { model, explained, modelled_jobs: modelled, least_jobs: least }, brushes) {
  if (!model) return [remark(`Too few jobs for a model, which needs ${least}.`), null, null];
  const places = range(Math.min(model.shap.length, explained[0]?.shap.length ?? 0)).filter((place) => model.shap[place].clear).slice(0, 5);
  const effects = places.map((place) => model.shap[place]);
  const jobs = explained.map((job) => ({ ...job, values: places.map((place) => job.values[place]), shap: places.map((place) => job.shap[place]) }));
  const errors = [
    element("h4", {}, "How far predicted throughput misses"), errorPlot(model),
    remark(`On held-out jobs${modelled < cluster.jobs ? ` of a sample of ${formatCount(modelled)}` : ""}; 1× is exact. The floor is how far jobs with equal features differ.`),
  ];
  if (effects.length === 0) return [errors, remark("No feature moves their speed by more than chance would."), null];
  const [first, ...others] = effects.slice(0, 3).map((effect) => view.axes.get(effect.feature));
  const speed = view.axes.get("log_throughput");
  return [
    errors,
    [element("h4", {}, "What goes with speed (SHAP)"), shapPlot(view, effects, jobs),
      legend(["low", "middling", "high"].map((key) => ({ key, label: key })), "The feature is"),
      remark("On the right: throughput where the feature is highest over where it is lowest. It does not prove a cause.")],
    [element("h4", {}, "The strongest features"), [...others, speed].slice(0, 2).map((axis) => scatterPlot(view, cluster, first, axis, brushes)),
      heatLegend("Throughput", ...cluster.ranges[0].map(speed.format))],
  ];
}
