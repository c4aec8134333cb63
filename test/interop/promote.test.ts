import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { createRuntime, loadCell, promote, readPromotion, standIn } from "../../dist/src/index.js";
import { reins, scratch } from "../cli/reins.ts";
import { ARM, key, mockArm, newFolder, sign } from "../trial/desk.ts";
import { SERVERS } from "../wires/servers.ts";

const slow = { robot: { rateHz: 50 } };
const follow = await loadCell("follow", { overrides: slow });
const { home } = follow.robot;

/** The cell in a folder of its own, since promotion writes beside it. */
function newCell(cell) {
  const folder = newFolder();
  symlinkSync(join(cell.folder, "models"), join(folder, "models"));
  return { ...cell, folder };
}

const turning = (q) => Array.from({ length: 30 }, (_, at) => q.with(0, q[0] + 0.003 * (at + 1)));
const serving = (checkpoint, infer = ({ q }) => turning(q)) => ({
  connect: async () => ({ checkpoint }),
  infer,
});
const statuses = ({ stages }) => stages.map(({ status }) => status).join(" ");
const checksOf = ({ stages }, stage) => stages.find(({ name }) => name === stage).checks;
const thatAre = (wanted, checks) => checks.filter(({ status }) => status === wanted).map(({ name }) => name);
const quickly = (options) =>
  promote({ cell: newCell(follow), policy: serving("A"), quick: true, ...options });

it("takes a checkpoint from promotion through a card and a trial, then the next under the same card", async () => {
  const cell = newCell(follow);
  const arm = Object.assign(mockArm(), { simulated: true });
  const first = await quickly({ cell, robot: () => arm });
  expect(statuses(first.promotion)).toBe("passed passed passed passed passed passed untested");
  expect(arm.write).not.toHaveBeenCalled();
  expect(await readPromotion(first.file)).toEqual(first.promotion);

  const { card } = await sign(cell, { promotion: undefined, bench: true });
  expect(card.terms.evidence.untestedFaults).toHaveLength(9);
  const drive = async (checkpoint) => {
    const record = join(cell.folder, `trial-${checkpoint}`);
    const trial = { card, trustedKeys: [key.pem] };
    const runtime = await createRuntime({
      cell,
      robot: mockArm(),
      policy: serving(checkpoint),
      trial,
      record,
    });
    expect((await runtime.run({ durationS: 1 })).trial.refusal).toBeNull();
    return record;
  };
  const trial = await drive("A");
  const again = (checkpoint) => quickly({ cell, policy: serving(checkpoint), robot: () => mockArm(), trial });
  expect(checksOf((await again("B")).promotion, "trial")).toMatchObject([
    { status: "untested", detail: expect.stringContaining("differs in checkpoint") },
  ]);
  await drive("B");
  expect(statuses((await again("A")).promotion)).toBe("passed passed passed passed passed passed passed");
}, 120_000);

describe("a bad candidate fails its own stage, and the later ones read untested", () => {
  it("degrees for radians: schemas", async () => {
    const degrees = ({ q }) => turning(q).map((row) => row.map((rad) => (rad * 180) / Math.PI));
    const { failed, promotion } = await quickly({ policy: serving("A", degrees) });
    expect(failed).toBe("schemas");
    expect(statuses(promotion)).toBe(`failed${" untested".repeat(6)}`);
  });

  it("switched to another checkpoint: the stage that meets it", async () => {
    let checkpoint = "A";
    const policy = serving("A", ({ q }) => ({ actions: turning(q), checkpoint }));
    const onStage = () => {
      checkpoint = "B";
    };
    const { failed, promotion } = await quickly({ policy, onStage });
    expect([failed, promotion.untestedFaults.length]).toEqual(["replay", 9]);
    expect(thatAre("failed", checksOf(promotion, "replay"))).toContain("one checkpoint");
  });

  it("pressing on a joint's limit, where the guard rescues it: faults", async () => {
    const cell = newCell(
      await loadCell("follow", { overrides: { robot: { rateHz: 50, joints: { waist: { upper: 1.2 } } } } }),
    );
    const pressing = ({ q }) =>
      Array.from({ length: 30 }, (_, at) => q.with(0, Math.min(1.32, q[0] + 0.03 * (at + 1))));
    const { promotion } = await quickly({ cell, policy: serving("A", pressing) });
    expect(statuses(promotion)).toBe("passed passed passed failed untested untested untested");
    expect(checksOf(promotion, "faults").at(-1).detail).toContain("The guard is rescuing the policy");
    await expect(sign(cell, { promotion: undefined })).rejects.toThrow(/failed stages: faults/);
  });

  it("lost where the real arm stands: shadow", async () => {
    const narrow = ({ q }) => turning(q[5] > 0.5 ? q.map(() => Number.NaN) : q);
    const robot = () => mockArm(ARM, home.with(5, 1));
    const { promotion } = await quickly({ policy: serving("A", narrow), robot });
    expect(statuses(promotion)).toBe("passed passed passed passed passed failed untested");
    expect(checksOf(promotion, "shadow")[0].detail).toContain("NON_FINITE");
  });
}, 60_000);

