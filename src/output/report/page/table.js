// The table of all frames, and the rows that the details share with it.
/** @import { Unit } from "../web/amounts.js" */
/** @import { Scope } from "./scope.js" */
/** @import { Go } from "./state.js" */
import { CHARACTER_WIDTH, ROUNDS, WORD_LEAD } from "../web/constants.js";
import { html } from "../web/dom.js";
import { percent, withoutMiddle } from "../web/text.js";
import { amount, grouped, relativeChange, signed } from "../web/amounts.js";
import { lengthOf } from "./state.js";
import { first } from "./sums.js";

const PAGE_ROWS = 100;
const COLUMN_WIDTH = 92;
const NAME_WIDTH = 200;

/**
 * @typedef {object} Column
 * @property {string} key
 * @property {string} heading
 * @property {(name: number) => number} value
 * @property {(name: number) => string} text
 * @property {boolean} [isChange] it is coloured by its sign
 * @property {number} [spare] a narrow table does without it, and first without those that have the highest
 * @property {boolean} [isHidden]
 */

/** @param {string} key @param {string} heading @param {Float64Array} weights @param {Unit} unit @returns {Column} */
export const amountColumn = (key, heading, weights, unit) => ({ key, heading, value: (name) => weights[name], text: (name) => amount(weights[name], unit) });

/** @param {string} key @param {string} heading @param {Float64Array} weights @param {number} whole @returns {Column} */
export const shareColumn = (key, heading, weights, whole) => ({ key, heading, value: (name) => weights[name], text: (name) => percent(weights[name], whole) });

/** @param {string} key @param {string} heading @param {Float64Array} before @param {Float64Array} after @param {Unit} unit @returns {Column} */
export function changeColumn(key, heading, before, after, unit) {
  const value = (/** @type {number} */ name) => after[name] - before[name];
  return { key, heading, value, text: (name) => signed(value(name), unit), isChange: true };
}

/** The first is the one to sort by at first. @param {Scope} scope @returns {Column[]} */
function columnsOf({ sums: { before, after }, unit, whole }) {
  const spare = (/** @type {number} */ spare, /** @type {Column} */ column) => ({ ...column, spare });
  if (!before) {
    return [
      amountColumn("self", "Self", after.own, unit),
      spare(1, shareColumn("self-share", "Self %", after.own, whole)),
      amountColumn("total", "Total", after.total, unit),
      spare(1, shareColumn("total-share", "Total %", after.total, whole)),
    ];
  }
  const text = (/** @type {number} */ name) => relativeChange(before.total[name], after.total[name]);
  return [
    changeColumn("self-change", "Self ±", before.own, after.own, unit),
    spare(2, amountColumn("self-before", "Self before", before.own, unit)),
    spare(2, amountColumn("self", "Self after", after.own, unit)),
    spare(1, changeColumn("total-change", "Total ±", before.total, after.total, unit)),
    spare(3, amountColumn("total-before", "Total before", before.total, unit)),
    spare(3, amountColumn("total", "Total after", after.total, unit)),
    { key: "ratio", heading: "Total ±%", value: (name) => Math.min(after.total[name] / before.total[name], 1e300) - 1, text, isChange: true },
  ];
}

/**
 * As in `abridge.rs`: names that would look alike end in the words at which they first differ.
 * @param {string[][]} forms of each name
 * @param {number} most characters
 */
function labelsApart(forms, most) {
  const words = forms.map(() => /** @type {string[]} */ ([]));
  const labelOf = (/** @type {number} */ row) => {
    const [[name, middle], end] = [forms[row], words[row].length ? ` ‹${words[row].join(" ")}›` : ""];
    return name.length <= most ? name : withoutMiddle(middle, Math.max(most - end.length, 8)) + end;
  };
  for (let round = 0; round < ROUNDS; round++) {
    /** @type {Map<string, number[]>} */
    const alike = new Map();
    forms.forEach((_, row) => alike.get(labelOf(row))?.push(row) ?? alike.set(labelOf(row), [row]));
    for (const rows of [...alike.values()].filter((it) => it.length > 1)) {
      const [one, ...others] = rows.map((row) => forms[row][0]);
      let at = 0;
      while (at < one.length && others.every((other) => other[at] === one[at])) at++;
      const lead = one.slice(Math.max(at - WORD_LEAD, 0), at).replace(/.*\W/, "");
      for (const row of rows) words[row].push(lead + forms[row][0].slice(at, at + 14).replace(/(?<=\w)\W.*/, ""));
    }
  }
  return forms.map((_, row) => labelOf(row));
}

/**
 * A row for each name, with a bar behind the name for its first column.
 * @param {Scope} scope
 * @param {Go} go
 * @param {number[]} names
 * @param {Column[]} columns
 * @param {number} room the pixels that a name has, roughly
 */
