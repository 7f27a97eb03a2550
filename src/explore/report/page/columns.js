// The columns of the tables of files, processes and other subjects.

const BRIEF_COLUMNS = [
  { title: "Time", key: "seconds", format: formatSeconds },
  { title: "Time lost", key: "lost", format: formatSeconds },
  { title: "Calls", key: "calls", format: formatCount },
  { title: "Read", key: "read", format: formatBytes },
  { title: "Written", key: "written", format: formatBytes },
];

const ALL_COLUMNS = [
  ...BRIEF_COLUMNS,
  { title: "Files", key: "files", format: formatCount, notIn: "file" },
  { title: "Processes", key: "processes", format: formatCount, notIn: "process" },
  { title: "Severity", key: "level", format: levelText },
];

function levelText(level) {
  return element("span", { class: level >= LEVELS.indexOf("high") ? "serious" : level === 0 ? "quiet" : undefined }, LEVELS[level]);
}

/** A column of nothing but zeros is left out: it says nothing, or stands for what the input cannot show. */
function columnsFor(view, columns) {
  return columns.filter(({ key, notIn }) => notIn !== view.name && view.rows.some((row) => row[key] > 0));
}

function cellsOf(row, columns) {
  return columns.map(({ key, format }) => format(row[key]));
}

function nameText(row) {
  return [row.folder && element("span", { class: "folder" }, row.folder), row.base || (!row.folder && "(no name)")];
}

function nameButton(row, open) {
  return element("button", { class: `plain link${row.parts.length > 0 ? " has-parts" : ""}`, "aria-haspopup": "dialog", click: open }, nameText(row));
}
