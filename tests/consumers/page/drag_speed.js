// node drag_speed.js URL VIEW: prints the seconds from the end of each of several drags over the
// history's strip until the view of that range is drawn.
import { launch, settled } from "./browser.js";

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
await page.goto(`${process.argv[2]}#view=${process.argv[3]}`);
await settled(page);
const seconds = [];
for (let left = 100; left < 1000; left += 100) {
  const { y } = await page.locator("#history .plot").boundingBox();
  await page.mouse.move(left, y + 10);
  await page.mouse.down();
  await page.mouse.move(left + 300, y + 10);
  await page.evaluate(() => {
    window.drawn = new Promise((resolve) => {
      let started;
      addEventListener("pointerup", () => (started = performance.now()), true);
      new MutationObserver(() =>
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started))),
      ).observe(document.querySelector("main"), { childList: true });
    });
  });
  await page.mouse.up();
  seconds.push((await page.evaluate(() => window.drawn)) / 1000);
}
console.log(JSON.stringify(seconds));
await browser.close();
