// node speed.js URL: prints how long the page takes to be usable, and to draw while it zooms.
import { launch, settled } from "./browser.js";

const ZOOM_STEPS = 40;

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(120_000);
const figures = {};

async function time(name, action) {
  const started = performance.now();
  await action();
  await settled(page);
  figures[name] = (performance.now() - started) / 1000;
}

await time("overview", () => page.goto(process.argv[2], { waitUntil: "commit" }));
await page.waitForLoadState();
await time("flame", async () => {
  await page.keyboard.press("2");
  await page.locator(".viewport").waitFor();
});

// In and out again, one step a frame.
const frames = await page.locator(".viewport canvas").evaluate(async (canvas, steps) => {
  const gaps = [];
  for (let step = 0, last = performance.now(); step < 2 * steps; step++) {
    const deltaY = step < steps ? -20 : 20;
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaY, ctrlKey: true, clientX: 500 }));
    await new Promise(requestAnimationFrame);
    gaps.push((performance.now() - last) / 1000);
    last = performance.now();
  }
  return gaps.sort((a, b) => a - b);
}, ZOOM_STEPS);
figures.frame = frames[Math.floor(frames.length * 0.95)];

await time("inverted", async () => {
  await page.keyboard.press("i");
  await page.locator('#inverted[aria-pressed="true"]').waitFor();
});
await time("functions", async () => {
  await page.keyboard.press("3");
  await page.locator(".panel").waitFor();
});
await browser.close();
console.log(JSON.stringify(figures));
