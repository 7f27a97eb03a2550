// These files follow those of render/html/page/scripts, in one scope, and a call of main() ends them.

function main() {
  const data = readData();
  const sections = [timeSection, timelineSection, callsSection, sizesSection, balanceSection, targetsSection, subjectsSection];
  document.getElementById("charts").replaceWith(...present(sections.map((build) => build(data))));
  const link = ({ id, firstElementChild: heading }) => element("a", { href: `#${id}` }, heading.textContent);
  document.querySelector("header").append(element("nav", { "aria-label": "Sections" }, [...document.querySelectorAll("section")].map(link)));
  prepareCharts();
}
