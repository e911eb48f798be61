// What the state selects of the profile: a metric, a part, threads, a time, a direction and a search.
// Each result is kept until what it depends on changes.
/** @import { Branch } from "./branches.js" */
/** @import { Profile, Side, Tree } from "./decode.js" */
/** @import { State } from "./state.js" */
import { matcherFor } from "../web/matcher.js";
import { BottomUp, TopDown } from "./branches.js";
import { choiceOf, chosenWeights, sumsByPlace } from "./cells.js";
import { Weights, stacksWith, sumsByName, weightsOf } from "./sums.js";

/** @type {Map<string, {keys: unknown[], value: unknown}>} */
const remembered = new Map();

/**
 * @template Value
 * @param {string} slot
 * @param {unknown[]} keys
 * @param {() => Value} make
 */
export function remember(slot, keys, make) {
  let entry = remembered.get(slot);
  if (!entry?.keys.every((key, at) => key === keys[at])) remembered.set(slot, (entry = { keys, value: make() }));
  return /** @type {Value} */ (entry.value);
}

export class Scope {
  /** @param {Profile} profile @param {State} state */
  constructor(profile, state) {
    this.metricNumber = Math.max(profile.header.metrics.findIndex((it) => it.name === state.metric), 0);
    const { sides, hasTimes } = profile.metrics[this.metricNumber];
    this.profile = profile;
    this.names = profile.names;
    this.state = state;
    this.sides = sides;
    this.metric = profile.header.metrics[this.metricNumber];
    this.unit = this.metric.unit;
    this.root = profile.parts.includes(Number(state.part)) ? Number(state.part) : 0;
    /** Nothing if this metric has none. */
    this.timeline = sides[0].cells && profile.timeline;
    this.hasTimes = hasTimes && (this.timeline?.slices ?? 0) > 1;
    this.choice = this.timeline ? choiceOf(this.timeline, this.hasTimes ? state.time : "", state.threads) : { slices: undefined, lanes: [] };
    this.isPartial = Boolean(this.choice.slices || this.choice.lanes.length);
    this.after = this.chosen("after", profile, sides[0]);
    this.before = sides.length > 1 ? this.chosen("before", profile, sides[1]) : undefined;
    this.whole = this.after.total[this.root];
    this.wholeBefore = this.before?.total[this.root] ?? 0;
  }

  /** The weights in the chosen threads and time, if the side has cells. @param {string} slot @param {Tree} tree @param {Side} side */
  chosen(slot, tree, { own, cells }) {
    const make = () => new Weights(tree, cells && this.isPartial ? chosenWeights(cells(), own.length, this.choice) : own);
    return remember(slot, [own, JSON.stringify(this.choice)], make);
  }

  /** The sum of both sides. */
  get both() {
    const { profile, after, before } = this;
    return before ? remember("both", [after], () => new Weights(profile, after.own.map((own, node) => own + before.own[node]))) : after;
  }

  /** What the widths of frames stand for. In a comparison the sum of both sides shows the new and the gone. */
  get widths() {
    return { after: this.after, before: this.before }[this.state.widths] ?? this.both;
  }

  /** How many call paths have weight. */
  get pathCount() {
    const { profile, both, root } = this;
    return remember("paths", [both, root], () => {
      let count = 0;
      for (let node = Math.max(root, 1); node < profile.ends[root]; node++) count += Number(both.total[node] > 0);
      return count;
    });
  }

  /** @returns {Branch} */
  get tree() {
    const source = { profile: this.profile, widths: this.widths, both: this.both, root: this.root };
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
    const { isMatch, holdsMatch, fault } = remember("matches", [state.search], () => {
      const { test, fault } = matcherFor(state.search, profile.names.texts);
      const isMatch = new Uint8Array(profile.names.texts.map((name) => Number(test(name))));
      return { isMatch, holdsMatch: stacksWith(profile, (name) => isMatch[name] > 0), fault };
    });
    const matched = (/** @type {string} */ slot, /** @type {Weights} */ weights) => remember(slot, [holdsMatch, weights], () => weightsOf(profile, weights, holdsMatch));
    const weight = matched("matched", after);
    return { isMatch, holdsMatch, fault, weight, earlier: before && matched("matched before", before), width: widths === after ? weight : matched("matched widths", widths) };
  }

  /** The name that is selected, if it exists. */
  get selected() {
    return this.state.frame && Number(this.state.frame) in this.names.texts ? Number(this.state.frame) : undefined;
  }

  /** By place in the timeline: the weight of each side, and that which the search or else the selected frame has after. */
  get strips() {
    const { profile, timeline, sides, root, selected } = this;
    const sum = (/** @type {Side} */ { cells }, /** @type {Uint8Array | undefined} */ isWanted = undefined) =>
      cells && sumsByPlace(cells(), timeline?.lanes.length ?? 0, [root, profile.ends[root]], isWanted);
    const [after, before] = remember("strips", [sides, root], () => sides.map((side) => sum(side)));
    const isLit = this.search?.holdsMatch ?? (selected === undefined ? undefined : remember("selected", [selected], () => stacksWith(profile, (name) => name === selected)));
    return { after, before, lit: isLit && remember("lit", [after, isLit], () => sum(sides[0], isLit)) };
  }

  /** Self and total by site, if the page has source; and whether those are of the chosen threads and time. */
  get lines() {
    const tree = this.profile.byLine;
    if (!tree) return undefined;
    const [side] = tree.metrics[this.metricNumber].sides;
    const [weights, root] = [this.chosen("by line", tree, side), tree.parts[this.profile.parts.indexOf(this.root)] ?? 0];
    return { ...remember("lines", [weights, root], () => sumsByName(tree, weights, root)), isChosen: !this.isPartial || side.cells !== undefined };
  }
}
