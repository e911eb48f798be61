// The side panel: the selected frame with its callers and callees, or else the frames that matter most.
/** @import { Scope } from "./scope.js" */
/** @import { Go } from "./state.js" */
/** @import { Column } from "./table.js" */
import { html } from "../web/dom.js";
import { percent } from "../web/text.js";
import { amount, amountOf, relativeChange, signed } from "../web/amounts.js";
import { lengthOf } from "./state.js";
import { first, neighbours } from "./sums.js";
import { amountColumn, changeColumn, descending, moreButton, refill, rowsFor, shareColumn } from "./table.js";

/**
 * @typedef {object} List
 * @property {string} id
 * @property {string} heading
 * @property {Column[]} columns
 * @property {(name: number) => number} rank a name is listed if this is above 0
 * @property {number} count
 */

/** Zooms on the widest call path of a name. @param {Scope} scope @param {Go} go @param {number} name */
export function showInGraph({ profile: { labels, parents, ends }, widths, root }, go, name) {
  let [widest, width] = [root, 0];
  for (let node = root + 1; node < ends[root]; node++) {
    if (labels[node] === name && widths.total[node] > width) [widest, width] = [node, widths.total[node]];
  }
  const path = [];
  for (let node = widest; node !== root; node = parents[node]) path.push(labels[node]);
  go({ view: "down", zoom: path.reverse().join("."), range: "", frame: String(name) });
}

/** @param {Scope} scope @param {number} count @returns {List[]} */
function matches({ sums: { before, after }, search, unit, whole }, count) {
  if (!search) return [];
  const second = before ? changeColumn("total-change", "", before.total, after.total, unit) : shareColumn("share", "", after.total, whole);
  const rank = (/** @type {number} */ name) => search.isMatch[name] * (after.total[name] + (before?.total[name] ?? 0));
  return [{ id: "matches", heading: "Matching frames, by total", columns: [amountColumn("total", "", after.total, unit), second], rank, count }];
}

/** @param {Scope} scope @returns {List[]} */
function overview({ sums: { before, after }, unit, whole }) {
  if (!before) {
    const columns = [amountColumn("self", "", after.own, unit), shareColumn("share", "", after.own, whole)];
    return [{ id: "heaviest", heading: "Heaviest frames, by self", columns, rank: columns[0].value, count: 25 }];
  }
  const own = changeColumn("self-change", "", before.own, after.own, unit);
  const total = changeColumn("total-change", "", before.total, after.total, unit);
  /** @type {[string, string, Column, List["rank"]][]} */
  const lists = [
    ["grew", "Grew most, by self", own, own.value],
    ["shrank", "Shrank most, by self", own, (name) => -own.value(name)],
    ["new", "New, by total", total, (name) => (before.total[name] ? 0 : after.total[name])],
    ["gone", "Gone, by total", total, (name) => (after.total[name] ? 0 : before.total[name])],
  ];
  return lists.map(([id, heading, column, rank]) => ({ id, heading, columns: [column], rank, count: 5 }));
}

/** @param {Scope} scope @param {number} name @returns {List[]} */
function callersAndCallees({ profile, after, before, root, sums, unit }, name) {
  const [now, earlier] = [neighbours(profile, after, root, name), before && neighbours(profile, before, root, name)];
  return ["Callers", "Callees"].map((heading, side) => {
    const second = earlier ? changeColumn("change", "", earlier[side], now[side], unit) : shareColumn("share", "", now[side], sums.after.total[name]);
    const rank = (/** @type {number} */ other) => now[side][other] + (earlier?.[side][other] ?? 0);
    return { id: heading.toLowerCase(), heading, columns: [amountColumn("weight", "", now[side], unit), second], rank, count: 10 };
  });
}

/** @param {Scope} scope @param {Go} go @param {number} name */
function factsOf(scope, go, name) {
  const { names, sums: { before, after }, unit, whole } = scope;
  const figure = (/** @type {"own" | "total"} */ key) => {
    const [now, earlier] = [after[key][name], before?.[key][name]];
    if (earlier === undefined) return `${amountOf(now, unit)}, ${percent(now, whole)}`;
    const relative = key === "total" || (earlier && now) ? ` (${relativeChange(earlier, now)})` : "";
    return `${amount(earlier, unit)} → ${amount(now, unit)}, ${signed(now - earlier, unit)}${relative}`;
  };
  const facts = { Total: figure("total"), Self: figure("own"), Source: names.source(name), Module: names.module(name) };
  const button = (/** @type {string} */ id, /** @type {string} */ text, /** @type {() => void} */ act, attributes = {}) => {
    const made = html("button", { id, "data-focus": id, ...attributes }, text);
    made.addEventListener("click", act);
    return made;
  };
  const close = button("close", "×", () => go({ frame: "" }), { "aria-label": "Back to the overview" });
  const ways = [button("locate", "Show in the graph", () => showInGraph(scope, go, name)), scope.profile.byLine ? button("list", "Show its source", () => go({ view: "source" })) : ""];
  const terms = Object.entries(facts).flatMap(([term, text]) => (text ? [html("dt", {}, term), html("dd", {}, text)] : []));
  return [close, html("h2", {}, names.texts[name]), html("p", { class: "quiet" }, "In all its call paths together:"), html("dl", {}, ...terms), html("p", { id: "ways" }, ...ways)];
}

/** @param {HTMLElement} element @param {Scope} scope @param {Go} go */
export function showDetails(element, scope, go) {
  const name = scope.selected;
  const width = element.clientWidth;
  const sectionOf = (/** @type {List} */ { id, heading, columns, rank, count: least }) => {
    const { count, longer } = lengthOf(scope.state, id, least);
    const { best, listed } = first(scope.names.texts.length, count, (it) => rank(it) > 0, descending(scope, rank));
    const rows = listed ? html("table", {}, rowsFor(scope, go, best, columns, width - 32 - 64 * columns.length)) : html("p", { class: "quiet" }, "None.");
    return [html("h3", {}, heading), html("div", { id }, rows, moreButton(id, listed - best.length, () => go(longer, true)))];
  };
  if (name === undefined) return refill(element, (scope.search ? matches(scope, 25) : overview(scope)).flatMap(sectionOf));
  refill(element, [...matches(scope, 5).flatMap(sectionOf), html("div", { id: "facts" }, ...factsOf(scope, go, name)), ...callersAndCallees(scope, name).flatMap(sectionOf)]);
}
