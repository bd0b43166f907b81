// What the page's tests share. Any error, dialog or request to another host fails a test.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { PATIENCE_MS, settled } from "./browser.js";

const FLAME_ROW = 20;

/** Asserts that `read` comes to give `expected`, or a text that it matches. */
export async function becomes(read, expected) {
  const isPattern = expected instanceof RegExp;
  const deadline = Date.now() + PATIENCE_MS;
  let actual;
  do {
    actual = await read();
    if (isPattern ? expected.test(actual) : isDeepStrictEqual(actual, expected)) return;
    await sleep(20);
  } while (Date.now() < deadline);
  (isPattern ? assert.match : assert.deepEqual)(actual, expected);
}

const tidy = (text) => text.replace(/\s+/g, " ").trim();

export class Visit {
  faults = [];
  host = "";

  static async create(browser) {
    const visit = new Visit();
    const settings = { viewport: { width: 1200, height: 700 }, reducedMotion: "reduce" };
    const page = (visit.page = await browser.newPage(settings));
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => visit.faults.push(error.message));
    page.on("dialog", (dialog) => visit.faults.push(dialog.message()) && dialog.dismiss());
    page.on(
      "console",
      (message) => /Policy|Trusted/.test(message.text()) && visit.faults.push(message.text()),
    );
    page.on("request", (request) => {
      const { protocol, host } = new URL(request.url());
      if (protocol.startsWith("http") && host !== visit.host) visit.faults.push(request.url());
    });
    return visit;
  }

  /** Loads the page afresh. A new tab would cost more than most tests do. */
  async open(url) {
    this.faults = [];
    this.host = new URL(url).host;
    await this.page.goto("about:blank");
    await this.page.goto(url);
    await settled(this.page);
  }

  /** Does something that makes the view anew, and waits for that. */
  async turn(action) {
    const old = await this.page.locator("main > *").first().elementHandle();
    await action();
    await this.page.waitForFunction((element) => !element.isConnected, old);
    await settled(this.page);
  }

  tab = (name) => this.turn(() => this.page.locator("nav a", { hasText: name }).click());
  click = (selector) => this.turn(() => this.page.locator(selector).first().click());
  choose = (id, value) => this.turn(() => this.page.selectOption(`#${id}`, value));
  press = (key) => this.page.keyboard.press(key);
  setting = (key) => new URLSearchParams(new URL(this.page.url()).hash.slice(1)).get(key);
  texts = async (selector) => (await this.page.locator(selector).allTextContents()).map(tidy);

  shows = (selector, expected) =>
    becomes(async () => (await this.texts(selector)).join(" | "), expected);

  /** Each row as the texts of its cells, without their shares. */
  rows = (selector) =>
    this.page.locator(`${selector} tbody tr`).evaluateAll((rows) =>
      rows.map((row) =>
        [...row.cells].map((cell) => {
          const copy = cell.cloneNode(true);
          copy.querySelectorAll(".share, .remark").forEach((extra) => extra.remove());
          return copy.textContent.trim();
        }),
      ),
    );

  /** Each row that `selector` finds, as an object from its columns' titles to its cells' texts. */
  records = (selector) =>
    this.page.locator(selector).evaluateAll((found) =>
      found.map((inside) => {
        const row = inside.closest("tr");
        const titles = row?.closest("table").tHead.rows[0].cells ?? [];
        const record = {};
        for (const [i, { textContent: title }] of [...titles].entries()) {
          const cell = row.cells[i].cloneNode(true);
          const share = cell.querySelector(".share");
          share?.remove();
          record[title] = cell.textContent.trim().replace(/^–$/, "");
          record[`${title} %`] = share?.textContent ?? cell.title.replace(" of all", "");
        }
        return record;
      }),
    );

  back = () => this.turn(() => this.page.goBack());

  async reload() {
    await this.page.reload();
    await settled(this.page);
  }

  /** Moves the mouse to a share of the canvas's width, `y` pixels down. */
  async point(share, y) {
    await settled(this.page);
    const box = await this.page.locator(".viewport canvas").boundingBox();
    await this.page.mouse.move(box.x + box.width * share, box.y + y);
  }

  pointAtFrame = (share, depth) => this.point(share, (depth + 0.5) * FLAME_ROW);

  async clickHere() {
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  /** The red, green and blue that are drawn in a frame, above its label. */
  async colourOfFrame(share, depth) {
    await settled(this.page);
    return this.page
      .locator(".viewport canvas")
      .evaluate(
        (canvas, [across, y]) =>
          [...canvas.getContext("2d").getImageData(canvas.width * across, y, 1, 1).data].slice(
            0,
            3,
          ),
        [share, depth * FLAME_ROW + 3],
      );
  }
}
