// Weights as people read them, by the rules of `quantity.rs`.
import { percent } from "../web/text.js";

/** @type {Record<string, number | undefined>} */
const NANOSECONDS = { nanoseconds: 1, microseconds: 1e3, milliseconds: 1e6 };
const GROUPED = new Intl.NumberFormat("en-US");

/** @param {number} number */
export const grouped = (number) => GROUPED.format(number);

/** Three digits, in the largest unit that gives at least 1. @param {number} value @param {string[]} units */
function scaled(value, units) {
  let step = 0;
  for (; value >= 999.5 && step + 1 < units.length; step++) value /= 1000;
  const decimals = step === 0 || value >= 99.95 ? 0 : value < 9.995 ? 2 : 1;
  return `${value.toFixed(decimals)} ${units[step]}`;
}

/** @param {number} ns */
function duration(ns) {
  if (ns < 999.5e9) return scaled(ns, ["ns", "µs", "ms", "s"]);
  return ns < 6000e9 ? `${(ns / 60e9).toFixed(1)} min` : `${(ns / 3600e9).toFixed(ns < 36000e9 ? 2 : 1)} h`;
}

/** A count has no unit here, since the heading gives it. @param {number} weight @param {string} unit */
export function amount(weight, unit) {
  const ns = NANOSECONDS[unit];
  if (typeof ns === "number") return duration(weight * ns);
  if (unit === "bytes") return scaled(weight, ["B", "kB", "MB", "GB", "TB", "PB", "EB"]);
  return unit === "permille" ? `${(weight / 10).toFixed(1)}%` : grouped(weight);
}

/** As `amount`, with what is counted. @param {number} weight @param {string} unit */
export function amountOf(weight, unit) {
  const text = amount(weight, unit);
  if (unit === "unknown" || !/\d$/.test(text)) return text;
  return weight === 1 ? `1 ${unit.replace(/ies$/, "y").replace(/(?<=ss|ch)es$|(?<=..[^s])s$/, "")}` : `${text} ${unit}`;
}

/** `+1.20 s`. @param {number} change @param {string} unit */
export const signed = (change, unit) => ["-", "", "+"][Math.sign(change) + 1] + amount(Math.abs(change), unit);

/** `+12.5%`, `new` or `gone`. @param {number} before @param {number} after */
export function relativeChange(before, after) {
  if (before === after) return "0.0%";
  if (before === 0 || after === 0) return before === 0 ? "new" : "gone";
  return (after > before ? "+" : "-") + percent(Math.abs(after - before), before);
}
