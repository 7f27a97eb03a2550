// The search, and one job's diagnosis.

const PAGE_JOBS = 25;
const ORDERS = [["Newest", "newest"], ["Most to save", "recoverable"], ["Most data", "bytes"], ["Slowest", "slowest"]];

function jobsPage(view) {
  const results = element("div", { id: "results" });
  const limits = element("div", { class: "choices" });
  const show = latestInto(results);
  let scope = {};
  let sort = "";
  let position = 0;

  const row = (job) => [
    linkButton(String(job.job_id ?? job.key), () => view.openJob(job.key)), job.user ?? UNKNOWN, job.application ?? UNKNOWN,
    known(job.start_time, formatTime), known(job.processes, formatCount), known(job.bytes, formatBytes), known(job.throughput, formatRate),
    known(job.recoverable_seconds, (seconds) => formatHours((seconds * job.processes) / 3600)),
    known(job.cluster, (id) => linkButton(String(id), () => view.openCluster(id))),
  ];

  function search(offset = 0) {
    position = offset;
    const selection = { ...scope, q: input.value };
    show(ask("jobs", { ...selection, sort, offset, limit: PAGE_JOBS }), ({ total, jobs }) => {
      if (total === 0) return remark("No job matches. Names match by any part, and job ids only as a whole.");
      const turn = (label, to) => element("button", { class: "button", disabled: to < 0 || to >= total ? "" : undefined, click: () => search(to) }, label);
      return [
        element("div", { class: "bar" }, element("p", { role: "status" }, `${formatCount(offset + 1)} to ${formatCount(offset + jobs.length)} of ${formatCount(total, "job")}`),
          element("div", { class: "choices" }, turn("Previous", offset - PAGE_JOBS), turn("Next", offset + PAGE_JOBS), exportLink("Export CSV", selection))),
        plainTable(["Job", "User", "Application", "Start (UTC)", "Ranks", "Volume", "Throughput", "Rank-hours to save", "Cluster"], jobs.map(row), 3),
      ];
    });
  }

  view.narrowSearch = (wanted) => {
    scope = wanted;
    const words = Object.entries(scope).filter(([, value]) => value !== "").map(([name, value]) => (name === "brush" ? brushText(view, value) : `${name} ${value}`));
    replaceContent(limits, words.length > 0 && element("button", { class: "button scope", title: "Search all jobs", click: () => view.narrowSearch({}) }, `Only ${words.join("; ")} ×`));
    if (words.length > 0) input.value = "";
    search();
  };
  view.repeatSearch = () => search(position);
  const input = element("input", { type: "search", id: "search", placeholder: "User, application or job id", "aria-label": "User, application or job id", input: debounced(() => search()) });
  const orders = choices("Order", ORDERS.map(([label, order]) => ({ label, order })), ({ order }) => {
    sort = order;
    search();
  });
  return card(null, element("div", { class: "bar" }, element("div", { class: "tools" }, input, limits), orders), results);
}

/** Listeners for a mark that stands for a job. `lines()` adds to its tooltip. */
function jobMark(view, job, lines) {
  const names = [job.user && ["User", job.user], job.application && ["Application", job.application]];
  const describe = () => ({ title: `Job${job.job_id ? ` ${job.job_id}` : ""}: click for its diagnosis`, lines: [...names, ...lines()] });
  return { ...hovering(describe), click: () => view.openJob(job.key) };
}

function findingArticle(finding) {
  const item = (name, className, ...content) => element("div", { class: `item ${className}` }, element("b", {}, name), element("div", {}, content));
  const cost = [finding.seconds !== null && `${formatSeconds(finding.seconds)} at stake`, finding.expected_speedup > 1.005 && `about ${formatFactor(finding.expected_speedup)} as fast after its change`, !finding.worth_changing && "not worth changing"];
  return element("article", {},
    element("h3", {}, finding.title, element("small", { class: finding.worth_changing ? "serious" : undefined }, present(cost).join(" · "))),
    finding.evidence.map((line) => element("p", { class: "fact" }, line)),
    finding.files.length > 0 && item("Files", "", finding.files.map((file) => element("p", {}, file))),
    finding.change && item("Change", "change", element("p", {}, finding.change), finding.not_when.map((line) => element("p", { class: "detail" }, `Not when ${line}.`))));
}

function jobDetails(view, job) {
  const { diagnosis } = job;
  const budget = job.time_budget.filter((line) => line.seconds >= job.io_seconds / 100);
  const place = job.cluster !== null ? linkButton(`Cluster ${job.cluster}`, () => view.openCluster(job.cluster)) : view.clustering ? "Not clustered: it moved too little, or lacks counters" : "Not clustered yet";
  return [
    element("p", {}, present([job.user, job.application, job.start_time !== null && `${formatTime(job.start_time)} UTC`]).map((part) => `${part} · `), place),
    job.source && remark(job.source),
    figures([
      ["Ranks", known(job.processes, formatCount)], ["Run time", known(job.runtime_seconds, formatSeconds)],
      ["I/O time", known(job.io_seconds, formatSeconds), job.recoverable_seconds > 0 && `${job.verdict ? "about" : "up to"} ${formatSeconds(job.recoverable_seconds)} to save`],
      ["Read", known(job.bytes_read, formatBytes)], ["Written", known(job.bytes_written, formatBytes)], ["Throughput", known(job.throughput, formatRate)],
    ]),
    !diagnosis && remark("This job came from a table, which has too little for a diagnosis."),
    diagnosis && element("p", { id: "verdict" }, element("b", {}, "Verdict: "), VERDICTS[job.verdict ?? "outdated"]),
    budget.length > 0 && plainTable(["Where the I/O time goes", "Time"], budget.map((line) => [view.causeTitle(line.cause), meter(line.seconds / job.io_seconds, formatSeconds(line.seconds))]), 1),
    diagnosis?.findings.map(findingArticle),
    diagnosis?.warnings.map((warning) => remark(`Note: ${warning}.`)),
  ];
}

function jobDialog(view) {
  const body = element("div");
  const show = latestInto(body);
  const title = element("h2", { id: "job-title" });
  const dialog = element("dialog", { "aria-labelledby": "job-title" }, element("div", { class: "bar" }, title, element("button", { class: "button", click: () => dialog.close() }, "Close")), body);
  let shown = null;
  view.repeatJob = () => dialog.open && view.openJob(shown);
  view.openJob = (key) => {
    shown = key;
    hideTooltip();
    replaceContent(title, "Job");
    replaceContent(body, waiting("Reading…"));
    if (!dialog.open) dialog.showModal();
    show(ask(`jobs/${encodeURIComponent(key)}`), (job) => {
      replaceContent(title, `Job ${job.job_id ?? job.key}`);
      return jobDetails(view, job);
    });
  };
  return dialog;
}
