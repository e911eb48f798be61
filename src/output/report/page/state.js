// The view, which lives in the URL so that reload and Back work.

const DEFAULTS = {
  /** `down`, `up` or `table`. */
  view: "down",
  metric: "",
  /** The node of a thread or an input. */
  part: "",
  /** The names that lead to the zoomed frame, with dots between. */
  zoom: "",
  /** `first.end` of that frame's children, if the zoom is on some thin ones. */
  range: "",
  /** The selected name. */
  frame: "",
  search: "",
  /** A column of the table, with `-` before it for the other direction. */
  sort: "",
  /** In a comparison: `both`, `after` or `before`. */
  widths: "both",
  /** In a comparison's table: `new` or `gone`. */
  only: "",
  theme: "",
};

/**
 * @typedef {typeof DEFAULTS} State
 * @typedef {(change: Partial<State>) => void} Go
 */

export class Address {
  /** @param {Partial<State>} defaults @param {(state: State) => void} show */
  constructor(defaults, show) {
    this.defaults = { ...DEFAULTS, ...defaults };
    this.show = show;
    this.state = this.read();
    window.addEventListener("popstate", () => show((this.state = this.read())));
  }

  /** @returns {State} */
  read() {
    const pairs = [...new URLSearchParams(location.hash.slice(1))];
    return { ...this.defaults, ...Object.fromEntries(pairs.filter(([key]) => Object.hasOwn(DEFAULTS, key))) };
  }

  /** @param {Partial<State>} change */
  go(change) {
    // Back undoes a whole search, and not each letter of it.
    const isRefinement = change.search !== undefined && change.search !== "" && this.state.search !== "";
    const hashOf = (/** @type {State} */ state) =>
      `#${new URLSearchParams(Object.entries(state).filter(([key, value]) => value !== Reflect.get(this.defaults, key)))}`;
    const [old, hash] = [hashOf(this.state), hashOf((this.state = { ...this.state, ...change }))];
    this.show(this.state);
    if (hash !== old) history[isRefinement ? "replaceState" : "pushState"](null, "", hash);
  }
}
