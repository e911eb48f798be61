// The strip of weight over time and the lanes of threads, in which a part of the profile is chosen.
/** @import { Scope } from "./scope.js" */
/** @import { Go } from "./state.js" */
import { amountOf } from "../web/amounts.js";
import { MOST_SLICES } from "../web/constants.js";
import { byId, contextOf, html } from "../web/dom.js";
import { rangeOf } from "./cells.js";
import { themeColours } from "./paint.js";
import { WHOLE_FRAMES } from "./state.js";

/** @typedef {{after: number[], before?: number[], lit?: number[]}} Strip weights by slice */

/**
 * Where a key moves a range: the arrows shift it, and with Shift they move its end.
 * @param {KeyboardEvent} event
 * @param {[number, number] | undefined} range
 * @param {number} count of slices
 * @returns {[number, number] | undefined}
 */
function moved({ key, shiftKey }, range, count) {
  const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -16, PageDown: 16, Home: -count, End: count }[key];
  if (step === undefined) return undefined;
  if (!range) return (key === "End" || key === "ArrowLeft") && !shiftKey ? [count - 1, count] : [0, 1];
  if (shiftKey) return [range[0], Math.max(range[0] + 1, Math.min(range[1] + step, count))];
  const shift = Math.max(-range[0], Math.min(step, count - range[1]));
  return [range[0] + shift, range[1] + shift];
}

export class TimelineView {
  /** @param {Scope} scope @param {Go} go */
  constructor(scope, go) {
    this.scope = scope;
    this.go = go;
    this.element = byId("timeline", HTMLElement);
    this.strip = byId("strip", HTMLCanvasElement);
    /** The slices at which a drag began, and at which it is. @type {[number, number] | undefined} */
    this.drag = undefined;
    this.lanes = (scope.profile.timeline?.lanes ?? []).map((name, lane) => {
      const button = html("button", { title: name, "data-lane": lane, tabindex: lane ? -1 : 0 }, name || "[unknown thread]");
      button.addEventListener("click", () => this.toggle(lane));
      return { button, canvas: html("canvas", { "aria-hidden": "true" }) };
    });
    const list = byId("lanes", HTMLElement);
    list.append(...this.lanes.flatMap((it) => [it.button, it.canvas]));
    list.addEventListener("keydown", (event) => {
      const at = this.lanes.findIndex((it) => it.button === event.target);
      const next = this.lanes[at + ({ ArrowUp: -1, ArrowDown: 1 }[event.key] ?? NaN)];
      if (!next) return;
      event.preventDefault();
      next.button.focus();
    });
    for (const canvas of [this.strip, ...this.lanes.map((it) => it.canvas)]) this.listenTo(canvas);
    this.strip.addEventListener("keydown", (event) => this.press(event));
    byId("whole", HTMLElement).addEventListener("click", () => {
      go({ time: "", threads: "", ...WHOLE_FRAMES });
      this.strip.focus();
    });
  }

