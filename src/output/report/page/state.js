// The view, which lives in the URL so that reload and Back work.

const DEFAULTS = {
  /** `down`, `up`, `table`, `source` or `report`. */
  view: "down",
  metric: "",
  /** The node of a thread or an input. */
  part: "",
  /** `START..END` in seconds. */
  time: "",
  /** Lanes of the timeline, with dots between. */
  threads: "",
  /** The names that lead to the zoomed frame, with dots between. */
  zoom: "",
  /** `first.end` of that frame's children, if the zoom is on some thin ones. */
  range: "",
  /** The same two, bottom up. */
  upZoom: "",
  upRange: "",
  /** The selected name. */
  frame: "",
  search: "",
  /** A column of the table, with `-` before it for the other direction. */
  sort: "",
  /** In a comparison: `both`, `after` or `before`. */
  widths: "both",
  /** In a comparison's table: `new` or `gone`. */
  only: "",
  /** The lists that were lengthened, as `table.600_callers.40`. */
  more: "",
  theme: "",
};

/**
 * @typedef {typeof DEFAULTS} State
 * @typedef {(change: Partial<State>, isRefinement?: boolean) => void} Go Back skips a refinement
 */

/** Which frames are thin depends on the weights, so a change of those ends a zoom on some. */
export const WHOLE_FRAMES = { range: "", upRange: "" };

/** @param {State} state */
export const isGraph = ({ view }) => !["table", "source", "report"].includes(view);

/** The path and the range in the current direction. @param {State} state */
export const zoomOf = (state) => (state.view === "up" ? [state.upZoom, state.upRange] : [state.zoom, state.range]);

/** @param {State} state @param {string} zoom @param {string} range @returns {Partial<State>} */
export const zoomTo = ({ view }, zoom, range) => (view === "up" ? { upZoom: zoom, upRange: range } : { zoom, range });

/** How many rows a list has, and the change that gives it more. @param {State} state @param {string} list @param {number} least */
export function lengthOf({ more }, list, least) {
  const lengths = new Map(more.split("_").filter(Boolean).map((it) => /** @type {[string, string]} */ (it.split("."))));
  const count = Math.max(Number(lengths.get(list)) || 0, least);
  return { count, longer: { more: [...lengths.set(list, String(4 * count))].map((it) => it.join(".")).join("_") } };
}

export class Address {
  /** @param {Partial<State>} defaults @param {() => void} show */
  constructor(defaults, show) {
    this.defaults = { ...DEFAULTS, ...defaults };
    this.show = show;
    this.state = this.read();
    // The theme is no step to go back from.
    window.addEventListener("popstate", () => {
      const { theme } = this.state;
      this.state = this.read();
      this.go({ theme }, true);
    });
  }

  /** @returns {State} */
  read() {
    const pairs = [...new URLSearchParams(location.hash.slice(1))];
    return { ...this.defaults, ...Object.fromEntries(pairs.filter(([key]) => Object.hasOwn(DEFAULTS, key))) };
  }

  /** @param {Partial<State>} change @param {boolean} [isRefinement] */
  go(change, isRefinement) {
    const hashOf = (/** @type {State} */ state) =>
      `#${new URLSearchParams(Object.entries(state).filter(([key, value]) => value !== Reflect.get(this.defaults, key)))}`;
    const [old, hash] = [hashOf(this.state), hashOf((this.state = { ...this.state, ...change }))];
    this.show();
    if (hash !== old) history[isRefinement ? "replaceState" : "pushState"](null, "", hash);
  }
}
