// Holds the pictures to the command line's JSON. It uses only what Playwright and Puppeteer share.
import assert from "node:assert/strict";
import { file, fixture, json, written } from "./support.mjs";

export const sorted = (list) => [...list].sort((a, b) => (a[0] < b[0] ? -1 : 1));

/** A second of perf's text from three threads, whose work changes as time goes on. */
export function recording(seed) {
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const sample = (_, at) => {
    const thread = below(3);
    const frames = Array.from({ length: 1 + below(3) }, () => `\t1 f${below(3) + Math.floor(at / 200) + (seed % 2)} (/app)\n`);
    return `${["ui", "net", "disk"][thread]} ${10 + thread} ${(5 + at / 600).toFixed(6)}: ${1 + below(900)} cycles:\n${frames.join("")}\t2 main (/app)\n\n`;
  };
  return file(Array.from({ length: 600 }, sample).join(""));
}

/** Goes to a state, and gives the table's rows in some columns. */
export const tableAt = (page, state, columns) =>
  page.evaluate(
    async ([state, keys]) => {
      await new Promise((done) => {
        window.addEventListener("hashchange", done, { once: true });
        location.hash = new URLSearchParams({ ...state, view: "table", more: "table.99999", visit: Math.random() });
      });
      const read = (row) => [row.querySelector("button").title, ...keys.map((key) => Number(row.querySelector(`[data-column="${key}"]`).dataset.value))];
      return [...document.querySelectorAll("#table tbody tr")].map(read);
    },
    [state, columns],
  );

/** Goes to a state, and gives the path and both weights of each frame that the arrows reach. */
const graphAt = (page, state) =>
  page.evaluate(async (state) => {
    await new Promise((done) => {
      window.addEventListener("hashchange", done, { once: true });
      location.hash = new URLSearchParams({ ...state, visit: Math.random() });
    });
    const [canvas, status] = ["flame", "status"].map((id) => document.getElementById(id));
    const press = (key) => canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
    const [found, path] = [[], []];
    for (let level = 0; level < 9; level++) press("ArrowUp");
    canvas.focus();
    const all = [Number(status.dataset.before), Number(status.dataset.after)];
    const moves = (key) => {
      const old = status.dataset.depth + status.textContent;
      press(key);
      if (old === status.dataset.depth + status.textContent) return false;
      path.splice(status.dataset.depth - 1, Infinity, status.textContent.split(": ")[0]);
      if (!/thin frame/.test(path.at(-1))) found.push([path.join(";"), Number(status.dataset.before), Number(status.dataset.after)]);
      return true;
    };
    // Along the first row and back, and then down from its first frame.
    moves("ArrowDown");
    for (const key of ["ArrowRight", "ArrowLeft", "ArrowDown"]) while (moves(key));
    return { all, found };
  }, state);

function totalsByPath(...args) {
  const [path, totals] = [[], new Map()];
  for (const { depth, name, total } of json("tree", "--min-share", "0", "-q", ...args).frames) {
    path.splice(depth, Infinity, name);
    totals.set(path.join(";"), total);
  }
  return totals;
}

/** `visit` opens a URL, and gives the page. */
export async function checkCombinations(visit) {
  const [before, after] = [recording(1), recording(2)];
  const pages = [await visit(written("html", "view", after)), await visit(written("html", "view", after, "--base", before))];
  for (const [at, page] of pages.entries()) {
    await page.bringToFront();
    const lanes = await page.evaluate(() => [...document.querySelectorAll("#lanes button")].map((it) => it.title));
    assert.deepEqual([...lanes].sort(), ["disk", "net", "ui"]);
    for (const metric of ["period", "samples"]) {
      for (const picked of [[], ["net"], ["ui", "disk"]]) {
        for (const time of ["", "0..0.2", "0.404..0.412"]) {
          const state = { metric, time, threads: picked.map((name) => lanes.indexOf(name)).join(".") };
          const flags = ["-m", metric, ...(time ? ["--time-range", time] : []), ...picked.flatMap((name) => ["--focus", `^${name}$`])];
          const expected = at
            ? json("compare", before, after, "-q", ...flags).frames.map((it) => [it.name, it.self.after, it.total.after, it.self.before, it.total.before])
            : json("top", after, "--limit", "0", "-q", ...flags).frames.map((it) => [it.name, it.self, it.total]);
          const columns = ["self", "total", ...(at ? ["self-before", "total-before"] : [])];
          assert.deepEqual(sorted(await tableAt(page, state, columns)), sorted(expected), JSON.stringify(state));
          for (const view of ["down", "up"]) {
            const sides = [before, after].map((input, side) => (at || side ? totalsByPath(input, ...flags, ...(view === "up" ? ["--reverse"] : [])) : new Map()));
            const wholes = sides.map((side) => [...side].reduce((sum, [path, total]) => sum + (path.includes(";") ? 0 : total), 0));
            for (const widths of at ? ["both", "after", "before"] : ["both"]) {
              const [{ all, found }, where] = [await graphAt(page, { ...state, view, widths }), JSON.stringify({ ...state, view, widths })];
              assert.deepEqual(all, wholes, where);
              assert.deepEqual(found, found.map(([path]) => [path, ...sides.map((side) => side.get(path) ?? 0)]), where);
              assert.equal(found.length > 1, { both: wholes[0] + wholes[1], after: wholes[1], before: wholes[0] }[widths] > 0, where);
            }
          }
        }
      }
    }
  }
}

/** Sums the frames of the comparison's picture by name, each stack once. */
export async function checkComparisonPicture(visit) {
  const sides = ["before", "after"].map((side) => fixture(`pprof/words/${side}.pprof`));
  const page = await visit(written("svg", "diff", ...sides, "--minwidth", "0"));
  const frames = await page.evaluate(() => [...document.querySelectorAll("#frames g")].map((it) => ({ ...it.dataset, width: it.querySelector("rect").width.baseVal.value })));
  const [sums, path, [root]] = [new Map(), [], frames];
  for (const { name, depth, before, after, width } of frames.slice(1)) {
    const sum = sums.get(name) ?? [name, 0, 0];
    path.length = depth - 1;
    if (!path.includes(name)) sums.set(name, [name, sum[1] + Number(before), sum[2] + Number(after)]);
    path.push(name);
    assert.ok(Math.abs(width - (root.width * (Number(before) + Number(after))) / (Number(root.before) + Number(root.after))) < 1, name);
  }
  const expected = json("compare", ...sides);
  assert.deepEqual([root.before, root.after].map(Number), [expected.before, expected.after]);
  assert.deepEqual(sorted(sums.values()), sorted(expected.frames.map((it) => [it.name, it.total.before, it.total.after])));
  const ofMemmove = frames.filter((it) => it.name === "runtime.memmove");
  assert.ok(ofMemmove.some((it) => it.amount.endsWith("gone here")) && ofMemmove.every((it) => it.more.endsWith("(+1200.0%)")));
}
