// Opens each file in speedscope itself, and prints what its table of functions then shows.
// FILE#3 is the third profile in the file.
import { chromium } from "playwright-core";
import process from "node:process";

const pageUrl = new URL("node_modules/speedscope/dist/release/index.html", import.meta.url);
const browser = await chromium.launch({
  executablePath: "/usr/bin/chromium",
  args: ["--no-sandbox", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});

async function readTable(page) {
  await page.getByText("Symbol Name").waitFor();
  const rows = page.locator("tr:has(td:nth-child(3)):visible");
  await rows.first().waitFor();
  return rows.evaluateAll((all) =>
    all.map((row) => [...row.cells].map((cell) => cell.textContent)),
  );
}

const tables = [];
for (const argument of process.argv.slice(2)) {
  const [file, position] = argument.split("#");
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  page.setDefaultTimeout(120000);
  await page.goto(pageUrl.href);
  await page.locator("input[type=file]").setInputFiles(file);
  await page.getByText("Sandwich").click();
  for (let shown = 2; shown <= Number(position); shown++) {
    await page.keyboard.press("n");
    await page.getByText(`(${shown}/`).waitFor();
  }
  tables.push(await readTable(page));
  await page.close();
}
await browser.close();
console.log(JSON.stringify(tables));
