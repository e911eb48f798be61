// The SVG pictures, in a real browser.
import assert from "node:assert/strict";
import test from "node:test";
import { checkComparisonPicture } from "./checks.mjs";
import { contrast, file, fixture, launch, open, written } from "./support.mjs";

const LONG_NAME = "storage::engine::Compactor<Level, std::allocator<Level>>::merge_sorted_runs";
const FOLDED = `main;parse;lex 20\nmain;parse;parse 5\nmain;</script>;]]> 45\nmain;${LONG_NAME} 30\n`;
const browser = await launch();
test.after(() => browser.close());

const draw = (t, stacks, flags = [], window) => open(t, browser, written("svg", "flamegraph", file(stacks), ...flags), window);
const frame = (page, name) => page.locator(`g[data-name="${name}"]`).first();
const label = (page, name) => frame(page, name).locator("text").first().textContent();
const widthOf = async (page, name) => Math.round(await frame(page, name).locator("rect").getAttribute("width"));
const details = (page) => page.locator("#details").textContent();

async function matched(page, query) {
  await page.locator("#search").focus();
  await page.keyboard.press("Escape");
  await page.keyboard.type(query);
  return page.locator("#matched").textContent();
}

test("it zooms, searches and resets", async (t) => {
  const page = await draw(t, FOLDED);
  assert.equal(await page.title(), "Flame graph");
  assert.equal(await widthOf(page, "lex"), 199);
  assert.equal(await label(page, LONG_NAME), "merge_sorted_runs");
  await frame(page, "parse").click();
  assert.equal(await widthOf(page, "lex"), 799);
  assert.equal(await frame(page, LONG_NAME).isVisible(), false);
  assert.match(await details(page), /^parse \(25, 25.0%\)/);

  assert.equal(await matched(page, "^(parse|lex)$|]]>"), "Matched: 70.0% of all, 100.0% of the zoomed frame (70)");
  assert.equal(await page.locator(".match").count(), 4);
  assert.equal(await matched(page, "lex("), "Not a regular expression: unterminated group");
  await frame(page, "parse").click();
  await page.locator("#reset").click();
  assert.equal(await widthOf(page, "lex"), 199);
  assert.equal(await page.locator(".match, .away").count(), 0);
});

test("labels fit at any width", async (t) => {
  const page = await draw(t, FOLDED);
  for (const width of [324, 2024]) {
    await page.setViewportSize({ width, height: 600 });
    await page.waitForFunction((it) => Math.round(document.querySelector("#frames rect").width.baseVal.value) === it - 25, width);
    const fits = (text) => {
      const [inner, outer] = [text, text.parentNode.querySelector("rect")].map((it) => it.getBoundingClientRect());
      return !text.textContent || (inner.left >= outer.left && inner.right <= outer.right);
    };
    for (const text of await page.locator("#frames text").all()) assert.ok(await text.evaluate(fits));
  }
  assert.equal(await label(page, LONG_NAME), LONG_NAME);
});

test("a name is found as it is shown", async (t) => {
  const page = await draw(t, "m;hypercall_page_[k] 10\nm;libstdc++ 20\nm;libstdc 35\nm;[unknown] 5\nm;A$B 30\n");
  assert.equal(await matched(page, "hypercall_page_[k]"), "Matched: 10.0% (10)");
  assert.equal(await matched(page, "libstdc++"), "Matched: 20.0% (20)");
  assert.equal(await matched(page, "[unknown]"), "Matched: 5.0% (5)");
  assert.equal(await matched(page, "A$B"), "Matched: 30.0% (30)");
});

test("callees that were left out have a mark, and shares are of the zoomed frame too", async (t) => {
  const thin = Array.from({ length: 30 }, (_, n) => `m;small;thin${n} 1\n`).join("");
  const page = await draw(t, `m;big 199900\nm;small;kept 60\nm;small 10\n${thin}`);
  assert.match(await matched(page, "thin"), /≥ 0.0%.*view/);
  await frame(page, "small").dispatchEvent("click");
  assert.equal(await widthOf(page, "30 frames left out"), 299);
  await frame(page, "30 frames left out").hover();
  assert.match(await details(page), /30.0% of the zoomed frame.*view.*--minwidth/);
  assert.equal(await frame(page, "kept").locator(".share").textContent(), "60.0% (0.030% of all)");
});

test("callers and shares can be read in both themes", async (t) => {
  for (const colorScheme of ["light", "dark"]) {
    const page = await draw(t, FOLDED, [], { colorScheme });
    await frame(page, "parse").click();
    const looks = await page.locator("#frames g:not(.away) text").evaluateAll((texts) =>
      texts.map((text) => [text, text.parentNode.querySelector("rect"), text.parentNode].map((it) => getComputedStyle(it)).map((it) => [it.fill, it.opacity * it.fillOpacity])),
    );
    assert.ok(looks.length >= 8);
    for (const [text, rect, group] of looks) assert.ok(contrast(text[0], rect[0]) >= 4.5 && text[1] * rect[1] * group[1] === 1);
  }
});

test("a comparison names what is gone, and colours by amount", async (t) => {
  const page = await open(t, browser, written("svg", "diff", file("m;a 1\nm;b 1000\nm;old;deep 9\n"), file("m;a 30\nm;b 1600\n")));
  assert.equal(await frame(page, "deep").getAttribute("data-amount"), "9 → 0, -9, gone");
  const depth = async (name) => contrast(await frame(page, name).locator("rect").evaluate((it) => getComputedStyle(it).fill), "rgb(255, 255, 255)");
  assert.ok((await depth("b")) > (await depth("a")));
  assert.equal(await matched(page, "deep"), "Matched: 9 → 0 (gone)");
});

