// Shares and labels, as people read them.
import { SHORTEST_CUT, START_DIVISOR } from "./constants.js";

/**
 * A small share keeps two digits, so that it never reads as nothing.
 * @param {number} part
 * @param {number} whole
 * @param {number} [decimals]
 */
export function percent(part, whole, decimals = 1) {
  const share = whole > 0 ? (100 * part) / whole : 0;
  const needed = share > 0 && share < 0.1 ? 1 - Math.floor(Math.log10(share)) : 0;
  return `${share.toFixed(Math.max(decimals, needed))}%`;
}

/** As `percent`, for a lower bound. @param {number} part @param {number} whole */
export function percentAtLeast(part, whole) {
  const decimals = percent(part, whole).split(".")[1].length - 1;
  return `${(Math.floor(whole > 0 ? (10 ** (decimals + 2) * part) / whole : 0) / 10 ** decimals).toFixed(decimals)}%`;
}

/**
 * What may stand at a frame's right end, the longest first.
 * @param {string} ofAll
 * @param {string | undefined} ofZoomed its share of the zoomed frame, if it lies in one
 * @param {boolean} isOuter it is a caller of the zoomed frame
 */
export function shareLabels(ofAll, ofZoomed, isOuter) {
  if (isOuter) return [`${ofAll} of all`];
  return ofZoomed ? [`${ofZoomed} (${ofAll} of all)`, ofZoomed] : [ofAll];
}

/**
 * The first of `forms` that fits in `room`, or else the start of the last; nothing if too little fits.
 * @param {string[]} forms
 * @param {number} room
 * @param {(text: string) => number} measure
 */
export function fittingLabel(forms, room, measure) {
  const most = Math.floor(room / measure("i"));
  const whole = forms.find((form) => form.length <= 2 * most && measure(form) <= room);
  if (whole !== undefined) return whole;
  const characters = Array.from(forms[forms.length - 1].slice(0, 2 * most)).slice(0, most);
  while (characters.length && measure(`${characters.join("")}…`) > room) characters.pop();
  return characters.length + 1 < SHORTEST_CUT ? "" : `${characters.join("")}…`;
}

/**
 * `text` without its middle, if it has more than `most` characters.
 * @param {string} text
 * @param {number} most
 */
export function withoutMiddle(text, most) {
  if (text.length <= most) return text;
  const start = Math.floor(most / START_DIVISOR);
  return `${text.slice(0, start)}…${text.slice(text.length - (most - start - 1))}`;
}
