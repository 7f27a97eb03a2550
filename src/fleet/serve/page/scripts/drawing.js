// Drawings whose marks are single jobs or nodes, where chart() has cells.

/** `draw(width)` returns the `height` and the `shapes`. The frame's `redraw()` draws them again. */
function drawing(label, draw) {
  const svg = shape("svg", { role: "group", "aria-label": label });
  const frame = element("div", { class: "chart" }, svg);
  let width = 0;
  frame.redraw = () => {
    if (frame.clientWidth === 0) return;
    width = frame.clientWidth;
    const { height, shapes } = draw(width);
    fill(svg, { viewBox: `0 0 ${width} ${height}`, height }, []);
    replaceContent(svg, shapes);
  };
  const refit = () => frame.clientWidth === width || frame.redraw();
  new ResizeObserver(() => requestAnimationFrame(refit)).observe(frame);
  queueMicrotask(refit);
  return frame;
}

/** Listeners that show `describe()` at the pointer. */
function hovering(describe) {
  return {
    pointerenter: (event) => showTooltip(describe(), new DOMRect(event.clientX, event.clientY - 6, 0, 18)),
    pointerleave: hideTooltip,
  };
}

/** Listeners for a mark that stands for a job. `lines()` adds to its tooltip. */
function jobMark(view, job, lines) {
  const names = [job.user && ["User", job.user], job.application && ["Application", job.application]];
  const describe = () => ({ title: `Job${job.job_id ? ` ${job.job_id}` : ""}: click for its diagnosis`, lines: [...names, ...lines()] });
  return { ...hovering(describe), click: () => view.openJob(job.key) };
}

function gridLine(x1, y1, x2, y2, className = "grid") {
  return shape("line", { class: className, x1, y1, x2, y2 });
}
