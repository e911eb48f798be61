// The constants that `script.rs` writes at the top of a script. Their values are in Rust.

// In every script.
export const CHARACTER_WIDTH: number;
export const SHORTEST_CUT: number;
export const START_DIVISOR: number;
export const NEW: string;
export const GONE: string;

// In a Gantt chart's.
export const LONGEST_LISTED: number;

// In the flame graph's.
export const SPACING: number;
export const THINNEST_SPACED: number;
export const GAP_ADVICE: string;

// In the page's.
export const LABEL_COLOUR: string;
export const MATCH_COLOUR: string;
/** Shares of the largest change, from -1 up to 1, and the colour of each. */
export const CHANGE_STEPS: number[];
export const CHANGE_COLOURS: string[];
export const CHANGE_LEGEND: string;
export const HERE: string;
export const MOST_SLICES: number;
export const CONTEXT_LINES: number;
export const ROUNDS: number;
export const WORD_LEAD: number;
