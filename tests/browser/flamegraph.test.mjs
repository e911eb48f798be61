// Drives a generated flame graph in a real browser. Needs `collapse-any` and `chromium` on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const LONG_NAME = "storage::engine::Compactor<Level, std::allocator<Level>>::merge_sorted_runs";
const FOLDED = `main;parse;lex 20\nmain;parse;parse 5\nmain;</script>;]]> 45\nmain;${LONG_NAME} 30\n`;

test("a flame graph zooms, searches and resets", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "flamegraph-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const svg = join(folder, "graph.svg");
  execFileSync("collapse-any", ["flamegraph", "-o", svg], { input: FOLDED });

  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-background-networking", "--disable-component-update"],
  });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1024, height: 600 } });
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(pathToFileURL(svg).href);

  const frame = (name) => page.locator(`[data-short="${name}"]`).first();
  const widthOf = async (name) => Math.round(await frame(name).locator("rect").getAttribute("width"));
  const labelsFit = () =>
    page.evaluate(() =>
      [...document.querySelectorAll("#frames g:not(.away) text")].every((text) => {
        const [label, box] = [text, text.parentNode.children[1]].map((it) => it.getBoundingClientRect());
        return !text.textContent || (label.left >= box.left && label.right <= box.right);
      }),
    );

  assert.equal(await widthOf("lex"), 199);
  assert.equal(await frame("merge_sorted_runs").locator("text").first().textContent(), "merge_sorted_runs");
  await frame("parse").click();
  assert.equal(await widthOf("lex"), 799);
  assert.equal(await frame("merge_sorted_runs").isVisible(), false);
  assert.match(await page.locator("#details").textContent(), /^parse \(25, 25.0%\)/);

  await page.locator("#search").click();
  await page.keyboard.type("^(parse|lex)$|]]>");
  assert.equal(await page.locator("#matched").textContent(), "Matched: 70.0%");
  assert.equal(await page.locator(".match").count(), 4);
  await page.keyboard.type("(");
  assert.equal(await page.locator("#matched").textContent(), "Not a regular expression");

  await page.locator("#reset").click();
  assert.equal(await widthOf("lex"), 199);
  assert.equal(await page.locator(".match, .away").count(), 0);

  for (const width of [324, 2024]) {
    await page.setViewportSize({ width, height: 600 });
    await page.waitForFunction((it) => Math.round(document.querySelector("#frames rect").width.baseVal.value) === it - 25, width);
    assert.ok(await labelsFit());
  }
  assert.equal(await frame("merge_sorted_runs").locator("text").first().textContent(), LONG_NAME);
  assert.deepEqual(errors, []);
});
