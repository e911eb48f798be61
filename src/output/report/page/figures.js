// What is said of a frame in the graph: at its right end, in its tooltip and in the status line.
/** @import { Box } from "./layout.js" */
/** @import { Scope } from "./scope.js" */
import { amount, amountOf, relativeChange, signed } from "../web/amounts.js";
import { HERE } from "../web/constants.js";
import { percent, shareLabels } from "../web/text.js";

/** Nothing unless it is a comparison. @param {Scope} scope @param {Box} box */
export function changeOf({ before, after, unit, sums }, box) {
  if (!before) return undefined;
  const [was, is, { name }] = [box.weigh(before), box.weigh(after), box.branch];
  const isOneSided = was !== is && Math.min(was, is) === 0;
  const isElsewhere = isOneSided && !box.range && [sums.before, sums.after].every((side) => side?.total[name]);
  return { was, is, isOneSided, text: signed(is - was, unit), relative: relativeChange(was, is) + (isElsewhere ? HERE : "") };
}

/** What may stand at a box's right end, the longest first. @param {Scope} scope @param {Box} box @param {Box} shown all that fills the width */
export function labelsOf(scope, box, shown) {
  const [{ after, whole }, change] = [scope, changeOf(scope, box)];
  if (change) return [`${change.text} (${change.relative})`, change.isOneSided ? change.relative : change.text];
  const ofAll = percent(box.weigh(after), whole);
  if (shown.weigh(after) === whole) return [ofAll];
  return shareLabels(ofAll, percent(box.weigh(after), shown.weigh(after)), box.depth < shown.depth);
}

/** @param {Scope} scope @param {Box} box */
export function figuresOf(scope, box) {
  const [{ after, unit, whole }, change] = [scope, changeOf(scope, box)];
  if (change) return `${amount(change.was, unit)} → ${amountOf(change.is, unit)}, ${change.text} (${change.relative})`;
  const [weight, { node }] = [box.weigh(after), box.branch];
  // Bottom up, all of a branch is the self weight of the frame at its top.
  const own = node === undefined ? box.depth === 1 && weight : after.own[node];
  return `${amountOf(weight, unit)}, ${percent(weight, whole)}${box.range || own === false ? "" : `, self ${amount(own, unit)}`}`;
}

/** What a search has found. @param {Scope} scope @param {Box} [shown] all that fills the width of the graph */
export function matchOf({ search, root, whole, after, unit }, shown) {
  if (!search) return "";
  if (search.fault) return `No such text, and not a regular expression: ${search.fault}`;
  const [weight, earlier] = [search.weight.total[root], search.earlier?.total[root]];
  const zoomed = shown && (shown.depth > 0 || shown.range) ? shown : undefined;
  if (earlier !== undefined) return `Matched${zoomed ? " in all" : ""}: ${amount(earlier, unit)} → ${amount(weight, unit)} (${relativeChange(earlier, weight)})`;
  const ofAll = `${percent(weight, whole, 2)} ${zoomed ? "of all " : ""}matched, ${amount(weight, unit)}`;
  return zoomed ? `${ofAll}; ${percent(zoomed.weigh(search.weight), zoomed.weigh(after))} of the zoomed frame` : ofAll;
}
