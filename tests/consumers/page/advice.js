// node advice.js URL: chooses pieces of advice by mouse and keys, and reads the source beside them.
import assert from "node:assert/strict";
import { launch } from "./browser.js";
import { Visit } from "./visit.js";

const browser = await launch();
try {
  const visit = await Visit.create(browser);
  const showsLine = (code) => visit.shows(".listing .chosen .code", code);
  await visit.open(process.argv[2]);
  await visit.shows(".card:has-text('Saves') p:first-of-type", /^1\. app\.cpp:8 most is copied/);
  await visit.click("a:text('all, with the source')");
  await visit.shows("nav [aria-current]", "Advice");
  await visit.shows(".advice li .place", "app.cpp:8 | app.cpp:12 | app.cpp:16 | app.cpp:20");
  await visit.shows(".advice .chosen", /most is copied.*Saves 800 allocations\. Proved/);
  await showsLine(/^Text most = text; \/\/ <b>marked<\/b>/);

  await visit.page.locator(".advice li", { hasText: "some" }).click();
  await showsLine("Text some = text;");
  await visit.press("ArrowUp");
  await showsLine("Text many = text;");
  await visit.reload();
  await showsLine("Text many = text;");
  assert.deepEqual(visit.faults, []);
} finally {
  await browser.close();
}
