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

/** Maps one range to another; a range of one value goes to the middle. */
function scale([low, high], [from, to]) {
  return (value) => (high !== low ? from + ((value - low) / (high - low)) * (to - from) : (from + to) / 2);
}

function extent(values) {
  return [Math.min(...values), Math.max(...values)];
}

/** The class of the colour for a share of a range. */
function heat(share) {
  return `heat-${clamp(Math.floor(share * 6), 0, 5)}`;
}

function heatLegend(title, low, high) {
  return element("p", { class: "legend" }, title, element("span", { class: "ramp" }, `${low} `, range(6).map((step) => swatch(`heat-${step}`)), ` ${high}`));
}

/** Cuts a text to a width, keeping its start. */
function shortened(words, width) {
  const characters = [...words];
  const most = Math.max(2, Math.floor(width / 6));
  return characters.length <= most ? words : `${characters.slice(0, most - 1).join("")}…`;
}

function linkButton(label, click) {
  return element("button", { class: "plain link", click }, label);
}

/** A table whose first `words` columns hold text, and the others numbers. */
function wordsTable(words, header, rows) {
  const table = plainTable(header, rows);
  table.querySelectorAll(`tr > :nth-child(-n + ${words})`).forEach((cell) => cell.classList.add("words"));
  return table;
}
