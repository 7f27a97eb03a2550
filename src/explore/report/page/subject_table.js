// The table of files, or of any other view's subjects, to sort and to search.

const FIRST_ROWS = 20;
const MORE_ROWS = 100;

function sortedRows(rows, key, isAscending) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const order = key === "name" ? (a, b) => compare(a.name, b.name) : (a, b) => a[key] - b[key];
  return [...rows].sort((a, b) => (isAscending ? order(a, b) : order(b, a)));
}

function matchingRows(rows, query) {
  const words = query.toLowerCase().split(/\s+/);
  return rows.filter((row) => words.every((word) => row.name.toLowerCase().includes(word)));
}

function describeRows(view, shown, matching, isSearching) {
  const held = view.rows.length;
  const rows = isSearching ? `${formatCount(matching)} of ${formatCount(held, view.noun)} match` : formatCount(held, view.noun);
  return `${rows}${shown < matching ? `; the first ${formatCount(shown)} are shown` : ""}.` +
    (held < view.count ? ` This page holds only the costliest of all ${formatCount(view.count)}.` : "");
}

/** Returns the table's `parts`, and a function to call when the `search` field changes. */
function subjectTable(view, search, open) {
  const columns = columnsFor(view, ALL_COLUMNS);
  const headed = [{ title: capitalised(view.noun), key: "name" }, ...columns];
  const body = element("tbody");
  const status = element("p", { class: "quiet", role: "status" });
  const more = element("button", { class: "button", click: showMore }, "Show more");
  const headers = headed.map(({ title, key }) => element("th", { scope: "col" }, element("button", { class: "plain", click: () => sortBy(key) }, title)));
  let sorted = view.rows;
  let limit = FIRST_ROWS;

  function update() {
    const matching = matchingRows(sorted, search.value);
    const shown = matching.slice(0, limit);
    replaceContent(body, shown.map((row) => tableRow([nameButton(row, () => open(view, row)), ...cellsOf(row, columns)])));
    status.textContent = describeRows(view, shown.length, matching.length, search.value.trim() !== "");
    more.hidden = shown.length === matching.length;
  }

  function showMore() {
    const firstNew = limit;
    limit += MORE_ROWS;
    update();
    body.rows[firstNew].querySelector("button").focus();
  }

  function sortBy(key) {
    const header = headers[headed.findIndex((column) => column.key === key)];
    const before = header.getAttribute("aria-sort");
    const isAscending = before ? before === "descending" : key === "name";
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
    sorted = sortedRows(view.rows, key, isAscending);
    update();
  }

  sortBy(columns[0]?.key ?? "name");
  return { update, parts: [scrollingTable(element("tr", {}, headers), body), element("div", { class: "bar" }, status, more)] };
}

function subjectsSection(data) {
  const cut = data.isCut && remark("The cheapest rows are left out, to keep this page under 2 MB. The JSON of iosage explore can list them.");
  if (data.views.length === 0) return section("subjects", "Files", cut || remark("This input shows no files."));
  const drillDown = drillDownDialog(data);
  const holder = element("div");
  const search = element("input", { type: "search", placeholder: "Search names", "aria-label": "Search names", input: () => table.update() });
  let table;
  const filesFirst = [...data.views].sort((a, b) => (b.name === "file") - (a.name === "file"));
  const buttons = choices("View", filesFirst, (view) => {
    search.value = "";
    table = subjectTable(view, search, drillDown.open);
    replaceContent(holder, table.parts);
  });
  return section("subjects", "Files and other views",
    card(null, element("div", { class: "bar" }, buttons, search), holder),
    remark(data.workload.isTimed
      ? "Time is summed over all threads. Time lost is what the findings lose on the slowest thread."
      : "This input does not time its calls, so the rows go by their number."),
    element("p", { class: "quiet hint" }, "Choose a name for its details. Those marked › are also broken down by the other views."),
    cut, drillDown.dialog);
}
