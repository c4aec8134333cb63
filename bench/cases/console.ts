import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { createWorkerRuntime, loadCell, openConsole, standIn } from "reins";
import type { RunStatus } from "../../src/console/protocol.ts";
import { launchChromium } from "../chromium.ts";
import { judge } from "../judge.ts";
import { atMost, CLI, median, newFolder, node, type Result } from "../measure.ts";

// The tick's p99 lateness at 1 kHz with a console open, against none. Then the time from starting
// `reins view` to the first picture, for a long record against a short one. Rounds alternate.

const ROUNDS = 5;
const DURATION_S = 4;
const viewport = { width: 1440, height: 900 };
/** As the page has them, at that width. */
const [POLL_MS, SHOWN_MS, BUCKETS] = [500, 20_000, 480];
const cell = await loadCell("follow");

/** Begins to watch a console. What it returns ends that, and throws if nothing was seen. */
type Watcher = (url: string) => Promise<() => Promise<void>>;

const drawn = (page: Page): Promise<void> =>
  page.waitForSelector("body[data-ready=true]", { state: "attached" }).then(() => undefined);

function inChromium(browser: Browser): Watcher {
  return async (url) => {
    const page = await browser.newPage({ viewport });
    await page.goto(url);
    // The page is open before the run begins.
    await sleep(1500);
    return () => drawn(page).finally(() => page.close());
  };
}

async function askAsThePageDoes(url: string): Promise<void> {
  const get = async (path: string): Promise<unknown> => {
    const response = await fetch(`${url}api/${path}`);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };
  const { endMs } = (await get("status")) as RunStatus;
  const toMs = Math.max(SHOWN_MS, endMs);
  await Promise.all([
    get(`stretch?fromMs=${toMs - SHOWN_MS}&toMs=${toMs}&buckets=${BUCKETS}&joint=0`),
    get(`moment?t=${endMs}`),
  ]);
}

const withoutDrawing: Watcher = async (url) => {
  let isWatching = true;
  await askAsThePageDoes(url);
  const polling = (async () => {
    while (isWatching) await sleep(POLL_MS).then(() => askAsThePageDoes(url));
  })();
  return () => {
    isWatching = false;
    return polling;
  };
};

async function p99(seed: number, watch?: Watcher, priority?: number): Promise<number> {
  const record = newFolder();
  const runtime = await createWorkerRuntime({
    cell,
    policy: standIn(cell, { seed }),
    seed,
    record,
    priority,
  });
  const opened = watch && (await openConsole({ run: record, live: true }));
  const stopWatching = opened && (await watch(opened.url));
  const { outcome, latenessMs } = await runtime.run({ durationS: DURATION_S });
  await stopWatching?.();
  await opened?.close();
  if (outcome !== "running" || !latenessMs) throw new Error(`Seed ${seed} ended as ${outcome}.`);
  await judge(record);
  return latenessMs.p99;
}

/** The median of each measure. */
async function inTurns(measures: readonly ((round: number) => Promise<number>)[]): Promise<number[]> {
  const figures = measures.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, measure] of measures.entries()) figures[index].push(await measure(round));
  return figures.map(median);
}

async function lateness(browser: Browser): Promise<Result[]> {
  const watched: Record<string, (seed: number) => Promise<number>> = {
    "a console open in Chromium": (seed) => p99(seed, inChromium(browser)),
    "the page's requests with no drawing": (seed) => p99(seed, withoutDrawing),
    ...(process.getuid?.() === 0 && {
      "a console open in Chromium and the loop at priority 50": (seed) => p99(seed, inChromium(browser), 50),
    }),
  };
  const [none, ...figures] = await inTurns([p99, ...Object.values(watched)]);
  return Object.keys(watched).map((name, index) => {
    const detail = `p99 ${figures[index].toFixed(3)} ms against ${none.toFixed(3)} ms`;
    return atMost(
      `p99 lateness, ${name} / no console, ordinary priority`,
      figures[index] / none,
      1.2,
      detail,
    );
  });
}

async function recordOf(durationS: number): Promise<string> {
  const folder = newFolder();
  await node(CLI, "run", "follow", "--duration", `${durationS}`, "--out", folder, "--json");
  return folder;
}

async function firstPictureMs(browser: Browser, run: string): Promise<number> {
  const page = await browser.newPage({ viewport });
  const startMs = performance.now();
  const view = spawn(process.execPath, [CLI, "view", run, "--json"], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(view, "exit");
  try {
    await page.goto(JSON.parse((await once(view.stdout, "data"))[0]).url, { waitUntil: "commit" });
    await drawn(page);
    return performance.now() - startMs;
  } finally {
    view.kill();
    await Promise.all([ended, page.close()]);
  }
}

async function firstPicture(browser: Browser): Promise<Result> {
  const records = await Promise.all([recordOf(3600), recordOf(360)]);
  const [longMs, shortMs] = await inTurns(records.map((run) => () => firstPictureMs(browser, run)));
  for (const run of records) await judge(run);
  const detail = `${longMs.toFixed(0)} ms against ${shortMs.toFixed(0)} ms`;
  return atMost("time to the first picture, one hour / six minutes", longMs / shortMs, 2, detail);
}

const browser = await launchChromium();
try {
  console.log(JSON.stringify([...(await lateness(browser)), await firstPicture(browser)]));
} finally {
  await browser.close();
}
