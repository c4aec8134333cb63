import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, vi } from "vitest";
import { launchChromium } from "../../../dist/bench/chromium.js";
import { start } from "../../cli/reins.ts";

export const PATIENCE = { timeout: 20_000, interval: 25 };

/** Runs a command that serves a console, until `stop`. */
export async function serve(...args: string[]) {
  const { child, output, ended } = start("src/cli/main.js", args);
  const stop = () => {
    child.kill();
    return ended;
  };
  const printed = () => /http:\S+/.exec(output.stdout)?.[0] ?? expect.fail(`No address. ${output.stderr}`);
  try {
    return { url: await vi.waitFor(printed, PATIENCE), stop, child };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** One browser for the file. A test fails if its page throws, breaks its policy or asks another origin. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  }, 30_000);
  afterAll(() => browser.close());

  return async function open(url: string, options: BrowserContextOptions = {}): Promise<Page> {
    const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
    page.setDefaultTimeout(PATIENCE.timeout);
    const wrongs: string[] = [];
    page.on("pageerror", (error) => wrongs.push(error.message));
    page.on("console", (line) => /Content.Security.Policy/i.test(line.text()) && wrongs.push(line.text()));
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) wrongs.push(request.url());
    });
    onTestFinished(async () => {
      await page.close();
      expect(wrongs).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const drawn = (page: Page) => page.waitForSelector("body[data-ready=true]");
