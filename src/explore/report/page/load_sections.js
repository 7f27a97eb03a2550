// How evenly the work falls on ranks and on storage targets.

function loadMeasures(bars) {
  return [
    { label: "Time in I/O", quantity: SECONDS, key: "seconds", mostKey: "mostSeconds" },
    { label: "Bytes moved", quantity: BYTES, key: "bytes", mostKey: "mostBytes" },
  ].filter(({ key }) => bars.some((bar) => bar[key] > 0));
}

function describePeak(name, most, mean, quantity) {
  const factor = most / mean;
  return element("p", {}, `The most is ${quantity.format(most)} (${name}), ${factor.toFixed(factor < 9.995 ? 2 : 0)}× the mean of the bars.`);
}

function balanceChart(bars, measures, { label, quantity, key, mostKey }) {
  const values = bars.map((bar) => bar[key]);
  const peaks = bars.map((bar) => Math.max(bar[key], bar[mostKey]));
  const isGrouped = bars.some((bar) => measures.some((measure) => bar[measure.mostKey] > bar[measure.key]));
  const series = present([
    isGrouped && { key: "neutral", label: "Greatest in the group", values: peaks },
    { key: "heat-3", label: isGrouped ? "Mean of the group" : label, values },
  ]);
  const describe = (index) => ({
    title: bars[index].name,
    lines: measures.flatMap((measure) => [
      [isGrouped ? `${measure.label}, mean` : measure.label, measure.quantity.format(bars[index][measure.key])],
      isGrouped && [`${measure.label}, greatest`, measure.quantity.format(bars[index][measure.mostKey])],
    ]),
  });
  const names = bars.map(({ name }) => name);
  const mean = sum(values) / values.length;
  const axisTitles = { x: "Processes, in rank order", y: `${label} per process` };
  return [
    columnChart({ label: `${label} by process`, names, series, quantity, axisTitles, overlaid: true, mean, describe }),
    describePeak(names[peaks.indexOf(greatest(peaks))], greatest(peaks), mean, quantity),
  ];
}

function balanceSection({ balance }) {
  const measures = loadMeasures(balance);
  const content = measures.length > 0 && balance.length > 1
    ? cardWithMeasures("The load of each rank.", measures, (measure) => balanceChart(balance, measures, measure))
    : remark(balance.length === 1 ? "There is one process, so there is nothing to compare." : "This input does not show the work of single ranks.");
  return section("balance", "Rank balance", content);
}

function targetsChart(targets, measures, { label, quantity, key }) {
  const values = targets.map((target) => target[key]);
  const names = targets.map(({ target }) => `${target}`);
  const describe = (index) => ({
    title: `Target ${names[index]}`,
    lines: [
      ...measures.map((measure) => [measure.label, measure.quantity.format(targets[index][measure.key])]),
      ["Files", targets[index].files.toLocaleString("en-US", { maximumFractionDigits: 2 })],
    ],
  });
  const mean = sum(values) / values.length;
  const series = [{ key: "heat-3", label, values }];
  const axisTitles = { x: "Lustre storage target (OST)", y: `${label} per target` };
  return [
    columnChart({ label: `${label} by storage target`, names, series, quantity, axisTitles, mean, describe }),
    describePeak(`target ${names[values.indexOf(greatest(values))]}`, greatest(values), mean, quantity),
  ];
}

function targetsSection({ targets }) {
  const measures = loadMeasures(targets);
  const content = measures.length > 0
    ? cardWithMeasures("Estimated by splitting each file's load evenly among its targets.", measures, (measure) => targetsChart(targets, measures, measure))
    : remark(targets.length > 0 ? "No work was recorded in the files whose targets are known." : "This input has no Lustre records.");
  return section("targets", "Storage targets", content);
}
