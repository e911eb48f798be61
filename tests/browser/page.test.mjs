// The page of `view`. Its numbers must be those of `top`, `callers` and `compare`.
import assert from "node:assert/strict";
import test from "node:test";
import { contrast, file, fixture, json, launch, open, run, written } from "./support.mjs";

const [BEFORE, AFTER] = ["before", "after"].map((side) => fixture(`pprof/words/${side}.pprof`));
const GHC = fixture("ghcprof/runs/before.prof");
const SMALL = file("main;parse;lex 20\nmain;parse;parse;lex 5\nmain;emit;lex 30\nmain;emit 45\n");
const ROW = 20;
const browser = await launch();
test.after(() => browser.close());

const view = (t, args, hash = "", window) => open(t, browser, written("html", "view", ...args) + hash, window);
const text = (page, id) => page.locator(`#${id}`).textContent();
const press = async (page, keys) => {
  for (const key of keys.split(" ")) await page.keyboard.press(key);
};
const clickFrame = async (page, share, depth) => {
  const { width } = await page.locator("#flame").boundingBox();
  await page.locator("#flame").click({ position: { x: share * width, y: (depth + 0.5) * ROW } });
};

/** Each row's name, and then its values in some columns. */
async function rows(page, id, columns) {
  while (await page.locator(`#${id} .more`).count()) await page.locator(`#${id} .more`).click();
  const read = (all, keys) => all.map((row) => [row.querySelector("button").title, ...keys.map((key) => Number(row.querySelector(`[data-column="${key}"]`).dataset.value))]);
  return page.locator(`#${id} tbody tr`).evaluateAll(read, columns);
}
const sorted = (list) => [...list].sort((a, b) => (a[0] < b[0] ? -1 : 1));
const topOf = (...args) => sorted(json("top", "--limit", "0", ...args).frames.map((it) => [it.name, it.self, it.total]));

test("the table is top's, in each metric, and sorts", async (t) => {
  const page = await view(t, [GHC], "#view=table");
  for (const metric of ["ns", "bytes", "entries"]) {
    await page.selectOption("#metric", metric);
    assert.deepEqual(sorted(await rows(page, "table", ["self", "total"])), topOf(GHC, "-m", metric));
  }
  await page.selectOption("#metric", "ns");
  const shown = await page.locator("#table tbody tr").first().locator("td").allTextContents();
  assert.deepEqual(shown, run("top", GHC, "-m", "ns").split("\n")[1].trim().split(/ {2,}/));
  for (const sign of [-1, 1]) {
    await page.getByRole("button", { name: /^Total( [↑↓])?$/ }).click();
    const totals = (await rows(page, "table", ["total"])).map((row) => row[1]);
    assert.deepEqual(totals, [...totals].sort((a, b) => sign * (a - b)));
  }
});

test("callers and callees are those of callers, with the file and line", async (t) => {
  for (const [input, pattern] of [[SMALL, "."], [AFTER, "^main[.]|mallocgc$"]]) {
    const page = await view(t, [input], "#view=table");
    for (const frame of json("callers", pattern, input).frames) {
      await page.locator(`#table button[title="${frame.name}"]`).click();
      for (const side of ["callers", "callees"]) {
        assert.deepEqual(await rows(page, side, ["weight"]), frame[side].map((it) => [it.name, it.weight]));
      }
    }
  }
  const page = await view(t, [GHC], "#view=table");
  await page.locator('#table button[title="Data.Edit.twoGos.go (Edit.hs:17)"]').click();
  assert.match(await text(page, "details"), /Edit\.hs:17.*Data\.Edit/);
});

test("a comparison is compare's", async (t) => {
  const page = await view(t, [AFTER, "--base", BEFORE], "#view=table");
  const { frames } = json("compare", BEFORE, AFTER, "--limit", "0");
  const expected = frames.map((it) => [it.name, it.self.before, it.self.after, it.total.before, it.total.after]);
  assert.deepEqual(sorted(await rows(page, "table", ["self-before", "self", "total-before", "total"])), sorted(expected));
  assert.match(await text(page, "summary"), /2.80 s → 8.24 s, \+5.44 s \(\+194.3%\)/);
  assert.deepEqual((await rows(page, "grew", ["self-change"]))[0], [frames[0].name, frames[0].self.after - frames[0].self.before]);
  for (const kind of ["new", "gone"]) {
    await page.selectOption("#only", kind);
    const names = sorted(frames.filter((it) => it[kind]).map((it) => [it.name]));
    for (const id of ["table", kind]) assert.deepEqual(sorted(await rows(page, id, [])), names);
  }
});

test("the graph of a comparison shows what is gone", async (t) => {
  const page = await view(t, [file("m;kept 10\n"), "--base", file("m;kept 10\nm;old 30\n")]);
  await clickFrame(page, 0.3, 2);
  assert.equal(await text(page, "status"), "old: 30 → 0, -30 (gone)");
  await page.fill("#search", "old");
  assert.equal(await text(page, "matched"), "Matched in all: 30 → 0 (gone)");
});

