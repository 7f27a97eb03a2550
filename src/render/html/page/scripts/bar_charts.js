// Charts of upright columns, of stacked rows and of strips over time. A series has a `key` for its colour, a `label` and `values`.

/** The series stand side by side, or with `overlaid` each in front of the one before. */
function columnChart({ label, names, series, quantity, axisTitles = {}, overlaid = false, mean, describe }) {
  function draw(width) {
    const area = { x: 62, y: 26, width: width - 66, height: 160 };
    const bottom = area.y + area.height;
    const axis = valueAxis(area, greatest(series.flatMap(({ values }) => values)) || 1, quantity);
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
      mean > 0 && gridLine(area.x, meanY, area.x + area.width, meanY, "mean"),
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

/**
 * A strip for each row: its `name`, its `note(room)` in so many characters, and its `series` up to `top`. The `bins`
 * cover `seconds` of an axis that is `axisSeconds` long and lies at `span(width)`.
 */
function stripChart({ label, rows, bins, seconds, axisSeconds = seconds, span, describe }) {
  const ROW = 46;
  function draw(width) {
    const whole = { ...span(width), y: 0, height: rows.length * ROW };
    const area = { ...whole, width: (whole.width * seconds) / axisSeconds };
    const step = area.width / bins;
    const strips = rows.map(({ name, note, series, top, leastHeight = 0 }, row) => {
      const strip = { ...whole, y: row * ROW + 17, height: ROW - 19 };
      const ground = strip.y + strip.height;
      const bar = (value, bin) => (value > 0 ? `M${area.x + bin * step} ${ground}v${-Math.max(leastHeight, (value / top) * strip.height)}h${step}V${ground}z` : "");
      const title = fitted(name, whole.width / 2);
      return [
        text(title, whole.x, strip.y - 4, "start", "name"),
        text(note(whole.width / CHARACTER_WIDTH - title.length - 3), whole.x + whole.width, strip.y - 4, "end"),
        shape("rect", { class: "ground", ...strip }),
        present(series).map(({ key, values }) => shape("path", { class: `mark cells ${key}`, d: values.map(bar).join("") })),
      ];
    });
    return { area, shapes: [strips, timeAxis(whole, axisSeconds)], height: whole.height + 22 };
  }
  return chart({ label, columns: bins, rows: rows.length, draw, describe });
}
