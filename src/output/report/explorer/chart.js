// Draws the lanes that can be seen, for some stretch of time.
/** @import { Build, Job, Span } from "./jobs.js" */
import { CHARACTER_WIDTH } from "../web/constants.js";
import { contextOf } from "../web/dom.js";
import { fittingLabel } from "../web/text.js";

export const LANE_HEIGHT = 26;
export const AXIS_HEIGHT = 20;
const PHASE_HEIGHT = 6;
/** On a narrower screen, the lanes have no labels. */
const WIDE_ENOUGH = 640;

export class Chart {
  /** @param {Build} build @param {HTMLCanvasElement} canvas */
  constructor(build, canvas) {
    this.build = build;
    this.canvas = canvas;
    this.start = 0;
    this.end = build.end;
    this.left = 0;
    this.width = 1;
    /** Nothing if there is no search. @type {Set<Job> | undefined} */
    this.matches = undefined;
  }

  /** @param {number} start @param {number} length */
  show(start, length) {
    const shown = Math.max(Math.min(length, this.build.end), Math.min(100, this.build.end));
    this.start = Math.max(0, Math.min(start, this.build.end - shown));
    this.end = this.start + shown;
  }

  /** @param {number} factor above 1 to zoom out @param {number} [around] the instant that stays in its place */
  zoom(factor, around = (this.start + this.end) / 2) {
    this.show(around - (around - this.start) * factor, (this.end - this.start) * factor);
  }

  /** @param {number} x */
  instantAt(x) {
    return this.start + ((x - this.left) / (this.width - this.left)) * (this.end - this.start);
  }

  /** The left edge and the width of what can be seen of a span. @param {Pick<Span, "start" | "end">} span */
  place({ start, end }) {
    const [from, to] = [start, end].map((it) => this.left + Math.max(0, Math.min((it - this.start) / (this.end - this.start), 1)) * (this.width - this.left));
    return [from, to - from];
  }

  /** @param {CanvasRenderingContext2D} context @param {Record<string, string>} colours @param {number} height */
  axis(context, colours, height) {
    const least = ((this.end - this.start) * 90) / (this.width - this.left);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = Math.max(1, power * ([1, 2, 5].find((it) => it * power >= least) ?? 10));
    const [divisor, suffix] = /** @type {const} */ ([[1e9, "s"], [1e6, "ms"]]).find(([it]) => this.end >= it) ?? [1e3, "µs"];
    for (let instant = Math.ceil(this.start / step) * step; instant <= this.end; instant += step) {
      const [x] = this.place({ start: instant, end: instant });
      context.fillStyle = colours.line;
      context.fillRect(x, 0, 1, height);
      context.fillStyle = colours.quiet;
      context.fillText(`${instant / divisor} ${suffix}`, x + 4, 13);
    }
  }

  /** @param {CanvasRenderingContext2D} context @param {Record<string, string>} colours @param {Job} job @param {number} y @param {boolean} isOdd */
  bar(context, colours, job, y, isOdd) {
    const [[x, width], isLit] = [this.place(job), this.matches?.has(job) ?? true];
    const colourOf = (/** @type {Span} */ span) => (isLit && this.build.kinds.get(span.kind)?.colour) || colours.line;
    // Thin neighbours have no gap between them, so they differ in shade.
    context.globalAlpha = isOdd && width <= 3 && !this.matches ? 0.55 : 1;
    context.fillStyle = this.matches && isLit && width <= 3 ? colours.found : colourOf(job);
    context.fillRect(x, y, width > 3 ? width - 1 : Math.max(width, this.matches && isLit ? 1.5 : 0.3), LANE_HEIGHT - 4);
    context.globalAlpha = 1;
    for (const phase of width > 3 ? job.phases : []) {
      const [from, length] = this.place(phase);
      context.fillStyle = colourOf(phase);
      context.fillRect(from, y + LANE_HEIGHT - 4 - PHASE_HEIGHT, Math.min(length, x + width - 1 - from), PHASE_HEIGHT);
    }
    if (width < 5 * CHARACTER_WIDTH) return;
    context.fillStyle = isLit ? "#111" : colours.text;
    const label = fittingLabel([job.name, job.name.slice(job.name.lastIndexOf("/") + 1)], width - 7, (text) => context.measureText(text).width);
    context.fillText(label, x + 3, y + (job.phases.length ? 12 : 15));
  }

  /** @param {number} width @param {number} height @param {number} top how far it is scrolled @param {Job} [cursor] */
  paint(width, height, top, cursor) {
    const { canvas, build } = this;
    const style = getComputedStyle(canvas);
    const colours = Object.fromEntries(["text", "quiet", "line", "found"].map((it) => [it, style.getPropertyValue(`--${it}`)]));
    const longest = build.lanes.reduce((most, lane) => Math.max(most, lane.label.length), 0);
    [this.width, this.left] = [width, width < WIDE_ENOUGH ? 0 : Math.min(longest * CHARACTER_WIDTH + 12, width / 4)];
    [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    [canvas.style.width, canvas.style.height] = [`${width}px`, `${height}px`];
    const context = contextOf(canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = '12px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace';
    this.axis(context, colours, height);
    context.rect(0, AXIS_HEIGHT, width, height);
    context.clip();
    const topOf = (/** @type {number} */ lane) => AXIS_HEIGHT + lane * LANE_HEIGHT - top + 2;
    for (let lane = Math.floor(top / LANE_HEIGHT); lane < build.lanes.length && topOf(lane) < height; lane++) {
      const { label, jobs } = build.lanes[lane];
      context.fillStyle = colours.text;
      if (this.left) context.fillText(fittingLabel([label], this.left - 8, (text) => context.measureText(text).width), 0, topOf(lane) + 15);
      // Matches come last, so that no neighbour covers a thin one.
      for (const isLate of this.matches ? [false, true] : [false]) {
        jobs.forEach((job, at) => {
          if (job.end >= this.start && job.start <= this.end && Boolean(this.matches?.has(job)) === isLate) this.bar(context, colours, job, topOf(lane), at % 2 > 0);
        });
      }
    }
    if (!cursor || cursor.end < this.start || cursor.start > this.end) return;
    const [x, length] = this.place(cursor);
    [context.strokeStyle, context.lineWidth] = [colours.text, 2];
    context.strokeRect(x, topOf(cursor.lane) - 1, Math.max(length - 1, 1), LANE_HEIGHT - 2);
  }
}
