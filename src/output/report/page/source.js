// The source of the selected frame, with the weight of each line, as `list` has it.
/** @import { SourceFile } from "./decode.js" */
/** @import { Scope } from "./scope.js" */
import { amount } from "../web/amounts.js";
import { CONTEXT_LINES } from "../web/constants.js";
import { html } from "../web/dom.js";

/** @typedef {Map<number, {own: number, total: number}>} WeighedLines */

/** @param {Scope} scope @param {SourceFile} file @param {WeighedLines} weighed */
function listing({ unit }, file, weighed) {
  const isNear = (/** @type {number} */ line) => Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, at) => line + at - CONTEXT_LINES).some((it) => weighed.has(it));
  /** @type {[number, string][]} */
  const lines = file.missing ? [...weighed.keys()].sort((a, b) => a - b).map((line) => [line, ""]) : file.lines.filter(([line]) => isNear(line));
  const largest = [...weighed.values()].reduce((most, it) => Math.max(most, it.total), 0);
  const rows = lines.flatMap(([line, text], at) => {
    const { own = 0, total = 0 } = weighed.get(line) ?? {};
    const cells = Object.entries({ self: own, total }).map(([key, weight]) => html("td", { "data-column": key, "data-value": weight }, weight ? amount(weight, unit) : ""));
    const code = html("td", { class: "name code", style: `--share:${(100 * total) / largest}%` }, text);
    const row = html("tr", { "data-line": line }, ...cells, html("td", { class: "quiet" }, String(line)), code);
    return !file.missing && at > 0 && lines[at - 1][0] + 1 < line ? [html("tr", {}, html("td", { colspan: 3, class: "quiet" }, "…"), html("td")), row] : [row];
  });
  const head = html("tr", {}, ...["Self", "Total", "Line", ""].map((text) => html("th", {}, text)));
  const why = file.missing ? html("p", { class: "quiet" }, `No source: ${file.missing}.`) : "";
  return html("div", { class: "file" }, html("h3", {}, file.name), why, html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows)));
}

/** @param {HTMLElement} element @param {Scope} scope */
export function showSource(element, scope) {
  const [{ source }, { lines, selected }] = [scope.profile.header, scope];
  const say = (/** @type {string} */ text) => html("p", { class: "quiet" }, text);
  if (!source || !lines || selected === undefined) return element.replaceChildren(say(source ? "Select a frame to see its source." : "This page was made without --source."));
  /** @type {Map<number, WeighedLines>} */
  const byFile = new Map();
  source.sites.forEach(([name, file, line], site) => {
    if (name !== selected || file < 0 || !line || !lines.total[site]) return;
    byFile.set(file, (byFile.get(file) ?? new Map()).set(line, { own: lines.own[site], total: lines.total[site] }));
  });
  const sum = (/** @type {WeighedLines} */ weighed) => [...weighed.values()].reduce((all, it) => all + it.total, 0);
  const files = [...byFile].sort((a, b) => sum(b[1]) - sum(a[1]));
  element.replaceChildren(
    html("h2", {}, scope.names.texts[selected]),
    scope.before ? say("These are the lines of the later profile.") : "",
    lines.isChosen ? "" : say("The profile does not say when each line ran, so these figures are for all of it."),
    ...(files.length ? files.map(([file, weighed]) => listing(scope, source.files[file], weighed)) : [say("None of its weight is on a known line.")]),
  );
}
