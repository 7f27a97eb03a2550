// All files of this folder form one script, in the order of their names, and a call of main() ends it.

function main() {
  const data = readData();
  const sections = [timeSection, timelineSection, callsSection, sizesSection, balanceSection, targetsSection, subjectsSection];
  document.getElementById("charts").replaceWith(...present(sections.map((build) => build(data))));
  const link = ({ id, firstElementChild: heading }) => element("a", { href: `#${id}` }, heading.textContent);
  document.querySelector("header").append(element("nav", { "aria-label": "Sections" }, [...document.querySelectorAll("section")].map(link)));
  document.body.append(element("div", { id: "tooltip", role: "status" }));
  moveTooltipWithPage();
  refitChartsForPrinting();
}
