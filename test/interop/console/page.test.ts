import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { scratch } from "../../cli/reins.ts";
import { drawn, PATIENCE, serve, useBrowser } from "./browser.ts";

const open = useBrowser();
const C41_REASONS = ["PHASE_MISMATCH", "OLD_QUEUE_EPOCH", "STATE_DIVERGED"];

const textOf = (locator: Locator) => expect.poll(() => locator.innerText(), PATIENCE);
const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const slider = (page: Page) => page.getByRole("slider", { name: "Cursor", exact: true });
const cursorOf = (page: Page) => expect.poll(() => slider(page).getAttribute("aria-valuetext"), PATIENCE);
const cursorMs = async (page: Page) => Number(await slider(page).inputValue());
const rangeMs = (page: Page) => slider(page).evaluate(({ min, max }) => max - min);
const reasonsAtCursor = (page: Page) => region(page, "At the cursor").getByRole("listitem");
const codesAtCursor = (page: Page) =>
  expect.poll(() => reasonsAtCursor(page).locator("code").allInnerTexts(), PATIENCE);

async function serveForTest(...args: string[]) {
  const served = await serve(...args);
  onTestFinished(async () => void (await served.stop()));
  return served;
}

let c41: Awaited<ReturnType<typeof serve>>;
beforeAll(async () => {
  c41 = await serve("story", "c41", "--view", "--out", "c41");
}, 30_000);
afterAll(() => c41.stop());

async function openC41(options = {}) {
  const page = await open(c41.url, options);
  await textOf(page.getByRole("banner")).toContain("Sealed");
  await drawn(page);
  return page;
}

test("the rejected chunk C41 gives its three reasons, and the address shares them", async () => {
  const page = await openC41();
  await page.getByRole("button", { name: "C41 rejected" }).click();
  await codesAtCursor(page).toEqual(C41_REASONS);
  const [phase, epoch, diverged] = await reasonsAtCursor(page).allInnerTexts();
  expect(phase).toMatch(/approach.*press/);
  expect(diverged).toMatch(/contact has changed/);
  expect(epoch).toMatch(/value 7 · bound 8/);
  await page.waitForURL(/[?&]t=/);
  await page.reload();
  await codesAtCursor(page).toEqual(C41_REASONS);

  // Every handoff passes through NONE, for too few ticks to fill a pixel.
  const gaps = await page.getByTitle(/^NONE, from/).all();
  expect(gaps.length).toBeGreaterThanOrEqual(7);
  for (const gap of gaps) expect((await gap.boundingBox())?.width).toBeGreaterThanOrEqual(3);

  const whole = await rangeMs(page);
  await page.getByRole("toolbar", { name: "Reasons" }).hover();
  await page.mouse.wheel(0, -300);
  await expect.poll(() => rangeMs(page)).toBeLessThan(whole / 2);
});

test("a phone has no sideways scroll, and fingers zoom and pan", async () => {
  const page = await openC41({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });
  const lane = await page.getByTitle(/^FREE_SPACE.hover/).boundingBox();
  const screen = await page.context().newCDPSession(page);
  async function swipe(...steps: number[][]) {
    for (const [index, xs] of [...steps, []].entries())
      await screen.send("Input.dispatchTouchEvent", {
        type: index === 0 ? "touchStart" : xs.length > 0 ? "touchMove" : "touchEnd",
        touchPoints: xs.map((x, id) => ({ x, y: Number(lane?.y) + 10, id })),
      });
  }
  const whole = await rangeMs(page);
  await swipe([200, 240], [180, 260], [140, 300]);
  await expect.poll(() => rangeMs(page), PATIENCE).toBeCloseTo(whole / 4, -2);
  const fromMs = () => slider(page).evaluate(({ min }) => Number(min));
  const beforeMs = await fromMs();
  await swipe([300], [250], [150]);
  await expect.poll(fromMs, PATIENCE).toBeGreaterThan(beforeMs + whole / 10);
  await region(page, "Owners").locator("svg").first().waitFor();
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
});

test("the first screen leads to the last rejection, and from an owner's state to its chart", async () => {
  const page = await openC41();
  await page.getByRole("link", { name: "Why was C41 rejected?" }).press("Enter");
  await codesAtCursor(page).toEqual(C41_REASONS);
  const state = page.getByRole("navigation", { name: "States" }).getByRole("button", { name: /^fallback/ });
  await textOf(state).toMatch(/RUNNING$/);
  expect((await state.boundingBox())?.y).toBeLessThan(600);
  await page.getByRole("tabpanel").waitFor({ state: "attached" });
  await state.press("Enter");
  await textOf(page.locator("[role=tab][aria-selected=true]:focus")).toMatch(/^fallback/);
});

