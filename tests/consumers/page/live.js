// node live.js URL ZPROF PID: presses the buttons of a running process's page, then asks for its end.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { PATIENCE_MS, launch, settled } from "./browser.js";

const [url, zprof, pid] = process.argv.slice(2);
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
  const open = (name) => page.getByRole("link", { name, exact: true }).click();
  const see = (text) => page.getByText(text).first().waitFor({ state: "attached" });
  await open("Heap");
  await see("Take one with the button above");
  await open("Functions");
  await page.fill("#search", "no such name");
  await page.getByLabel("Snapshot title").fill("é".repeat(100));
  await page.keyboard.press("Enter");
  await see(/^1\. é{63}, at/);
  await see("widget");
  await page.getByLabel("Snapshot title").fill("from the page");
  await press("Take heap snapshot");
  await see(/^2\. from the page/);
  await page.selectOption("#uid", "1");
  execFileSync(zprof, ["console", pid], { input: "delete 1\nsnapshot unseen\n" });
  await press("Reload");
  await see("Snapshot 1 is gone");

  await open("Timeline");
  await page.locator(".viewport canvas").waitFor();
  const canvas = await page.locator(".viewport canvas").elementHandle();
  await page.waitForFunction((old) => !old.isConnected, canvas);

  await open("Heap");
  await see(/^3\. unseen/);
  execFileSync(zprof, ["console", pid], { input: "snapshot last\n" });
  console.log("end the process");
  await see("The process has ended");
  await see(/^4\. last/);
  await open("Overview");
  await see(/exit status 0/);
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
}
