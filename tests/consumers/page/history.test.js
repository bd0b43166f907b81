// The history's strip, on the page of tests/history/phases.cpp. EXPECTED has the reports' totals,
// and SERVED is `zprof ui --from 0.9s`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "./browser.js";
import { Visit } from "./visit.js";

const { PAGE, SERVED, EXPECTED } = process.env;
const browser = await launch();
const visit = await Visit.create(browser);
const { page } = visit;

/** Between two times in seconds, which may lie past the run. It is idle from 0.7 s to 1.1 s. */
async function drag(from, to) {
  const { x, y, width } = await page.locator("#history .plot").boundingBox();
  const wall = parseFloat((await visit.texts("#history output"))[0].split(" of ").at(-1));
  const xOf = (time) => x + Math.min(Math.max((width * time) / wall, -5), width + 5);
  await page.mouse.move(xOf(from), y + 10);
  await page.mouse.down();
  await page.mouse.move(xOf(to), y + 10);
  await visit.turn(() => page.mouse.up());
}

const card = (title) => `.card:has(h2:text-matches("^${title}"))`;
const rowOf = async (title, text) =>
  (await visit.records(`${card(title)} tbody tr:has-text("${text}")`))[0];

await test("a drag chooses a range, which the address keeps", async () => {
  await visit.open(`${PAGE}#view=flame&metric=requests`);
  await visit.shows(".details .figures", /^total 100 /);
  await visit.shows("#history .caption", /phases\.cpp:\d+/);
  await drag(0.9, Infinity);
  await visit.shows(".details .figures", /^total 70 /);
  await visit.tab("Compare");
  assert.match(page.url(), /from=\d/);
  await visit.shows(".notices", /of the whole run, not of the chosen range; zprof diff/);
  await visit.click("#history button");
  assert.doesNotMatch(page.url(), /from=/);
  assert.deepEqual(visit.faults, []);
});

await test("the overview follows a drag, and leads to the range's source", async () => {
  await visit.open(PAGE);
  assert.equal((await rowOf("Your lines", "copy = text")).allocs, "10,000");
  await drag(0.9, Infinity);
  await visit.shows(".tile:has-text('Copies') b", "14,000");
  const line = await rowOf("Your lines", "copy = text");
  assert.deepEqual([line.allocs, line.bytes, line.copies], ["7,000", "707 kB", "7,000"]);
  const route = await rowOf("Requests", "GET /item");
  assert.deepEqual([route.count, route.allocs], ["70", "700"]);
  assert.equal((await rowOf("Allocations", "CHURN")).allocs, "700");
  assert.equal((await rowOf("Heap", "5000000"))["at the peak"], "5.00 MB");
  assert.equal((await rowOf("Copies", "string")).copies, "7,000");
  assert.equal(await page.locator(card("Mappings")).count(), 0);

  await visit.click(`${card("Your lines")} tr:has-text("copy = text") a`);
  const costs = async () => (await visit.records(".listing tr:has-text('copy = text')"))[0];
  assert.deepEqual([(await costs()).allocs, (await costs()).copies], ["7,000", "7,000"]);
  await drag(0.9, -1);
  assert.deepEqual([(await costs()).allocs, (await costs()).copies], ["3,000", "3,000"]);
  const caller = async (text) => (await visit.records(`.listing tr:has-text('${text}')`)).at(-1);
  assert.equal((await caller("late();"))["with callees"], "");
  assert.notEqual((await caller("early();"))["with callees"], "");
  await visit.tab("Overview");
  assert.equal((await rowOf("Mappings", "maps")).mapped, "1.05 MB");
  assert.deepEqual(visit.faults, []);
});

await test("waits and latencies are the report's", async () => {
  await visit.open(`${PAGE}#from=0.9&to=1`);
  assert.equal((await rowOf("Waits", "clock_nanosleep")).idle, "100 ms");
  await visit.shows(".warning", /Few samples \(0\) are in this range/);
  await visit.open(`${PAGE}#from=0.9`);
  const dragged = await rowOf("Requests", "GET /item");
  await visit.open(SERVED);
  await visit.shows("header .filter", /^--from 0\.9s --to /);
  const given = await rowOf("Requests", "GET /item");
  const overview = await page.locator("body").innerText();
  assert.match(overview, /Live at the range's end/i);
  assert.doesNotMatch(overview, /Live at exit/i);
  for (const title of ["count", "p50", "p99", "bytes"]) assert.equal(dragged[title], given[title]);
  assert.deepEqual(visit.faults, []);
});

await test("the timeline and the heap keep to the range", async () => {
  await visit.open(`${PAGE}#view=timeline&search=item`);
  await visit.shows(".toolbar output", "100 found");
  await drag(0.9, Infinity);
  await visit.shows(".toolbar output", "70 found");
  await visit.tab("Heap");
  await visit.shows("main > .warning", /whole heap at .*, within the chosen range/);
  await drag(0.9, 1);
  await visit.shows(".empty h2", "No heap snapshot was taken in this range");
  await visit.choose("uid", "1");
  await visit.shows("main > .warning", /outside the chosen range/);
  await visit.tab("Timeline");
  await visit.shows(".empty h2", "The timeline has no events in this range");
  assert.deepEqual(visit.faults, []);
});

await test("the page's sums are the reports'", async () => {
  for (const [address, total] of Object.entries(JSON.parse(EXPECTED))) {
    await visit.open(`${PAGE}#view=flame&${address}`);
    await visit.shows(".details .figures", new RegExp(`^total ${total} `));
  }
});
await browser.close();
