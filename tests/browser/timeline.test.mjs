// The page's timeline and source, and the Gantt chart.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import test from "node:test";
import { checkCombinations, recording, sorted, tableAt } from "./checks.mjs";
import { file, fixture, json, launch, open, written } from "./support.mjs";

const browser = await launch();
test.after(() => browser.close());

const view = (t, args, hash = "", window) => open(t, browser, written("html", "view", "-q", ...args) + hash, window);
const text = (page, id) => page.locator(`#${id}`).textContent();
const topOf = (...args) => sorted(json("top", "--limit", "0", "-q", ...args).frames.map((it) => [it.name, it.self, it.total]));
const rangeIn = (page) => page.evaluate(() => new URLSearchParams(location.hash.slice(1)).get("time"));

async function drag(page, from, to) {
  const { x, y, width } = await page.locator("#strip").boundingBox();
  await page.mouse.move(x + from * width, y + 9);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 9);
  await page.mouse.up();
}

test("every view, width, metric, thread and range has the command line's figures", (t) => checkCombinations((url) => open(t, browser, url)));

for (const [name, ...flags] of [
  ["perf/cpp-threads.perf.gz"],
  ["perf/cpp-threads.perf.gz", "--reverse", "--hide", "std", "--max-depth", "3"],
  ["perf-data/recorded/frame-pointers.perf"],
  ["jfr/recorded/jdk25.jfr.gz"],
  ["jfr/recorded/cpu-and-wall.jfr.gz"],
  ["scala3-profile/scala3-three-runs.csv"],
  ["speedscope/pyspy-threads.json"],
  ["xctrace/made-weights.xml"],
  ["ghc-eventlog/two-capabilities.eventlog"],
  ["cpuprofile/node-app.cpuprofile"],
  ["chrome-trace/node-profile-chunks.json"],
  ["chrome-trace/clang-templates.json"],
  ["chrome-trace/dune2.json"],
  ["ninja-log/one-build.txt"],
  ["cargo-timings/made-shortened.html"],
]) {
  test(`a range of ${name} ${flags.join(" ")} is that of --time-range`, async (t) => {
    const page = await view(t, [fixture(name), ...flags]);
    await drag(page, 0.3, 0.7);
    const [time, metrics] = [await rangeIn(page), await page.locator("#metric option").allTextContents()];
    assert.match(time, /^[\d.]+\.\.[\d.]+$/);
    for (const metric of metrics) {
      const rows = sorted(await tableAt(page, { metric, time }, ["self", "total"]));
      const range = metric !== metrics[0] && /has no time/.test(await text(page, "when")) ? [] : ["--time-range", time];
      assert.deepEqual(rows, topOf(fixture(name), "-m", metric, ...range, ...flags), metric);
    }
  });
}

test("the keyboard chooses a range and threads, and the selected frame is lit", async (t) => {
  const input = recording(3);
  const page = await view(t, [input]);
  await page.locator("#strip").focus();
  for (const key of ["ArrowRight", "PageDown", "Shift+PageDown", "Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.equal(await text(page, "when"), "--time-range 0.064..0.132 · 1 of 3 threads");
  const thread = await page.locator('#lanes [aria-pressed="true"]').textContent();
  await page.reload();
  await page.waitForSelector("body[data-ready]");
  assert.equal((await text(page, "summary")).split(" ")[0], json("top", input, "--time-range", "0.064..0.132", "--focus", `^${thread}$`).total.toLocaleString("en-US"));
  await page.click("#whole");
  await page.locator('#heaviest [title="f0"]').click();
  const litShares = await page.locator("#strip").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, canvas.height - 1, canvas.width, 1);
    return [...Array(canvas.width).keys()].filter((x) => data[4 * x + 2] > data[4 * x]).map((x) => x / canvas.width);
  });
  // It runs only in the first third.
  assert.ok(litShares.length > 20 && litShares.every((share) => share < 0.34));
});

