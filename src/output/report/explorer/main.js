// Puts a chart that zooms and searches in place of the picture. It is HTML, so that the browser wraps it.
/** @import { Job } from "./jobs.js" */
import { amount, grouped } from "../web/amounts.js";
import { LONGEST_LISTED } from "../web/constants.js";
import { asksForSearch, byId, html, setAttributes } from "../web/dom.js";
import { matcherFor } from "../web/matcher.js";
import { AXIS_HEIGHT, Chart, LANE_HEIGHT } from "./chart.js";
import { Build } from "./jobs.js";

const KINDS_LISTED = 12;
const HINT = "Click a job or press Enter to zoom on it, and drag to move. Arrows go from job to job.";
const svg = document.documentElement;
const build = new Build(byId("jobs", Element).textContent ?? "");
const canvas = html("canvas", { id: "chart", tabindex: 0, role: "application", "aria-label": `Gantt chart. ${HINT}` });
const chart = new Chart(build, canvas);
const spacer = html("div", { style: `height:${AXIS_HEIGHT + build.lanes.length * LANE_HEIGHT}px` }, canvas);
const scroller = html("div", { id: "scroller", tabindex: -1 }, spacer);
const search = html("input", { id: "search", type: "search", placeholder: "Search jobs ( / )", "aria-label": "Search" });
const [about, listHeading, list] = [html("p", { id: "about", "aria-live": "polite" }), html("h2", { id: "matched" }), html("div", { id: "longest" })];
const holder = document.createElementNS("http://www.w3.org/2000/svg", "foreignObject");
const duration = (/** @type {{start: number, end: number}} */ { start, end }) => amount(end - start, build.unit);
/** @type {Job | undefined} */
let cursor;

/** @param {Job} [job] */
function describe(job = cursor) {
  const phases = new Map();
  for (const { name, start, end } of job?.phases ?? []) phases.set(name, (phases.get(name) ?? 0) + end - start);
  const parts = [...phases].slice(0, 6).map(([name, sum]) => ` · ${name} ${amount(sum, build.unit)}`);
  about.textContent = job ? `${job.name}: ${duration(job)}, from ${amount(job.start, build.unit)}${parts.join("")} · ${build.lanes[job.lane].label}` : HINT;
}

function paint() {
  chart.paint(spacer.clientWidth, scroller.clientHeight, scroller.scrollTop, cursor);
  [canvas.dataset.start, canvas.dataset.end] = [String(chart.start), String(chart.end)];
  describe();
}

/** @param {Job | undefined} job @param {boolean} zooms */
function goTo(job, zooms) {
  if (!job) return;
  const [length, shown, y] = [job.end - job.start, chart.end - chart.start, job.lane * LANE_HEIGHT];
  cursor = job;
  if (zooms) chart.show(job.start - length / 2, 2 * length);
  else if (job.end < chart.start || job.start > chart.end) chart.show(job.start - shown / 2, shown);
  scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, y), y + AXIS_HEIGHT + LANE_HEIGHT - scroller.clientHeight);
  paint();
}

/** @param {number} factor @param {number} [around] */
function zoom(factor, around) {
  chart.zoom(factor, around ?? (cursor && cursor.end > chart.start && cursor.start < chart.end ? (cursor.start + cursor.end) / 2 : undefined));
  paint();
}

function reset() {
  cursor = undefined;
  chart.show(0, build.end);
  paint();
}

/** @param {string} text @param {() => void} act @param {Record<string, string>} [attributes] */
function button(text, act, attributes) {
  const made = html("button", attributes, text);
  made.addEventListener("click", act);
  return made;
}

function showMatches() {
  const { test, fault } = matcherFor(search.value, [...build.jobs.map((job) => job.name), ...build.kinds.keys()]);
  const jobs = search.value ? build.jobs.filter((job) => test(job.name) || test(job.kind)) : build.jobs;
  const sum = amount(jobs.reduce((all, job) => all + job.end - job.start, 0), build.unit);
  chart.matches = search.value ? new Set(jobs) : undefined;
  const found = `${grouped(jobs.length)} of ${grouped(build.jobs.length)} jobs match, with ${sum}`;
  listHeading.textContent = fault ? `Not a regular expression: ${fault}` : search.value ? found : "The longest jobs";
  const row = (/** @type {Job} */ job) => [html("span", {}, duration(job)), button(job.name, () => goTo(job, true))];
  list.replaceChildren(...jobs.slice(0, LONGEST_LISTED).flatMap(row));
  fit();
}

