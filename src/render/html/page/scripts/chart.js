// The frame of every chart: it follows the window's width, and the pointer or the arrow keys inspect its cells.

/** `draw(width)` returns the `height` and the `shapes`. The frame's `redraw()` draws them again. */
function drawing(label, draw) {
  const svg = shape("svg", { role: "group", "aria-label": label });
  const frame = element("div", { class: "chart" }, svg);
  let width = 0;
  frame.redraw = () => {
    if (frame.clientWidth === 0) return;
    width = frame.clientWidth;
    const { height, shapes } = draw(width);
    // A height that does not follow the width keeps the page count that printing has already settled.
    fill(svg, { viewBox: `0 0 ${width} ${height}`, height }, []);
    replaceContent(svg, shapes);
  };
  frame.refit = () => frame.clientWidth === width || frame.redraw();
  // Drawing changes the frame's height, which the observer must not see within its own call.
  new ResizeObserver(() => requestAnimationFrame(frame.refit)).observe(frame);
  // The first drawing comes as soon as the frame is in the page, so that nothing jumps.
  queueMicrotask(frame.refit);
  return frame;
}

/**
 * A drawing whose `draw(width)` also returns the `area` {x, y, width, height} that `columns` by `rows` cells fill
 * evenly. `describe(column, row)` returns a cell's tooltip.
 */
function chart({ label, columns = 1, rows = 1, draw, describe }) {
  const cursor = shape("rect", { class: "cursor", visibility: "hidden" });
  let area = null;
  let column = 0;
  let row = 0;
  const frame = drawing(label, (width) => {
    const drawn = draw(width);
    area = drawn.area;
    return { height: drawn.height, shapes: [drawn.shapes, cursor] };
  });
  const svg = fill(frame.firstChild, { "aria-hidden": true }, []);

  function inspect(wantedColumn, wantedRow) {
    frame.refit();
    column = clamp(wantedColumn, 0, columns - 1);
    row = clamp(wantedRow, 0, rows - 1);
    const width = area.width / columns;
    const height = area.height / rows;
    fill(cursor, { x: area.x + column * width, y: area.y + row * height, width, height, visibility: "visible" }, []);
    showTooltip(describe(column, row), cursor.getBoundingClientRect());
  }

  function leave() {
    cursor.setAttribute("visibility", "hidden");
    hideTooltip();
  }

  function point(event) {
    frame.refit();
    const origin = svg.getBoundingClientRect();
    const x = (event.clientX - origin.left - area.x) / area.width;
    const y = (event.clientY - origin.top - area.y) / area.height;
    if (x < 0 || x >= 1 || y < 0 || y >= 1) leave();
    else inspect(Math.floor(x * columns), Math.floor(y * rows));
  }

  function press(event) {
    const step = event.shiftKey ? 10 : 1;
    const [across, down] = columns > 1 ? [columns, 0] : [0, rows];
    const moves = { ArrowLeft: [-step, 0], ArrowRight: [step, 0], ArrowUp: [0, -step], ArrowDown: [0, step], Home: [-across, -down], End: [across, down] };
    const move = moves[event.key];
    if (event.key === "Escape") leave();
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    inspect(column + move[0], row + move[1]);
  }

  return fill(frame, {
    tabindex: 0,
    role: "application",
    "aria-label": `${label}. The arrow keys read its values.`,
    pointermove: point,
    pointerdown: point,
    pointerleave: (event) => event.pointerType === "touch" || leave(),
    focus: () => frame.matches(":focus-visible") && inspect(column, row),
    blur: leave,
    keydown: press,
    pagescroll: () => cursor.getAttribute("visibility") === "visible" && inspect(column, row),
  }, []);
}

/** Each page calls it once. */
function prepareCharts() {
  document.body.append(element("div", { id: "tooltip", role: "status" }));
  // A tooltip stays with the chart that has the focus, which scrolls into view after it got it.
  addEventListener("scroll", () => {
    hideTooltip();
    document.activeElement?.dispatchEvent(new Event("pagescroll"));
  });
  // Paper has its own width, and printing does not wait for observers.
  matchMedia("print").addEventListener("change", () => document.querySelectorAll(".chart").forEach((frame) => frame.refit?.()));
}

/** From entries with a `label` and the `key` that gives their colour. */
function legend(entries, title) {
  const entry = ({ key, label }) => element("span", {}, swatch(key), label);
  return element("p", { class: "legend" }, title && element("span", {}, title), present(entries).map(entry));
}

/** The class of the colour for a share of a range. */
function heat(share) {
  return `heat-${clamp(Math.floor(share * 6), 0, 5)}`;
}

function heatLegend(title, low, high) {
  return element("p", { class: "legend" }, title, element("span", { class: "ramp" }, `${low} `, range(6).map((step) => swatch(`heat-${step}`)), ` ${high}`));
}

function swatch(key) {
  return element("span", { class: `swatch ${key}` });
}

function mark(key, x, y, width, height) {
  return width > 0 && height > 0 && shape("rect", { class: `mark ${key}`, x, y, width, height });
}
