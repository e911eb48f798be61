// What the browser tests share. They need `collapse-any` and `chromium` on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "collapse-any-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
let files = 0;

export const fixture = (name) => fileURLToPath(new URL(`../../flamegraph-fixtures/${name}`, import.meta.url));
export const program = (name) => execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
export const run = (...args) => execFileSync("collapse-any", args, { encoding: "utf8", maxBuffer: 2 ** 30 });
export const json = (...args) => JSON.parse(run(...args, "--json"));

export function file(text, ending = "txt") {
  const path = join(folder, `${files++}.${ending}`);
  writeFileSync(path, text);
  return path;
}

/** The URL of what a command writes. */
export function written(ending, ...args) {
  const path = file("", ending);
  run(...args, "-o", path);
  return pathToFileURL(path).href;
}

export const launch = () =>
  chromium.launch({ executablePath: program("chromium"), args: ["--disable-background-networking", "--disable-component-update"] });

/** The test fails if the page has an error, or asks for any other file. */
export async function open(test, browser, url, { width = 1024, height = 600, colorScheme = "light" } = {}) {
  const page = await browser.newPage({ viewport: { width, height }, colorScheme });
  const faults = [];
  page.setDefaultTimeout(10_000);
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(url.split("#")[0]) || faults.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  if (url.includes(".html")) await page.waitForSelector("body[data-ready]");
  return page;
}

/** WCAG's ratio of two colours such as `rgb(1, 2, 3)`. */
export function contrast(...colours) {
  const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  const [dark, light] = colours
    .map((colour) => colour.match(/[\d.]+/g).map((part) => linear(part / 255)))
    .map(([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
    .sort((a, b) => a - b);
  return light / dark;
}
