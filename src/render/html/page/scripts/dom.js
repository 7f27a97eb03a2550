// Builds elements. Strings only ever become text nodes, so no name can turn into markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...present(children));
  return node;
}

/** Flattens a list and drops its gaps, so that a part can be written as `condition && part`. */
function present(parts) {
  return parts.flat(Infinity).filter(Boolean);
}

/** An attribute whose value is a function is a listener for the event of that name. */
function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function replaceContent(node, ...children) {
  node.replaceChildren(...present(children));
}

function section(id, title, ...children) {
  return element("section", { id }, element("h2", {}, title), children);
}

function card(title, ...children) {
  return element("div", { class: "card" }, title && element("h3", {}, title), children);
}

function remark(text) {
  return element("p", { class: "quiet" }, text);
}

/** Large numbers with their names, from [name, value, note]. */
function figures(entries, className = "") {
  const figure = ([name, value, note]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value), note && element("dd", { class: "quiet" }, note));
  return element("dl", { class: `figures ${className}` }, entries.filter(Boolean).map(figure));
}

/** A button for each option's `label`. The first is chosen at once. */
function choices(label, options, choose) {
  const select = (chosen) => {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === chosen));
    choose(options[chosen]);
  };
  const buttons = options.map((option, index) => element("button", { class: "button", click: () => select(index) }, option.label));
  select(0);
  return element("div", { class: "choices", role: "group", "aria-label": label }, buttons);
}

/** A card that shows `render(measure)` for the measure that the reader chooses. */
function cardWithMeasures(summary, measures, render) {
  const body = element("div");
  const buttons = choices("Measure", measures, (measure) => replaceContent(body, render(measure)));
  return card(null, element("div", { class: "bar" }, element("p", {}, summary), buttons), body);
}

function tableRow(cells, words = 0) {
  return element("tr", {}, cells.map((cell, column) => element("td", { class: column < words ? "words" : undefined }, cell)));
}

function scrollingTable(head, body) {
  return element("div", { class: "scroller" }, element("table", {}, element("thead", {}, head), body));
}

/** Its first `words` columns hold text, and the others numbers. */
function plainTable(header, rows, words = 0) {
  const head = element("tr", {}, header.map((title, column) => element("th", { scope: "col", class: column < words ? "words" : undefined }, title)));
  return scrollingTable(head, element("tbody", {}, rows.map((cells) => tableRow(cells, words))));
}
