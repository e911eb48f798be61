// What the state selects of the profile: a metric, a thread or input, a direction and a search.
// Each result is kept until what it depends on changes.
/** @import { Branch } from "./branches.js" */
/** @import { Profile } from "./decode.js" */
/** @import { State } from "./state.js" */
import { matcherFor } from "../web/matcher.js";
import { BottomUp, TopDown } from "./branches.js";
import { Weights, matchingStacks, sumsByName } from "./sums.js";

/** @type {Map<string, {keys: unknown[], value: unknown}>} */
const remembered = new Map();

/**
 * @template Value
 * @param {string} slot
 * @param {unknown[]} keys
 * @param {() => Value} make
 */
function remember(slot, keys, make) {
  let entry = remembered.get(slot);
  if (!entry?.keys.every((key, at) => key === keys[at])) remembered.set(slot, (entry = { keys, value: make() }));
  return /** @type {Value} */ (entry.value);
}

export class Scope {
  /** @param {Profile} profile @param {State} state */
  constructor(profile, state) {
    const metric = profile.metrics.find((it) => it.name === state.metric) ?? profile.metrics[0];
    this.profile = profile;
    this.names = profile.names;
    this.state = state;
    this.metric = metric;
    this.unit = metric.unit;
    this.root = profile.header.parts.includes(Number(state.part)) ? Number(state.part) : 0;
    this.after = remember("after", [metric], () => new Weights(profile, metric.after));
    this.before = remember("before", [metric], () => metric.before && new Weights(profile, metric.before));
    this.whole = this.after.total[this.root];
    this.wholeBefore = this.before?.total[this.root] ?? 0;
  }

  /** What the widths of frames stand for. In a comparison the sum of both sides shows the new and the gone. */
  get widths() {
    const { profile, after, before, state } = this;
    if (!before || state.widths === "after") return after;
    if (state.widths === "before") return before;
    return remember("both", [after], () => new Weights(profile, after.own.map((own, node) => own + before.own[node])));
  }

  /** @returns {Branch} */
  get tree() {
    const source = { profile: this.profile, widths: this.widths, root: this.root };
    const keys = [source.widths, source.root];
    if (this.state.view === "up") return remember("up", keys, () => BottomUp.root(source));
    return remember("down", keys, () => new TopDown(source, source.root));
  }

  get sums() {
    const { profile, after, before, root } = this;
    return remember("sums", [after, root], () => ({
      after: sumsByName(profile, after, root),
      before: before && sumsByName(profile, before, root),
    }));
  }

  /** Nothing if there is no search. */
  get search() {
    const { profile, after, before, widths, state } = this;
    if (!state.search) return undefined;
    const { isMatch, isValid } = remember("matches", [state.search], () => {
      const matcher = matcherFor(state.search, profile.names.texts);
      return { isMatch: new Uint8Array(profile.names.texts.map((name) => Number(matcher.test(name)))), ...matcher };
    });
    const weight = remember("matched", [isMatch, after], () => matchingStacks(profile, after, isMatch));
    const width = widths === after ? weight : remember("matched widths", [isMatch, widths], () => matchingStacks(profile, widths, isMatch));
    const earlier = before && remember("matched before", [isMatch, before], () => matchingStacks(profile, before, isMatch));
    return { isMatch, isValid, weight, earlier, width };
  }

  /** The name that is selected, if it exists. */
  get selected() {
    return this.state.frame && Number(this.state.frame) in this.names.texts ? Number(this.state.frame) : undefined;
  }
}
