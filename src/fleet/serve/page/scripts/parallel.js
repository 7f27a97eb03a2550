// Parallel coordinates: a line for each job of a cluster's sample, and a brush on each axis.

const AMOUNT_AXES = { log_throughput: "throughput", log_bytes: "volume", log_runtime: "run time", log_requests: "requests", log_processes: "ranks", log_files: "files" };
const SHARE_AXES = {
  bytes_read_share: "bytes read",
  read_only_bytes_share: "read-only bytes",
  write_only_bytes_share: "write-only bytes",
  unique_files_share: "one-rank files",
  consec_writes_share: "consec. writes",
  file_not_aligned_share: "unaligned requests",
};

function passesBrushes(view, job, brushes) {
  return [...brushes].every(([name, [low, high]]) => {
    const value = job.values[view.axes.get(name).place];
    return value >= low && value <= high;
  });
}

/** `brushes` maps an axis's name to its range; `brushed()` is called once a drag has changed it. */
function parallelPlot(view, cluster, titles, { brushes, colourOf, brushed }) {
  const axes = present(Object.keys(titles).map((name) => view.axes.get(name)));
  const [top, bottom] = [44, 174];
  const rangeOf = (axis) => (axis.isShare ? [0, 1] : cluster.ranges[axis.place]);

  const brushArea = (axis, x) => {
    const [y, valueAt] = [scale(rangeOf(axis), [bottom, top]), scale([bottom, top], rangeOf(axis))];
    const band = shape("rect", { class: "brush", x: x - 7, width: 14 });
    const cover = (from, to) => fill(band, { y: Math.min(from, to), height: Math.abs(to - from) }, []);
    if (brushes.has(axis.name)) cover(...brushes.get(axis.name).map((value) => y(clamp(value, ...rangeOf(axis)))));
    let start = null;
    const at = (event) => clamp(event.clientY - event.target.ownerSVGElement.getBoundingClientRect().top, top, bottom);
    // Rounding must not lose the jobs that lie on an end of the axis.
    const widened = ([low, high]) => [low - 1e-5, high + 1e-5].map((bound) => Number(bound.toFixed(6)));
    const finish = (event) => {
      if (start === null) return;
      if (Math.abs(at(event) - start) < 3) brushes.delete(axis.name);
      else brushes.set(axis.name, widened(extent([start, at(event)].map(valueAt))));
      start = null;
      brushed();
    };
    return [band, shape("rect", {
      class: "handle", "data-axis": axis.name, x: x - 10, y: top - 8, width: 20, height: bottom - top + 16,
      pointerdown: (event) => {
        start = at(event);
        event.target.setPointerCapture(event.pointerId);
      },
      pointermove: (event) => start !== null && cover(start, at(event)),
      pointerup: finish,
    })];
  };

  return drawing("Parallel coordinates", (width) => {
    const x = scale([0, axes.length - 1], [32, width - 28]);
    const heights = axes.map((axis) => scale(rangeOf(axis), [bottom, top]));
    const line = (job, isIn) => shape("polyline", {
      class: isIn ? `job ${colourOf(job)}` : "job out",
      points: axes.map((axis, index) => `${x(index).toFixed(1)},${heights[index](job.values[axis.place]).toFixed(1)}`).join(" "),
      ...(isIn && jobMark(view, job, () => axes.map((axis) => [axis.meaning, axis.format(job.values[axis.place])]))),
    });
    const lines = [false, true].map((isIn) => cluster.sample.filter((job) => passesBrushes(view, job, brushes) === isIn).map((job) => line(job, isIn)));
    const frames = axes.map((axis, index) => [
      gridLine(x(index), top, x(index), bottom, "axis"),
      titles[axis.name].split(" ").map((word, row, words) => text(word, x(index), 23 - 12 * (words.length - 1 - row), "middle", "title")),
      text(axis.format(rangeOf(axis)[1]), x(index), top - 7, "middle", "end"),
      text(axis.format(rangeOf(axis)[0]), x(index), bottom + 14, "middle", "end"),
      brushArea(axis, x(index)),
    ]);
    return { height: bottom + 20, shapes: [lines, frames] };
  });
}
