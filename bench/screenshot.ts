import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { findStory, openConsole, runStory } from "../src/index.ts";
import { launchChromium } from "./chromium.ts";

// Makes the README's picture, from a real run.

const STORY = "stale-wrench";
const PICTURE = "docs/console.png";

async function photograph(url: string): Promise<Buffer> {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1.5 });
    await page.goto(url);
    for (const drawn of [".panel-plots canvas", ".panel-scene canvas:not([aria-busy=true])"])
      await page.waitForSelector(drawn);
    await page.waitForLoadState("networkidle");
    return await page.screenshot();
  } finally {
    await browser.close();
  }
}

const run = await mkdtemp(join(tmpdir(), "reins-screenshot-"));
const story = await findStory(STORY);
await runStory(story, { record: run });
const opened = await openConsole({ run, story });
try {
  await sharp(await photograph(opened.url))
    .png({ palette: true, dither: 0 })
    .toFile(PICTURE);
} finally {
  await opened.close();
  await rm(run, { recursive: true });
}
