import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { getPriority } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import {
  findStory,
  InputError,
  type OpenConsole,
  openConsole,
  readyStories,
  runStory,
} from "../../../dist/src/index.js";
import { scratch } from "../../cli/reins.ts";
import { answer, ask, PATIENCE, STRETCH, served, stall } from "./clients.ts";

const run = join(scratch, "record");
const ROUTES = ["/", "/api/run", "/api/status", STRETCH, "/api/moment?t=100", "/api/stories"];
const shortStories = (await readyStories())
  .filter(({ cell, durationS }) => cell === "follow" && durationS <= 2)
  .sort((one, other) => one.durationS - other.durationS);
let opened: OpenConsole;
let url: string;

beforeAll(async () => {
  const story = await findStory(shortStories[0].name);
  await runStory(story, { record: run });
  opened = await openConsole({ run, story });
  url = opened.url;
}, 60_000);
afterAll(() => opened.close());

function fingerprint(folder: string) {
  return readdirSync(folder).map((name) => {
    const file = join(folder, name);
    return [name, statSync(file).mtimeMs, createHash("sha256").update(readFileSync(file)).digest("hex")];
  });
}

const statusesOf = (paths: string[], options = {}) =>
  Promise.all(paths.map(async (path) => (await ask(url, path, options)).status));

describe("the console's server", { timeout: 90_000 }, () => {
  it("answers only GET and HEAD, and changes nothing", async () => {
    const before = fingerprint(run);
    for (const method of ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]) {
      const status = ["GET", "HEAD"].includes(method) ? 200 : 405;
      expect(await statusesOf(ROUTES, { method }), method).toEqual(ROUTES.map(() => status));
    }
    expect(fingerprint(run)).toEqual(before);
    expect((await answer(url, "/api/run")).story.name).toBe(shortStories[0].name);
  });

  it.each([
    { origin: "http://elsewhere.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { host: "elsewhere.example" },
    { host: "localhost.elsewhere.example" },
    { host: "elsewhere.example", origin: "http://elsewhere.example" },
    { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" },
    { "sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe" },
    { "sec-fetch-site": "same-site", "sec-fetch-dest": "image" },
  ])("refuses %j", async (headers) => {
    expect(await statusesOf(ROUTES, { headers })).toEqual(ROUTES.map(() => 403));
  });

  it("lets in its own page, and a link to the page alone", async () => {
    const own = { origin: new URL(url).origin, "sec-fetch-site": "same-origin" };
    expect(await statusesOf(ROUTES, { headers: own })).toEqual(ROUTES.map(() => 200));
    const link = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
    expect(await statusesOf(["/", "/api/run"], { headers: link })).toEqual([200, 403]);
  });

  it("forbids inline code, other sources, sniffing and framing", async () => {
    for (const path of ["/", "/api/run", "/missing"]) {
      const { headers } = await ask(url, path);
      expect(headers["content-security-policy"]).toMatch(/^default-src 'none'.*frame-ancestors 'none'/);
      expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*/);
      expect(headers["x-content-type-options"]).toBe("nosniff");
    }
  });

  it.runIf(process.platform === "linux")("listens on loopback alone, at low priority", () => {
    const port = Number(new URL(url).port).toString(16).toUpperCase().padStart(4, "0");
    const listening = new RegExp(`(\\w+):${port} 0+:0000 0A`, "g");
    const addresses = [...readFileSync("/proc/net/tcp", "utf8").matchAll(listening)].map(([, at]) => at);
    expect(addresses).toEqual(["0100007F"]);
    expect(getPriority(opened.pid)).toBeGreaterThanOrEqual(10);
  });

  it("takes no path for a file or a story", async () => {
    const paths = [
      "/../server/main.js",
      "/%2e%2e/server/main.js",
      "/..%2fserver%2fmain.js",
      "/assets/../../open-console.js",
      `/${join(run, "summary.json")}`,
      "/record.mcap",
      "/api/constructor",
      `/api/run?story=${encodeURIComponent(join(run, "summary.json"))}`,
      "/api/run?story=__proto__",
    ];
    expect(await statusesOf(paths)).toEqual(paths.map(() => 404));
  });

  it.each([
    ["/api/moment", "t"],
    ["/api/moment?t=Infinity", "t"],
    ["/api/stretch?fromMs=9&toMs=1&buckets=10&joint=0", "fromMs"],
    ["/api/stretch?fromMs=0&toMs=1&buckets=1e9&joint=0", "buckets"],
    ["/api/stretch?fromMs=0&toMs=1&buckets=10&joint=99", "joint"],
  ])("says what is wrong with %s", async (path, field) => {
    const { status, body } = await ask(url, path);
    expect([status, JSON.parse(body).error]).toEqual([400, expect.stringMatching(`^${field} `)]);
  });

  it("drops a client that asks ahead without reading, and serves the next", async () => {
    const greedy = await stall(url, STRETCH, 500);
    await vi.waitUntil(() => greedy.resume().destroyed, PATIENCE);
    expect(greedy.bytesRead).toBeLessThan(2 * (await ask(url, STRETCH)).body.length);
    expect(await statusesOf(ROUTES)).toEqual(ROUTES.map(() => 200));
  });

  it("takes 10,000 buckets and no more", async () => {
    expect(await statusesOf(["10000", "10001"].map((count) => STRETCH.replace("2000", count)))).toEqual([
      200, 400,
    ]);
  });

  it("refuses a missing record, a taken port and a misspelt option", async () => {
    const port = Number(new URL(url).port);
    await expect(openConsole({ run: join(scratch, "missing") })).rejects.toThrow(/missing/);
    await expect(openConsole({ port })).rejects.toThrow(/EADDRINUSE/);
    await expect(openConsole({ prot: 1 } as never)).rejects.toThrow(InputError);
  });

  it("plays the gallery's stories, keeps eight, and leaves nothing when its host is killed", async () => {
    const temporary = mkdtempSync(join(scratch, "tmp-"));
    const { url, child } = await served(["view", "--json"], { TMPDIR: temporary });
    expect(await answer(url, "/api/run")).toBeNull();
    const cards = await answer(url, "/api/stories");
    expect(cards.map(({ name }) => name)).toEqual((await readyStories()).map(({ name }) => name));
    expect(new Set(cards.map(({ group }) => group)).size).toBeGreaterThan(5);

    const asked = shortStories.slice(0, 9).map(({ name }) => name);
    const replies = await Promise.all(asked.map((name) => ask(url, `/api/run?story=${name}`)));
    expect(replies.map(({ status }) => status)).toContain(503);
    for (const name of asked) expect((await answer(url, `/api/run?story=${name}`)).story.name).toBe(name);
    const shelf = join(temporary, readdirSync(temporary)[0]);
    await vi.waitUntil(() => readdirSync(shelf).length === 8, PATIENCE);

    child.kill("SIGKILL");
    await vi.waitUntil(() => readdirSync(temporary).length === 0, PATIENCE);
  });
});
