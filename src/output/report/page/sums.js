// Sums over the tree. A stack counts once in each, however often a name recurs: since nodes are
// numbered depth first, a node is inside one that was counted if it comes before that one's end.
/** @import { Profile } from "./decode.js" */

/** A weight for each node. */
export class Weights {
  /** @param {Profile} profile @param {Float64Array} own */
  constructor({ parents }, own) {
    this.own = own;
    this.total = own.slice();
    for (let node = own.length - 1; node > 0; node--) this.total[parents[node]] += this.total[node];
  }
}

/**
 * Self and total by name, in the subtree of `root`.
 * @param {Profile} profile
 * @param {Weights} weights
 * @param {number} root
 */
export function sumsByName({ labels, ends, names }, weights, root) {
  const [own, total] = [new Float64Array(names.texts.length), new Float64Array(names.texts.length)];
  const countedUntil = new Uint32Array(own.length);
  for (let node = Math.max(root, 1); node < ends[root]; node++) {
    const name = labels[node];
    own[name] += weights.own[node];
    if (node >= countedUntil[name]) {
      total[name] += weights.total[node];
      countedUntil[name] = ends[node];
    }
  }
  return { own, total };
}

/**
 * The weight of each caller of a name, and that of each callee.
 * @param {Profile} profile
 * @param {Weights} weights
 * @param {number} root
 * @param {number} name
 */
export function neighbours({ labels, parents, ends, names }, weights, root, name) {
  const [callers, callees] = [0, 1].map(() => ({
    weights: new Float64Array(names.texts.length),
    countedUntil: new Uint32Array(names.texts.length),
  }));
  const count = (/** @type {typeof callers} */ side, /** @type {number} */ other, /** @type {number} */ node) => {
    if (node < side.countedUntil[other]) return;
    side.weights[other] += weights.total[node];
    side.countedUntil[other] = ends[node];
  };
  for (let node = root + 1; node < ends[root]; node++) {
    const parent = parents[node];
    if (parent > 0 && labels[node] === name) count(callers, labels[parent], node);
    if (parent > 0 && labels[parent] === name) count(callees, labels[node], node);
  }
  return [callers.weights, callees.weights];
}

/**
 * The weights of only those stacks that hold a matching name.
 * @param {Profile} profile
 * @param {Weights} weights
 * @param {Uint8Array} isMatch by name
 */
export function matchingStacks(profile, weights, isMatch) {
  const own = new Float64Array(weights.own.length);
  for (let node = 1, matchedUntil = 0; node < own.length; node++) {
    if (node >= matchedUntil && isMatch[profile.labels[node]]) matchedUntil = profile.ends[node];
    if (node < matchedUntil) own[node] = weights.own[node];
  }
  return new Weights(profile, own);
}

/**
 * The first `count` of the listed numbers below `limit`, and how many are listed.
 * It sorts only what may come first, since there may be millions.
 * @param {number} limit
 * @param {number} count
 * @param {(number: number) => boolean} isListed
 * @param {(a: number, b: number) => number} compare
 */
export function first(limit, count, isListed, compare) {
  /** @type {number[]} */
  let best = [];
  let [listed, worst] = [0, -1];
  for (let number = 0; number < limit; number++) {
    if (!isListed(number)) continue;
    listed++;
    if (worst < 0 || compare(number, worst) < 0) best.push(number);
    if (best.length >= 4 * count) {
      best = best.sort(compare).slice(0, count);
      worst = best[count - 1];
    }
  }
  return { best: best.sort(compare).slice(0, count), listed };
}