  /** @param {HTMLCanvasElement} canvas */
  listenTo(canvas) {
    const sliceAt = (/** @type {PointerEvent} */ { clientX }) => {
      const [{ left, width }, count] = [canvas.getBoundingClientRect(), this.scope.timeline?.slices ?? 1];
      return Math.max(0, Math.min(Math.floor(((clientX - left) / width) * count), count - 1));
    };
    canvas.addEventListener("pointerdown", (event) => {
      if (!this.scope.hasTimes || event.button) return;
      canvas.setPointerCapture(event.pointerId);
      this.drag = [sliceAt(event), sliceAt(event)];
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!this.drag || this.drag[1] === sliceAt(event)) return;
      this.drag[1] = sliceAt(event);
      this.show(this.scope);
    });
    canvas.addEventListener("pointerup", () => this.drag && this.choose(this.range, false));
    canvas.addEventListener("pointercancel", () => {
      this.drag = undefined;
      this.show(this.scope);
    });
  }

  /** @returns {[number, number] | undefined} */
  get range() {
    return this.drag ? [Math.min(...this.drag), Math.max(...this.drag) + 1] : this.scope.choice.slices;
  }

  /** @param {[number, number] | undefined} slices @param {boolean} isRefinement */
  choose(slices, isRefinement) {
    const { timeline } = this.scope;
    this.drag = undefined;
    this.go({ time: slices && timeline ? rangeOf(timeline, slices) : "", ...WHOLE_FRAMES }, isRefinement);
  }

  /** @param {number} lane */
  toggle(lane) {
    const { lanes } = this.scope.choice;
    this.go({ threads: (lanes.includes(lane) ? lanes.filter((it) => it !== lane) : [...lanes, lane]).join("."), ...WHOLE_FRAMES });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const range = event.altKey ? undefined : moved(event, this.range, this.scope.timeline?.slices ?? 1);
    if (!range && !(this.range && ["Escape", "Backspace"].includes(event.key))) return;
    event.preventDefault();
    event.stopPropagation();
    this.choose(range, Boolean(range && this.range));
  }

  /** @param {Scope} scope */
  show(scope) {
    this.scope = scope;
    const { timeline, hasTimes, choice, state, unit } = scope;
    const [hasLanes, isIgnored] = [Boolean(timeline) && this.lanes.length > 1, Boolean((state.time && !hasTimes) || (state.threads && !timeline))];
    const isShown = { timeline: hasTimes || hasLanes || isIgnored, times: hasTimes, lanes: hasLanes, whole: scope.isPartial || isIgnored };
    for (const [id, shown] of Object.entries(isShown)) byId(id, HTMLElement).hidden = !shown;
    const hint = hasTimes ? `Drag to choose a time${hasLanes ? ", and click threads to pick them" : ""}` : "Click threads to pick them";
    const parts = [timeline && this.range && `--time-range ${rangeOf(timeline, this.range)}`, choice.lanes.length && `${choice.lanes.length} of ${this.lanes.length} threads`];
    if (isIgnored) parts.push(`This metric has no ${timeline ? "times" : "timeline"}, so all of its time is shown`);
    byId("when", HTMLElement).textContent = parts.filter(Boolean).join(" · ") || hint;
    if (!timeline || !isShown.timeline) return;

    const { strips } = scope;
    const stripOf = (/** @type {number[]} */ lanes) => {
      const sum = (/** @type {Float64Array | undefined} */ sums) =>
        sums && Array.from({ length: hasTimes ? timeline.slices : 1 }, (_, slice) => lanes.reduce((all, lane) => all + sums[lane * MOST_SLICES + slice], 0));
      return { after: sum(strips.after) ?? [], before: sum(strips.before), lit: sum(strips.lit) };
    };
    const highest = (/** @type {Strip[]} */ all) => all.reduce((most, it) => Math.max(most, ...it.after, ...(it.before ?? [])), 0) || 1;
    const [whole, byLane] = [stripOf(choice.lanes.length ? choice.lanes : [...this.lanes.keys()]), this.lanes.map((_, lane) => stripOf([lane]))];
    const [colours, highestInLanes] = [themeColours(), highest(byLane)];
    byId("end", HTMLElement).textContent = `${Number(((timeline.slices * timeline.sliceNs) / 1e9).toPrecision(3))} s`;
    byId("peak", HTMLElement).textContent = `up to ${amountOf(highest([whole]), unit)} in ${timeline.sliceNs / 1e6} ms${whole.before ? "; the line is before" : ""}`;
    if (hasTimes) this.paint(this.strip, whole, highest([whole]), true, colours);
    this.lanes.forEach(({ button, canvas }, lane) => {
      button.setAttribute("aria-pressed", String(choice.lanes.includes(lane)));
      if (hasLanes) this.paint(canvas, byLane[lane], highestInLanes, !choice.lanes.length || choice.lanes.includes(lane), colours);
    });
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Strip} strip
   * @param {number} highest
   * @param {boolean} isChosen
   * @param {Record<string, string>} colours
   */
  paint(canvas, { after, before, lit }, highest, isChosen, colours) {
    const [width, height] = [this.scope.hasTimes ? this.strip.clientWidth : canvas.clientWidth, canvas.clientHeight].map((it) => Math.round(it * devicePixelRatio));
    [canvas.width, canvas.height] = [width, height];
    const [context, [first, end], least] = [contextOf(canvas), this.range ?? [0, after.length], devicePixelRatio];
    const edge = (/** @type {number} */ slice) => Math.round((slice * width) / after.length);
    // Without times, a lane is one bar, whose length is its weight.
    const bar = (/** @type {number} */ slice, /** @type {number} */ weight, /** @type {boolean} */ isLine) => {
      const length = weight ? Math.max((weight / highest) * (this.scope.hasTimes ? height : width), least) : 0;
      if (!this.scope.hasTimes) return context.fillRect(isLine ? length - least : 0, 0, isLine ? least : length, height);
      context.fillRect(edge(slice), height - length, edge(slice + 1) - edge(slice), isLine ? least : length);
    };
    context.fillStyle = colours.outer;
    if (this.range) context.fillRect(edge(first), 0, Math.max(edge(end) - edge(first), least), height);
    after.forEach((weight, slice) => {
      context.globalAlpha = isChosen && slice >= first && slice < end ? 1 : 0.3;
      for (const [colour, value] of /** @type {const} */ ([["strip", weight], ["found", lit?.[slice]], ["text", before?.[slice]]])) {
        context.fillStyle = colours[colour];
        if (value) bar(slice, value, colour === "text");
      }
    });
  }
}
