import { join } from "node:path";
import sharp from "sharp";
import { expect, it } from "vitest";
import { followWith } from "../check/cells.ts";
import { reins, scratch } from "../cli/reins.ts";
import { SERVERS, WIRES } from "../wires/servers.ts";

const standStill = (state: number[]) => new Array(50).fill(state);

it.each(WIRES.filter((wire) => wire !== "openvla"))(
  "%s: exits 0 if it fits, and 1 once it is gone",
  async (wire) => {
    const server = await SERVERS[wire]({ answer: standStill });
    const args = ["check", "follow", "--policy", server.url, "--trials", "2"];
    const fits = await reins(...args);
    await server.close();
    expect([fits.code, fits.stdout]).toEqual([
      0,
      expect.stringMatching(/CONFIGURED.*MEASURED.*2 accepted.*50 × 6.*fits the policy/s),
    ]);
    expect(server.seen.filter(({ kind }) => kind === "setup").length).toBeLessThan(2);
    const gone = await reins(...args, "--json");
    expect([gone.code, JSON.parse(gone.stdout).remarks]).toMatchObject([1, [{ code: "POLICY_LOST" }]]);
  },
);

it("a camera policy takes its frame from a file, and exits 2 without one", async () => {
  const picture = join(scratch, "top.png");
  await sharp({ create: { width: 8, height: 6, channels: 3, background: "red" } }).toFile(picture);
  const server = await SERVERS.openvla({ answer: () => [[0, 0, 0, 0, 0, 0]] });
  const cell = followWith(
    "{cameras: {top: {}}, actions: {anchor: observed, rateHz: 5}, chunks: {synchronous: true}}",
  );
  const args = ["check", cell, "--policy", server.url, "--trials", "2"];
  const [without, unnamed, given] = await Promise.all(
    [[], ["--frame", picture], ["--frame", `top=${picture}`]].map((flags) => reins(...args, ...flags)),
  );
  await server.close();
  expect([without.code, without.stderr]).toEqual([2, expect.stringContaining("--frame top=FILE")]);
  expect([unnamed.code, unnamed.stderr]).toEqual([2, expect.stringContaining("CAMERA=FILE")]);
  expect([given.code, given.stdout]).toEqual([0, expect.stringContaining("2 accepted")]);
});
