// Where frames go, row by row. Callees too thin to see are gathered into bundles, on which one can
// zoom in turn, so every frame is a few clicks away.
/** @import { Branch } from "./branches.js" */
/** @import { State } from "./state.js" */
/** @import { Weights } from "./sums.js" */
import { zoomOf, zoomTo } from "./state.js";

const THINNEST_FRAME = 2;
const THINNEST_BUNDLE = 6;
const BUNDLE_WIDTH = 60;

/** A frame, or a bundle of the children of `branch`. */
export class Box {
  /**
   * @param {Box | undefined} parent
   * @param {Branch} branch
   * @param {number} x
   * @param {number} width
   * @param {[number, number]} [range] makes it a bundle
   */
  constructor(parent, branch, x, width, range) {
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.branch = branch;
    this.x = x;
    this.width = width;
    this.range = range;
    /** @type {Map<Weights, number> | undefined} */
    this.sums = undefined;
  }

  /** @param {Weights} weights */
  weigh(weights) {
    const sum = () => (this.range ? this.branch.children().slice(...this.range) : [this.branch]).reduce((all, it) => all + it.weigh(weights), 0);
    const weight = (this.sums ??= new Map()).get(weights) ?? sum();
    this.sums.set(weights, weight);
    return weight;
  }

  /** The change that zooms on it. @param {State} state @returns {Partial<State>} */
  address(state) {
    const path = [];
    for (let box = this.range ? this.parent : /** @type {Box} */ (this); box?.parent; box = box.parent) path.push(box.branch.name);
    const frame = this.range ? {} : { frame: this.branch.name < 0 ? "" : String(this.branch.name) };
    return { ...zoomTo(state, path.reverse().join("."), this.range?.join(".") ?? ""), ...frame };
  }
}

export class Layout {
  /** A path that the tree lacks is followed as far as it goes. @param {Branch} root @param {State} state @param {number} width */
  constructor(root, state, width) {
    const [zoom, range] = zoomOf(state);
    this.zoomed = new Box(undefined, root, 0, width);
    /** @type {Box[][]} */
    this.rows = [[this.zoomed]];
    const path = zoom ? zoom.split(".").map(Number) : [];
    for (const name of path) {
      /** @type {Branch | undefined} */
      const child = this.zoomed.branch.children().find((it) => it.name === name);
      if (!child) break;
      this.rows.push([(this.zoomed = new Box(this.zoomed, child, 0, width))]);
    }
    const [first, end] = range.split(".").map(Number);
    const count = this.zoomed.branch.children().length;
    /** @type {[number, number] | undefined} */
    this.range = this.zoomed.depth === path.length && first >= 0 && first < end && end <= count ? [first, end] : undefined;
    /** All that fills the width. */
    this.shown = this.range ? new Box(this.zoomed, this.zoomed.branch, 0, width, this.range) : this.zoomed;
    const weight = this.range ? this.zoomed.branch.children().slice(first, end).reduce((sum, it) => sum + it.width, 0) : this.zoomed.branch.width;
    this.scale = width / (weight || 1);
    this.isComplete = false;
  }

  /** Lays out at least `count` rows, if there are as many. @param {number} count */
  grow(count) {
    while (!this.isComplete && this.rows.length < count) {
      const row = this.rows[this.rows.length - 1].flatMap((box) => (box.range ? [] : this.childrenOf(box)));
      this.isComplete = row.length === 0;
      if (row.length) this.rows.push(row);
    }
  }

  /** @param {Box} parent */
  childrenOf(parent) {
    const isZoomed = parent === this.zoomed;
    const children = parent.branch.children();
    const [start, end] = (isZoomed && this.range) || [0, children.length];
    const scale = isZoomed ? this.scale : parent.width / parent.branch.width;
    const boxes = [];
    for (let at = start; at < end; ) {
      const first = at;
      let width = children[at++].width * scale;
      const isFrame = width >= (isZoomed ? THINNEST_BUNDLE : THINNEST_FRAME);
      while (!isFrame && at < end && (!isZoomed || width < Math.min(BUNDLE_WIDTH, parent.width / 4))) width += children[at++].width * scale;
      const isAlone = at === first + 1 && isZoomed;
      // What lies just below the zoomed frame can always be hit.
      const shown = isZoomed ? Math.max(width, THINNEST_BUNDLE) : width;
      if (shown >= 0.3) boxes.push(isFrame || isAlone ? new Box(parent, children[first], 0, shown) : new Box(parent, parent.branch, 0, shown, [first, at]));
    }
    // The widest gives up the room that the last has gained, so that none overlap.
    const excess = boxes.reduce((sum, box) => sum + box.width, -parent.width);
    if (excess > 0) boxes[0].width -= Math.min(excess, boxes[0].width / 2);
    boxes.reduce((x, box) => (box.x = x) + box.width, parent.x);
    return boxes;
  }

  /** @param {number} x @param {number} depth */
  boxAt(x, depth) {
    return this.rows[depth]?.findLast((box) => box.x <= x && x < box.x + box.width);
  }

  /** Where an arrow leads. @param {Box} from @param {string} key */
  neighbour(from, key) {
    this.grow(from.depth + 2);
    if (key === "ArrowUp") return from.parent;
    if (key === "ArrowDown") return this.rows[from.depth + 1]?.find((box) => box.parent === from);
    const row = this.rows[from.depth];
    return row[row.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
  }
}