export function rowsFor(scope, go, names, columns, room) {
  const largest = names.reduce((most, name) => Math.max(most, Math.abs(columns[0].value(name))), 0) || 1;
  const labels = labelsApart(names.map((name) => scope.names.forms(name)), Math.max(Math.floor(room / CHARACTER_WIDTH), 16));
  // Tab stops at one row, and the arrows go on from there.
  const tabStop = names.find((name) => name === scope.selected) ?? names[0];
  const row = (/** @type {number} */ name, /** @type {number} */ at) => {
    const cells = columns.map(({ key, value, text, isChange, isHidden }) => {
      const tint = isChange ? ["shrank", "", "grew"][Math.sign(value(name)) + 1] : "";
      return html("td", { class: `${tint} ${isHidden ? "spare" : ""}`, "data-column": key, "data-value": value(name) }, text(name));
    });
    const style = `--share:${(100 * Math.abs(columns[0].value(name))) / largest}%`;
    const button = html("button", { class: "name", title: scope.names.texts[name].slice(0, 2000), style, "data-focus": name, tabindex: name === tabStop ? 0 : -1 }, labels[at]);
    button.addEventListener("click", () => go({ frame: String(name) }));
    return html("tr", name === scope.selected ? { "aria-current": "true" } : {}, ...cells, html("td", {}, button));
  };
  const body = html("tbody", {}, ...names.map(row));
  body.addEventListener("keydown", (event) => {
    const from = document.activeElement?.closest("tr");
    const next = { ArrowUp: from?.previousElementSibling, ArrowDown: from?.nextElementSibling, Home: body.firstElementChild, End: body.lastElementChild }[event.key];
    if (!next) return;
    event.preventDefault();
    next.querySelector("button")?.focus();
  });
  return body;
}

/** Highest first, and then by name. @param {Scope} scope @param {(name: number) => number} value */
export function descending({ names: { texts } }, value) {
  return (/** @type {number} */ a, /** @type {number} */ b) => value(b) - value(a) || (texts[a] < texts[b] ? -1 : 1);
}

/** @param {string} list @param {number} count @param {() => void} show */
export function moreButton(list, count, show) {
  const button = html("button", { class: "more", "data-focus": list }, `Show more of the other ${grouped(count)}`);
  button.addEventListener("click", show);
  return count > 0 ? button : "";
}

/** Replaces what an element holds, and keeps the keyboard's place in it. @param {HTMLElement} element @param {(Node | string)[]} children */
export function refill(element, children) {
  const hadFocus = element.contains(document.activeElement);
  const key = document.activeElement?.getAttribute("data-focus");
  element.replaceChildren(...children);
  const buttons = [...element.querySelectorAll("button")];
  if (hadFocus) (buttons.find((it) => it.dataset.focus === key) ?? buttons[0])?.focus({ preventScroll: true });
}

/** @param {HTMLElement} element @param {Scope} scope @param {Go} go */
export function showTable(element, scope, go) {
  const { count, longer } = lengthOf(scope.state, "table", PAGE_ROWS);
  const [{ before, after }, { sort, only }, { texts }] = [scope.sums, scope.state, scope.names];
  const [all, isMatch] = [columnsOf(scope), scope.search?.isMatch];
  const [isTurned, key] = [sort.startsWith("-"), sort.replace(/^-/, "") || all[0].key];
  const keptBelow = (/** @type {number} */ limit) => all.filter((it) => (it.spare ?? 0) < limit || it.key === key);
  const shown = [4, 3, 2].map(keptBelow).find((it) => element.clientWidth - COLUMN_WIDTH * it.length >= NAME_WIDTH) ?? keptBelow(1);
  const columns = all.map((it) => ({ ...it, isHidden: !shown.includes(it) }));
  const order = descending(scope, columns.find((it) => it.key === key)?.value ?? (() => 0));
  const isListed = (/** @type {number} */ name) => {
    const [was, is] = [before ? before.total[name] > 0 : false, after.total[name] > 0];
    return (only === "new" ? is && !was : only === "gone" ? was && !is : was || is) && isMatch?.[name] !== 0;
  };
  const { best, listed } = first(texts.length, count, isListed, isTurned ? (a, b) => order(b, a) : order);
  const heading = (/** @type {Pick<Column, "key" | "heading" | "isHidden">} */ column) => {
    const button = html("button", { "data-focus": column.key }, column.heading);
    button.addEventListener("click", () => {
      go({ sort: column.key === key && !isTurned ? `-${key}` : column.key });
      element.scrollTop = 0;
    });
    const direction = isTurned === (key === "name") ? "descending" : "ascending";
    return html("th", { class: column.isHidden ? "spare" : "", "aria-sort": column.key === key ? direction : "none" }, button);
  };
  const head = html("thead", {}, html("tr", {}, ...[...columns, { key: "name", heading: "Frame" }].map(heading)));
  const rows = rowsFor(scope, go, best, columns, element.clientWidth - COLUMN_WIDTH * shown.length);
  const more = moreButton("table", listed - best.length, () => go(longer, true));
  refill(element, [html("table", {}, head, rows), listed ? more : html("p", { class: "quiet" }, "No frames.")]);
}
