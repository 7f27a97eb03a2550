// What a facility can act on: whom to talk to, what changed, and what costs most.

/** One job or user with more than this makes a figure. */
const LEADING_SHARE = 0.5;
const VERDICTS = {
  change: "Worth changing", healthy: "Healthy", unexplained: "Slow, without a proven cause",
  incomplete: "Too incomplete to clear", outdated: "To be scanned again",
};

function savingRange(usage) {
  if (usage.least_recoverable_rank_hours === 0 && usage.outdated_jobs > 0) return "at most";
  return `${formatHours(usage.least_recoverable_rank_hours)} to ${formatHours(usage.most_recoverable_rank_hours)}`;
}

/** Empty unless one job or user makes a share's figures. */
function mostlyFrom(share, stats, countsJobs = true) {
  const hasOthers = stats.user_count > 1 && share.jobs > 1;
  const isOneJob = share.jobs > 1 && share.top_job_share > LEADING_SHARE;
  return present([
    isOneJob && `one job has ${formatShare(share.top_job_share)} of the hours`,
    !isOneJob && hasOthers && share.top_user_share > LEADING_SHARE && `${nameOf(share.top_user)} has ${formatShare(share.top_user_share)} of the hours`,
    countsJobs && hasOthers && share.busiest_user_share > LEADING_SHARE && `${nameOf(share.busiest_user)} has ${formatShare(share.busiest_user_share)} of the jobs`,
  ]).join("; ");
}

function withLeader(label, leader) {
  return element("span", {}, label, leader !== "" && element("small", { class: "leader" }, leader));
}

function meter(share, label) {
  const bar = element("span", { class: "meter" });
  bar.style.width = `${clamp(share || 0, 0, 1) * 4}rem`;
  return element("span", { class: "metered" }, bar, element("span", {}, label));
}

function partyCells(view, party, names) {
  return names.map((name) => (name === "project" || !party[name] ? nameOf(party[name]) : linkButton(party[name], () => view.findJobs({ [name]: party[name] }))));
}

function partiesSection(view, stats) {
  const lists = [
    { label: "Conversations", parties: stats.conversations, names: ["user", "application"], hasPages: !view.isAnonymized },
    { label: "Users", parties: stats.users, names: ["user"] },
    { label: "Applications", parties: stats.applications, names: ["application"] },
    stats.projects?.length > 0 && { label: "Projects", parties: stats.projects, names: ["project"] },
  ];
  const hasNodes = stats.recoverable_node_hours !== null;
  const render = ({ parties, names, hasPages }) => {
    if (parties.length === 0) return remark("No job has anything worth changing.");
    const page = (party, place) => (party.user ? element("a", { class: "page", href: address(`pages/${place + 1}`, { token: TOKEN }) }, "Page") : UNKNOWN);
    const row = (party, place) => [
      ...partyCells(view, party, names),
      party.pattern ? view.causeTitle(party.pattern) : UNKNOWN,
      `${formatCount(party.costly_jobs)} of ${formatCount(party.jobs)}`,
      meter(party.recoverable_rank_hours / parties[0].recoverable_rank_hours, formatHours(party.recoverable_rank_hours)),
      savingRange(party),
      party.rank_hours > 0 ? formatShare(party.recoverable_rank_hours / party.rank_hours) : UNKNOWN,
      ...(hasNodes ? [known(party.recoverable_node_hours, formatHours)] : []),
      linkButton("Diagnosis", () => view.openJob(party.worst_job)),
      ...(hasPages ? [page(party, place)] : []),
    ];
    const titles = names.map((name) => name[0].toUpperCase() + name.slice(1));
    const header = [titles, "Main cause", "Jobs to change", "Saving in rank-hours", "Range", "Of its run time", hasNodes && "Node-hours", "Worst job", hasPages && "To send"];
    return plainTable(present(header), parties.map(row), names.length + 1);
  };
  const table = cardWithMeasures(element("b", {}, "Whom to talk to"), present(lists), render);
  return fill(table, { id: "parties" }, [remark("Rank-hours are a time multiplied by the job's processes. Savings are forecasts from the logs.")]);
}

function unexplainedCard(view, { unexplained }) {
  const row = (party) => [
    ...partyCells(view, party, ["user", "application"]),
    party.pattern === "unexplained" ? "Slow reads and writes" : view.causeTitle(party.pattern),
    `${formatCount(party.unexplained_jobs)} of ${formatCount(party.jobs)}`,
    meter(party.unexplained_rank_hours / unexplained[0].unexplained_rank_hours, formatHours(party.unexplained_rank_hours)),
    party.rank_hours > 0 ? formatShare(party.unexplained_rank_hours / party.rank_hours) : UNKNOWN,
    linkButton("Diagnosis", () => view.openJob(party.worst_job)),
  ];
  const header = ["User", "Application", "Best lead", "Jobs", "Rank-hours", "Of its run time", "Slowest job"];
  return unexplained.length > 0 && fill(card("Slow I/O without a proven cause", plainTable(header, unexplained.map(row), 3)), { id: "unexplained" }, []);
}

