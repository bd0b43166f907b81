// Every view, by real clicks and keys.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { settled } from "./browser.js";
import { FOLDER, browser, file, visiting } from "./suite.js";
import { Visit, becomes } from "./visit.js";

const { SERVED, GUARDED, HOSTILE } = process.env;

visiting("the overview mirrors the summary, and leads on", file("app"), async (visit, page) => {
  await visit.shows(".tile", /^CPU time1.00 s \| Allocations1,025 \| Allocated66.0 kB/);
  assert.deepEqual((await visit.rows(".card:first-of-type"))[0].slice(0, 2), ["50.0%", "1,000"]);
  await visit.shows(".warning", /A made-up warning/);
  await page.locator(".chart").hover({ position: { x: 900, y: 50 } });
  await visit.shows(".card:has(.chart) small", "at 0 ns: heap 0 B, resident 1.00 MB");
  await visit.click("a:text('app.c:11')");
  await visit.shows(".listing .chosen code", "char *copy = strdup(text);");
  await visit.turn(() => page.goBack());
  await visit.click(".tile:has-text('Allocations')");
  await visit.shows(".details .figures", "total 1,025 100.0%");
});

visiting(
  "a flame graph zooms, and its address keeps that",
  file("app", "view=flame"),
  async (visit, page) => {
    await visit.pointAtFrame(0.6, 2);
    await visit.shows(
      ".tooltip .title, .tooltip .figures",
      "render | total 300 ms 30.0%self 200 ms 20.0%",
    );
    await visit.clickHere();
    await visit.pointAtFrame(0.05, 2);
    await visit.shows(".tooltip .title", "render");
    await page.reload();
    await visit.pointAtFrame(0.1, 3);
    await visit.shows(".tooltip .title, .details .title", "strdup | render");
    await visit.turn(() => page.goBack());
    await visit.pointAtFrame(0.05, 2);
    await visit.shows(".tooltip .title", "parse");

    await page.keyboard.down("Control");
    for (let i = 0; i < 4; i++) await page.mouse.wheel(0, -100);
    await page.keyboard.up("Control");
    await becomes(() => Number(visit.setting("range")?.split("_")[1]) < 0.3e9, true);
    await visit.pointAtFrame(0.99, 2);
    await visit.shows(".tooltip .title", "parse");
  },
);

visiting("a flame graph has every filter", file("app", "view=flame"), async (visit, page) => {
  const plain = await visit.colourOfFrame(0.3, 2);
  await page.fill("#search", "/^strd/");
  await visit.shows(".found", "50.0% matches");
  assert.notDeepEqual(await visit.colourOfFrame(0.3, 2), plain);
  await visit.click("#inverted");
  await visit.pointAtFrame(0.1, 1);
  await visit.shows(".tooltip .title, .tooltip .figures", "strdup | self 500 ms 50.0%");
  await visit.pointAtFrame(0.45, 2);
  await visit.shows(".tooltip .title, .tooltip .figures", "render | total 100 ms 10.0%");
  await visit.click("#mine");
  await visit.shows(".found", "no match");
  await visit.pointAtFrame(0.1, 1);
  await visit.shows(".tooltip .title, .tooltip .figures", "parse | self 500 ms 50.0%");
  await visit.choose("thread", { label: "worker (8)" });
  await visit.shows(".details .figures", "total 50.0 ms 100.0%");
  await visit.choose("thread", "");
  await visit.choose("route", { label: "GET /orders" });
  await visit.shows(".details .figures", "total 300 ms 100.0%");
  await visit.choose("metric", "alloc-bytes");
  await visit.shows(".details .figures", "total 2.00 kB 100.0%");
});

visiting("the keyboard is enough", file("app"), async (visit, page) => {
  await visit.turn(() => visit.press("2"));
  for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "Enter"]) await visit.press(key);
  await visit.shows(".details .title", "render");
  await becomes(() => visit.setting("zoom")?.split(".").length, 2);
  await visit.press("Escape");
  await becomes(() => visit.setting("zoom"), null);
  await visit.press("/");
  await page.keyboard.type("time1");
  assert.equal(await page.inputValue("#search"), "time1");
  await visit.press("Enter");
  await page.locator("canvas:focus").waitFor();
  await visit.turn(() => visit.press("3"));
  await visit.press("ArrowDown");
  await visit.shows(".panel .title", "render");
  await visit.press("?");
  await visit.shows("dialog", /invert the flame graph/);
});

