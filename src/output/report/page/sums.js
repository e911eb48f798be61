// Sums over the tree. A stack counts once in each, however often a name recurs: since nodes are
// numbered depth first, a node is inside one that was counted if it comes before that one's end.
/** @import { Tree } from "./decode.js" */

/** A weight for each node. */
export class Weights {
  /** @param {Tree} tree @param {Float64Array} own */
  constructor({ parents }, own) {
    this.own = own;
    this.total = own.slice();
    for (let node = own.length - 1; node > 0; node--) this.total[parents[node]] += this.total[node];
  }
}

/**
 * Self and total by name, in the subtree of `root`.
 * @param {Tree} tree
 * @param {Weights} weights
 * @param {number} root
 */
export function sumsByName({ labels, ends, labelCount }, weights, root) {
  const [own, total] = [new Float64Array(labelCount), new Float64Array(labelCount)];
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
 * @param {Tree} tree
 * @param {Weights} weights
 * @param {number} root
 * @param {number} name
 */
export function neighbours({ labels, parents, ends, labelCount }, weights, root, name) {
  const [callers, callees] = [0, 1].map(() => ({
    weights: new Float64Array(labelCount),
    countedUntil: new Uint32Array(labelCount),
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

/** By node, whether its stack holds a wanted name. @param {Tree} tree @param {(name: number) => boolean} isWanted */
export function stacksWith({ labels, ends }, isWanted) {
  const holds = new Uint8Array(labels.length);
  for (let node = 1; node < labels.length; node++) {
    if (!isWanted(labels[node])) continue;
    holds.fill(1, node, ends[node]);
    node = ends[node] - 1;
  }
  return holds;
}

/** The weights of only some stacks. @param {Tree} tree @param {Weights} weights @param {Uint8Array} isKept by node */
export function weightsOf(tree, weights, isKept) {
  const own = new Float64Array(isKept.length);
  for (let node = 1; node < own.length; node++) own[node] = weights.own[node] * isKept[node];
  return new Weights(tree, own);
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
