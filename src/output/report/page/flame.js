// The flame graph: scrolling, pointing and the keyboard.
/** @import { Box } from "./layout.js" */
/** @import { Scope } from "./scope.js" */
/** @import { Go } from "./state.js" */
import { byId, contextOf, html } from "../web/dom.js";
import { withoutMiddle } from "../web/text.js";
import { figuresOf } from "./figures.js";
import { Layout } from "./layout.js";
import { Painter, ROW_HEIGHT, formsOf, isEstimated } from "./paint.js";
import { isGraph, zoomOf } from "./state.js";

/** Laid out below those that can be seen. A tree may be too deep to lay out whole. */
const ROWS_AHEAD = 150;
const CALLERS_KEPT_IN_SIGHT = 6;
const HINT = matchMedia("(hover: none)").matches ? "Tap a frame to zoom." : "Click or Enter zooms. Arrows move, Backspace zooms out, Escape resets.";
const GRAPH_KEY = /^(Arrow.*|Enter| |Backspace)$/;

export class Flame {
  /** @param {Scope} scope @param {Go} go */
  constructor(scope, go) {
    this.scope = scope;
    this.go = go;
    this.canvas = byId("flame", HTMLCanvasElement);
    this.scroller = byId("scroller", HTMLElement);
    this.spacer = byId("spacer", HTMLElement);
    this.status = byId("status", HTMLElement);
    this.tooltip = byId("tooltip", HTMLElement);
    /** @type {{keys: unknown[], layout: Layout, painter: Painter, cursor: Box} | undefined} */
    this.view = undefined;
    this.canvas.addEventListener("click", (event) => this.choose(this.boxAt(event)));
    this.canvas.addEventListener("pointermove", (event) => this.point(event));
    this.canvas.addEventListener("pointerleave", () => (this.tooltip.hidden = true));
    this.canvas.addEventListener("keydown", (event) => this.press(event));
    for (const type of ["focus", "blur"]) this.canvas.addEventListener(type, () => this.paint());
    window.addEventListener("keydown", (event) => {
      if (event.target !== document.body || !isGraph(this.scope.state) || !GRAPH_KEY.test(event.key)) return;
      this.canvas.focus();
      this.press(event);
    });
    this.scroller.addEventListener("scroll", () => {
      this.tooltip.hidden = true;
      this.paint();
    });
    new ResizeObserver(() => this.show(this.scope)).observe(this.scroller);
  }

  /** @param {Scope} scope */
  show(scope) {
    this.scope = scope;
    this.tooltip.hidden = true;
    const width = this.spacer.clientWidth;
    if (!isGraph(scope.state) || width === 0) return;
    const [keys, old] = [[scope.tree, ...zoomOf(scope.state), width], this.view];
    const changed = keys.findIndex((key, at) => key !== old?.keys[at]);
    const layout = old && changed < 0 ? old.layout : new Layout(scope.tree, scope.state, width);
    layout.grow(layout.zoomed.depth + ROWS_AHEAD);
    const cursor = old && changed < 0 ? old.cursor : layout.zoomed;
    this.view = { keys, layout, painter: new Painter(contextOf(this.canvas), scope, layout), cursor };
    this.spacer.style.height = `${layout.rows.length * ROW_HEIGHT}px`;
    const [y, { scrollTop, clientHeight }] = [layout.zoomed.depth * ROW_HEIGHT, this.scroller];
    if (changed >= 0 && changed < 3 && (y < scrollTop || y > scrollTop + clientHeight / 2)) {
      this.scroller.scrollTop = y - Math.min(CALLERS_KEPT_IN_SIGHT * ROW_HEIGHT, clientHeight / 4);
    }
    this.paint();
  }

  paint() {
    if (!this.view) return;
    const { canvas, scroller, scope } = this;
    const { layout, painter, cursor } = this.view;
    layout.grow(Math.ceil((scroller.scrollTop + scroller.clientHeight) / ROW_HEIGHT) + ROWS_AHEAD);
    this.spacer.style.height = `${layout.rows.length * ROW_HEIGHT}px`;
    const [width, height] = [layout.zoomed.width, Math.min(scroller.clientHeight, layout.rows.length * ROW_HEIGHT)];
    [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    [canvas.style.width, canvas.style.height] = [`${width}px`, `${height}px`];
    painter.context.scale(devicePixelRatio, devicePixelRatio);
    painter.paint(scroller.scrollTop, height, canvas.matches(":focus-visible") ? cursor : undefined);
    Object.assign(this.status.dataset, { depth: cursor.depth, before: scope.before ? cursor.weigh(scope.before) : "", after: cursor.weigh(scope.after) });
    const isIdle = cursor.depth === 0 && document.activeElement !== canvas;
    this.status.textContent = isIdle ? HINT : `${withoutMiddle(formsOf(scope, cursor)[0], Math.max(40, width / 8 - 50) | 0)}: ${figuresOf(scope, cursor)}`;
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX, offsetY }) {
    return this.view?.layout.boxAt(offsetX, Math.floor((offsetY + this.scroller.scrollTop) / ROW_HEIGHT));
  }

  /** @param {Box} [box] */
  choose(box) {
    if (box) this.go(box.address(this.scope.state));
  }

  /** @param {PointerEvent} event */
  point(event) {
    const { tooltip, scope } = this;
    const box = event.pointerType === "touch" ? undefined : this.boxAt(event);
    tooltip.hidden = !box;
    this.canvas.style.cursor = box ? "pointer" : "";
    if (!box) return;
    const source = box.range || box.branch.name < 0 ? "" : scope.names.source(box.branch.name);
    tooltip.replaceChildren(
      html("p", { class: "name" }, withoutMiddle(formsOf(scope, box)[0], 400)),
      html("p", {}, figuresOf(scope, box)),
      ...(isEstimated(scope, box) ? [html("p", {}, "Estimated, since a frame nearer the root has several callers")] : []),
      html("p", { class: "quiet" }, box.range ? "Click to show them" : source),
    );
    tooltip.style.left = "0";
    const { offsetWidth, offsetHeight } = tooltip;
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - offsetWidth - 4))}px`;
    tooltip.style.top = `${event.clientY + (event.clientY + offsetHeight + 20 > innerHeight ? -offsetHeight - 8 : 18)}px`;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { view, scroller } = this;
    if (!view || event.altKey || !GRAPH_KEY.test(event.key)) return;
    event.preventDefault();
    if (event.key === "Backspace") return this.choose(view.layout.shown.parent);
    if (!event.key.startsWith("Arrow")) return this.choose(view.cursor);
    view.cursor = view.layout.neighbour(view.cursor, event.key) ?? view.cursor;
    const y = view.cursor.depth * ROW_HEIGHT;
    scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, y), y + ROW_HEIGHT - scroller.clientHeight);
    this.paint();
  }
}