test("the keyboard alone scrubs, jumps, zooms, plays and reaches a chunk", async () => {
  const page = await openC41();
  const press = (key: string) => page.keyboard.press(key);
  const focused = () => page.evaluate("document.activeElement.ariaLabel");
  for (let tabs = 0; tabs < 20 && (await focused()) !== "Cursor"; tabs++) await press("Tab");
  expect(await focused()).toBe("Cursor");
  for (const key of ["Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"]) await press(key);
  await cursorOf(page).toBe("0.002 s");
  await press("x");
  await codesAtCursor(page).toEqual(C41_REASONS);

  await press("Tab");
  expect(await focused()).toBe("C41 rejected");
  await press("ArrowLeft");
  await textOf(region(page, "At the cursor")).toContain("C40 accepted");
  await press("Tab");
  expect(await focused()).not.toMatch(/accepted|rejected/);

  await press("Home");
  await press("Shift+H");
  await textOf(region(page, "Timeline")).toContain("No earlier handoff");
  await press("h");
  await textOf(region(page, "At the cursor")).toMatch(/Holder\s+task/);

  const whole = await rangeMs(page);
  await press("+");
  await expect.poll(() => rangeMs(page)).toBeCloseTo(whole / 2, -1);
  await slider(page).focus();
  await press("Space");
  await expect.poll(() => cursorMs(page), PATIENCE).toBeGreaterThan(200);
  await press("?");
  await textOf(page.getByRole("dialog")).toContain("Previous or next chunk");
});

test("a live run is followed through a fault, and its picture outlasts the server", async () => {
  const run = await serveForTest("run", "follow", "--view", "--fault", "estop@6");
  const page = await open(run.url);
  const cause = region(page, "First cause");
  await drawn(page);
  await textOf(page.getByRole("banner")).toContain("Live");
  await textOf(cause).toContain("No stop is in force");
  const firstMs = await cursorMs(page);
  await expect.poll(() => cursorMs(page), PATIENCE).toBeGreaterThan(firstMs);
  await page.keyboard.press("Home");
  await cursorOf(page).toBe("0.000 s");
  await page.getByRole("button", { name: "Back to live" }).dispatchEvent("click");
  await expect.poll(() => cursorMs(page), PATIENCE).toBeGreaterThan(firstMs);

  await textOf(cause).toMatch(/EXTERNAL_STOP[\s\S]*What Reins did[\s\S]*What to change/);
  await textOf(page.getByRole("banner")).toContain("Sealed");
  await page.keyboard.press("Home");
  await cursorOf(page).toBe("0.000 s");
  await cause.getByRole("link").click();
  await cursorOf(page).toMatch(/^6\.0/);
  await textOf(reasonsAtCursor(page).first()).toContain("EXTERNAL_STOP");

  await run.stop();
  await page.keyboard.press("Home");
  await textOf(page.getByRole("alert")).toContain("server does not answer");
  await textOf(cause).toContain("EXTERNAL_STOP");
});

test("a cut-off record opens as far as it goes, and says so", async () => {
  await expect
    .poll(() => fetch(`${c41.url}api/status`).then((reply) => reply.json()), PATIENCE)
    .toMatchObject({ state: "sealed" });
  const whole = readFileSync(join(scratch, "c41/record.mcap"));
  const file = join(scratch, "cut/record.mcap");
  mkdirSync(join(scratch, "cut"));
  writeFileSync(file, whole.subarray(0, Math.floor(whole.length * 0.8)));
  utimesSync(file, 0, 0);
  const page = await open((await serveForTest("view", "cut")).url);
  await drawn(page);
  await textOf(page.getByRole("banner")).toContain("Cut off");
  await textOf(page.getByRole("alert")).toContain("The record is incomplete");
  expect(await cursorMs(page)).toBeGreaterThan(0);
  expect(await cursorMs(page)).toBeLessThan(1800);
  await textOf(region(page, "At the cursor")).toMatch(/Epoch\s+\d/);
});

test("markup in a cell's name, a prompt and a policy's error stays text", async () => {
  const markup = (where: string) => `<img src=${where}><marquee>${where}</marquee>`;
  const story = {
    version: 1,
    name: "markup",
    description: markup("story"),
    cell: "follow",
    overrides: {
      name: markup("cell"),
      skills: { follow: { version: "1.0.0", prompt: markup("prompt"), cards: [{ name: "follow" }] } },
    },
    policy: { replies: [{ error: markup("server") }] },
    durationS: 0.5,
    expect: { outcome: "held" },
  };
  writeFileSync(join(scratch, "markup.json"), JSON.stringify(story));
  const page = await open((await serveForTest("story", "markup.json", "--view")).url);
  await textOf(page.getByRole("heading", { level: 1 })).toBe(markup("cell"));
  await textOf(region(page, "First cause")).toContain(markup("server"));
  await textOf(page.getByRole("banner")).toContain(markup("prompt"));
  await region(page, "Owners").locator("svg").first().waitFor();
  expect(await page.locator("img, marquee").count()).toBe(0);
});

test("the gallery finds a story and opens it at its cause", async () => {
  const page = await open(`${c41.url}?stories`);
  const cards = page.getByRole("listitem");
  await expect.poll(() => cards.count(), PATIENCE).toBeGreaterThan(50);
  await page.getByRole("searchbox").fill("stale-state");
  await expect.poll(() => cards.count()).toBeLessThan(5);
  await page.getByText("stale-state", { exact: true }).click();
  await textOf(page.getByRole("main")).toContain("Playing stale-state…");
  await drawn(page);
  await textOf(region(page, "First cause")).toContain("STALE_STATE");
  await codesAtCursor(page).toContain("STALE_STATE");
});