visiting(
  "the theme follows the system until it is chosen",
  file("app", "view=flame"),
  async (visit, page) => {
    const brightness = async () => Math.max(...(await visit.colourOfFrame(0.5, 20)));
    assert.equal(await brightness(), 255);
    await visit.turn(() => page.emulateMedia({ colorScheme: "dark" }));
    assert.ok((await brightness()) < 60);
    await visit.click("button:text('Light')");
    assert.equal(await brightness(), 255);
  },
);

visiting(
  "functions sort, and show callers and callees",
  file("app", "view=functions"),
  async (visit, page) => {
    const table = ".split > .scroller";
    assert.deepEqual((await visit.rows(table))[0], [
      "500 ms",
      "500 ms",
      "1,000",
      "–",
      "strdup",
      "library.h",
    ]);
    assert.deepEqual(await visit.rows("#callers"), [
      ["400 ms", "parse"],
      ["100 ms", "render"],
    ]);
    await page.click("th button:text-is('total')");
    assert.equal((await visit.rows(table))[0][4], "main");
    await page.click("th button:text-is('total')");
    await page.reload();
    await settled(page);
    assert.equal((await visit.rows(table)).at(-1)[4], "main");
    await visit.click("#callers a:has-text('parse')");
    // Recursion counts once.
    assert.deepEqual(await visit.rows("#callers"), [["500 ms", "main"]]);
    assert.deepEqual(await visit.rows("#recursive"), [["500 ms", "parse"]]);
    assert.deepEqual(await visit.rows("#callees"), [["400 ms", "strdup"]]);
    assert.equal((await visit.rows(table)).at(-1)[4], "main");
    await page.fill("#search", "rend");
    await visit.shows(".found", "1 function");
  },
);

visiting("source lines have their costs", file("app", "view=source"), async (visit) => {
  const rows = await visit.rows(".listing");
  const code = "char *copy = strdup(text);";
  assert.deepEqual(
    rows.find((row) => row[5] === "11"),
    ["500 ms", "500 ms", "1,000", "64.0 kB", "", "11", code],
  );
  assert.deepEqual(rows.find((row) => row[5] === "21").slice(0, 5), [
    "300 ms",
    "300 ms",
    "25",
    "2.00 kB",
    "6",
  ]);
  assert.deepEqual(rows.find((row) => row[5] === "12").slice(0, 2), ["", "500 ms"]);
});

visiting(
  "an empty view says what would fill it",
  file("app", "view=flame&metric=calls"),
  async (visit) => {
    await visit.shows(".empty code", "--profile-calls");
    for (const [name, remedy] of Object.entries({
      Timeline: /--trace/,
      Heap: /--heap/,
      Compare: /zprof diff/,
    })) {
      await visit.tab(name);
      await visit.shows(".empty code", remedy);
    }
  },
);

visiting("a name that is markup stays text", file("hostile"), async (visit, page) => {
  for (const name of ["Functions", "Source", "Compare", "Overview", "Flame graph"]) {
    await visit.tab(name);
    if (name === "Flame graph") await visit.pointAtFrame(0.5, 1);
    await becomes(async () => (await page.textContent("main")).includes(HOSTILE), true);
    assert.equal(await page.locator("img").count(), 0);
  }
  assert.ok((await page.title()).startsWith(HOSTILE));
});

visiting("two profiles compare in red and blue", file("diff"), async (visit) => {
  const tint = async (share) => {
    const [red, , blue] = await visit.colourOfFrame(share, 2);
    return red > blue + 30 ? "red" : blue > red + 30 ? "blue" : "grey";
  };
  await visit.shows(".details .figures", /^before 1.00 safter 1.00 schange \+3.00 ms/);
  assert.deepEqual([await tint(0.1), await tint(0.6), await tint(0.9)], ["red", "blue", "grey"]);
  await visit.pointAtFrame(0.9, 2);
  await visit.shows(".tooltip", /^flush.*within sampling noise$/);
  assert.deepEqual((await visit.rows("#functions")).sort(), [
    ["+400 ms", "600 ms", "render"],
    ["−400 ms", "100 ms", "strdup"],
  ]);
});

