// Amounts in words, as base/units.cpp writes them.

function formatBytes(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let unit = 0;
  while (bytes >= 1023.5 && unit + 1 < units.length) {
    bytes /= 1024;
    unit += 1;
  }
  const isWhole = unit === 0 || bytes >= 99.95 || Math.abs(bytes - Math.round(bytes)) < 0.05;
  return `${bytes.toFixed(isWhole ? 0 : 1)} ${units[unit]}`;
}

function formatSeconds(seconds) {
  if (seconds <= 0) return "0 s";
  if (seconds < 0.00095) return "under 1 ms";
  if (seconds < 0.0995) return `${(seconds * 1000).toFixed(0)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(seconds < 0.995 ? 2 : 1)} s`;
  const inHours = seconds >= 3599.5;
  const smallUnits = Math.round(inHours ? seconds / 60 : seconds);
  const large = `${Math.floor(smallUnits / 60)} ${inHours ? "h" : "min"}`;
  return smallUnits % 60 === 0 ? large : `${large} ${smallUnits % 60} ${inHours ? "min" : "s"}`;
}

/** Also tells apart times below a millisecond, which a scale must. */
function formatFineSeconds(seconds) {
  return seconds > 0 && seconds < 0.01 ? formatIn(timeUnit(seconds), seconds, 2) : formatSeconds(seconds);
}

/** A time since the start, exact enough to tell it from one that is `step` later. */
function formatMoment(seconds, step) {
  const digits = clamp(Math.ceil(-Math.log10(step)) + 1, 0, 9);
  return `${seconds.toLocaleString("en-US", { maximumFractionDigits: digits })} s`;
}

function formatCount(count, noun) {
  const number = Math.round(count).toLocaleString("en-US");
  if (!noun) return number;
  return `${number} ${number === "1" ? noun : plural(noun)}`;
}

function plural(noun) {
  return noun.endsWith("s") ? `${noun}es` : noun.endsWith("ly") ? `${noun.slice(0, -1)}ies` : `${noun}s`;
}

function formatShare(share) {
  if (share > 0 && share < 0.0005) return "under 0.1%";
  return `${(share * 100).toFixed(share > 0 && share < 0.0195 ? 1 : 0)}%`;
}

function formatIn([size, suffix], value, digits = 4) {
  return value === 0 ? "0" : Number((value / size).toPrecision(digits)).toLocaleString("en-US") + suffix;
}

// Each of these picks [size, suffix] for an axis that ends at `most`.

function timeUnit(most) {
  return largestUnit([[1e-6, " µs"], [1e-3, " ms"], [1, " s"], [60, " min", 300], [3600, " h", 18000]], most);
}

function byteUnit(most) {
  return largestUnit([" B", " KiB", " MiB", " GiB", " TiB", " PiB"].map((name, power) => [1024 ** power, name]), most);
}

function countUnit(most) {
  return largestUnit([[1, ""], [1e6, " M"], [1e9, " G"], [1e12, " T"]], most);
}

function largestUnit(units, most) {
  return units.filter(([size, , from = size]) => most >= from).pop() ?? units[0];
}

const SECONDS = { format: formatFineSeconds, unit: timeUnit };
const BYTES = { format: formatBytes, unit: byteUnit };
const COUNT = { format: formatCount, unit: countUnit, isWhole: true };
