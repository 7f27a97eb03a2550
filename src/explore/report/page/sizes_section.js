// Reads and writes by their size.

const SIZE_BOUNDS = ["100 B", "1 KiB", "10 KiB", "100 KiB", "1 MiB", "4 MiB", "10 MiB", "100 MiB", "1 GiB"];
const SMALL_SIZE_BINS = 4;

function describeSizeBin(bin) {
  if (bin === 0) return `Up to ${SIZE_BOUNDS[0]}`;
  return bin < SIZE_BOUNDS.length ? `Over ${SIZE_BOUNDS[bin - 1]}, up to ${SIZE_BOUNDS[bin]}` : `Over ${SIZE_BOUNDS[bin - 1]}`;
}

function sizesCard({ readSizes, writeSizes }) {
  const series = [{ ...KINDS[0], values: readSizes }, { ...KINDS[1], values: writeSizes }].filter(({ values }) => sum(values) > 0);
  if (series.length === 0) return remark("This input shows no sizes of reads or writes.");
  const smallShare = ({ key, values }) => `${formatShare(sum(values.slice(0, SMALL_SIZE_BINS)) / sum(values))} of the ${key}`;
  const describe = (bin) => ({
    title: describeSizeBin(bin),
    lines: series.map(({ label, values }) => [label, `${formatCount(values[bin])} (${formatShare(values[bin] / sum(values))})`]),
  });
  const names = [...SIZE_BOUNDS, "more"];
  return card(null,
    element("p", {}, `${capitalised(series.map(smallShare).join(" and "))} move at most 100 KiB.`),
    columnChart({ label: "Requests by size", names, series, quantity: COUNT, axisTitles: { x: "Request size, up to", y: "Requests" }, describe }));
}

function sizesSection({ workload }) {
  return section("sizes", "Request sizes", sizesCard(workload));
}
