// The page keeps the user's place through Back, a reload, a link and a narrow window.
import assert from "node:assert/strict";
import { rmSync, truncateSync } from "node:fs";
import { FOLDER, file, visiting } from "./suite.js";
import { becomes } from "./visit.js";

const MAIN_ROW = ".split > .scroller tbody tr";

visiting(
  "keys reach the view after a list was used",
  file("app", "view=flame"),
  async (visit, page) => {
    for (const [key, name] of Object.entries({ m: "mine", i: "inverted", w: "range" })) {
      await page.focus("#metric");
      await (key === "w" ? visit.press(key) : visit.turn(() => visit.press(key)));
      await becomes(() => visit.setting(name) !== null, true);
      assert.equal(await page.inputValue("#metric"), "time");
    }
  },
);

visiting(
  "zooming out outlasts a reload, and a search is one step",
  file("app", "view=flame"),
  async (visit, page) => {
    await visit.pointAtFrame(0.6, 2);
    await visit.clickHere();
    await visit.pointAtFrame(0.05, 2);
    for (let i = 0; i < 4; i++) await visit.press("s");
    await becomes(() => visit.setting("range"), "0_1000000000");
    await visit.reload();
    await visit.pointAtFrame(0.05, 2);
    await visit.shows(".tooltip .title", "parse");
    await visit.press("/");
    await page.keyboard.type("str");
    await visit.back();
    assert.deepEqual([visit.setting("search"), visit.setting("range")], [null, "0_1000000000"]);
  },
);

visiting(
  "each of two static functions outlasts a reload",
  file("twins", "view=functions"),
  async (visit, page) => {
    for (const place of ["db/util.cpp", "net/util.cpp"]) {
      await page.click(`${MAIN_ROW}:has-text('${place}') td`);
      await visit.reload();
      await visit.shows(`${MAIN_ROW}.chosen .place, .panel .links .place`, `${place} | ${place}`);
    }
  },
);

visiting(
  "following a caller keeps the order and the thread",
  file("crowd", "view=flame"),
  async (visit, page) => {
    await visit.choose("thread", { label: "worker (8)" });
    await visit.pointAtFrame(0.001, 2);
    await visit.clickHere();
    await visit.click("a:text('Callers and callees')");
    await page.click("th button:text-is('function')");
    await visit.click("#callers a");
    await visit.shows("th[aria-sort=ascending]", "function");
    const [chosen] = await visit.records(`${MAIN_ROW}.chosen`);
    assert.deepEqual([chosen.function, chosen.total], ["work", "300 ms"]);
    const { y } = await page.locator(`${MAIN_ROW}.chosen`).boundingBox();
    assert.ok(y > 0 && y < page.viewportSize().height);
    await visit.tab("Source");
    await visit.shows(".aside", /all threads/);
    await visit.shows(".listing .chosen .number", "1");
  },
);

visiting(
  "the timeline's search marks short calls and goes to them",
  file("hoard", "view=timeline"),
  async (visit, page) => {
    await page.fill("#search", "brief");
    await visit.shows(".found", "2 found");
    const marks = () =>
      page.locator(".viewport canvas").evaluate((canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((red, i) => red === 0x1d && data[i + 1] === 0x63).length;
      });
    await becomes(marks, 2 * 3 * 19);
    await page.click("#next");
    const first = visit.setting("range");
    await visit.shows(".found, .details .title", "1 of 2 found | brief");
    await visit.press("n");
    await visit.shows(".found", "2 of 2 found");
    await visit.back();
    assert.equal(visit.setting("range"), first);
    await visit.shows(".found, .details .title", "1 of 2 found | brief");
    await visit.back();
    assert.equal(visit.setting("range"), null);
  },
);

visiting(
  "the heap's panel is always of the chosen row",
  file("shop", "view=heap"),
  async (visit, page) => {
    const agree = (type) =>
      visit.shows(
        `${MAIN_ROW}.chosen .wide, .object .title`,
        new RegExp(`^${type}.* \\| ${type}0x`),
      );
    await page.click(`${MAIN_ROW} :text-is('entry')`);
    await visit.click("#retainers button");
    await visit.shows(".object .aside", /holds one of those above/);
    await visit.back();
    await agree("entry");
    await page.fill("#search", "cache");
    await agree("cache");
    await visit.reload();
    await agree("cache");
    await visit.click("#by button:text('dominators')");
    await visit.click("#by button:text('types')");
    await agree("entry");
  },
);

visiting("a file that is cut or deleted says so", process.env.FRAGILE, async (visit) => {
  truncateSync(`${FOLDER}/fragile.ecoprof`, 100);
  await visit.click("button:text('Reload')");
  await visit.shows(".stale", /earlier reading of fragile.ecoprof, which cannot be read now/);
  rmSync(`${FOLDER}/fragile.ecoprof`);
  await visit.click("button:text('Reload')");
  await visit.tab("Functions");
  await visit.shows(".stale", /is gone/);
});

visiting(
  "a narrow window shows names, and nothing sticks out",
  file("hoard"),
  async (visit, page) => {
    const wide = page.viewportSize();
    await page.setViewportSize({ width: 380, height: 700 });
    for (const name of ["Functions", "Flame graph", "Source", "Timeline", "Overview", "Heap"]) {
      await visit.tab(name);
      const sizes = await page.evaluate(() => ({
        excess: [
          document.documentElement,
          ...document.querySelectorAll(".card, .sunken, .split > .scroller"),
        ].map((box) => box.scrollWidth - box.clientWidth),
        names: [...document.querySelectorAll("td.wide, td.code:not(:empty)")].map(
          (cell) => cell.clientWidth,
        ),
      }));
      assert.ok(Math.max(...sizes.excess) <= 0 && Math.min(...sizes.names) > 200, name);
    }
    assert.equal((await page.locator(".panel").boundingBox()).width, 380);
    await page.setViewportSize(wide);
  },
);
