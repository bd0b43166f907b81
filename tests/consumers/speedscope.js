// node speedscope.js FILE: opens FILE in speedscope's own page, and prints as JSON what speedscope
// saves from it, with every complaint that it logged.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { chromium } from "playwright-core";

const file = process.argv[2];
const app = new URL("node_modules/speedscope/dist/release/index.html", import.meta.url);

// This is how speedscope's command hands a file to the page.
const folder = mkdtempSync(join(tmpdir(), "zprof-speedscope-"));
const loader = join(folder, "load.js");
const parts = [basename(file), readFileSync(file, "base64")].map((part) => JSON.stringify(part));
writeFileSync(loader, `speedscope.loadFileFromBase64(${parts.join(", ")})`);

const browser = await chromium.launch({
  executablePath: "/usr/bin/chromium",
  args: ["--enable-unsafe-swiftshader"],
});
try {
  const page = await browser.newPage({ offline: true });
  const complaints = [];
  const failure = new Promise((_, reject) => {
    page.on("dialog", (dialog) => reject(new Error(dialog.message())));
    page.on("console", (message) => {
      const isOwn = message.location().url.includes("/speedscope-");
      if (message.text().startsWith("Failed to load format")) reject(new Error(message.text()));
      if (isOwn && ["warning", "error"].includes(message.type())) complaints.push(message.text());
    });
  });
  await page.goto(`${app}#localProfilePath=${encodeURIComponent(loader)}`);
  await Promise.race([failure, page.getByText("Time Order").waitFor({ timeout: 120_000 })]);
  const download = page.waitForEvent("download");
  await page.getByText("Export").click();
  const saved = JSON.parse(readFileSync(await (await download).path(), "utf8"));
  console.log(JSON.stringify({ ...saved, complaints }));
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
