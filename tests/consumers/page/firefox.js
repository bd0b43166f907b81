// node firefox.js URL ALLOCS: the main flows in Debian's Firefox, on the page of a running server that has
// answered 20 requests for /user/N with that many allocations. Playwright drives only its own build
// of Firefox, so this uses Puppeteer.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import puppeteer from "puppeteer-core";
import { PATIENCE_MS } from "./browser.js";
import { becomes } from "./visit.js";

const [url, allocs] = process.argv.slice(2);
const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: execFileSync("sh", ["-c", "command -v firefox-esr"]).toString().trim(),
  // With no names to look up and no proxy, it stays on this machine.
  extraPrefsFirefox: { "network.dns.disabled": true, "network.proxy.type": 0 },
  defaultViewport: { width: 1200, height: 700 },
  timeout: PATIENCE_MS,
});
try {
  const [page] = await browser.pages();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.setDefaultTimeout(PATIENCE_MS);
  const textOf = (selector) =>
    page.$$eval(selector, (all) => all.map((each) => each.textContent).join(" | "));
  const shows = (selector, expected) => becomes(() => textOf(selector), expected);
  const click = async (selector) => (await page.waitForSelector(selector)).click();

  await page.goto(url.split("?")[0]);
  await shows("body", /The token is missing/);
  await page.goto(url);
  await shows(".live strong", /^The process is recording/);
  await click(".live input[type=checkbox]");
  await shows(".card", /GET \/user\//);
  await click(".card a.place");
  await page.waitForSelector(".listing .chosen");

  await click("nav a[data-key='2']");
  await page.waitForSelector("#route");
  await page.select("#metric", "requests");
  await shows(".details .figures", "total 20 100.0%");
  await page.select("#metric", "allocs");
  await shows(
    "#metric [value=allocs]:checked, main[aria-busy=false] .details .title",
    "allocs | all",
  );
  const route = await page.$eval("#route option:last-child", ({ value }) => value);
  await page.select("#route", route);
  await shows(
    "#route [value^=GET]:checked, main[aria-busy=false] .details .figures",
    `${route} | total ${allocs} 100.0%`,
  );
  const { x, y } = await (await page.$(".viewport canvas")).boundingBox();
  await page.mouse.click(x + 300, y + 30);
  await shows(".details .title", "main");
  await page.reload();
  await click(".live input[type=checkbox]");
  await shows(".details .title", "main");
  await click(".details a:last-child");
  await shows("#route :checked, .panel > .title", `${route} | main`);
  await page.keyboard.type("/log_in");
  await shows(".found, .panel > .title", "1 function | log_in");

  await page.type(".live input[placeholder=Title]", "from Firefox\n");
  await shows("#uid :checked", /from Firefox/);
  await shows(".split > .scroller .chosen .wide", "session");
  await shows("#parts", /sessions.expired/);
  await page.evaluate(() => history.back());
  await shows(".found", "1 function");
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
}
