import { join } from "node:path";
import type { Page } from "playwright-core";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { openRecord } from "../../../dist/src/index.js";
import { scratch } from "../../cli/reins.ts";
import { PATIENCE, serve, useBrowser } from "./browser.ts";

const open = useBrowser();
const LAPTOP = { viewport: { width: 1366, height: 900 } };

let c41: Awaited<ReturnType<typeof serve>>;
const recorded = new Map();
beforeAll(async () => {
  c41 = await serve("story", "c41", "--view", "--out", "c41");
}, 30_000);
afterAll(() => c41.stop());

const slider = (page: Page) => page.getByRole("slider", { name: "Cursor", exact: true });

async function readouts(page: Page) {
  const pairs = await page
    .locator("[data-series]")
    .evaluateAll((all) => all.map((one) => [one.dataset.series, one.textContent]));
  return Object.fromEntries(pairs);
}

/** What the plots should say at a tick, worked out from the record's packets. */
function expectedAt(t: number, joint: number) {
  const [command, state, contact] = ["command", "state", "contact"].map((topic) =>
    recorded.get(`${topic} ${t}`),
  );
  const text = (value: number, digits: number, unit: string) =>
    `${Number(value.toFixed(digits)).toFixed(digits).replace("-", "−")} ${unit}`;
  const step = command.sent[joint] - recorded.get(`command ${t - 1}`).sent[joint];
  return {
    sent: text(command.sent[joint], 4, "rad"),
    measured: text(state.q[joint], 4, "rad"),
    sentVelocity: text(step * 1000, 3, "rad/s"),
    queueMs: text(command.queueMs, 0, "ms"),
    actionAgeMs: command.observedAt === null ? "none" : text(t - command.observedAt, 0, "ms"),
    ...(contact && {
      forceN: text(Math.hypot(...contact.filtered.slice(0, 3)), 2, "N"),
      storedJ: text(contact.storedJ, 4, "J"),
    }),
  };
}

async function openWithoutWebGl(query: string) {
  const page = await open(`${c41.url}api/status`, LAPTOP);
  await page.addInitScript(`
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "2d" ? getContext.call(this, kind) : null;
    };`);
  await page.goto(c41.url + query);
  return page;
}

test("the plots need no WebGL, read out the record's values at the cursor, and scrub on a click", async () => {
  const page = await openWithoutWebGl("?t=1400&from=0&to=1800");
  await page.getByText("This browser has no WebGL").waitFor();
  await page.getByRole("banner").getByText("Sealed").waitFor();
  for await (const batch of (await openRecord(join(scratch, "c41"))).messages())
    for (const { topic, packet } of batch) recorded.set(`${topic} ${packet.t}`, packet);
  expect(expectedAt(1400, 0)).toHaveProperty("forceN");
  await expect.poll(() => readouts(page), PATIENCE).toMatchObject(expectedAt(1400, 0));

  await page.getByRole("combobox", { name: "Joint" }).selectOption("elbow");
  const area = page.getByRole("figure", { name: "Position" }).locator(".plot-area");
  const { width } = await area.evaluate((element) => element.getBoundingClientRect().toJSON());
  await area.click({ position: { x: width / 3, y: 40 } });
  await page.waitForURL((url) => Math.abs(Number(url.searchParams.get("t")) - 600) < 5);
  const tick = Math.floor(Number(new URL(page.url()).searchParams.get("t")));
  await expect.poll(() => readouts(page), PATIENCE).toMatchObject(expectedAt(tick, 2));
  await page.getByText("↑ limit 2.2 rad").waitFor();
}, 30_000);

test("the 3D picture shows both paths, and changes with the cursor and by keyboard", async () => {
  const page = await open(`${c41.url}?t=100`, LAPTOP);
  const canvas = page.locator(".scene canvas[aria-busy=false]");
  await canvas.focus();
  const clip = await canvas.evaluate((element) => element.getBoundingClientRect().toJSON());
  const picture = async () =>
    sharp(await page.screenshot({ clip }))
      .removeAlpha()
      .raw()
      .toBuffer();
  const count = (pixels: Buffer, has: (at: number) => boolean) =>
    pixels.filter((_, at) => at % 3 === 0 && has(at)).length;
  const changedFrom = (before: Buffer) => async () => {
    const now = await picture();
    return count(now, (at) => Math.abs(now[at] - before[at]) > 30);
  };

  const first = await picture();
  expect(
    count(first, (at) => first[at] - first[at + 2] > 100),
    "proposed, in orange",
  ).toBeGreaterThan(30);
  expect(
    count(first, (at) => first[at + 2] - first[at] > 100),
    "sent, in blue",
  ).toBeGreaterThan(30);
  await slider(page).fill("1400");
  await canvas.focus();
  await expect.poll(changedFrom(first), PATIENCE).toBeGreaterThan(1000);

  const second = await picture();
  await page.keyboard.press("ArrowLeft");
  await expect.poll(changedFrom(second), PATIENCE).toBeGreaterThan(1000);
  expect(await slider(page).inputValue()).toBe("1400");
}, 30_000);
