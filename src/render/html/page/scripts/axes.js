// Scales, their ticks and their labels.

const CHARACTER_WIDTH = 6.6;

function text(content, x, y, anchor = "start", className = undefined) {
  return shape("text", { x, y, "text-anchor": anchor, class: className }, content);
}

function gridLine(x1, y1, x2, y2, className = "grid") {
  return shape("line", { class: className, x1, y1, x2, y2 });
}

/** Maps one range to another; a range of one value goes to the middle. */
function scale([low, high], [from, to]) {
  return (value) => (high !== low ? from + ((value - low) / (high - low)) * (to - from) : (from + to) / 2);
}

/** Cuts a text to a width, keeping its start. */
function shortened(words, width) {
  const characters = [...words];
  const most = Math.max(2, Math.floor(width / 6));
  return characters.length <= most ? words : `${characters.slice(0, most - 1).join("")}…`;
}

/** Cuts a name to a width, keeping its end. */
function fitted(name, width) {
  const characters = [...name];
  const most = Math.max(2, Math.floor(width / CHARACTER_WIDTH));
  return characters.length <= most ? name : `…${characters.slice(1 - most).join("")}`;
}

/** An axis marks where a group of ranks starts. */
function axisName(name) {
  return name.replace(/^ranks (\d+)-\d+$/, "rank $1");
}

/** Round values from 0 to at least `most`, in at most `count` steps. */
function ticks(most, quantity, count) {
  const unit = quantity.unit(most);
  const rough = Math.max(most / count, quantity.isWhole ? 1 : Number.MIN_VALUE) / unit[0];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10) * power * unit[0];
  return range(Math.ceil(most / step - 1e-9) + 1).map((index) => ({ value: index * step, label: formatIn(unit, index * step) }));
}

/** Grid lines with labels on the left of an area, and the height that stands for a value. */
function valueAxis(area, most, quantity, count = 4) {
  const steps = ticks(most, quantity, count);
  const heightOf = (value) => (value / steps[steps.length - 1].value) * area.height;
  const shapes = steps.map(({ value, label }) => {
    const y = area.y + area.height - heightOf(value);
    return [gridLine(area.x, y, area.x + area.width, y), text(label, area.x - 6, y + 4, "end")];
  });
  return { heightOf, shapes };
}

function timeAxis(area, seconds) {
  const y = area.y + area.height;
  return ticks(seconds, SECONDS, Math.max(3, area.width / 80))
    .filter(({ value }) => value <= seconds)
    .map(({ value, label }) => {
      const x = area.x + (value / seconds) * area.width;
      const anchor = x > area.x + area.width - 20 ? "end" : "middle";
      return [gridLine(x, y, x, y + 5), text(label, x, y + 17, anchor)];
    });
}

/** As many of the columns' names as have room below an area. */
function nameAxis(area, names) {
  const width = clamp(greatest(names.map((name) => name.length)) * CHARACTER_WIDTH, 10, 130);
  const columnWidth = area.width / names.length;
  const every = Math.ceil((width + (names.length > 16 ? 24 : 6)) / columnWidth);
  return names.map((name, index) => {
    const x = area.x + (index + 0.5) * columnWidth;
    const hasRoom = index % every === 0 && (every === 1 || x + (name.length * CHARACTER_WIDTH) / 2 <= area.x + area.width + 4);
    return hasRoom && text(fitted(name, Math.min(width + 1, 2 * x)), x, area.y + area.height + 16, "middle");
  });
}
