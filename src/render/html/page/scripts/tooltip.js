// The one tooltip that all charts share.

/** Shows a title and [name, value] lines beside a rectangle of the window, and keeps them inside the window. */
function showTooltip({ title, lines }, beside) {
  const tooltip = document.getElementById("tooltip");
  const line = ([name, value]) => element("div", {}, element("span", {}, name), " ", element("span", {}, value));
  replaceContent(tooltip, element("b", {}, title), lines.filter(Boolean).map(line));
  const gap = 8;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const { clientWidth, clientHeight } = document.documentElement;
  const top = beside.top - height - gap >= 0 ? beside.top - height - gap : beside.bottom + gap;
  tooltip.style.left = `${clamp(beside.left + (beside.width - width) / 2, gap, clientWidth - width - gap)}px`;
  tooltip.style.top = `${clamp(top, 0, clientHeight - height)}px`;
}

function hideTooltip() {
  document.getElementById("tooltip").replaceChildren();
}

/** Listeners that show `describe()` at the pointer. */
function hovering(describe) {
  return {
    pointerenter: (event) => showTooltip(describe(), new DOMRect(event.clientX, event.clientY - 6, 0, 18)),
    pointerleave: hideTooltip,
  };
}
