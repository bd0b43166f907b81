// The Sizes view, on the page of tests/sizes/sized.c. MIDDLE is a moment in that program's pause.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "./browser.js";
import { Visit, becomes } from "./visit.js";

const { FOLDER, MIDDLE } = process.env;
const browser = await launch();
const visit = await Visit.create(browser);
const { page } = visit;

/** Each class as its sizes and its allocations. */
const histogram = async (id) => (await visit.rows(id)).map((row) => `${row[0]}: ${row[3]}`);
const MIXED = ["0–1: 600", "2: 300", "3–4: 300", "9–16: 300", "17–32: 600", "513–1,024: 600"];

await test("a click on a line shows its histogram, and one on a class shows its lines", async () => {
  await visit.open(`${FOLDER}/new.html`);
  await visit.tab("Sizes");
  await becomes(() => histogram("#line-sizes"), [...MIXED, "1,025–2,048: 300"]);
  await page.locator("#lines td.wide", { hasText: "65536" }).click();
  await becomes(() => histogram("#line-sizes"), ["32,769–65,536: 2,000"]);
  await visit.reload();
  await becomes(() => histogram("#line-sizes"), ["32,769–65,536: 2,000"]);

  await visit.click("#all-sizes button:text('513–1,024')");
  await visit.shows(".found", "2 lines with blocks of 513–1,024 B");
  assert.deepEqual(
    (await visit.rows("#lines")).map(([allocs]) => allocs),
    ["600", "1"],
  );
  await visit.click("#lines tbody a");
  await visit.shows(".listing .chosen .code", /malloc\(sizes/);
  assert.deepEqual(visit.faults, []);
});

await test("it follows the thread and the range", async () => {
  await visit.open(`${FOLDER}/new.html#view=sizes`);
  await visit.choose("thread", "2");
  await becomes(() => histogram("#all-sizes"), ["32,769–65,536: 2,000"]);
  await visit.open(`${FOLDER}/new.html#view=sizes&to=${MIDDLE}`);
  const early = await histogram("#all-sizes");
  assert.ok(early.includes("17–32: 600") && !early.some((row) => row.includes("65,536")), early);
  assert.doesNotMatch((await visit.texts(".notices")).join(), /whole run/);
});

await test("an old profile says that it has no sizes", async () => {
  await visit.open(`${FOLDER}/old.html#view=sizes`);
  await visit.shows(".empty p", /recorded no sizes/);
  assert.deepEqual(visit.faults, []);
});
await browser.close();