visiting("the timeline pans and zooms", file("shop", "view=timeline"), async (visit, page) => {
  const ends = () => visit.setting("range")?.split("_").map(Number);
  await page.fill("#search", "/^remember$/");
  await visit.shows(".found", "2 found");
  // Without timestamps each event takes one step: main has 8 on its thread, and the span is 4 to 7.
  await visit.point(0.5, 80);
  await visit.shows(".tooltip .title, .tooltip .figures", `${HOSTILE} | messageholds 2 events`);
  await visit.point(0.3, 128 + 16 + 40 + 10);
  await visit.shows(".tooltip .title, .tooltip .figures", "restock | jobholds 0 events");
  await page.locator(".viewport canvas").focus();
  await visit.press("w");
  await becomes(() => ends()?.[0] > 0, true);
  const [left] = ends();
  await page.mouse.down();
  await visit.point(0.1, 200);
  await page.mouse.up();
  await becomes(() => ends()[0] > left, true);
  await visit.press("Escape");
  await becomes(ends, undefined);
});

visiting(
  "the heap explorer says who holds what",
  file("shop", "view=heap"),
  async (visit, page) => {
    const table = ".split > .scroller";
    assert.deepEqual((await visit.rows(table)).slice(0, 2), [
      ["39.4 kB", "39.4 kB", "40", "char"],
      ["40.0 kB", "640 B", "40", "entry"],
    ]);
    await page.click(`${table} :text-is('entry')`);
    await visit.shows(".object .figures", "size 16 Bretains 40.0 kB");
    await visit.shows("#held li", /^ordersglobal \| cache.first0x\w+$/);
    await visit.shows("#allocated .name", "remember | main");
    await page.click("#retainers button");
    await visit.shows(".object .title", /^cache0x/);

    await visit.click("#by button:text('dominators')");
    for (const key of ["ArrowRight", "ArrowDown", "ArrowRight"]) await visit.press(key);
    const opened = [
      ["40.0 kB", "", "orders"],
      ["40.0 kB", "8 B", "cache"],
      ["40.0 kB", "16 B", "entry"],
      ["39.0 kB", "16 B", "entry"],
      ["984 B", "984 B", "char"],
    ];
    assert.deepEqual((await visit.rows(table)).slice(0, 5), opened);
    await page.click(`${table} .twist`);
    assert.ok(!(await visit.rows(table)).flat().includes("cache"));
  },
);

visiting("a server with a token opens on two snapshots", GUARDED, async (visit) => {
  const table = ".split > .scroller";
  assert.deepEqual((await visit.rows(table)).slice(0, 2), [
    ["+29.5 kB", "+30", "39.4 kB", "char"],
    ["+480 B", "+30", "640 B", "entry"],
  ]);
  await visit.click("#by button:text('holders')");
  assert.deepEqual((await visit.rows(table))[0], [
    "+30.0 kB",
    "+60",
    "40.0 kB",
    "orders → cache.first",
  ]);
});

visiting(
  "a served page takes up a new run",
  `${SERVED}#view=flame&metric=allocs`,
  async (visit, page) => {
    await visit.shows(".details .figures", "total 1,025 100.0%");
    const second = await Visit.create(browser);
    await second.open(SERVED);
    renameSync(`${FOLDER}/next.ecoprof`, `${FOLDER}/served.ecoprof`);
    await page.bringToFront();
    await visit.click("button:text('Reload')");
    await visit.shows(".details .figures", "total 25 100.0%");
    // The other page has the earlier index, and must not mix it with the new parts.
    await second.page.click(".tile:has-text('Allocations')");
    await second.shows(".details .figures", "total 25 100.0%");
    await second.page.context().close();
  },
);
