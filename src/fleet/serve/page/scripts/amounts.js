// The fleet's amounts in words, and the axes of the clustering.

const UNKNOWN = "–";
const MIB = 2 ** 20;

function known(value, format) {
  return value === null || value === undefined ? UNKNOWN : format(value);
}

function formatRate(bytes) {
  return `${formatBytes(bytes)}/s`;
}

function formatHours(hours) {
  if (hours > 0 && hours < 0.05) return "under 0.1";
  return hours >= 9.95 || hours === 0 ? formatCount(hours) : hours.toFixed(1);
}

function formatTime(seconds) {
  const date = new Date(seconds * 1000);
  return Number.isNaN(date.getTime()) ? UNKNOWN : date.toISOString().slice(0, 16).replace("T", " ");
}

function formatBrief(count) {
  return count < 1e6 ? formatCount(count) : formatIn(countUnit(count), count, 3);
}

function formatFactor(factor) {
  return `${Number(factor.toPrecision(3))}×`;
}

function nameOf(name) {
  return name ?? "(unnamed)";
}

/** An axis of /api/tree, with its place in a job's values and a way to print them. Logarithms are log10(x + 1). */
function describeAxis({ name, meaning }, place) {
  const isShare = name.endsWith("_share");
  const isBytes = name === "log_bytes" || name.endsWith("_alignment");
  const formats = { log_throughput: (value) => formatRate(value * MIB), log_runtime: formatSeconds };
  const plain = formats[name] ?? (isBytes ? formatBytes : formatBrief);
  return { name, meaning, place, isShare, format: isShare ? formatShare : (value) => plain(10 ** value - 1) };
}

function linkButton(label, click) {
  return element("button", { class: "plain link", click }, label);
}