function changesCard(view, { regressions, slow_hours: slowHours }) {
  const item = (name, ...content) => element("div", { class: "item" }, element("b", {}, name), element("p", {}, content));
  const subject = (one) => (one.scope === "file_system" ? `What ${formatCount(one.users, "user")} run on ${one.file_system ?? "the storage"}`
    : `${nameOf(one.application)}, run by ${one.scope === "user" ? nameOf(one.user) : formatCount(one.users, "user")},`);
  const slower = (one) => item("Slower",
    `${subject(one)} has taken ${formatFactor(one.factor)} as long for its I/O since ${one.since}. That has cost ${formatHours(one.rank_hours)} rank-hours in ${formatCount(one.jobs, "job")}. `,
    one.new_cause && one.new_cause !== "unexplained" && `New since then: ${view.causeTitle(one.new_cause)}. `,
    "Compare a job ", linkButton("before", () => view.openJob(one.before_job)), " and ", linkButton("after", () => view.openJob(one.after_job)), ".");
  const storage = (one) => item("Storage",
    `${one.file_system ?? "The storage"} was slow from ${formatTime(one.start_time)} to ${formatTime(one.end_time)} UTC. I/O took ${formatFactor(one.factor)} as long as usual for `,
    `${formatCount(one.jobs, "job")} of ${formatCount(one.users, "user")} and ${formatCount(one.applications, "application")}, which lost ${formatHours(one.rank_hours)} rank-hours. No ranking counts those against them.`);
  const items = [...regressions.map(slower), ...slowHours.map(storage)];
  return fill(card("What changed", items.length > 0 ? items : remark("No application is shown to have become slower, and no file system to have been slow for everyone.")), { id: "changes" }, []);
}

function verdictsCard(stats) {
  const row = ([name, share]) => [withLeader(VERDICTS[name], mostlyFrom(share, stats)), formatCount(share.jobs),
    ...[share.share_of_jobs, share.share_of_users, share.share_of_run_time].map(formatShare)];
  const rows = Object.entries(stats.verdicts).filter(([, share]) => share.jobs > 0).map(row);
  return fill(card("Verdicts", plainTable(["Verdict", "Jobs", "Of jobs", "Of users", "Of rank-hours"], rows, 1), remark("These are of the scan, without the learned rates. A user counts wherever one of the jobs does.")), { id: "verdicts" }, []);
}

function budgetCard(view, stats) {
  const row = ([name, line]) => [withLeader(view.causeTitle(name), mostlyFrom(line, stats, false)), formatHours(line.rank_hours), meter(line.share_of_io_time, formatShare(line.share_of_io_time))];
  const rows = Object.entries(stats.time_budget).filter(([, line]) => line.share_of_io_time >= 0.001).map(row);
  return rows.length > 0 && fill(card("Where the I/O time goes", plainTable(["Line of the budget", "Rank-hours", "Share"], rows, 1)), { id: "budget" }, []);
}

function patternsCard(view, stats) {
  const row = ([name, pattern]) => [
    withLeader(element("span", { title: name }, view.causeTitle(name)), mostlyFrom(pattern, stats)),
    formatCount(pattern.jobs), formatShare(pattern.share_of_users),
    meter(pattern.share_of_io_time, known(pattern.share_of_io_time, formatShare)),
  ];
  const rows = Object.entries(stats.patterns).map(row);
  if (rows.length === 0) return card("Findings", remark("No job has a finding."));
  return card("Findings", plainTable(["Finding", "Jobs", "Of users", "Share of I/O time"], rows, 1), remark("Causes and their symptoms overlap, so the shares do not add up."));
}

function pathsCard(stats) {
  const lists = [{ label: "Data", paths: stats.costly_files }, { label: "Shared data", paths: stats.shared_files }, { label: "Software", paths: stats.costly_software }].filter(({ paths }) => paths.length > 0);
  const render = ({ paths }) => plainTable(["Path", "Jobs", "Users", "Rank-hours"], paths.map((one) => [
    element("span", { class: "path" }, one.path), formatCount(one.jobs), formatCount(one.users), meter(one.rank_hours / paths[0].rank_hours, formatHours(one.rank_hours))]), 1);
  return lists.length > 0 && fill(cardWithMeasures(element("b", {}, "Files and folders that cost most"), lists, render), { id: "paths" }, []);
}

function ratesCard({ reference_rates: rates }) {
  const row = (rate) => [rate.file_system, rate.direction, formatCount(rate.processes), formatRate(rate.rate), formatCount(rate.applications)];
  const table = plainTable(["File system", "Direction", "Processes", "Median rate", "Applications"], rates.map(row), 2);
  return rates.length > 0 && fill(card("What the file systems give", table, remark("From jobs that nothing slowed. It is the reference for diagnose --store.")), { id: "rates" }, []);
}
