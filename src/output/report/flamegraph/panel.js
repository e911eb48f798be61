// The frames: zooming, matching, and moving through it by keyboard.
import { GAP_ADVICE, SPACING, THINNEST_SPACED } from "../web/constants.js";
import { contextOf, html, setAttributes } from "../web/dom.js";
import { fittingLabel, percent, shareLabels } from "../web/text.js";

export const SVG = "http://www.w3.org/2000/svg";

/** A frame, or a gap where some were left out. */
export class Frame {
  /** @param {SVGGElement} element */
  constructor(element) {
    const { offset, weight, gap, depth, name = "", middle = name, short = "…", amount, more, before, after, labels } = element.dataset;
    this.element = element;
    this.rect = /** @type {SVGRectElement} */ (element.querySelector("rect"));
    this.isGap = gap !== undefined;
    this.offset = Number(offset);
    this.weight = Number(weight ?? gap);
    this.depth = Number(depth);
    this.name = name;
    this.forms = [this.isGap ? `${name}: ${GAP_ADVICE}` : name, middle, short];
    this.amount = amount;
    this.more = more ?? GAP_ADVICE;
    /** Its weight, or in a comparison that before and that after. */
    this.sides = (labels ? [before, after] : [this.weight]).map(Number);
    /** In a comparison: what may stand at its right end. */
    this.changes = labels?.split("|");
    this.isShown = true;
  }

  /** @param {Frame} other */
  covers(other) {
    const middle = other.offset + other.weight / 2;
    return this.offset <= middle && middle <= this.offset + this.weight;
  }
}

export class Panel {
  /** @param {SVGGElement} group */
  constructor(group) {
    this.group = group;
    // Depth first, so a frame's descendants follow it. The gaps come last.
    this.frames = Array.from(group.querySelectorAll("g"), (element) => new Frame(element));
    /** @type {Map<unknown, Frame>} */
    this.byElement = new Map(this.frames.map((frame) => [frame.element, frame]));
    this.root = this.frames[0];
    this.zoomed = this.root;
    this.tabStop = this.root;
    this.left = 0;
    this.width = 0;
    const sample = group.appendChild(document.createElementNS(SVG, "text"));
    const { fontSize, fontFamily } = getComputedStyle(sample);
    sample.remove();
    this.ruler = contextOf(html("canvas"));
    this.ruler.font = `${fontSize} ${fontFamily}`;
    this.makeTabStop(this.root);
  }

  /** @param {Event} event */
  frameAt({ target }) {
    return this.byElement.get(target instanceof Element && target.closest("g"));
  }

  /** Its share of all, and of the zoomed frame if it lies in one. @param {Frame} frame */
  shares({ weight, depth }) {
    const ofAll = percent(weight, this.root.weight);
    const isInside = this.zoomed.weight < this.root.weight && depth >= this.zoomed.depth;
    return isInside ? [ofAll, percent(weight, this.zoomed.weight)] : [ofAll];
  }

  /** All that is known of a frame but its name. @param {Frame} frame */
  about(frame) {
    const [, ofZoomed] = frame.changes ? [] : this.shares(frame);
    return ` (${frame.amount})${ofZoomed ? `, ${ofZoomed} of the zoomed frame` : ""}, ${frame.more}`;
  }

  /** @param {Frame} frame @param {number} x @param {number} span */
  place(frame, x, span) {
    setAttributes(frame.rect, { x, width: span > THINNEST_SPACED ? span - SPACING : span });
    while (frame.rect.nextSibling) frame.rect.nextSibling.remove();
    const padding = Number(this.group.dataset.padding);
    const room = span - 2 * padding;
    if (room < 4) return;
    const y = frame.rect.y.baseVal.value + Number(this.group.dataset.baseline);
    const measure = (/** @type {string} */ text) => this.ruler.measureText(text).width;
    const write = (/** @type {string} */ text, /** @type {Record<string, string | number>} */ place) =>
      frame.element.appendChild(setAttributes(document.createElementNS(SVG, "text"), { y, ...place })).append(text);
    const label = fittingLabel(frame.forms, room, measure);
    write(label, { x: x + padding });
    const [ofAll, ofZoomed] = this.shares(frame);
    const shares = frame.changes ?? shareLabels(ofAll, ofZoomed, frame.depth < this.zoomed.depth);
    const share = shares.find((text) => measure(`${label}  ${text}`) <= room);
    if (share) write(share, { x: x + span - padding, class: "share end" });
  }

  /** @param {Frame} target */
  zoom(target) {
    this.zoomed = target;
    const scale = this.width / (target.weight || 1);
    for (const frame of this.frames) {
      const isOuter = frame.depth < target.depth && frame.covers(target);
      const isInner = frame.depth >= target.depth && target.covers(frame);
      frame.isShown = isOuter || isInner;
      frame.element.classList.toggle("outer", isOuter);
      frame.element.classList.toggle("away", !frame.isShown);
      if (isOuter) this.place(frame, this.left, this.width);
      if (isInner) this.place(frame, this.left + (frame.offset - target.offset) * scale, frame.weight * scale);
    }
    if (!this.tabStop.isShown) this.makeTabStop(target);
  }

  /** Marks the frames that match, and returns those that lie in no other. @param {(name: string) => boolean} [isWanted] */
  highlight(isWanted) {
    const outermost = [];
    let matchDepth = Infinity;
    for (const frame of this.frames.filter((it) => !it.isGap)) {
      const isMatch = frame !== this.root && Boolean(isWanted?.(frame.name));
      frame.element.classList.toggle("match", isMatch);
      frame.element.classList.toggle("dim", Boolean(isWanted) && !isMatch);
      if (frame.depth <= matchDepth) {
        matchDepth = isMatch ? frame.depth : Infinity;
        if (isMatch) outermost.push(frame);
      }
    }
    return outermost;
  }

  /** @param {Frame} frame */
  callerOf(frame) {
    return this.frames.find((it) => it.depth === frame.depth - 1 && !it.isGap && it.covers(frame));
  }

  /** Tab stops at one frame, and the arrows go on from there. @param {Frame} frame */
  makeTabStop(frame) {
    this.tabStop.element.removeAttribute("tabindex");
    this.tabStop = frame;
    setAttributes(frame.element, { tabindex: 0, role: "button", "aria-label": frame.name + this.about(frame) });
  }

  /** Where an arrow leads. @param {Frame} from @param {string} key */
  neighbour(from, key) {
    const row = (/** @type {number} */ depth) =>
      this.frames.filter((it) => it.isShown && it.depth === depth).sort((a, b) => a.offset - b.offset);
    const [inward, outward] = this.group.dataset.hangs === "true" ? ["ArrowDown", "ArrowUp"] : ["ArrowUp", "ArrowDown"];
    if (key === outward) return this.callerOf(from);
    if (key === inward) return row(from.depth + 1).filter((it) => from.covers(it)).sort((a, b) => b.weight - a.weight)[0];
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const beside = row(from.depth);
    return step ? beside[beside.indexOf(from) + step] : undefined;
  }
}
