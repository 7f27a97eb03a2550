// The load of the job's nodes, on the heatmap's time axis.

const RESOURCE_FORMATS = {
  share: formatShare,
  bytes: formatBytes,
  bytes_per_second: (rate) => `${formatBytes(rate)}/s`,
  per_second: (rate) => `${formatCount(rate)}/s`,
};

/** Steps, with a gap where nothing was sampled. */
function resourceOutline(area, values, width, heightOf) {
  const ground = area.y + area.height;
  return values.map((value, bin) => (value > 0 ? `M${area.x + bin * width} ${ground}v${-heightOf(value)}h${width}V${ground}z` : "")).join("");
}

function resourceChart({ heat, resources, workload }) {
  const ROW = 46;
  const periods = resources[0].mean.length;
  const step = workload.runtime / periods;
  const seconds = heat ? heat.bins * heat.binSeconds : workload.runtime;
  const differ = resources.some(({ mean, most }) => most.some((value, bin) => value > mean[bin] * 1.01));

  function draw(width) {
    const whole = { ...timeSpan(heat, width), y: 0, height: resources.length * ROW };
    const area = { ...whole, width: (whole.width * workload.runtime) / seconds };
    const rows = resources.map(({ name, unit, mean, most }, row) => {
      const top = unit === "share" ? 1 : greatest(most.map((value) => value ?? 0));
      const strip = { ...area, y: row * ROW + 17, height: ROW - 19 };
      const outline = (values) => resourceOutline(strip, values, area.width / periods, (value) => (value / top) * strip.height);
      return [
        text(name, whole.x, strip.y - 4, "start", "name"),
        text(`up to ${RESOURCE_FORMATS[unit](greatest(most.map((value) => value ?? 0)))}`, whole.x + whole.width, strip.y - 4, "end"),
        shape("rect", { class: "ground", ...strip, width: whole.width }),
        differ && shape("path", { class: "mark cells heat-1", d: outline(most) }),
        shape("path", { class: "mark cells heat-3", d: outline(mean) }),
      ];
    });
    return { area, shapes: [rows, timeAxis(whole, seconds)], height: whole.height + 22 };
  }

  function describe(bin, row) {
    const { name, unit, mean, most } = resources[row];
    const shown = (value) => (value === null ? "not sampled" : RESOURCE_FORMATS[unit](value));
    return {
      title: `${formatMoment(bin * step, step)} to ${formatMoment((bin + 1) * step, step)}`,
      lines: [[name, shown(mean[bin])], differ && ["On the busiest node", shown(most[bin])]],
    };
  }

  return [
    chart({ label: "The load of the nodes over time", columns: periods, rows: resources.length, draw, describe }),
    legend([{ key: "heat-3", label: differ ? "Mean of the nodes" : "Load" }, differ && { key: "heat-1", label: "Busiest node" }]),
  ];
}

function resourcesCard(data) {
  return data.resources.length > 0 && data.workload.runtime > 0 &&
    card("Load of the nodes", resourceChart(data), remark("Of the whole nodes, with any other jobs on them. What stayed at zero is left out."));
}