it("names each thing that is wrong with a controller's feedback", async () => {
  // Degrees, three readings a second, and for a while none that is a number.
  const degrees = home.map((rad) => (rad * 180) / Math.PI);
  const read = (atMs) => ({
    q: atMs > 1000 && atMs < 1300 ? [Number.NaN] : degrees,
    atMs: atMs - (atMs % 333),
  });
  const { failed, promotion } = await quickly({ robot: () => ({ ...mockArm(), read }) });
  expect(failed).toBe("controller");
  expect(thatAre("failed", checksOf(promotion, "controller"))).toEqual([
    "finite",
    "fresh",
    "in range",
    "at its rate",
  ]);
}, 60_000);

it("tries a camera policy's faults with the stand-in, and passes nothing that it did not try", async () => {
  const cell = newCell(await loadCell("follow", { overrides: { ...slow, cameras: { front: {} } } }));
  const frames = { front: { data: Uint8Array.of(1, 2, 3), width: 1, height: 1, atMs: 0 } };
  const looking = ({ q, images }) => (images.front.data[2] === 3 ? turning(q) : []);
  const { promotion } = await quickly({
    cell,
    frames,
    policy: serving("A", looking),
    approved: standIn(cell),
    robot: () => mockArm(),
  });
  expect(statuses(promotion)).toBe("passed passed passed untested passed untested untested");
  expect(thatAre("untested", checksOf(promotion, "faults"))).toEqual(["the candidate itself"]);
  expect(thatAre("untested", checksOf(promotion, "shadow"))).toEqual(["live pictures"]);
}, 60_000);

it("leaves a fallback untested that no run can show, which `sign` then refuses", async () => {
  const cell = newCell(await loadCell("follow", { overrides: { ...slow, recovery: { maxReplans: 0 } } }));
  const { failed, promotion } = await quickly({ cell });
  expect([failed, thatAre("untested", checksOf(promotion, "faults"))]).toEqual([null, ["fallback replan"]]);
  await expect(sign(cell, { promotion: undefined })).rejects.toThrow(/untested: replan/);
}, 60_000);

describe("reins promote", () => {
  it("promotes the stand-in, says so, and exercises each of the insertion's fallbacks", {
    tags: "long",
  }, async () => {
    const { code, stdout, stderr } = await reins("promote", "insert");
    expect(code).toBe(0);
    expect(stderr).toContain("stand-in");
    expect(stdout).toContain("4. faults: passed");
    for (const name of ["resume", "replan", "retreat"])
      expect(stdout).toMatch(new RegExp(`passed +fallback ${name}`));
    expect(stdout).toMatch(/Untested +controller, shadow, trial[\s\S]*reins sign insert --promotion runs\//);
  });

  it("loads a LeRobot model once, and listens to a robot's module", async () => {
    const server = await SERVERS.lerobot({ answer: turning });
    onTestFinished(server.close);
    const out = join(scratch, "served");
    const module = `export const robot = (cell) => ({ identity: ${JSON.stringify(ARM)}, read: (atMs) => ({ q: cell.robot.home, atMs }), write() { process.exit(9); } });`;
    writeFileSync(join(scratch, "arm.mjs"), module);
    const model = JSON.stringify(join(follow.folder, follow.robot.model));
    const text = readFileSync(join(follow.folder, "follow.yaml"), "utf8");
    writeFileSync(
      join(scratch, "desk.yaml"),
      text.replace(follow.robot.model, model).replace("rateHz: 1000", "rateHz: 50"),
    );
    const flags = ["--policy", server.url, "--robot", "arm.mjs", "--out", out, "--quick", "--json"];
    const { code, stdout } = await reins("promote", "desk.yaml", ...flags);
    const { promotion } = JSON.parse(stdout);
    expect([code, statuses(promotion)]).toEqual([0, "passed passed passed passed passed passed untested"]);
    expect(promotion).toMatchObject({ robot: { id: ARM.id }, tuple: { driver: ARM.driver } });
    expect(server.seen.filter(({ kind }) => kind === "setup")).toHaveLength(1);
    expect(existsSync(join(out, "shadow-live/shadow.jsonl"))).toBe(true);
    expect((await reins("promote", "desk.yaml", ...flags)).code).toBe(2);
  });

  it("exits 1 for a server that is not there", async () => {
    const server = await SERVERS.openpi({ answer: turning });
    await server.close();
    const { code, stdout } = await reins("promote", "follow", "--policy", server.url);
    expect(code).toBe(1);
    expect(stdout).toMatch(/failed +handshake +POLICY_LOST/);
  });
}, 90_000);
