// These files follow those of render/html/page/scripts, in one scope, and a call of main() ends them.

const PAGES = { overview: "Overview", clusters: "Clusters", jobs: "Jobs" };
const STATES = { indexing: "Reading the jobs…", summing: "Summing the jobs…", clustering: "Clustering…" };

function main() {
  const pages = Object.fromEntries(Object.keys(PAGES).map((id) => [id, element("section", { "data-page": id }, waiting("Loading…"))]));
  const links = Object.entries(PAGES).map(([id, label]) => element("a", { href: `#${id}` }, label));
  const [title, state] = [element("h1", {}, "Fleet"), element("span", { id: "state" })];
  // A page is built when it is first shown, so that no model is fitted unasked.
  const builders = new Map();

  function showPage() {
    const shown = Object.keys(PAGES).find((id) => location.hash === `#${id}`) ?? "overview";
    for (const [id, page] of Object.entries(pages)) page.hidden = id !== shown;
    for (const link of links) link.setAttribute("aria-current", link.hash === `#${shown}` && "page");
    if (builders.get(shown)) {
      replaceContent(pages[shown], builders.get(shown)());
      builders.set(shown, null);
    }
    hideTooltip();
  }

  function go(id) {
    dialog.close();
    location.hash = id;
    showPage();
  }

  /** What the pages share. The dialog, the search and the clusters add what others may ask of them. */
  const view = {
    findJobs(scope) {
      go("jobs");
      scrollTo(0, 0);
      view.narrowSearch(scope);
    },
    openCluster(id) {
      go("clusters");
      view.revealCluster?.(id);
    },
  };
  const dialog = jobDialog(view);

  async function follow() {
    const status = await ask("status");
    view.causeTitle = (name) => status.titles[name] ?? name;
    view.isAnonymized = status.anonymized;
    replaceContent(title, status.store ?? "Fleet");
    if (status.jobs !== null && !builders.has("jobs")) builders.set("jobs", () => jobsPage(view));
    if (status.has_overview && !builders.has("overview")) {
      const overview = await ask("overview");
      builders.set("overview", () => overviewPage(view, overview));
    }
    if (status.state === "ready") {
      view.clustering = await ask("tree");
      view.axes = new Map(view.clustering.axes.map((axis, place) => [axis.name, describeAxis(axis, place)]));
      builders.set("clusters", () => clustersPage(view));
      // Jobs that are on show learn their clusters.
      view.repeatSearch?.();
      view.repeatJob();
    }
    showPage();
    if (status.state === "failed") throw new Error(status.error);
    const facts = [status.jobs !== null && formatCount(status.jobs, "job"), status.filtered && "filtered", status.anonymized && "names hidden"];
    replaceContent(state, element("span", { class: "quiet" }, present(facts).join(" · ")), STATES[status.state] && waiting(STATES[status.state]));
    if (status.state === "ready") return;
    for (const page of unbuilt()) replaceContent(page, waiting(`${STATES[status.state]} This page appears by itself when it is ready.`));
    await new Promise((resume) => setTimeout(resume, 400));
    await follow();
  }

  const unbuilt = () => Object.keys(pages).filter((id) => !builders.has(id)).map((id) => pages[id]);
  document.body.append(
    element("header", {}, element("p", { class: "brand" }, "IOSage fleet dashboard"), title, element("nav", { "aria-label": "Pages" }, links, state)),
    element("main", {}, Object.values(pages)), dialog);
  addEventListener("hashchange", showPage);
  prepareCharts();
  showPage();
  follow().catch((error) => {
    replaceContent(state, element("span", { class: "serious" }, "Failed"));
    for (const page of unbuilt()) replaceContent(page, failure(error));
  });
}