/** The colour at the left end of a frame, as `#rrggbb`. */
const colourAt = (page, depth) =>
  page.locator("#flame").evaluate((canvas, y) => {
    const [red, green, blue] = canvas.getContext("2d").getImageData(1, y, 1, 1).data;
    return `#${[red, green, blue].map((it) => it.toString(16).padStart(2, "0")).join("")}`;
  }, depth * ROW + 2);

test("frames have the colours of the flame graph", async (t) => {
  const names = ["main", "app`run", "geo::Box::fill", "合é", "jit_[j]", "read_[k]", "[unknown]"];
  const [before, after] = [file("m;same 5\nm;less 9\n"), file("m;same 5\nm;less 1\n")];
  const folded = file(`${names.join(";")} 1\n`);
  const spelled = ["--group-by", "name"];
  // One name in two modules.
  const perf = file("app 1 1.0: 5 cycles:\n\t1 f (/lib/a.so)\n\t2 f (/lib/b.so)\n\n");
  for (const [ofPage, ofPicture, path] of [
    [[folded, ...spelled], ["flamegraph", folded, ...spelled], names],
    [[perf, ...spelled], ["flamegraph", perf, ...spelled], ["app", "f", "f"]],
    [[after, "--base", before], ["diff", before, after], ["m", "less"]],
    [[before, "--base", after], ["diff", after, before], ["m", "less"]],
    [[before, "--base", before], ["diff", before, before], ["m"]],
  ]) {
    const [page, picture] = [await view(t, ofPage), await open(t, browser, written("svg", ...ofPicture))];
    for (const [at, name] of path.entries()) {
      const expected = await picture.locator(`g[data-name="${name}"] rect`).first().getAttribute("fill");
      assert.equal(await colourAt(page, at + 1), expected, name);
    }
  }
});

test("long names that differ deep inside look different", async (t) => {
  const padding = "std::allocator<char>, ".repeat(15);
  const page = await view(t, [file(["Apple", "Pear"].map((key) => `Table<${padding}${key}, ${padding}int>::insert 1\n`).join(""))]);
  assert.deepEqual((await page.locator("#heaviest .name").allTextContents()).map((it) => it.split(" ").at(-1)), ["‹Apple›", "‹Pear›"]);
});

test("it switches between inputs", async (t) => {
  const page = await view(t, [BEFORE, AFTER, "--split-by", "input"], "#view=table");
  await page.selectOption("#part", { label: AFTER });
  const shown = await rows(page, "table", ["self", "total"]);
  assert.deepEqual(sorted(shown.filter((row) => row[0] !== AFTER)), topOf(AFTER));
  await page.getByRole("button", { name: "Bottom up" }).click();
  await clickFrame(page, 0.01, 1);
  assert.match(await text(page, "status"), /^runtime.concatstrings: 1.18 s, 14.3%/);
});

test("top-down and bottom-up work by keyboard, and the URL keeps the view", async (t) => {
  const page = await view(t, [SMALL]);
  await press(page, "/ Tab ArrowDown ArrowDown ArrowRight Enter ArrowDown");
  assert.equal(await text(page, "status"), "lex: 20, 20.0%, self 20");
  await page.reload();
  await page.waitForSelector("body[data-ready]");
  assert.equal(await text(page, "status"), "parse: 25, 25.0%, self 0");

  await page.getByRole("button", { name: "Bottom up" }).press("Enter");
  await press(page, "/ Tab ArrowDown");
  assert.equal(await text(page, "status"), "lex: 55, 55.0%, self 55");
  await press(page, "ArrowDown ArrowRight Enter ArrowDown ArrowRight");
  assert.equal(await text(page, "status"), "parse: 5, 5.0%");
  await press(page, "Backspace");
  assert.equal(await text(page, "status"), "lex: 55, 55.0%, self 55");
  for (let step = 0; step < 3; step++) await page.goBack();
  await page.waitForSelector('[data-view="down"][aria-pressed="true"]');
  assert.equal(await text(page, "status"), "parse: 25, 25.0%, self 0");

  const reversed = await view(t, [SMALL, "--reverse"]);
  await clickFrame(reversed, 0.1, 1);
  assert.equal(await text(reversed, "status"), "lex: 55, 55.0%, self 55");
});

test("a comparison bottom up has the same figures at any width", async (t) => {
  const page = await view(t, [fixture("ghcprof/runs/after.prof"), "--base", GHC], "#view=up&widths=after");
  await press(page, "ArrowUp");
  assert.equal(await text(page, "status"), "all: 1.46 s → 514 ms, -946 ms (-64.8%)");
  const words = await view(t, [AFTER, "--base", BEFORE], "#view=up&widths=before&search=^runtime.acquirem$");
  await words.locator("#matches button").click();
  const url = await words.evaluate(() => location.href);
  await words.goto(`${url}&upZoom=${/frame=(\d+)/.exec(url)[1]}`);
  assert.match(await text(words, "status"), /^runtime.acquirem: 20.0 ms → 280 ms/);
});

