// The page gives the same answers wherever it gives them, and the same as the JSON reports.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { amount, change } from "../../../viewer/web/page/figures.js";
import { FOLDER, file, visiting } from "./suite.js";

const MAIN_TABLE = ".split > .scroller tbody tr";
const json = (name) => JSON.parse(readFileSync(`${FOLDER}/${name}.json`));
const count = (value) => (value ? amount(value, "count") : "");
const bytes = (value) => (value ? amount(value, "bytes") : "");

/** For each kind of link in the overview, a check of the view that it has opened. */
const CHECKS = {
  async tile({ visit, text }) {
    const shown = (await visit.texts(".details .figures, #total")).join(" ");
    const [, figure] = text.match(/^\D+(.*)$/);
    assert.ok(shown.includes(`total ${figure} `) || shown.includes(`${figure} in all`), shown);
  },
  async function({ visit, text, row }) {
    const [chosen] = await visit.records(`${MAIN_TABLE}.chosen`);
    assert.deepEqual(await visit.texts(".panel > .title"), [text]);
    if ("allocs" in row) return assert.equal(chosen.self, row.allocs);
    assert.deepEqual(
      [chosen.self, chosen["self %"], chosen["total %"], chosen.source],
      [row[""], row.self, row.inclusive, row.source],
    );
  },
  async hotPath({ visit, row }) {
    await visit.shows(".details .figures", new RegExp(`self .* ${row.self}$`));
  },
  async step({ visit, text, row }) {
    const [chosen] = await visit.records(".listing .chosen");
    assert.equal(chosen.line, text.match(/:(\d+)/)[1]);
    const [strip] = await visit.texts("#path");
    for (const [title, figure] of Object.entries(row))
      if (/^(allocs|bytes|blocks)$/.test(title))
        assert.ok(strip.includes(`${title} ${figure}`), strip);
  },
  async line({ visit, text, row }) {
    const [chosen] = await visit.records(".listing .chosen");
    assert.ok((await visit.page.inputValue("#file")).endsWith(text.split(":")[0]));
    assert.ok([text.split(":")[1], "↳"].includes(chosen.line));
    if (!("where" in row)) return;
    const shown = {
      cpu: chosen["cpu %"] ?? chosen["time %"],
      allocs: chosen.allocs,
      bytes: chosen["alloc-bytes"],
      copies: chosen.copies ?? chosen["~copies"],
    };
    // The table of copies has only what was spent inside them.
    for (const title of "copied" in row ? ["copies"] : Object.keys(shown))
      if (title in row)
        assert.equal(shown[title], row[title].replace("~", ""), `${text}: ${title}`);
  },
};

function kindOf(href, row) {
  if (href.includes("view=flame")) return "self" in row ? "hotPath" : "tile";
  if (href.includes("view=functions")) return "function";
  return href.includes("&path=") ? "step" : "line";
}

for (const name of ["alike", "twins"])
  visiting(
    `every link of the overview leads to its own figure: ${name}`,
    file(name),
    async (visit, page) => {
      const figures = "main a:not(h2 a)";
      const links = page.locator(figures);
      const rows = await visit.records(figures);
      const all = await links.evaluateAll((found) => found.map((a) => [a.hash, a.textContent]));
      const kinds = new Set();
      for (const [i, [href, text]] of all.entries()) {
        if (all.findIndex(([other]) => other === href) < i && kindOf(href, rows[i]) === "step")
          continue;
        await visit.turn(() => links.nth(i).click());
        kinds.add(kindOf(href, rows[i]));
        await CHECKS[kindOf(href, rows[i])]({ visit, text, row: rows[i] });
        await visit.back();
      }
      assert.deepEqual([...kinds].sort(), Object.keys(CHECKS).sort());
    },
  );

