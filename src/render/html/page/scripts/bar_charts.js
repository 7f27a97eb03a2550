// Charts of upright columns and of stacked rows. A series has a `key` for its colour, a `label` and `values`.

/** The series stand side by side, or with `overlaid` each in front of the one before. */
function columnChart({ label, names, series, quantity, axisTitles, overlaid = false, mean, describe }) {
  function draw(width) {
    const area = { x: 62, y: 26, width: width - 66, height: 160 };
    const bottom = area.y + area.height;
    const axis = valueAxis(area, greatest(series.flatMap(({ values }) => values)), quantity);
    const slot = area.width / names.length;
    const used = Math.min(slot > 4 ? slot * 0.76 : slot, 64);
    const barWidth = overlaid ? used : used / series.length;
    const bars = series.map(({ key, values }, position) =>
      values.map((value, index) => {
        const height = value > 0 ? Math.max(1, axis.heightOf(value)) : 0;
        const x = area.x + index * slot + (slot - used) / 2 + (overlaid ? 0 : position * barWidth);
        return mark(key, x, bottom - height, Math.max(1, barWidth), height);
      }));
    const meanY = bottom - axis.heightOf(mean);
    const shapes = [
      axis.shapes,
      shape("g", { class: "cells" }, bars),
      mean > 0 && shape("line", { class: "mean", x1: area.x, x2: area.x + area.width, y1: meanY, y2: meanY }),
      nameAxis(area, names.map(axisName)),
      text(axisTitles.y, 0, 11),
      text(axisTitles.x, area.x + area.width / 2, bottom + 34, "middle"),
    ];
    return { area, shapes, height: bottom + 40 };
  }
  return [chart({ label, columns: names.length, draw, describe }), legend([series, mean > 0 && { key: "mean", label: "Mean" }])];
}

/** One bar of seconds for each name, made of the series' parts. The full width is `whole`, or else the longest bar. */
function stackedTimeChart({ label, names, series, whole, describe }) {
  const rowHeight = 36;
  const totals = names.map((_, index) => sum(series.map(({ values }) => values[index])));
  function draw(width) {
    const area = { x: 0, y: 0, width, height: names.length * rowHeight };
    const scale = width / (whole ?? greatest(totals));
    const shapes = names.map((name, index) => {
      const y = index * rowHeight;
      let end = 0;
      const parts = series.map(({ key, values }) => {
        const start = end;
        end += values[index] * scale;
        return mark(key, start, y + 20, end - start, 10);
      });
      const ground = shape("rect", { class: "ground", y: y + 20, width, height: 10 });
      return [text(fitted(name, width - 130), 0, y + 15, "start", "name"), text(formatSeconds(totals[index]), width, y + 15, "end"), ground, parts];
    });
    return { area, shapes, height: area.height };
  }
  const describeRow = (_, row) => ({
    title: names[row],
    lines: [...series.map(({ label: name, values }) => values[row] > 0 && [name, formatSeconds(values[row])]), ...(describe?.(row) ?? [])],
  });
  return [chart({ label, rows: names.length, draw, describe: describeRow }), legend(series.filter(({ values }) => sum(values) > 0))];
}