test("a comparison is compare's", (t) => checkComparisonPicture((url) => open(t, browser, url)));

test("the largest change is the easiest to see, and scaling is stated", async (t) => {
  const sides = [file("main;parse 50000\nmain;render 40000\nmain;io 10000\n"), file("main;parse 30\nmain;render 41000\nmain;io 9500\n")];
  const page = await open(t, browser, written("svg", "diff", ...sides));
  assert.deepEqual([await widthOf(page, "parse"), await frame(page, "parse").locator(".share").textContent()], [332, "-49,970 (-99.9%)"]);
  const scaled = await open(t, browser, written("svg", "diff", "--normalize", ...["before", "after"].map((it) => fixture(`pprof/words/${it}.pprof`))));
  assert.match(await scaled.locator("#header").textContent(), /2.80 s before, 8.24 s after · .* scaled by 2.94/);
});

test("a lower bound rounds down, and a small share is not 0", async (t) => {
  const page = await draw(t, "m;big 998349\nm;small 1650\nm;thin 1\nm;big;mid 0\n");
  assert.match(await matched(page, "small"), /^Matched: ≥ 0.1% \(≥ 1,650\)/);
  const whole = await draw(t, "m;big 9995\nm;small 5\n");
  assert.match(await frame(whole, "small").locator("title").textContent(), /^small \(5, 0.050%\)/);
});

test("keys work after a click, and a search neither scrolls nor drops the zoom", async (t) => {
  const page = await draw(t, `${"deep;".repeat(80)}leaf 100\n${FOLDED}`, ["--width", "2400"]);
  await frame(page, "parse").evaluate((it) => it.dispatchEvent(new MouseEvent("click", { bubbles: true })));
  await page.keyboard.press("ArrowUp");
  assert.match(await details(page), /^lex /);
  const top = await page.evaluate(() => scrollY);
  for (const key of ["/", "l", "e", "Escape"]) await page.keyboard.press(key);
  const box = await page.locator("#search").boundingBox();
  assert.ok(top > 500 && (await page.evaluate(() => scrollY)) === top && box.y >= 0 && box.x + box.width <= 1024);
  assert.equal(await widthOf(page, "parse"), 2375);
  await frame(page, "parse").evaluate((it) => it.dispatchEvent(new MouseEvent("click", { bubbles: true })));
  await page.keyboard.press("Backspace");
  assert.deepEqual([await widthOf(page, "parse"), (await details(page)).split(" ")[0]], [593, "main"]);
  await page.keyboard.press("Escape");
  assert.equal(await details(page), "");
});

test("a reversed graph says so, and self is the leaf's", async (t) => {
  const page = await draw(t, FOLDED, ["--reverse"]);
  assert.match(await page.locator("#header").textContent(), /reversed/);
  await frame(page, "lex").hover();
  assert.match(await details(page), /self 20$/);
});

test("a narrow label keeps what tells it apart", async (t) => {
  const owners = ["Lexer", "Parser", "Typer"];
  const page = await draw(t, `com.example.OrderService.placeOrder 10\n${owners.map((it) => `app::${it}::run 6\n`).join("")}rest 72\n`);
  assert.equal(await label(page, "com.example.OrderService.placeOrder"), "placeOrder");
  for (const owner of owners) assert.equal(await label(page, `app::${owner}::run`), owner);
});

test("frames are reached by keyboard", async (t) => {
  const page = await draw(t, FOLDED);
  for (const key of ["Tab", "ArrowUp", "ArrowUp", "ArrowRight", "Enter", "ArrowUp"]) await page.keyboard.press(key);
  assert.match(await details(page), /^lex \(20, 20.0%\), 80.0% of the zoomed frame/);
  assert.equal(await widthOf(page, "lex"), 799);
});

test("the heading and the details fit a phone", async (t) => {
  const name = LONG_NAME.repeat(9);
  const page = await draw(t, `main;${name} 1\n`, ["--title", "A long title ".repeat(12)], { width: 390 });
  await frame(page, name).hover();
  assert.match(await details(page), /runs \(1, 100.0%\), self 1$/);
  const parts = await page.locator("#header > *, #frames").evaluateAll((all) =>
    all.map((it) => ({ ...it.getBoundingClientRect().toJSON(), isCut: it.id !== "frames" && it.scrollHeight > it.clientHeight + 4 })),
  );
  parts.sort((a, b) => a.top - b.top);
  parts.forEach((part, at) => assert.ok(!part.isCut && part.right <= 390 && part.top >= (parts[at - 1]?.bottom ?? 0), JSON.stringify(parts)));
});

test("a Gantt chart gives durations and starts, and counts a shared pause once", async (t) => {
  const log = (end) => file(`info, 1, version, 2, output, out\nMAIN,1000,${end},1,2,typer,,0,1,main,500,0,0,0,0,0\nGC,1200,1300,0, 0,Copy,end of minor GC,Cause,1\n`, "csv");
  const page = await open(t, browser, written("svg", "gantt", log(1500), log(1800)));
  assert.equal(await page.title(), "Scala compiler phases");
  const tooltips = await page.locator("title").allTextContents();
  assert.ok(tooltips.some((it) => it.endsWith("(main): 800 ns")) && tooltips.includes("GC pause: 100 ns, from 200 ns"));
  assert.match(await page.locator("#kinds").textContent(), /GC pause 100 ns/);
});
