// Draws the rows that can be seen.
/** @import { Box, Layout } from "./layout.js" */
/** @import { Scope } from "./scope.js" */
import { CHANGE_COLOURS, CHANGE_STEPS, LABEL_COLOUR, MATCH_COLOUR } from "../web/constants.js";
import { grouped } from "../web/amounts.js";
import { fittingLabel } from "../web/text.js";
import { labelsOf } from "./figures.js";

export const ROW_HEIGHT = 20;
const PADDING = 4;
const FONT = '12px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace';

/** The colours that the style sheet has for the current theme. */
export function themeColours() {
  const style = getComputedStyle(document.documentElement);
  return Object.fromEntries(["page", "text", "outer", "thin", "found", "strip"].map((it) => [it, style.getPropertyValue(`--${it}`)]));
}

/** It rounds away from 0, so that the least change shows. @param {number} growth a share of the largest change */
function colourOfChange(growth) {
  const share = Math.max(-1, Math.min(growth, 1));
  return CHANGE_COLOURS[share > 0 ? CHANGE_STEPS.findIndex((it) => it >= share) : CHANGE_STEPS.findLastIndex((it) => it <= share)];
}

/** What a box is called, the longest form first. @param {Scope} scope @param {Box} box */
export function formsOf({ names }, { range, branch }) {
  if (!range) return branch.name < 0 ? ["all"] : names.forms(branch.name);
  const count = grouped(range[1] - range[0]);
  return [`${count} thin frame${count === "1" ? "" : "s"}`, `+${count}`, "…"];
}

/** Whether a frame nearer the root has several callers, in a profile of single calls. @param {Scope} scope @param {Box} box */
export function isEstimated({ names }, { parent }) {
  while (parent && !names.isShared[parent.branch.name]) parent = parent.parent;
  return Boolean(parent);
}

export class Painter {
  /** @param {CanvasRenderingContext2D} context @param {Scope} scope @param {Layout} layout */
  constructor(context, scope, layout) {
    this.context = context;
    this.scope = scope;
    this.layout = layout;
    this.search = scope.search;
    this.selected = scope.selected;
    this.theme = themeColours();
    const inner = layout.rows.slice(layout.zoomed.depth, layout.zoomed.depth + 100).flat();
    this.largestChange = scope.before ? inner.reduce((most, box) => Math.max(most, Math.abs(this.growthOf(box))), 1) : 1;
  }

  /** @param {Box} box */
  growthOf(box) {
    return this.scope.before ? box.weigh(this.scope.after) - box.weigh(this.scope.before) : 0;
  }

  /** The colours of a box and of its label. @param {Box} box */
  coloursOf(box) {
    const { scope, theme, search } = this;
    const { name } = box.branch;
    if (box.range) return [theme.thin, theme.text];
    if (search?.isMatch[name]) return [MATCH_COLOUR, LABEL_COLOUR];
    if (search || name < 0 || box.depth < this.layout.shown.depth) return [theme.outer, theme.text];
    return [scope.before ? colourOfChange(this.growthOf(box) / this.largestChange) : scope.names.colour(name), LABEL_COLOUR];
  }

  /** @param {Box} box @param {number} y */
  box(box, y) {
    const { context, search } = this;
    const [fill, ink] = this.coloursOf(box);
    const width = box.width > 3 ? box.width - 1 : box.width * 0.8;
    context.fillStyle = fill;
    context.fillRect(box.x, y, width, ROW_HEIGHT - 1);
    // Matches may be too thin to see, so a bar shows how much of each box has one.
    const matched = search && fill !== MATCH_COLOUR ? box.weigh(search.width) : 0;
    if (matched > 0) {
      context.fillStyle = this.theme.found;
      context.fillRect(box.x, y + ROW_HEIGHT - 4, Math.max(1, (width * matched) / box.weigh(this.scope.widths)), 3);
    }
    if (!box.range && box.branch.name === this.selected && box !== this.layout.zoomed) this.outline(box, y, 1);
    const room = box.width - 2 * PADDING;
    if (room < 7) return;
    context.font = isEstimated(this.scope, box) ? `italic ${FONT}` : FONT;
    const measure = (/** @type {string} */ text) => context.measureText(text).width;
    const label = fittingLabel(formsOf(this.scope, box), room, measure);
    context.fillStyle = ink;
    context.fillText(label, box.x + PADDING, y + 14);
    const figure = room > 70 && labelsOf(this.scope, box, this.layout.shown).find((text) => measure(`${label}  ${text}`) <= room);
    if (figure) context.fillText(figure, box.x + box.width - PADDING - measure(figure), y + 14);
  }

  /** @param {Box} box @param {number} y @param {number} thickness */
  outline(box, y, thickness, colour = this.theme.text) {
    this.context.strokeStyle = colour;
    this.context.lineWidth = thickness;
    this.context.strokeRect(box.x + thickness / 2, y + thickness / 2, Math.max(box.width - 1 - thickness, 1), ROW_HEIGHT - 1 - thickness);
  }

  /** @param {number} top how far it is scrolled @param {number} height @param {Box} [cursor] */
  paint(top, height, cursor) {
    for (const row of this.layout.rows.slice(Math.floor(top / ROW_HEIGHT), Math.ceil((top + height) / ROW_HEIGHT))) {
      for (const box of row) this.box(box, box.depth * ROW_HEIGHT - top);
    }
    if (!cursor) return;
    // One of the two stands out against any frame.
    this.outline(cursor, cursor.depth * ROW_HEIGHT - top, 4, this.theme.page);
    this.outline(cursor, cursor.depth * ROW_HEIGHT - top, 2.5);
  }
}
