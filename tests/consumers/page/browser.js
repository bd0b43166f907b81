// One Chromium, driven as a user would drive it. CHROMIUM names it if it is not on PATH.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
// This only catches a hang, so it is far above what an overloaded machine needs.
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);

export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath, args: QUIET, timeout: PATIENCE_MS });
}

/** Waits until the view has been made, and drawn. */
export async function settled(page) {
  await page.locator('main[aria-busy="false"]').waitFor();
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
}
