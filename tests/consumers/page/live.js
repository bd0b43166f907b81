// node live.js URL: presses the buttons of a running process's page.
import assert from "node:assert/strict";
import { PATIENCE_MS, launch, settled } from "./browser.js";

const url = process.argv[2];
const browser = await launch();
try {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.setDefaultTimeout(PATIENCE_MS);
  const press = (name) => page.getByRole("button", { name }).click();
  await page.goto(url);
  await settled(page);
  await page.getByText("The process is recording").waitFor();
  const first = await page.locator("main").textContent();
  await page.waitForFunction(
    ([main, text]) => main.textContent !== text,
    [await page.locator("main").elementHandle(), first],
  );

  await press("Stop recording");
  await page.getByText("The process is not recording").waitFor();
  await press("Start recording");
  await page.getByText("The process is recording").waitFor();
  await page.getByLabel("Snapshot title").fill("from the page");
  await press("Take heap snapshot");
  await page.waitForURL(/view=heap/);
  await settled(page);
  await page
    .getByText(/from the page/)
    .first()
    .waitFor({ state: "attached" });
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
}