visiting(
  "totals, functions and lines are those of the JSON report",
  file("alike"),
  async (visit) => {
    const report = json("alike");
    const { allocations, copies } = report;
    const tiles = await visit.texts(".tile");
    for (const tile of [
      `Allocations${count(allocations.allocs)}`,
      `Allocated${bytes(allocations.bytes)}`,
      `Peak heap${bytes(allocations.peak_bytes)}`,
      `Copies${count(copies.bytewise + copies.constructor)}`,
    ])
      assert.ok(tiles.includes(tile), `${tile} in ${tiles}`);

    await visit.tab("Functions");
    await visit.choose("metric", "allocs");
    const allocating = (await visit.records(MAIN_TABLE)).filter(
      ({ self, source }) => self && !source.includes(".so"),
    );
    const placeOf = (text) => text.replace(/.*\//, "");
    assert.deepEqual(
      allocating.map(({ source, self }) => `${placeOf(source).split(":")[0]} ${self}`).sort(),
      report.functions
        .filter((each) => each.allocs && each.file)
        .map((each) => `${placeOf(each.file)} ${count(each.allocs)}`)
        .sort(),
    );

    await visit.tab("Source");
    assert.ok(report.your_lines.length >= 8);
    for (const path of new Set(report.your_lines.map((each) => each.file))) {
      if ((await visit.page.inputValue("#file")) !== path) await visit.choose("file", path);
      const shown = await visit.records(".listing tbody tr");
      for (const { line, allocs, bytes: size } of report.your_lines.filter(
        (each) => each.file === path,
      )) {
        const first = shown.findIndex((row) => row.line === String(line));
        const end = shown.findIndex((row, i) => i > first && row.line !== "↳");
        const figures = shown.slice(first, end).map((row) => `${row.allocs} ${row["alloc-bytes"]}`);
        assert.ok(
          figures.includes(`${count(allocs)} ${bytes(size)}`),
          `${path}:${line} ${figures}`,
        );
      }
    }
  },
);

visiting(
  "Compare has the lines of zprof diff, and both sources",
  file("mended"),
  async (visit, page) => {
    const [worst] = json("mended")
      .lines.filter(({ allocs }) => allocs)
      .sort((a, b) => a.allocs.change - b.allocs.change);
    await visit.choose("metric", "allocs");
    const [row] = await visit.records("#lines tbody tr");
    assert.equal(row.allocs, change(worst.allocs.change, "count"));
    assert.match(row.line, new RegExp(`^main.cpp:${worst.line}`));
    await visit.click("#lines tbody tr");
    await visit.reload();
    const [before, after] = await visit.records(".listing .chosen");
    assert.deepEqual([before.allocs, after.allocs, +after.line - before.line], ["745", "", 1]);
    await visit.shows(
      ".sources h3",
      /^before: .*\/alike\/main.cpp \| after: .*\/mended\/main.cpp$/,
    );
    await visit.back();
    await visit.pointAtFrame(0.02, 1);
    await visit.clickHere();
    await visit.click(".details a:text('Callers and callees')");
    assert.equal(await page.locator(".warning:has-text('no cost here')").count(), 0);
  },
);

visiting(
  "the heap's types and leaks are those of the JSON report",
  file("hoard", "view=heap"),
  async (visit) => {
    const { heap } = json("hoard");
    assert.deepEqual(
      (await visit.records(MAIN_TABLE)).map((row) => [row.type, row.blocks, row.size]),
      heap.types.map((type) => [type.name, count(type.blocks), bytes(type.bytes)]),
    );
    await visit.click("#by button:text('leaks')");
    const leaks = await visit.records(MAIN_TABLE);
    assert.deepEqual(
      leaks.map(({ direct, blocks }) => [direct, blocks]),
      [["24 B", "1"]],
    );
    assert.match(leaks[0]["allocated at"], /^main:\d+ › forget:\d+$/);
    await visit.shows(".object .title .tag", "leaked");
    await visit.click("#by button:text('dominators')");
    await visit.shows(`${MAIN_TABLE} .wide`, /leak/);
  },
);

visiting(
  "two snapshots show the holder that grew, and its new blocks",
  file("hoard", "view=heap"),
  async (visit, page) => {
    await visit.choose("base", { index: 1 });
    assert.deepEqual(await visit.rows("#parts"), [["+20.0 kB", "+500", "growing[]"]]);
    await visit.shows("#objects th.wide", "new objects");
    await visit.shows(".object .figures", "size 40 Bretains 40 B");
    await visit.shows("#held li", /^growing/);
    await visit.choose("base", "");
    await visit.click("#by button:text('holders')");
    await page.click(`${MAIN_TABLE}:has-text('growing')`);
    await visit.shows(".object .figures", "size 60 Bretains 60 B");
  },
);

visiting(
  "with timed calls, a line has its sampled time",
  file("hoard", "view=source"),
  async (visit) => {
    await visit.shows(".listing .chosen code", "SPIN_MS(1);");
  },
);

visiting("a call whose entry was dropped says so", file("cut", "view=timeline"), async (visit) => {
  await visit.page.fill("#search", "main");
  await visit.press("Enter");
  await visit.shows(".details .figures", /took at least .*began earlier/);
  await visit.shows(".warning", /did not fit/);
});

visiting(
  "search reads the names on screen, as text",
  file("twins", "view=flame"),
  async (visit, page) => {
    for (const [query, found] of [
      ["operator+", "1.0% matches"],
      ["/operator./", "41.0% matches"],
      ["TMPL<doub", "20.0% matches"],
      ["helper.", "no match"],
    ]) {
      await page.fill("#search", query);
      await visit.shows(".found", found);
    }
    await visit.tab("Functions");
    await page.click(`${MAIN_TABLE}:has-text('add(double)')`);
    await visit.click("a:text('Find in the flame graph')");
    await visit.shows(".found", "6.0% in add(double)");
  },
);

visiting(
  "code stays code, copies are explained, and warnings follow their figures",
  file("alike"),
  async (visit) => {
    await visit.shows(".card:first-of-type .tag", /copies vector<string>/);
    await visit.click("tr:has-text('copies vector') a");
    const [line] = await visit.records(".listing .chosen");
    assert.deepEqual([line.copies, line["all copies"]], ["149", "745"]);
    await visit.shows(".hint", /All copies adds/);
    await visit.open(file("twins"));
    await visit.shows(".card:first-of-type code", /if \(i > 0\)/);
    await visit.shows(".warning", /^twins has a warning with code\./);
    for (const name of ["Flame graph", "Functions", "Source", "Timeline", "Heap"]) {
      await visit.tab(name);
      await visit.shows(".notices code", "code");
    }
  },
);

visiting(
  "links of the first release still open",
  file("twins", "view=functions&function=tmpl<double>"),
  async (visit) => {
    await visit.shows(".panel > .title", "tmpl<double>");
    await visit.open(file("app", "view=flame&zoom=dxfpjw.plk5zb&search=^strdup$"));
    await visit.shows(".details .title, .found", "50.0% matches | render");
    await visit.open(file("app", "view=source&file=app.c&line=21"));
    await visit.shows(".listing .chosen .number", "21");
    await visit.open(file("hoard", "view=heap&snapshot=1&since=0.0"));
    await visit.shows(".details", /^change \+20.0 kB/);
  },
);

visiting("times are those of the JSON report", file("twins", "view=functions"), async (visit) => {
  const time = (us) => (us ? amount(1000 * us, "ns") : "");
  assert.deepEqual(
    (await visit.records(MAIN_TABLE)).map(({ self, total }) => [self, total]).sort(),
    json("twins")
      .functions.map((each) => [time(each.self_us), time(each.total_us)])
      .sort(),
  );
});

visiting(
  "the heap says what a pause hides",
  file("paused", "view=heap&base=0.1"),
  async (visit) => {
    await visit.shows(".details .figures", /^change \+2.00 kB/);
    await visit.click("#by button:text('holders')");
    await visit.shows(".warning", /while recording was paused.*may only have moved there/);
    await visit.open(file("dormant", "view=heap"));
    await visit.shows(".warning, .empty h2", /paused from the start.*zprof knows of no block/);
  },
);
