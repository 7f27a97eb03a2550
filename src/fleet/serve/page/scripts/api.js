// Requests to the server that served this page.

const TOKEN = new URLSearchParams(location.search).get("token") ?? "";

function address(route, parameters) {
  return `/api/${route}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== undefined && value !== ""))}`;
}

async function ask(route, parameters = {}) {
  const response = await fetch(address(route, parameters), { headers: { Authorization: `Bearer ${TOKEN}` } }).catch(() => {
    throw new Error("the server does not answer; is iosage fleet serve still running?");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

function exportLink(label, selection) {
  return element("a", { class: "button export", href: address("jobs.csv", { ...selection, token: TOKEN }), download: "jobs.csv" }, label);
}

function failure(error) {
  return element("p", { class: "hazard", role: "alert" }, `Error: ${error.message}`);
}

function waiting(message) {
  return element("p", { class: "quiet waiting", role: "status" }, message);
}

/** Returns a function that shows `render(await answer)` in a node, unless a later call has overtaken it. */
function latestInto(node) {
  let latest = 0;
  return async (answer, render) => {
    const turn = ++latest;
    const content = await Promise.resolve(answer).then((value) => () => render(value), (error) => () => failure(error));
    if (turn === latest) replaceContent(node, content());
  };
}

function debounced(action, milliseconds = 150) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}
