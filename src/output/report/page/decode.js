// Reads the data that `encode.rs` writes.
/** @import { Unit } from "../web/amounts.js" */

/**
 * @typedef {{nodes: Uint32Array, places: Uint16Array, weights: Float64Array}} Cells
 * @typedef {{own: Float64Array, cells?: () => Cells}} Side the weights of one profile in one metric, by node
 * @typedef {{name: string, lines: [number, string][], missing?: string}} SourceFile
 *
 * @typedef {object} Timeline
 * @property {number} sliceNs
 * @property {number} slices
 * @property {string[]} lanes
 * @property {({counts: number[], hasTimes: boolean} | null)[]} metrics how many cells each side has
 *
 * @typedef {object} Header
 * @property {{nodes: number, parts: number[], timeline: Timeline | null}[]} trees by name, and with source also by line
 * @property {number} names
 * @property {{name: string, unit: string, idle: string | null}[]} metrics
 * @property {boolean} hasBase
 * @property {boolean} isReversed
 * @property {string[]} places modules and files
 * @property {{files: SourceFile[], sites: [number, number, number][]} | null} source a site is a name, a file or -1, and a line or 0
 * @property {string[]} warnings
 */

const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });
const LINE_END = 10;

class Sections {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte >= 128)) return value;
    }
  }

  next() {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /**
   * @template {Uint32Array | Float64Array} Numbers
   * @param {Numbers} numbers
   * @param {number} [first]
   */
  fill(numbers, first = 0) {
    this.number();
    for (let index = first; index < numbers.length; index++) numbers[index] = this.number();
    return numbers;
  }
}

/** Passes over the sections of some cells, which are read only when they are wanted. @param {Sections} sections @param {number} count */
function cellsOf(sections, count) {
  const [nodeSteps, placeSteps, steps] = [0, 1, 2].map(() => new Sections(sections.next()));
  const read = () => {
    const [nodes, places, weights, divisor] = [new Uint32Array(count), new Uint16Array(count), new Float64Array(count), steps.number()];
    for (let cell = 0, node = 0, place = 0; cell < count; cell++) {
      const step = nodeSteps.number();
      nodes[cell] = node += step;
      places[cell] = place = placeSteps.number() + (step ? 0 : place);
      weights[cell] = steps.number() * divisor;
    }
    return { nodes, places, weights };
  };
  /** @type {Cells | undefined} */
  let cells;
  return () => (cells ??= read());
}

/** The distinct names, and what is known of each. */
export class Names {
  /** @param {Sections} sections @param {Header} header */
  constructor(sections, { names: count, places }) {
    const column = () => sections.fill(new Uint32Array(count));
    const [shared, rests] = [column(), sections.next()];
    this.bytes = new Uint8Array(shared.reduce((sum, length) => sum + length, rests.length));
    this.starts = new Uint32Array(count + 1);
    for (let name = 0, from = 0, to = 0; name < count; name++) {
      for (let at = 0; at < shared[name]; at++) this.bytes[to++] = this.bytes[this.starts[name - 1] + at];
      do this.bytes[to++] = rests[from];
      while (rests[from++] !== LINE_END);
      this.starts[name + 1] = to;
    }
    this.texts = UTF8.decode(this.bytes).split("\n", count);
    this.cuts = [column(), column(), column(), column()];
    this.channels = [sections.next(), sections.next(), sections.next()];
    this.modules = column();
    this.files = column();
    this.lines = column();
    this.isShared = column();
    this.places = places;
  }

  /** The name and its two shorter forms. @param {number} name */
  forms(name) {
    const [before, after, ...more] = this.cuts.map((cut) => cut[name]);
    const middle = this.bytes.subarray(this.starts[name] + before, this.starts[name + 1] - 1 - after);
    return [this.texts[name], UTF8.decode(middle), UTF8.decode(middle.subarray(more[0], middle.length - more[1]))];
  }

  /** @param {number} name */
  colour(name) {
    return `rgb(${this.channels.map((channel) => channel[name]).join(" ")})`;
  }

  /** @param {number} name @param {number} code */
  place(name, code) {
    return ["", this.texts[name]][code] ?? this.places[code - 2];
  }

  /** @param {number} name */
  module(name) {
    return this.place(name, this.modules[name]);
  }

  /** `file:line`, as far as it is known. @param {number} name */
  source(name) {
    const file = this.place(name, this.files[name]);
    return file && this.lines[name] ? `${file}:${this.lines[name]}` : file;
  }
}

/** Nodes are numbered depth first, so the subtree of `n` is the nodes from `n` up to `ends[n]`. 0 is the root. */
export class Tree {
  /** @param {Sections} sections @param {Header} header @param {Header["trees"][number]} description */
  constructor(sections, { metrics, hasBase }, { nodes, parts, timeline }) {
    /** The nodes that splitting added. */
    this.parts = parts;
    this.timeline = timeline ?? undefined;
    this.labelCount = 0;
    const count = nodes + 1;
    const climbs = sections.fill(new Uint32Array(count), 1);
    this.labels = sections.fill(new Uint32Array(count), 1);
    this.parents = new Uint32Array(count);
    this.ends = new Uint32Array(count).fill(count);
    for (let node = 1; node < count; node++) {
      let parent = node - 1;
      for (let level = 0; level < climbs[node]; level++, parent = this.parents[parent]) this.ends[parent] = node;
      this.parents[node] = parent;
      this.labels[node] = this.labels[node] === 0 ? this.labelCount++ : this.labels[node] - 1;
    }
    const weights = () => {
      // The root has no weight, so its place holds what the others were divided by.
      const steps = sections.fill(new Float64Array(count));
      return steps.map((number, node) => (node ? number * steps[0] : 0));
    };
    const byMetric = metrics.map(() => (hasBase ? [weights(), weights()] : [weights()]));
    /** The later side comes first. @type {{sides: Side[], hasTimes: boolean}[]} */
    this.metrics = byMetric.map((sides, metric) => {
      const { counts, hasTimes = false } = timeline?.metrics[metric] ?? {};
      return { sides: sides.map((own, side) => ({ own, cells: counts && cellsOf(sections, counts[side]) })), hasTimes };
    });
  }
}

export class Profile extends Tree {
  /** @param {Sections} sections */
  constructor(sections) {
    /** @type {Header} */
    const header = JSON.parse(UTF8.decode(sections.next()));
    super(sections, header, header.trees[0]);
    this.header = { ...header, metrics: header.metrics.map((it) => ({ ...it, unit: /** @type {Unit} */ (JSON.parse(it.unit)) })) };
    this.byLine = header.source ? new Tree(sections, header, header.trees[1]) : undefined;
    this.names = new Names(sections, header);
  }
}

/** @param {string} base64 */
export async function decode(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Profile(new Sections(new Uint8Array(await new Response(stream).arrayBuffer())));
}