test("threads of one name have a lane each, until there are too many", async (t) => {
  const lanesOf = async (count, name) => {
    const samples = Array.from({ length: count }, (_, at) => `${name(at)} ${100 + at} ${1 + at}.0: ${1000 - at} cycles:\n\t1 f (/app)\n\n`);
    return (await view(t, [file(samples.join(""))])).locator("#lanes button").allTextContents();
  };
  assert.deepEqual(await lanesOf(3, (at) => (at ? "pool" : "main")), ["main", "pool [101]", "pool [102]"]);
  assert.deepEqual(await lanesOf(50, (at) => (at ? "pool" : "main")), ["pool", "main"]);
  assert.deepEqual(await lanesOf(90, (at) => (at ? `pool-${at}` : "main")), ["pool-#", "main"]);
  const many = await lanesOf(100, (at) => String.fromCharCode(97 + (at % 10), 97 + at / 10));
  assert.deepEqual([many.length, many.at(-1)], [64, "37 others"]);
});

test("the source view is list's, in a range too, and source stays text", async (t) => {
  const source = file(Array.from({ length: 40 }, (_, at) => `<b>line</b> ${at + 1}</script>\n`).join(""), "c");
  const sample = (_, at) => `app 1 ${(1 + at / 100).toFixed(2)}: 1 cycles:\n\t1 f (/app)\n  /elsewhere${source}:${at < 50 ? 3 : 30}\n\t2 main (/app)\n  gone.c:7\n\n`;
  const [input, from] = [file(Array.from({ length: 100 }, sample).join("")), ["--source", dirname(source)]];
  const page = await view(t, [input, ...from]);
  const lines = () => page.locator("#source [data-line]").evaluateAll((rows) => rows.map((row) => [row.dataset.line, ...[0, 1].map((at) => row.cells[at].dataset.value), row.cells[3].textContent].join()));
  const listed = (...args) => json("list", ...args, input, ...from).functions[0].lines.map((it) => [it.line, it.self, it.total, it.text].join());
  await page.locator('#heaviest [title="f"]').click();
  await page.click("#list");
  assert.deepEqual(await lines(), listed("^f$"));
  assert.equal((await lines())[2], "3,50,50,<b>line</b> 3</script>");
  await drag(page, 0.6, 0.9);
  assert.deepEqual(await lines(), listed("^f$", "--time-range", await rangeIn(page)));
  await page.locator('#callers [title="main"]').click();
  assert.deepEqual(await lines(), listed("^main$", "--time-range", await rangeIn(page)));
  assert.match(await text(page, "source"), /gone.cNo source: no such file/);
  assert.equal(await (await view(t, [input])).locator("#to-source").isVisible(), false);
});

test("a Gantt chart of thousands of jobs can be searched and zoomed, also on a phone", async (t) => {
  const row = (_, at) => `${Math.floor(at / 8) * 100}\t${Math.floor(at / 8) * 100 + (at === 4001 ? 99 : 50)}\t1\tobj/unit${at}.o\t${at}\n`;
  const log = file(`# ninja log v5\n${Array.from({ length: 6000 }, row).sort((a, b) => a.split("\t")[1] - b.split("\t")[1]).join("")}`);
  const page = await open(t, browser, written("svg", "gantt", log), { width: 390, height: 800 });
  const shown = () => page.locator("#chart").evaluate(({ dataset }) => [dataset.start / 1e6, dataset.end / 1e6]);
  assert.equal(await page.locator("#longest button").first().textContent(), "obj/unit4001.o");
  await page.keyboard.press("Enter");
  assert.deepEqual(await shown(), [49_950.5, 50_148.5]);
  await page.keyboard.press("ArrowRight");
  assert.match(await text(page, "about"), /^obj.unit40\d\d.o: 50.0 ms, from 50.1 s/);
  for (const key of ["Escape", "/", "t", "5", "9", "9"]) await page.keyboard.press(key);
  assert.deepEqual([await text(page, "matched"), await shown()], ["11 of 6,000 jobs match, with 550 ms", [0, 74_950]]);
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  assert.equal((await shown())[0], 74_950 / 4);
  const rights = await page.locator("#explorer *").evaluateAll((all) => all.map((it) => it.getBoundingClientRect().right));
  assert.ok(Math.max(...rights) <= 390);

  const cargo = await open(t, browser, written("svg", "gantt", fixture("cargo-timings/made-shortened.html")));
  await cargo.fill("#search", "lib");
  await cargo.keyboard.press("Enter");
  assert.match(await text(cargo, "about"), /· frontend .* · codegen /);
});
