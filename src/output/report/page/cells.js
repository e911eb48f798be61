// Sums over the cells of the timeline. A cell's place is its lane times MOST_SLICES, plus its slice.
/** @import { Cells, Timeline } from "./decode.js" */
import { MOST_SLICES } from "../web/constants.js";

/**
 * @typedef {object} Choice
 * @property {[number, number] | undefined} slices the first and the end
 * @property {number[]} lanes none stands for all
 */

/** `0.128..0.384`, as `--time-range` takes it. @param {Timeline} timeline @param {[number, number]} slices */
export const rangeOf = ({ sliceNs }, slices) => slices.map((slice) => (slice * sliceNs) / 1e9).join("..");

/**
 * What the URL picks. A range is rounded to whole slices.
 * @param {Timeline} timeline
 * @param {string} time
 * @param {string} threads
 * @returns {Choice}
 */
export function choiceOf(timeline, time, threads) {
  const [start, end] = time.split("..").map((seconds) => Math.round((Number(seconds) * 1e9) / timeline.sliceNs));
  const isRange = start >= 0 && start < Math.min(end, timeline.slices);
  const picked = threads.split(".");
  return {
    slices: isRange ? [start, Math.min(end, timeline.slices)] : undefined,
    lanes: [...timeline.lanes.keys()].filter((lane) => picked.includes(String(lane))),
  };
}

/** The own weight of each of `count` nodes, in what is chosen. @param {Cells} cells @param {number} count @param {Choice} choice */
export function chosenWeights({ nodes, places, weights }, count, { slices = [0, MOST_SLICES], lanes }) {
  const [own, isChosen] = [new Float64Array(count), new Uint8Array(2 ** 16)];
  for (let lane = 0; lane * MOST_SLICES < isChosen.length; lane++) {
    if (!lanes.length || lanes.includes(lane)) isChosen.fill(1, lane * MOST_SLICES + slices[0], lane * MOST_SLICES + slices[1]);
  }
  for (let cell = 0; cell < nodes.length; cell++) own[nodes[cell]] += weights[cell] * isChosen[places[cell]];
  return own;
}

/**
 * The weight at each place, of the nodes from `first` up to `end`.
 * @param {Cells} cells
 * @param {number} laneCount
 * @param {[number, number]} subtree
 * @param {Uint8Array} [isWanted] by node
 */
export function sumsByPlace({ nodes, places, weights }, laneCount, [first, end], isWanted) {
  const sums = new Float64Array(laneCount * MOST_SLICES);
  for (let cell = 0; cell < nodes.length; cell++) {
    const node = nodes[cell];
    if (node >= first && node < end && (!isWanted || isWanted[node])) sums[places[cell]] += weights[cell];
  }
  return sums;
}
