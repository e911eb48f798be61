// A second engine. Playwright drives only its own build of Firefox, so this uses Puppeteer.
import assert from "node:assert/strict";
import test from "node:test";
import puppeteer from "puppeteer-core";
import { checkCombinations, checkComparisonPicture } from "./checks.mjs";
import { file, fixture, program, written } from "./support.mjs";

test("the page and the pictures work in Firefox", async (t) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: program("firefox-esr"), timeout: 120_000 });
  t.after(() => browser.close());
  const [page, stacks, errors] = [await browser.newPage(), file("main;parse;lex 25\nmain;emit 75\n"), []];
  page.on("pageerror", (error) => errors.push(error.message));
  const text = (id) => page.evaluate((it) => document.getElementById(it).textContent, id);
  const search = async (query) => {
    await page.evaluate(() => document.getElementById("search").focus());
    await page.keyboard.type(query);
    return text("matched");
  };

  await page.goto(written("html", "view", stacks));
  await page.waitForSelector("body[data-ready]");
  await page.click("#flame", { offset: { x: 10, y: 50 } });
  assert.equal(await text("status"), "emit: 75, 75.0%, self 75");
  assert.equal(await search("lex"), "25.00% of all matched, 25; 0.0% of the zoomed frame");

  await page.goto(written("svg", "flamegraph", stacks));
  assert.equal(await search("lex"), "Matched: 25.0% (25)");

  await page.goto(written("svg", "gantt", fixture("ninja-log/one-build.txt")));
  assert.match(await search("[.]o$"), /^\d of 4 jobs match/);

  const visit = async (url) => {
    const tab = await browser.newPage();
    tab.on("pageerror", (error) => errors.push(error.message));
    await tab.setViewport({ width: 1024, height: 700 });
    await tab.goto(url);
    if (url.endsWith(".html")) await tab.waitForSelector("body[data-ready]");
    return tab;
  };
  await checkCombinations(visit);
  await checkComparisonPicture(visit);
  assert.deepEqual(errors, []);
});
