// node light.js URL: reads the page of a process in light mode, and switches it to exact and back.
import assert from "node:assert/strict";
import { PATIENCE_MS, launch, settled } from "./browser.js";

const url = process.argv[2];
const browser = await launch();
try {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.setDefaultTimeout(PATIENCE_MS);
  const button = (name) => page.getByRole("button", { name });
  const tile = (label) => page.locator(".tile", { hasText: label }).locator("b").textContent();
  await page.goto(url);
  await settled(page);
  await page.getByText("The process is recording in light mode").waitFor();
  assert.equal(await tile("Allocations"), "10,000");
  assert.match(await tile("Not freed"), /^~[\d.]+ MB ±\d+%$/);
  assert.ok(await button("Take heap snapshot").isDisabled());

  await page.goto(`${url}#view=functions&metric=alloc-bytes`);
  await settled(page);
  const row = page.locator("tr", { hasText: "keep_widget" }).first();
  assert.match(await row.textContent(), /~[\d.]+ MB ±\d+%/);

  await button("Count every block").click();
  await page.getByText("The process is recording in exact mode").waitFor();
  assert.ok(await button("Take heap snapshot").isEnabled());
  await button("Back to light mode").click();
  await page.getByText("The process is recording in light mode").waitFor();
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
}
