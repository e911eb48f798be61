// Connects the frames and the header to the pointer, the keyboard and the window.
/** @import { Unit } from "../web/amounts.js" */
/** @import { Frame } from "./panel.js" */
import { amountOf, relativeChange } from "../web/amounts.js";
import { asksForSearch, byId, setAttributes } from "../web/dom.js";
import { matcherFor } from "../web/matcher.js";
import { percent, percentAtLeast } from "../web/text.js";
import { Header } from "./header.js";
import { Panel } from "./panel.js";

const svg = document.documentElement;
const [body, heading] = ["body", "heading"].map((id) => byId(id, SVGGElement));
const margin = Number(body.dataset.margin);
const bodyHeight = Number(svg.getAttribute("height")) - Number(heading.dataset.height);
const panel = new Panel(byId("frames", SVGGElement));
const header = new Header(heading);
/** @type {Unit} */
const unit = JSON.parse(body.dataset.unit ?? "");

/** @param {Frame[]} matches none lies in another */
function sumUp(matches) {
  const sum = (/** @type {Frame[]} */ frames, /** @type {number} */ side) => frames.reduce((all, it) => all + it.sides[side], 0);
  // Frames that were left out might match too.
  const isExact = panel.group.dataset.leftOut === "0";
  const [bound, share, advice] = isExact ? ["", percent, ""] : ["≥ ", percentAtLeast, "; `view` is exact"];
  const text = (/** @type {number} */ weight) => bound + amountOf(Math.round(weight * Number(body.dataset.factor)), unit);
  const { root, zoomed } = panel;
  if (root.changes) {
    const [before, after] = [sum(matches, 0) * Number(body.dataset.ratio), sum(matches, 1)];
    return `Matched${zoomed === root ? "" : " in all"}: ${text(before)} → ${text(after)}${advice || ` (${relativeChange(before, after)})`}`;
  }
  const inside = Math.min(sum(matches.filter((it) => (it.depth < zoomed.depth ? it.covers(zoomed) : zoomed.covers(it))), 0), zoomed.weight);
  const ofAll = `${bound}${share(sum(matches, 0), root.weight)}`;
  const shares = zoomed === root ? ofAll : `${ofAll} of all, ${bound}${share(inside, zoomed.weight)} of the zoomed frame`;
  return `Matched: ${shares} (${text(sum(matches, 0))})${advice}`;
}

function highlight() {
  const query = header.search.value;
  const { test, fault } = matcherFor(query, panel.frames.map((frame) => frame.name));
  const matches = panel.highlight(query && !fault ? test : undefined);
  header.matched.textContent = query && (fault ? `Not a regular expression: ${fault}` : sumUp(matches));
  fitHeader();
}

/** @param {Frame} [frame] */
function describe(frame) {
  if (frame) header.describe(`${body.dataset.nameType} ${frame.name}`.trim(), panel.about(frame));
  else header.describe("", "");
}

/** Gives a frame the keyboard, and brings it into sight below the header. @param {Frame} frame */
function focusOn(frame) {
  panel.makeTabStop(frame);
  frame.element.focus({ preventScroll: true });
  const { top, bottom } = frame.rect.getBoundingClientRect();
  window.scrollBy(0, Math.min(top - header.content.offsetHeight - 4, 0) || Math.max(bottom - window.innerHeight + 4, 0));
  describe(frame);
}

/** @param {Frame} [frame] */
function zoomOn(frame) {
  if (!frame) return;
  if (!frame.isGap) panel.zoom(frame);
  if (header.search.value) highlight();
  focusOn(frame);
}

function resetAll() {
  header.search.value = "";
  panel.zoom(panel.root);
  highlight();
  describe();
}

function fitHeader() {
  // A picture of a fixed width may be wider than the window.
  const height = header.fit(Math.min(svg.getBoundingClientRect().width, window.innerWidth));
  setAttributes(body, { transform: `translate(0 ${height + 2 - Number(heading.dataset.height)})` });
  setAttributes(svg, { height: height + 2 + bodyHeight });
}

function resize() {
  svg.removeAttribute("viewBox");
  if (body.dataset.fluid === "true") svg.setAttribute("width", "100%");
  fitHeader();
  [panel.left, panel.width] = [margin, svg.getBoundingClientRect().width - 2 * margin];
  panel.zoom(panel.zoomed);
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, target } = event;
  if (target === header.search) {
    if (key === "Escape") header.search.value = "";
    return key === "Escape" ? highlight() : undefined;
  }
  if (asksForSearch(event)) {
    header.search.focus({ preventScroll: true });
    header.search.select();
  } else if (key === "Escape") resetAll();
  else if (event.altKey || target === header.reset) return;
  else if (key === "Backspace") zoomOn(panel.callerOf(panel.zoomed));
  else if (key.startsWith("Arrow")) focusOn(panel.neighbour(panel.tabStop, key) ?? panel.tabStop);
  else if ((key === "Enter" || key === " ") && panel.frameAt(event)) zoomOn(panel.tabStop);
  else return;
  event.preventDefault();
}

panel.group.addEventListener("click", (event) => zoomOn(panel.frameAt(event)));
panel.group.addEventListener("mouseover", (event) => describe(panel.frameAt(event)));
panel.group.addEventListener("mouseleave", () => describe());
// A listener for focus on the group would make that a tab stop too.
window.addEventListener("focusin", (event) => panel.frameAt(event) && describe(panel.frameAt(event)));
header.search.addEventListener("input", highlight);
header.reset.addEventListener("click", resetAll);
window.addEventListener("resize", resize);
window.addEventListener("scroll", () => setAttributes(header.holder, { x: window.scrollX, y: window.scrollY }));
window.addEventListener("keydown", press);
resize();
// A tall graph opens at its root, not at its thinnest towers.
window.addEventListener("load", () => window.scrollBy(0, panel.root.rect.getBoundingClientRect().bottom - window.innerHeight + 80));