test("a thin last frame lies beside its neighbour", async (t) => {
  const page = await view(t, [file("m;wide;inner 9999\nm;thin;own 1\n")], "#zoom=0");
  await clickFrame(page, 0.999, 3);
  assert.match(await text(page, "status"), /^own: 1,/);
});

test("a match leads to its place, and what was chosen stays", async (t) => {
  const page = await view(t, [file(`main;emit;lex 300\nmain;parse;lex 20\n${Array.from({ length: 500 }, (_, at) => `main;f${at} 1\n`).join("")}`)]);
  await press(page, "/ l e x Enter");
  assert.deepEqual([await text(page, "status"), await text(page, "matched")], ["lex: 300, 36.6%, self 300", "39.02% of all matched, 320; 100.0% of the zoomed frame"]);
  assert.equal(await page.locator("#matches .name").textContent(), "lex");
  await page.fill("#search", "lex(");
  assert.match(await text(page, "matched"), /unterminated group/);
  await page.fill("#search", "");
  await page.click('[data-view="table"]');
  await page.click("#table .more");
  await page.locator("#table .name").nth(300).click();
  assert.equal(await page.locator("#table .name").count(), 400);
  await press(page, "Tab Tab");
  assert.equal(await page.evaluate(() => document.activeElement.id), "close");
  await page.getByRole("button", { name: "Frame", exact: true }).click();
  assert.equal(await page.locator("#table").evaluate((it) => it.scrollTop), 0);
  await page.click("#theme");
  await page.goBack();
  await page.click('[data-view="down"]');
  assert.deepEqual([await text(page, "status"), await page.locator("html").getAttribute("data-theme")], ["lex: 300, 36.6%, self 300", "dark"]);
});

test("a comparison's table has room for names at any width", async (t) => {
  const page = await view(t, [AFTER, "--base", BEFORE], "#view=table");
  for (const width of [770, 900, 1100, 1440]) {
    await page.setViewportSize({ width, height: 600 });
    await page.waitForFunction(() => document.querySelector("#table .name").clientWidth >= 190);
  }
  assert.equal(await page.locator("#table th:visible").count(), 8);
});

test("the thinnest frame is a few clicks away, and a search counts it", async (t) => {
  const thin = Array.from({ length: 50_000 }, (_, n) => `main;thin_${n}_[k];libstdc++ 1\n`).join("");
  const page = await view(t, [file(`main;hot 950000\n${thin}`)]);
  for (const [query, share] of [["libstdc++", "5.00%"], ["thin_7_[k]", "0.00010%"], ["^(hot|thin_1.*)$", "96.11%"]]) {
    await page.fill("#search", query);
    assert.equal((await text(page, "matched")).split(" ")[0], share);
  }
  for (let clicks = 0; !(await text(page, "status")).startsWith("thin_"); clicks++) {
    assert.ok(clicks < 7);
    await clickFrame(page, 0.97, 2);
  }
  await clickFrame(page, 0.5, 3);
  assert.equal(await text(page, "status"), "libstdc++: 1, 0.00010%, self 1");
});

test("names stay text, and neither a deep nor an empty profile or a bad URL breaks it", async (t) => {
  const names = ["</script><img src=x>", "<!--", "合é𝄞", "\ufeffmark", "__proto__"];
  const page = await view(t, [file(`${names.join(";")} 1\n`), "--title", "</title><b>"], "#view=table&frame=0");
  assert.deepEqual(sorted(await rows(page, "table", [])), sorted(names.map((name) => [name])));
  assert.deepEqual([await page.title(), await page.locator("img, b").count()], ["</title><b>", 0]);
  const deep = await view(t, [file(`${"f;".repeat(99_999)}f 1\n`)], "#view=up&zoom=0.9.x&range=5.1&frame=77&part=3&metric=no");
  assert.match(await text(deep, "summary"), /100,000 call paths/);
  assert.match(await text(await view(t, [file("a;b 0\n"), "-q"]), "warnings"), /no weight/);
});

test("it can be read in both themes, and fits a phone", async (t) => {
  const look = (element) => {
    let ground = element;
    while (getComputedStyle(ground).backgroundColor === "rgba(0, 0, 0, 0)") ground = ground.parentElement;
    return [getComputedStyle(element).color, getComputedStyle(ground).backgroundColor, element.getBoundingClientRect().right];
  };
  const grounds = new Set();
  for (const colorScheme of ["light", "dark"]) {
    for (const hash of ["#frame=1", "#view=table"]) {
      const page = await view(t, [AFTER, "--base", BEFORE], hash, { width: 390, height: 800, colorScheme });
      const elements = await page.locator(":is(h1, h2, p, dt, nav button, select, input, tr:nth-child(-n+2) td):visible").all();
      for (const element of elements) {
        const [ink, ground, right] = await element.evaluate(look);
        assert.ok(contrast(ink, ground) >= 4.5 && right <= 390, await element.textContent());
      }
      grounds.add((await page.locator("h1").evaluate(look))[1]);
    }
  }
  assert.equal(grounds.size, 2);
});
