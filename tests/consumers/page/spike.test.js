// The page of tests/web/spike.cpp, with its symbols and stripped of them.
import assert from "node:assert/strict";
import { becomes } from "./visit.js";
import { file, visiting } from "./suite.js";

const SPIKE_LINK = ".card h2:text-matches('^Spike') a";

/** How many pixels are drawn in the upper half of the strip. */
const cpuPixels = (page) =>
  page.locator("#history canvas").evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height / 2);
    return data.filter((alpha, i) => i % 4 === 3 && alpha > 0).length;
  });

visiting(
  "the strip names a line once, and has CPU time without samples",
  file("spike"),
  async (visit, page) => {
    const [cpu, heap] = await visit.texts("#history .legend");
    assert.match(cpu, /^CPU, 0 to 1 core/);
    assert.equal(heap.match(/spike\.cpp:8/g).length, 1);
    await becomes(async () => (await cpuPixels(page)) > 0, true);
  },
);

visiting("the overview leads to a spike, and to its holders", file("spike"), async (visit) => {
  await visit.click(SPIKE_LINK);
  assert.ok(Number(visit.setting("from")) >= 0.2);
  await visit.shows(".tile:has-text('Peak heap') b", "6.23 MB");
  await visit.back();
  await visit.click("a:text('the Heap view')");
  await visit.shows("#allocated li", /^\d+ frames inside libraries … \| std::map.* \| fills/);
  await visit.page.click("#allocated button");
  await visit.shows("#allocated li", /^std::_Rb_tree.* \| std::map.* \| fills/);
});

visiting(
  "a stripped program's paths are short, and lead to their figures",
  file("stripped"),
  async (visit) => {
    const paths = ".card:has(h2:text-matches('^Allocations')) a";
    const [row] = await visit.records(paths);
    assert.match((await visit.texts(paths))[0], /^stripped\+0x\w+( › \+0x\w+){2,}$/);
    await visit.click(paths);
    await visit.shows(".details .title", /^stripped\+0x/);
    await visit.shows(".details .figures", new RegExp(`^total (${row.allocs}|${row.bytes}) `));
    await visit.back();
    await visit.click(SPIKE_LINK);
    assert.doesNotMatch((await visit.texts(".card h2")).join(), /Your lines/);
  },
);

visiting("a path that has no cost in a metric says so", file("stripped"), async (visit) => {
  await visit.click(".card:has(h2:text-matches('^Allocations')) a");
  await visit.shows(".details .tag", "");
  await visit.choose("metric", "live-bytes");
  await visit.shows(".details .tag", /^Only a caller of the chosen path/);
});
