// Reads the data that `encode.rs` writes.
/** @import { Unit } from "./amounts.js" */

/**
 * @typedef {{name: string, unit: Unit, idle: string | null, after: Float64Array, before?: Float64Array}} Metric own weights, by node
 * @typedef {object} Header
 * @property {number} nodes
 * @property {number} names
 * @property {{name: string, unit: Unit, idle: string | null}[]} metrics
 * @property {boolean} hasBase
 * @property {boolean} isReversed
 * @property {number[]} parts the nodes that splitting added
 * @property {string[]} places modules and files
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
export class Profile {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    const sections = new Sections(bytes);
    /** @type {Header} */
    this.header = JSON.parse(UTF8.decode(sections.next()));
    const count = this.header.nodes + 1;
    const climbs = sections.fill(new Uint32Array(count), 1);
    this.labels = sections.fill(new Uint32Array(count), 1);
    this.parents = new Uint32Array(count);
    this.ends = new Uint32Array(count).fill(count);
    for (let node = 1, known = 0; node < count; node++) {
      let parent = node - 1;
      for (let level = 0; level < climbs[node]; level++, parent = this.parents[parent]) this.ends[parent] = node;
      this.parents[node] = parent;
      this.labels[node] = this.labels[node] === 0 ? known++ : this.labels[node] - 1;
    }
    const weights = () => {
      // The root has no weight, so its place holds what the others were divided by.
      const steps = sections.fill(new Float64Array(count));
      return steps.map((number, node) => (node ? number * steps[0] : 0));
    };
    /** @type {Metric[]} */
    this.metrics = this.header.metrics.map((it) => ({ ...it, after: weights(), before: this.header.hasBase ? weights() : undefined }));
    this.names = new Names(sections, this.header);
  }
}

/** @param {string} base64 */
export async function decode(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Profile(new Uint8Array(await new Response(stream).arrayBuffer()));
}
