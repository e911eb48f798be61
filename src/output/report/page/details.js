// The side panel: the selected frame with its callers and callees, or else the frames that matter most.
/** @import { Scope } from "./scope.js" */
/** @import { Go } from "./state.js" */
/** @import { Column } from "./table.js" */
import { html } from "../web/dom.js";
import { percent } from "../web/text.js";
import { amount, amountOf, relativeChange, signed } from "./amounts.js";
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

/** @param {Scope} scope @returns {List[]} */
function overview({ sums: { before, after }, search, unit, whole }) {
  const matching = (/** @type {List["rank"]} */ rank) => (/** @type {number} */ name) => (search?.isMatch[name] === 0 ? 0 : rank(name));
  if (!before) {
    const [key, heading, weights] = search ? ["total", "Matching frames, by total", after.total] : ["self", "Heaviest frames, by self", after.own];
    const columns = [amountColumn(key, "", weights, unit), shareColumn("share", "", weights, whole)];
    return [{ id: "heaviest", heading, columns, rank: matching(columns[0].value), count: 25 }];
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
  return lists.map(([id, heading, column, rank]) => ({ id, heading, columns: [column], rank: matching(rank), count: 5 }));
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
function factsOf({ names, sums: { before, after }, unit, whole }, go, name) {
  const figure = (/** @type {"own" | "total"} */ key) => {
    const [now, earlier] = [after[key][name], before?.[key][name]];
    if (earlier === undefined) return `${amountOf(now, unit)}, ${percent(now, whole)}`;
    const relative = key === "total" || (earlier && now) ? ` (${relativeChange(earlier, now)})` : "";
    return `${amount(earlier, unit)} → ${amount(now, unit)}, ${signed(now - earlier, unit)}${relative}`;
  };
  const facts = { Total: figure("total"), Self: figure("own"), Source: names.source(name), Module: names.module(name) };
  const close = html("button", { id: "close", "aria-label": "Back to the overview" }, "×");
  close.addEventListener("click", () => go({ frame: "" }));
  const terms = Object.entries(facts).flatMap(([term, text]) => (text ? [html("dt", {}, term), html("dd", {}, text)] : []));
  return [close, html("h2", {}, names.texts[name]), html("dl", {}, ...terms)];
}

/** @param {HTMLElement} element @param {Scope} scope @param {Go} go */
export function showDetails(element, scope, go) {
  const name = scope.selected;
  /** @param {HTMLElement} section @param {List} list */
  const fill = (section, list) => {
    const { best, listed } = first(scope.names.texts.length, list.count, (it) => list.rank(it) > 0, descending(scope, list.rank));
    const rows = rowsFor(scope, go, best, list.columns, element.clientWidth - 32 - 64 * list.columns.length);
    const more = moreButton(listed - best.length, () => fill(section, { ...list, count: 4 * list.count }));
    refill(section, [listed ? html("table", {}, rows) : html("p", { class: "quiet" }, "None."), more]);
    return section;
  };
  const lists = name === undefined ? overview(scope) : callersAndCallees(scope, name);
  const sections = lists.flatMap((list) => [html("h3", {}, list.heading), fill(html("div", { id: list.id }), list)]);
  refill(element, [...(name === undefined ? [] : factsOf(scope, go, name)), ...sections]);
}
