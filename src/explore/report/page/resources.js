// The load of the job's nodes, on the heatmap's time axis.

const RESOURCE_FORMATS = {
  share: formatShare,
  bytes: formatBytes,
  bytes_per_second: (rate) => `${formatBytes(rate)}/s`,
  per_second: (rate) => `${formatCount(rate)}/s`,
};

function resourceChart({ heat, resources, workload }) {
  const periods = resources[0].mean.length;
  const step = workload.runtime / periods;
  const axisSeconds = heat ? heat.bins * heat.binSeconds : workload.runtime;
  const differ = resources.some(({ mean, most }) => most.some((value, bin) => value > mean[bin] * 1.01));
  const rows = resources.map(({ name, unit, mean, most }) => {
    const peak = greatest(most.map((value) => value ?? 0));
    const series = [differ && { key: "heat-1", values: most }, { key: "heat-3", values: mean }];
    return { name, note: () => `up to ${RESOURCE_FORMATS[unit](peak)}`, top: unit === "share" ? 1 : peak, series };
  });

  function describe(bin, row) {
    const { name, unit, mean, most } = resources[row];
    const shown = (value) => (value === null ? "not sampled" : RESOURCE_FORMATS[unit](value));
    return {
      title: `${formatMoment(bin * step, step)} to ${formatMoment((bin + 1) * step, step)}`,
      lines: [[name, shown(mean[bin])], differ && ["On the busiest node", shown(most[bin])]],
    };
  }

  return [
    stripChart({ label: "The load of the nodes over time", rows, bins: periods, seconds: workload.runtime, axisSeconds, span: (width) => timeSpan(heat, width), describe }),
    legend([{ key: "heat-3", label: differ ? "Mean of the nodes" : "Load" }, differ && { key: "heat-1", label: "Busiest node" }]),
  ];
}

function resourcesCard(data) {
  return data.resources.length > 0 && data.workload.runtime > 0 &&
    card("Load of the nodes", resourceChart(data), remark("Of the whole nodes, with any other jobs on them. What stayed at zero is left out."));
}
