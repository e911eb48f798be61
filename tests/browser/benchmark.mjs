// Opens one profile in our page and in speedscope, and prints the table of `docs/performance.md`.
// `node benchmark.mjs [CALL_PATHS]`
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { file, launch, written } from "./support.mjs";

const PATHS = Number(process.argv[2] ?? 1_000_000);
const FUNCTIONS = 20_000;
const RUNS = 3;
const SPEEDSCOPE = new URL("node_modules/speedscope/dist/release/index.html", import.meta.url).href;

/** A random tree with about 12 frames in a stack. A third of its paths have weight of their own. */
function generate() {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const [lines, path] = [[], []];
  for (let count = 0; count < PATHS; count++) {
    if (below(100) >= (path.length < 12 ? 75 : 40)) {
      lines.push(`${path.join(";")} ${1 + below(200)}\n`);
      path.length = Math.max(1, path.length - 1 - below(4));
    }
    const number = below(FUNCTIONS);
    path.push(count ? `module${number % 40}::function${number}` : "main");
  }
  return lines.join("");
}

/** The same stacks as the samples of perf's text, from eight threads in a minute. */
function timed(folded) {
  const lines = folded.trimEnd().split("\n");
  const sample = (line, at) => {
    const [stack, period] = line.split(" ");
    const frames = stack.split(";").reverse().map((name) => `\t1 ${name} (/app)\n`);
    return `app ${at % 8} ${((60 * at) / lines.length).toFixed(6)}: ${period} cycles:\n${frames.join("")}\n`;
  };
  return lines.map(sample).join("");
}

const painted = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));

async function seconds(page, action) {
  const start = performance.now();
  await action();
  await painted(page);
  return (performance.now() - start) / 1000;
}

/** The best time of each step, in a new tab each time. The URL shows that the clicks hit. */
async function best(browser, steps, lastState = /./) {
  const times = steps.map(() => Infinity);
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
    page.setDefaultTimeout(600_000);
    for (const [at, step] of steps.entries()) times[at] = Math.min(times[at], await seconds(page, () => step(page)));
    assert.match(await page.evaluate(() => location.href), lastState);
    await page.close();
  }
  return times.map((time) => `${time.toFixed(2)} s`).join(" | ");
}

const stacks = generate();
const folded = file(stacks);
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
const browser = await launch();
console.log("| Viewer | Open | Zoom | Table | Bottom up | New range | File |\n|---|--:|--:|--:|--:|--:|--:|");
for (const hasTimes of [false, true]) {
  const ours = written("html", "view", hasTimes ? file(timed(stacks)) : folded);
  // By position and by key, as for speedscope: a selector would add Playwright's own waiting.
  const times = await best(browser, [
    (page) => page.goto(ours).then(() => page.waitForSelector("body[data-ready]")),
    (page) => page.mouse.click(30, hasTimes ? 330 : 135),
    (page) => page.mouse.click(205, 54),
    (page) => page.mouse.click(130, 54),
    ...(hasTimes ? [(page) => page.mouse.click(700, 100)] : []),
  ], hasTimes ? /view=up&time=.*&zoom=/ : /view=up&zoom=/);
  console.log(`| \`view\`${hasTimes ? ", with a timeline" : ""} | ${times}${hasTimes ? "" : " | none"} | ${megabytes(statSync(fileURLToPath(ours)).size)} |`);
}
const theirTimes = await best(browser, [
  async (page) => {
    await page.goto(SPEEDSCOPE);
    await page.setInputFiles("input[type=file]", folded);
    await page.getByText("Left Heavy").waitFor();
  },
  (page) => page.mouse.dblclick(700, 162),
  (page) => page.keyboard.press("3"),
]);
console.log(`| speedscope | ${theirTimes} | none | none | ${megabytes(gzipSync(readFileSync(folded)).length)}, gzipped |`);
await browser.close();
