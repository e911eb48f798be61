// Reads the data that `mod.rs` writes.
/** @import { Unit } from "../web/amounts.js" */

/**
 * @typedef {{name: string, kind: string, start: number, end: number}} Span in nanoseconds
 * @typedef {Span & {lane: number, phases: Span[]}} Job
 */

export class Build {
  /** @param {string} text */
  constructor(text) {
    const [[, title, summary, unit], ...lines] = text.split("\n").map((line) => line.split("\t"));
    this.title = title;
    this.summary = summary;
    /** @type {Unit} */
    this.unit = JSON.parse(unit);
    /** @type {Map<string, {colour: string, figure: string}>} */
    this.kinds = new Map();
    /** @type {{label: string, jobs: Job[]}[]} */
    this.lanes = [];
    for (const [sort, name, kind, start, end] of lines) {
      const [lane, span] = [this.lanes.length - 1, { name, kind, start: Number(start), end: Number(end) }];
      if (sort === "kind") this.kinds.set(name, { colour: kind, figure: start });
      if (sort === "lane") this.lanes.push({ label: name, jobs: [] });
      if (sort === "job") this.lanes[lane].jobs.push({ ...span, lane, phases: [] });
      if (sort === "phase") this.lanes[lane].jobs.at(-1)?.phases.push(span);
    }
    /** The longest first. */
    this.jobs = this.lanes.flatMap((lane) => lane.jobs).sort((a, b) => b.end - b.start - (a.end - a.start));
    this.end = this.jobs.reduce((latest, job) => Math.max(latest, job.end), 1);
  }

  /** The job of a lane that is nearest to an instant. @param {number} lane @param {number} instant */
  nearest(lane, instant) {
    const distance = (/** @type {Job} */ job) => Math.max(job.start - instant, instant - job.end);
    const jobs = this.lanes[lane]?.jobs ?? [];
    return jobs.reduce((best, job) => (best && distance(best) <= distance(job) ? best : job), jobs.at(0));
  }

  /** Where an arrow leads. @param {Job} from @param {string} key */
  neighbour(from, key) {
    const step = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
    const { jobs } = this.lanes[from.lane];
    if (key === "ArrowLeft" || key === "ArrowRight") return jobs[jobs.indexOf(from) + step];
    let lane = from.lane + step;
    while (this.lanes[lane]?.jobs.length === 0) lane += step;
    return this.nearest(lane, (from.start + from.end) / 2);
  }
}
