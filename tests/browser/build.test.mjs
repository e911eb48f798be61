// The page of `build-report`.
import assert from "node:assert/strict";
import test from "node:test";
import { fixture, launch, open, written } from "./support.mjs";

const browser = await launch();
test.after(() => browser.close());

const report = (t, name) => open(t, browser, written("html", "build-report", fixture(name)));

test("a name in the report leads to its frames, and Back returns", async (t) => {
  const page = await report(t, "chrome-trace/clang-templates.json");
  await page.locator("#report a", { hasText: "shapes.h" }).click();
  await page.locator("#report").waitFor({ state: "hidden" });
  assert.equal(await page.locator("#search").inputValue(), "shapes.h");
  await page.goBack();
  await page.locator("#report").waitFor({ state: "visible" });
});

test("a build with jobs has a Gantt chart", async (t) => {
  const page = await report(t, "ninja-log/one-build.txt");
  await page.frameLocator("#report iframe").getByText("b.o").filter({ visible: true }).first().waitFor();
});
