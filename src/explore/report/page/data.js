// Unpacks what chart_data.cpp and table_data.cpp wrote.

const KINDS = [
  { key: "reads", label: "Reads" },
  { key: "writes", label: "Writes" },
  { key: "syncs", label: "Syncs" },
  { key: "metadata", label: "Metadata" },
];

const LEVELS = ["none", "trivial", "very low", "low", "medium", "high", "very high", "critical"];

const VIEW_NOUNS = new Map([
  ...["file", "process", "thread", "folder", "node", "application", "layer"].map((name) => [name, name]),
  ["time", "period"],
  ["family", "file family"],
  ["call", "call type"],
]);

function unpackAmounts(text) {
  const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  return range(text.length / 3).map((index) => {
    const code = [0, 1, 2].reduce((high, digit) => high * 64 + alphabet.indexOf(text[3 * index + digit]), 0);
    return code === 0 ? 0 : 2 ** (code / 2048 - 64);
  });
}

/** The rows of a drill-down end after `lost`. */
function unpackRow(cells, texts) {
  const [folder, base, reads, writes, syncs, metadata, calls, read, written, lost, ...further] = cells;
  const [readCalls, writeCalls, small, random, slowest, files, processes, call, level, findings = [], parts = []] = further;
  return {
    name: texts[folder] + texts[base],
    folder: texts[folder],
    base: texts[base],
    time: { reads, writes, syncs, metadata },
    seconds: reads + writes + syncs + metadata,
    calls, read, written, lost, readCalls, writeCalls, small, random, slowest, files, processes, level,
    costliestCall: texts[call],
    findings: findings.map((title) => texts[title]),
    parts: parts.map((view) => unpackView(view, texts)),
  };
}

function unpackView(view, texts) {
  const name = texts[view.name];
  const noun = VIEW_NOUNS.get(name);
  return {
    name,
    noun: noun ?? "group",
    label: noun ? capitalised(plural(noun)) : name,
    count: view.count,
    rows: view.rows.map((cells) => unpackRow(cells, texts)),
  };
}

function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function readData() {
  const data = JSON.parse(document.getElementById("data").textContent);
  data.views = data.views.map((view) => unpackView(view, data.texts));
  data.kinds = KINDS.filter(({ key }) => data.workload[key]);
  for (const key of ["read", "written", "seconds"]) {
    if (data.heat?.[key]) data.heat[key] = unpackAmounts(data.heat[key]);
  }
  return data;
}
