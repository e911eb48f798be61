// Weights as people read them, from the tables of `quantity.rs`.
import { GONE, NEW } from "./constants.js";
import { percent } from "./text.js";

/**
 * @typedef {object} Unit
 * @property {number} factor what to multiply a weight by, before its step is looked up
 * @property {{least: number, divisor: number, decimals: number, suffix: string}[]} steps a count has none
 * @property {string | null} noun what a count is of
 * @property {string} one the text of a weight of 1
 */

const GROUPED = new Intl.NumberFormat("en-US");
const FRACTIONAL = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });

/** @param {number} number */
export const grouped = (number) => GROUPED.format(number);

/** A count has no noun here, since the heading gives it. @param {number} weight @param {Unit} unit */
export function amount(weight, { factor, steps }) {
  const value = weight * factor;
  const step = steps.findLast((it) => value >= it.least);
  if (step) return (value / step.divisor).toFixed(step.decimals) + step.suffix;
  return factor < 1 ? FRACTIONAL.format(value) : grouped(weight);
}

/** As `amount`, with what is counted. @param {number} weight @param {Unit} unit */
export function amountOf(weight, unit) {
  if (unit.noun === null) return amount(weight, unit);
  return weight === 1 ? unit.one : `${amount(weight, unit)} ${unit.noun}`;
}

/** `+1.20 s`. @param {number} change @param {Unit} unit */
export const signed = (change, unit) => ["-", "", "+"][Math.sign(change) + 1] + amount(Math.abs(change), unit);

/** `+12.5%`, `new` or `gone`. @param {number} before @param {number} after */
export function relativeChange(before, after) {
  if (before === after) return "0.0%";
  if (before === 0 || after === 0) return before === 0 ? NEW : GONE;
  return (after > before ? "+" : "-") + percent(Math.abs(after - before), before);
}
