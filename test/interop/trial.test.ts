import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { besideCell, createWorkerRuntime, loadCell, replay, writePromotion } from "../../src/index.ts";
import { readPapers } from "../../src/trial/papers.ts";
import { reins } from "../cli/reins.ts";
import { card, HOME, REFUSED, trustedKeys } from "../trial/cards.ts";
import { ARM, follow, newFolder, promotionOf, server, sign } from "../trial/desk.ts";

describe("in a worker", () => {
  async function run({ identity = ARM, trial = {}, ...options }, durationS) {
    const record = newFolder();
    const [module, written] = [join(record, "arm.mjs"), join(record, "written")];
    const source = `import { writeFileSync } from "node:fs";
      export const robot = ({ robot: { home } }) => {
        let q = home;
        return {
          identity: ${JSON.stringify(identity)},
          read: (atMs) => ({ q, atMs }),
          write: (sent) => { q = sent; },
          close: () => q !== home && writeFileSync(${JSON.stringify(written)}, String(q[0])),
        };
      };`;
    writeFileSync(module, source);
    const defaults = { cell: follow, policy: server(), trial: { card, trustedKeys, ...trial } };
    const runtime = await createWorkerRuntime({ ...defaults, module, record, ...options });
    const summary = await runtime.run({ durationS });
    return { summary, record, waist: existsSync(written) ? Number(readFileSync(written, "utf8")) : null };
  }

  it.concurrent.each(REFUSED)("sends nothing under a card that is %s", async (_, options, reason) => {
    const { summary, waist } = await run(options, 0.05);
    expect(summary.cause.message).toMatch(reason);
    expect(waist).toBeNull();
  });

  it("moves under a valid card, and replays", async () => {
    const { record, waist } = await run({}, 0.6);
    expect(waist).toBeGreaterThan(HOME);
    expect((await replay(record)).matches).toBe(true);
  });
});

it("goes from a promotion to a trusted card and back on the command line", async () => {
  const folder = newFolder();
  cpSync(follow.folder, folder, { recursive: true });
  const file = join(folder, "follow.yaml");
  const cell = await loadCell(file);
  const [cardFile, promotionFile] = [besideCell(cell, "card"), besideCell(cell, "promotion")];
  const args = [
    "sign",
    file,
    "--robot",
    "arm-7",
    "--calibration",
    "c1",
    "--stop",
    "power",
    "--holder",
    "Ada",
  ];
  await writePromotion(promotionFile, promotionOf(cell));
  const unconfirmed = await reins(...args, "--new-key");
  expect(unconfirmed).toMatchObject({ code: 1, stderr: expect.stringMatching(/UNTESTED +trial/) });
  expect(existsSync(cardFile)).toBe(false);
  const keyFile = join(process.env.XDG_CONFIG_HOME, "reins/signing-key.pem");
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);

  await sign(cell, { keyFile });
  await writePromotion(promotionFile, promotionOf(cell, "B"));
  const signed = await reins(...args, "--yes");
  expect(signed).toMatchObject({ code: 0, stdout: expect.stringContaining("Next:") });
  expect(JSON.stringify(signed)).not.toContain(readFileSync(keyFile, "utf8").split("\n")[1]);
  const trusted = async () => (await readPapers({ cell, trial: { card: cardFile } })).card.terms;
  expect(await trusted()).toMatchObject({ tuple: { checkpoint: "B" }, rollback: { checkpoint: "A" } });

  expect((await reins("rollback", file)).stdout).toMatch(/Serve +checkpoint "A"/);
  expect((await trusted()).tuple.checkpoint).toBe("A");
});