function fit() {
  scroller.style.maxHeight = `${Math.max(0.6 * innerHeight, 130)}px`;
  setAttributes(holder, { width: svg.getBoundingClientRect().width });
  const height = page.offsetHeight;
  for (const element of [svg, holder]) setAttributes(element, { height });
  paint();
}

/** @param {MouseEvent} event */
function jobAt({ offsetX, offsetY }) {
  const [instant, reach] = [chart.instantAt(offsetX), chart.instantAt(3) - chart.instantAt(0)];
  const job = offsetY > AXIS_HEIGHT ? build.nearest(Math.floor((offsetY - AXIS_HEIGHT + scroller.scrollTop) / LANE_HEIGHT), instant) : undefined;
  return job && instant > job.start - reach && instant < job.end + reach ? job : undefined;
}

/** Where a drag began, and whether it has moved. @type {{x: number, instant: number, hasMoved: boolean} | undefined} */
let drag;
canvas.addEventListener("pointerdown", ({ offsetX }) => (drag = { x: offsetX, instant: chart.instantAt(offsetX), hasMoved: false }));
canvas.addEventListener("pointermove", (event) => {
  if (!drag || !event.buttons || !(drag.hasMoved ||= Math.abs(event.offsetX - drag.x) > 4)) return describe(jobAt(event));
  chart.show(chart.start + drag.instant - chart.instantAt(event.offsetX), chart.end - chart.start);
  paint();
});
canvas.addEventListener("pointerleave", () => describe());
canvas.addEventListener("click", (event) => drag?.hasMoved || goTo(jobAt(event), true));
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(event.deltaY > 0 ? 1.25 : 0.8, chart.instantAt(event.offsetX));
});
scroller.addEventListener("scroll", paint);
search.addEventListener("input", showMatches);
window.addEventListener("resize", fit);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);
window.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const [first] = chart.matches ?? build.jobs;
  const factor = { "+": 0.5, "=": 0.5, "-": 2, Backspace: 2 }[key];
  if (target === search) {
    if (key === "Enter") goTo(first, true);
    if (key !== "Escape") return;
    search.value = "";
    return showMatches();
  }
  if (asksForSearch(event)) search.select();
  else if (event.altKey || event.ctrlKey || event.metaKey) return;
  else if (factor) zoom(factor);
  else if (key === "Escape") reset();
  else if (target instanceof HTMLButtonElement) return;
  else if (key.startsWith("Arrow")) goTo(cursor ? build.neighbour(cursor, key) : first, false);
  else if (key === "Enter") goTo(cursor ?? first, true);
  else return;
  if (asksForSearch(event)) search.focus();
  event.preventDefault();
});

const swatch = (/** @type {[string, {colour: string, figure: string}]} */ [name, { colour, figure }]) =>
  html("span", {}, html("i", { style: `background:${colour}` }), `${name} `, html("span", { class: "quiet" }, figure));
const controls = [button("+", () => zoom(0.5), { "aria-label": "Zoom in" }), button("−", () => zoom(2), { "aria-label": "Zoom out" }), button("Reset", reset, { id: "reset" })];
const page = html(
  "div",
  { id: "explorer" },
  html("div", { id: "top" }, html("h1", {}, build.title), html("div", { id: "controls" }, search, ...controls)),
  html("p", { class: "quiet" }, build.summary),
  scroller,
  about,
  html("div", { id: "kinds" }, ...[...build.kinds].slice(0, KINDS_LISTED).map(swatch)),
  listHeading,
  list,
);
holder.append(page);
svg.append(holder, html("meta", { name: "viewport", content: "width=device-width" }));
svg.removeAttribute("viewBox");
setAttributes(svg, { width: "100%", class: "explored" });
showMatches();
