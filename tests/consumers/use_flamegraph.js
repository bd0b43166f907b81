// Clicks a frame of a flame graph, searches it, resets it, and prints what showed at each step.
import { chromium } from "playwright-core";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [file, clicked, query] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath: "/usr/bin/chromium",
  args: ["--no-sandbox"],
});
const page = await browser.newPage({ viewport: { width: 1000, height: 600 } });
page.setDefaultTimeout(120000);
const seen = { faults: [], requests: [] };
page.on("pageerror", (error) => seen.faults.push(error.message));
page.on("dialog", (dialog) => seen.faults.push(dialog.message()));
page.on("request", (request) => seen.requests.push(request.url()));

// Each visible frame's label, with its share of the width.
const look = () =>
  page.evaluate(() => {
    const full = document.getElementById("frames").width.baseVal.value;
    const shown = [...document.querySelectorAll(".frame")].filter(
      (frame) => getComputedStyle(frame).display !== "none",
    );
    return Object.fromEntries(
      shown.map((frame) => [
        frame.querySelector("text").textContent,
        Math.round((100 * frame.querySelector("rect").getBoundingClientRect().width) / full),
      ]),
    );
  });
const textOf = (id) => page.evaluate((name) => document.getElementById(name).textContent, id);
async function click(locator) {
  const box = await locator.boundingBox();
  await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
}

await page.goto(pathToFileURL(file).href);
seen.opened = await look();
await click(page.locator(".frame", { hasText: clicked }).locator("rect"));
seen.zoomed = await look();
seen.details = await textOf("details");
await click(page.locator("#reset"));
seen.reset = await look();
await page.keyboard.press("/");
await page.keyboard.type(query);
seen.matched = await textOf("matched");
seen.highlighted = await page.locator(".match").count();
seen.images = await page.locator("img").count();
await browser.close();
console.log(JSON.stringify(seen));
