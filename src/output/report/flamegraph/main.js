// Connects the panels and the header to the pointer, the keyboard and the window.
import { asksForSearch, byId, setAttributes } from "../web/dom.js";
import { matcherFor } from "../web/matcher.js";
import { percent } from "../web/text.js";
import { Header } from "./header.js";
import { Panel } from "./panel.js";

const svg = document.documentElement;
const [body, heading] = ["body", "heading"].map((id) => byId(id, SVGGElement));
const margin = Number(body.dataset.margin);
const bodyHeight = Number(svg.getAttribute("height")) - Number(heading.dataset.height);
const panels = Array.from(body.children, (group) => new Panel(/** @type {SVGGElement} */ (group)));
const [main] = panels;
const header = new Header(heading);

function highlight() {
  const query = header.search.value;
  const { test, isValid } = matcherFor(query, panels.flatMap((panel) => panel.frames.map((frame) => frame.name)));
  const [weight] = panels.map((panel) => panel.highlight((name) => query !== "" && test(name)));
  // Frames that were left out might match too.
  const isExact = main.group.dataset.leftOut === "0";
  const share = percent(weight, main.root.weight);
  const result = isExact ? `Matched: ${share}` : `Matched: ≥ ${share}; \`view\` is exact`;
  header.matched.textContent = query && (isValid ? result : "Not a regular expression");
  fitHeader();
}

function resetAll() {
  header.search.value = "";
  highlight();
  panels.forEach((panel) => panel.zoom(panel.root));
}

function fitHeader() {
  const height = header.fit(svg.getBoundingClientRect().width);
  setAttributes(body, { transform: `translate(0 ${height + 2 - Number(heading.dataset.height)})` });
  setAttributes(svg, { height: height + 2 + bodyHeight });
  svg.style.scrollPaddingTop = `${height}px`;
}

function resize() {
  svg.removeAttribute("viewBox");
  if (body.dataset.fluid === "true") svg.setAttribute("width", "100%");
  fitHeader();
  for (const panel of panels) {
    [panel.left, panel.width] = [margin, svg.getBoundingClientRect().width - 2 * margin];
    panel.zoom(panel.zoomed);
  }
}

/** @param {Panel} panel */
function listenTo(panel) {
  const describe = (/** @type {Event} */ event) => {
    const frame = panel.frameAt(event);
    if (frame) header.describe(`${body.dataset.nameType} ${frame.name}`.trim(), panel.about(frame));
  };
  const zoom = (/** @type {Event} */ event) => {
    const frame = panel.frameAt(event);
    if (frame && !frame.isGap) panel.zoom(frame);
    describe(event);
  };
  panel.group.addEventListener("click", zoom);
  panel.group.addEventListener("mouseover", describe);
  panel.group.addEventListener("mouseleave", () => header.describe("", ""));
  // A listener for focus on the group would make that a tab stop too.
  window.addEventListener("focusin", describe);
  panel.group.addEventListener("keydown", (event) => {
    const isChoice = event.key === "Enter" || event.key === " ";
    if (event.altKey || (!isChoice && !event.key.startsWith("Arrow"))) return;
    event.preventDefault();
    if (isChoice) return zoom(event);
    const next = panel.neighbour(panel.tabStop, event.key) ?? panel.tabStop;
    panel.makeTabStop(next);
    next.element.focus();
  });
}

panels.forEach(listenTo);
header.search.addEventListener("input", highlight);
header.reset.addEventListener("click", resetAll);
window.addEventListener("resize", resize);
window.addEventListener("scroll", () => setAttributes(header.holder, { y: window.scrollY }));
window.addEventListener("keydown", (event) => {
  if (event.key === "Escape") resetAll();
  if (asksForSearch(event) && document.activeElement !== header.search) {
    event.preventDefault();
    header.search.focus();
  }
});
resize();
// A tall graph opens at its root, not at its thinnest towers.
window.addEventListener("load", () => window.scrollBy(0, main.root.rect.getBoundingClientRect().bottom - window.innerHeight + 80));
