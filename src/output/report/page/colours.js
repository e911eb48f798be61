// The colours of frames, as in `palette.rs`. All are light enough to carry dark labels.
/** @import { Names } from "./decode.js" */

export const LABEL_COLOUR = "#1c1410";
export const MATCH_COLOUR = "#c99bf5";
/** The first hue, how far the hues reach, and the saturation: of code, the kernel, JIT code, and all else. */
const SCHEMES = [
  [4, 22, 90],
  [195, 25, 70],
  [95, 50, 50],
  [215, 0, 14],
];

/** FNV-1a as a fraction. @param {string} text */
function fractionOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (Math.imul(hash, 0x9e3779b9) >>> 8) / 2 ** 24;
}

/** Frames of one module, or else of one namespace, have neighbouring hues. @param {Names} names @param {number} name */
export function colourOfName(names, name) {
  const [text, scheme] = [names.texts[name].slice(0, 500), names.schemes[name]];
  const [hue, reach, saturation] = SCHEMES[scheme];
  const family = scheme === 0 ? fractionOf(names.module(name) || text.replace(/^<+/, "").split(/[:./]/, 1)[0]) : 0;
  const own = fractionOf(text);
  return `hsl(${hue + 26 * family + reach * own} ${saturation}% ${66 + 11 * ((own * 7) % 1)}%)`;
}

/** @param {number} growth a share of the largest change: 1 for the deepest red, and -1 for the deepest blue */
export function colourOfChange(growth) {
  return growth ? `hsl(${growth > 0 ? 4 : 212} 88% ${92 - 26 * Math.sqrt(Math.min(Math.abs(growth), 1))}%)` : "hsl(215 8% 86%)";
}

/** The colours that the style sheet has for the current theme. */
export function themeColours() {
  const style = getComputedStyle(document.documentElement);
  const [page, text, outer, thin, found] = ["page", "text", "outer", "thin", "found"].map((it) => style.getPropertyValue(`--${it}`));
  return { page, text, outer, thin, found };
}
