// node peak.js URL: reads the page of a program that freed its cache before it exited.
import assert from "node:assert/strict";
import { PATIENCE_MS, launch, settled } from "./browser.js";

const browser = await launch();
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const open = async (address) => {
    await page.goto(`${process.argv[2]}#${address}`);
    await settled(page);
  };
  const tile = (label) => page.locator(".tile", { hasText: label }).locator("b").textContent();
  await open("view=overview");
  assert.equal(await tile("Not freed"), "16 B"); // without the buffer of stdout
  assert.equal(await tile("Mapped"), "41.9 MB");
  await page.getByText("in its own mappings").waitFor();

  await open("view=heap&by=roots");
  await page.locator("tr", { hasText: "cache" }).first().waitFor();
  await open("view=heap&by=leaks");
  assert.match(await page.locator("option:checked").first().textContent(), /exit/);
} finally {
  await browser.close();
}
