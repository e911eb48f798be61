// Loads the profile, and connects the controls to the state and the state to the views.
/** @import { Profile } from "./decode.js" */
/** @import { Go, State } from "./state.js" */
import { CHANGE_LEGEND } from "../web/constants.js";
import { asksForSearch, byId, html } from "../web/dom.js";
import { percent } from "../web/text.js";
import { amount, amountOf, grouped, relativeChange, signed } from "./amounts.js";
import { decode } from "./decode.js";
import { showDetails } from "./details.js";
import { Flame } from "./flame.js";
import { Scope } from "./scope.js";
import { Address } from "./state.js";
import { showTable } from "./table.js";

const UNZOOMED = { zoom: "", range: "" };
const element = (/** @type {string} */ id) => byId(id, HTMLElement);
const select = (/** @type {string} */ id) => byId(id, HTMLSelectElement);
const searchBox = byId("search", HTMLInputElement);
const viewButtons = [...element("views").querySelectorAll("button")];
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {State} state */
const themeOf = ({ theme }) => theme || (prefersDark.matches ? "dark" : "light");

/** @param {Profile} profile @param {Address} address @param {Go} go */
function setUpControls({ metrics, header, names, labels, parents }, address, go) {
  /** @type {(node: number) => string} */
  const pathOf = (node) => (parents[node] ? `${pathOf(parents[node])} / ` : "") + names.texts[labels[node]];
  const choices = {
    metric: metrics.map(({ name }) => [name, name]),
    part: [["", "All together"], ...header.parts.map((node) => [String(node), pathOf(node)])],
    widths: [["both", "Width: before + after"], ["after", "Width: after"], ["before", "Width: before"]],
    only: [["", "All frames"], ["new", "New frames"], ["gone", "Gone frames"]],
  };
  for (const [id, options] of Object.entries(choices)) {
    for (const [value, text] of options) select(id).append(html("option", { value }, text));
    select(id).addEventListener("change", () => go({ [id]: select(id).value, ...(id === "part" ? UNZOOMED : { range: "" }) }));
  }
  for (const button of viewButtons) button.addEventListener("click", () => go({ view: button.dataset.view, ...UNZOOMED }));
  element("reset").addEventListener("click", () => {
    go({ ...UNZOOMED, frame: "" });
    element("flame").focus();
  });
  element("theme").addEventListener("click", () => go({ theme: themeOf(address.state) === "dark" ? "light" : "dark" }));
  searchBox.addEventListener("input", () => go({ search: searchBox.value }));
  prefersDark.addEventListener("change", () => go({}));
  window.addEventListener("keydown", (event) => {
    if (event.key === "Escape") go(address.state.search ? { search: "" } : { ...UNZOOMED, frame: "" });
    if (asksForSearch(event) && document.activeElement !== searchBox) {
      event.preventDefault();
      searchBox.focus();
    }
  });
  const { warnings } = header;
  const count = `${warnings.length} warning${warnings.length === 1 ? "" : "s"} about the input`;
  element("warnings").append(html("summary", {}, count), ...warnings.map((text) => html("p", {}, text)));
  element("warnings").hidden = warnings.length === 0;
}

/** @param {Scope} scope */
function summaryOf({ before, whole, wholeBefore, unit, profile }) {
  if (!before) return `${amountOf(whole, unit)} in all · ${grouped(profile.header.nodes)} call paths`;
  const change = `${signed(whole - wholeBefore, unit)} (${relativeChange(wholeBefore, whole)})`;
  return `${amount(wholeBefore, unit)} → ${amountOf(whole, unit)}, ${change} · ${CHANGE_LEGEND}`;
}

/** @param {Scope} scope */
function matchOf({ search, root, whole, unit }) {
  if (!search) return "";
  if (!search.isValid) return "No such text, and not a regular expression";
  const [weight, earlier] = [search.weight.total[root], search.earlier?.total[root]];
  if (earlier === undefined) return `${percent(weight, whole, 2)} matched, ${amount(weight, unit)}`;
  return `Matched: ${amount(earlier, unit)} → ${amount(weight, unit)} (${relativeChange(earlier, weight)})`;
}

/** @param {Scope} scope */
function showControls(scope) {
  const { state, before, metric, root } = scope;
  const isTable = state.view === "table";
  document.documentElement.dataset.theme = themeOf(state);
  for (const button of viewButtons) button.setAttribute("aria-pressed", String(button.dataset.view === state.view));
  const values = { metric: metric.name, part: root ? String(root) : "", widths: state.widths, only: state.only };
  for (const [id, value] of Object.entries(values)) select(id).value = value;
  const isShown = {
    metric: select("metric").length > 1,
    part: select("part").length > 1,
    widths: before && !isTable,
    only: before && isTable,
    reset: !isTable && (state.zoom || state.range),
    graph: !isTable,
    table: isTable,
  };
  for (const [id, shown] of Object.entries(isShown)) element(id).hidden = !shown;
  if (searchBox.value !== state.search) searchBox.value = state.search;
  element("summary").textContent = [summaryOf(scope), scope.metric.idle].filter(Boolean).join(" · ");
  element("matched").textContent = matchOf(scope);
}

async function start() {
  const profile = await decode(element("data").textContent ?? "");
  const go = (/** @type {Partial<State>} */ change) => address.go(change);
  const show = (/** @type {State} */ state) => {
    const scope = new Scope(profile, state);
    showControls(scope);
    flame.show(scope);
    if (state.view === "table") showTable(element("table"), scope, go);
    showDetails(element("details"), scope, go);
  };
  const address = new Address({ view: profile.header.isReversed ? "up" : "down" }, show);
  const flame = new Flame(new Scope(profile, address.state), go);
  setUpControls(profile, address, go);
  show(address.state);
  document.body.dataset.ready = "true";
}

start().catch((error) => (element("summary").textContent = `This page cannot be shown: ${error}`));
