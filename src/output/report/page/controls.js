// The heading, the menus and the search box.
/** @import { Profile } from "./decode.js" */
/** @import { Scope } from "./scope.js" */
/** @import { Go } from "./state.js" */
import { amount, amountOf, grouped, relativeChange, signed } from "../web/amounts.js";
import { CHANGE_LEGEND } from "../web/constants.js";
import { asksForSearch, byId, html } from "../web/dom.js";
import { showInGraph } from "./details.js";
import { WHOLE_FRAMES, isGraph, zoomOf, zoomTo } from "./state.js";

export const element = (/** @type {string} */ id) => byId(id, HTMLElement);
const select = (/** @type {string} */ id) => byId(id, HTMLSelectElement);
const searchBox = byId("search", HTMLInputElement);
const viewButtons = [...element("views").querySelectorAll("button")];
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {Scope} scope */
const themeOf = ({ state }) => state.theme || (prefersDark.matches ? "dark" : "light");

/** @param {Scope} scope */
function heaviestMatch({ search, sums: { before, after } }) {
  const weigh = (/** @type {number} */ name) => (search?.isMatch[name] ? after.total[name] + (before?.total[name] ?? 0) : 0);
  const best = after.total.reduce((most, _, name) => (weigh(name) > weigh(most) ? name : most), 0);
  return weigh(best) > 0 ? best : undefined;
}

/** @param {Profile} profile @param {() => Scope} current @param {Go} go */
export function setUpControls({ header, parts, names, labels, parents }, current, go) {
  /** @type {(node: number) => string} */
  const pathOf = (node) => (parents[node] ? `${pathOf(parents[node])} / ` : "") + names.texts[labels[node]];
  const choices = {
    metric: header.metrics.map(({ name }) => [name, name]),
    part: [["", "All together"], ...parts.map((node) => [String(node), pathOf(node)])],
    widths: [["both", "Width: before + after"], ["after", "Width: after"], ["before", "Width: before"]],
    only: [["", "All frames"], ["new", "New frames"], ["gone", "Gone frames"]],
  };
  for (const [id, options] of Object.entries(choices)) {
    for (const [value, text] of options) select(id).append(html("option", { value }, text));
    select(id).addEventListener("change", () => go({ [id]: select(id).value, ...WHOLE_FRAMES, ...(id === "part" ? { zoom: "", upZoom: "" } : {}) }));
  }
  const reset = () => go({ ...zoomTo(current().state, "", ""), frame: "" });
  for (const button of viewButtons) button.addEventListener("click", () => go({ view: button.dataset.view }));
  element("reset").addEventListener("click", () => {
    reset();
    element("flame").focus();
  });
  element("theme").addEventListener("click", () => go({ theme: themeOf(current()) === "dark" ? "light" : "dark" }, true));
  // Back undoes a whole search, and not each letter of it.
  searchBox.addEventListener("input", () => go({ search: searchBox.value }, Boolean(searchBox.value && current().state.search)));
  searchBox.addEventListener("keydown", (event) => {
    const name = event.key === "Enter" ? heaviestMatch(current()) : undefined;
    if (name !== undefined) showInGraph(current(), go, name);
  });
  prefersDark.addEventListener("change", () => go({}));
  window.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && current().state.search) go({ search: "" });
    else if (event.key === "Escape") reset();
    if (asksForSearch(event) && document.activeElement !== searchBox) {
      event.preventDefault();
      searchBox.focus();
      searchBox.select();
    }
  });
  element("to-source").hidden = !header.source;
  element("to-report").hidden = !element("report").hasChildNodes();
  const { warnings } = header;
  const count = `${warnings.length} warning${warnings.length === 1 ? "" : "s"} about the input`;
  element("warnings").append(html("summary", {}, count), ...warnings.map((text) => html("p", {}, text)));
  element("warnings").hidden = warnings.length === 0;
}

/** @param {Scope} scope */
function summaryOf({ before, whole, wholeBefore, unit, pathCount, isPartial }) {
  const where = isPartial ? "in the chosen part" : "in all";
  if (!before) return `${amountOf(whole, unit)} ${where} · ${grouped(pathCount)} call path${pathCount === 1 ? "" : "s"}`;
  const change = `${signed(whole - wholeBefore, unit)} (${relativeChange(wholeBefore, whole)})`;
  return `${amount(wholeBefore, unit)} → ${amountOf(whole, unit)}, ${change}${isPartial ? ` ${where}` : ""} · ${CHANGE_LEGEND}`;
}

/** @param {Scope} scope */
export function showControls(scope) {
  const { state, before, metric, root } = scope;
  document.documentElement.dataset.theme = themeOf(scope);
  for (const button of viewButtons) button.setAttribute("aria-pressed", String(button.dataset.view === state.view));
  const values = { metric: metric.name, part: root ? String(root) : "", widths: state.widths, only: state.only };
  for (const [id, value] of Object.entries(values)) select(id).value = value;
  const isShown = {
    metric: select("metric").length > 1,
    part: select("part").length > 1,
    widths: before && isGraph(state),
    only: before && state.view === "table",
    reset: isGraph(state) && zoomOf(state).some(Boolean),
    graph: isGraph(state),
    table: state.view === "table",
    source: state.view === "source",
    report: state.view === "report",
    details: state.view !== "report",
    finder: state.view !== "report",
  };
  for (const [id, shown] of Object.entries(isShown)) element(id).hidden = !shown;
  if (searchBox.value !== state.search) searchBox.value = state.search;
  element("summary").textContent = [summaryOf(scope), !scope.isPartial && !root && metric.idle].filter(Boolean).join(" · ");
}
