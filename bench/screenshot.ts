import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { openConsole, runStory, type Story } from "../src/index.ts";
import { launchChromium } from "./chromium.ts";

// Makes the README's picture, from a real run.

const waypoint = (waist: number, shoulder: number, elbow: number, inS: number) => ({
  q: [waist, shoulder, elbow, 0, 1, 0],
  inS,
});
const story: Story = {
  version: 1,
  name: "into-the-camera",
  description: "One reply has a NaN in it. Later the policy heads for the camera, and the arm stops clear.",
  cell: "follow",
  overrides: {
    world: {
      workspace: null,
      obstacles: { camera: { shape: "sphere", radiusM: 0.05, atM: [0.15, 0.2, 0.48], keepOut: true } },
    },
  },
  faults: ["nan@3.5"],
  policy: {
    path: [
      waypoint(-0.7, 0.2, 0.2, 2),
      waypoint(0.1, 0, 0.3, 2),
      waypoint(-0.5, 0.3, 0.1, 2),
      waypoint(-1.1, 0.1, 0.3, 1.5),
      waypoint(-0.2, -0.2, -0.1, 2),
      waypoint(1.2, -0.2, -0.1, 3),
    ],
  },
  durationS: 15,
  expect: { outcome: "held", cause: "KEEP_OUT" },
};
const PICTURE = "docs/console.png";

async function photograph(url: string): Promise<Buffer> {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 928 }, deviceScaleFactor: 1.5 });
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
const { failures } = await runStory(story, { record: run });
const opened = await openConsole({ run, story });
try {
  if (failures.length > 0) throw new Error(failures.join("\n"));
  await sharp(await photograph(opened.url))
    .png({ palette: true, dither: 0 })
    .toFile(PICTURE);
} finally {
  await opened.close();
  await rm(run, { recursive: true });
}
