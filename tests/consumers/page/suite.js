// One browser and one tab for all the page's tests. tests/web/test_page.py makes the profiles, and
// says what is in them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "./browser.js";
import { Visit } from "./visit.js";

export const { FOLDER } = process.env;
export const file = (name, address = "") => `file://${FOLDER}/${name}.html#${address}`;

export const browser = await launch();
const tab = await Visit.create(browser);
const running = [];

/** ONLY, in the environment, runs just the tests whose names match it. */
export function visiting(name, url, check) {
  if (!new RegExp(process.env.ONLY ?? "").test(name)) return;
  const done = test(name, async () => {
    await tab.open(url);
    await check(tab, tab.page);
    assert.deepEqual(tab.faults, []);
  });
  running.push(done);
}

export async function finish() {
  await Promise.all(running);
  await browser.close();
}
