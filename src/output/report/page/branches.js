// The two trees that can be drawn. A branch finds its children only when it is asked for them.
/** @import { Profile } from "./decode.js" */
/** @import { Weights } from "./sums.js" */

/**
 * @typedef {object} Branch
 * @property {number} name -1 for the root of all
 * @property {number} width
 * @property {(weights: Weights) => number} weigh
 * @property {() => Branch[]} children the widest first
 * @property {number} [node] in the top-down tree
 *
 * @typedef {{profile: Profile, widths: Weights, both: Weights, root: number}} Source
 */

/** @param {Branch[]} branches */
const widestFirst = (branches) => branches.sort((a, b) => b.width - a.width);

/** One call path. @implements {Branch} */
export class TopDown {
  /** @param {Source} source @param {number} node */
  constructor(source, node) {
    this.source = source;
    this.node = node;
    this.name = node === 0 ? -1 : source.profile.labels[node];
    this.width = source.widths.total[node];
    /** @type {Branch[] | undefined} */
    this.found = undefined;
  }

  /** @param {Weights} weights */
  weigh(weights) {
    return weights.total[this.node];
  }

  children() {
    if (this.found) return this.found;
    const [{ ends }, found] = [this.source.profile, /** @type {Branch[]} */ ([])];
    for (let child = this.node + 1; child < ends[this.node]; child = ends[child]) {
      if (this.source.widths.total[child] > 0) found.push(new TopDown(this.source, child));
    }
    return (this.found = widestFirst(found));
  }
}

/**
 * All the stacks of a bottom-up tree. Each branch has a range of these lists, and puts that in the
 * order of its children.
 */
class Stacks {
  /** @param {Source} source */
  constructor(source) {
    const { profile, both, root } = source;
    const leaves = new Uint32Array(profile.ends[root] - root);
    let count = 0;
    // A stack without width still counts in the figures of the other side.
    for (let node = root; node < profile.ends[root]; node++) if (both.own[node] > 0) leaves[count++] = node;
    this.source = source;
    this.leaves = leaves.subarray(0, count);
    /** For each, the frame that the next level will show; 0 when there are no more. */
    this.next = this.leaves.slice();
    /** Scratch space: for each name, a count and then a place. It is all 0 between uses. */
    this.places = new Uint32Array(profile.names.texts.length + 1);
  }

  /** Sorts a range by the name that comes next, by counting. @param {number} start @param {number} end */
  split(start, end) {
    const { source, leaves, next, places } = this;
    const { labels, parents } = source.profile;
    const [oldLeaves, oldNext] = [leaves.slice(start, end), next.slice(start, end)];
    const keyOf = (/** @type {number} */ node) => (node === 0 ? 0 : labels[node] + 1);
    const keys = [];
    for (const node of oldNext) if (places[keyOf(node)]++ === 0) keys.push(keyOf(node));
    let place = start;
    for (const key of keys) [places[key], place] = [place, place + places[key]];
    oldNext.forEach((node, index) => {
      const to = places[keyOf(node)]++;
      leaves[to] = oldLeaves[index];
      next[to] = node === source.root ? 0 : parents[node];
    });
    const branches = [];
    for (const key of keys) {
      if (key > 0) branches.push(new BottomUp(this, key - 1, start, places[key]));
      [start, places[key]] = [places[key], 0];
    }
    return branches.filter((it) => it.width > 0);
  }
}

/** The stacks that end in the same frames. @implements {Branch} */
export class BottomUp {
  /** @param {Stacks} stacks @param {number} name @param {number} start @param {number} end */
  constructor(stacks, name, start, end) {
    this.stacks = stacks;
    this.name = name;
    this.start = start;
    this.end = end;
    this.width = this.weigh(stacks.source.widths);
    /** @type {Branch[] | undefined} */
    this.found = undefined;
  }

  /** @param {Source} source */
  static root(source) {
    const stacks = new Stacks(source);
    return new BottomUp(stacks, -1, 0, stacks.leaves.length);
  }

  /** @param {Weights} weights */
  weigh({ own }) {
    let sum = 0;
    for (let at = this.start; at < this.end; at++) sum += own[this.stacks.leaves[at]];
    return sum;
  }

  /** @returns {Branch[]} */
  children() {
    return (this.found ??= widestFirst(this.stacks.split(this.start, this.end)));
  }
}
