// The history's strip, on the page of tests/history/phases.cpp. EXPECTED has the reports' totals.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "./browser.js";
import { Visit } from "./visit.js";

const { PAGE, EXPECTED } = process.env;
const browser = await launch();
const visit = await Visit.create(browser);
const { page } = visit;

await test("a drag chooses a range, which the address keeps", async () => {
  await visit.open(`${PAGE}#view=flame&metric=requests`);
  await visit.shows(".details .figures", /^total 100 /);
  await visit.shows("#history .caption", /phases\.cpp:\d+/);
  const { x, y, width } = await page.locator("#history .plot").boundingBox();
  await page.mouse.move(x + width * 0.6, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + width + 5, y + 10);
  await visit.turn(() => page.mouse.up());
  await visit.shows(".details .figures", /^total 70 /);
  await visit.click("nav a:text('Overview')");
  assert.match(page.url(), /from=\d/);
  await visit.shows(".notices", /of the whole run/);
  await visit.click("#history button");
  assert.doesNotMatch(page.url(), /from=/);
  assert.deepEqual(visit.faults, []);
});

await test("the page's sums are the reports'", async () => {
  for (const [address, total] of Object.entries(JSON.parse(EXPECTED))) {
    await visit.open(`${PAGE}#view=flame&${address}`);
    await visit.shows(".details .figures", new RegExp(`^total ${total} `));
  }
});
await browser.close();
