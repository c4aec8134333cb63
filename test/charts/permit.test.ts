import { describe, expect, it } from "vitest";
import { loadCell } from "../../src/index.ts";
import { World } from "./world.ts";

const cell = await loadCell("follow");
const supervision = { bringup: "b1", configGeneration: 3, robotEpoch: 2 };

const grant = (world, forMs = 1e6, changes = {}) =>
  world.inputs.push({
    type: "permit",
    news: { kind: "granted", permit: { ...supervision, serial: 1, ...changes }, forMs },
  });
const revoke = (world) =>
  world.inputs.push({ type: "permit", news: { kind: "revoked", node: "eyes", why: "eyes exited." } });
const epochOf = (world) => world.core.snapshotOf("authority").context.epoch;

function moving(forMs?: number) {
  const world = new World(cell, { supervision });
  grant(world, forMs);
  return world.follow();
}

function expectNoLease(world, ms = 1500) {
  const from = world.commands.length;
  world.run(ms);
  expect(world.commands.slice(from).filter(({ lease, offer }) => lease || offer)).toEqual([]);
}

describe("a supervised run", () => {
  it("offers no lease, and its task neither starts nor times out, until a permit", () => {
    const world = new World(cell, { supervision });
    expectNoLease(world, 5000);
    expect([world.is("task", "IDLE"), world.codes]).toEqual([true, []]);
    grant(world);
    world.follow();
  });

  it("loses its lease and its epoch on the tick of a revocation, and names the node", () => {
    const world = moving();
    const { epoch } = world.command;
    revoke(world);
    expect(world.tick()).toMatchObject({ lease: null, stopping: true });
    expect(epochOf(world)).toBe(epoch + 1);
    expectNoLease(world);
    expect(world.reasons[0]).toMatchObject({ code: "PERMIT_ENDED", subject: "eyes" });
    expect([world.core.outcome, world.core.awaitsPerson]).toEqual(["held", true]);
  });

  it("gives an interruption as the first reason, and loses its lease on that tick", () => {
    const world = moving();
    const news = { kind: "revoked", node: "supervisor", why: "Interrupted.", interrupted: true };
    world.inputs.push({ type: "permit", news });
    expect(world.tick()).toMatchObject({ lease: null, stopping: true });
    world.inputs.push({ type: "end", why: "interrupt" });
    world.tick();
    expect(world.codes).toEqual(["INTERRUPTED", "PERMIT_ENDED"]);
  });

  it("keeps a permit that is renewed, and loses one that is not", () => {
    const world = moving(2000);
    grant(world, 3000);
    const untilMs = world.nowMs + world.periodMs + 3000;
    world.until(() => world.command.lease === null);
    expect(world.nowMs - untilMs).toBeGreaterThan(0);
    expect(world.nowMs - untilMs).toBeLessThanOrEqual(world.periodMs + 1e-6);
    expect(world.reasons.find(({ code }) => code === "PERMIT_ENDED").subject).toBe("supervisor");
  });

  it.each(["resume", "takeover"])("needs a new permit and then a person's %s", (action) => {
    const world = moving();
    revoke(world);
    expectNoLease(world);
    world.person(action);
    expectNoLease(world);
    grant(world, 1e6, { serial: 2 });
    expectNoLease(world);
    world.person(action);
    world.until(() => world.command.holder === (action === "resume" ? "proposer" : "human"));
    revoke(world);
    expectNoLease(world);
  });

  it("ends a hold's own lease too, and a stop's reset and resume do not get round it", () => {
    const world = moving();
    world.person("hold");
    world.until(() => world.command.holder === "fallback");
    revoke(world);
    expectNoLease(world);
    world.stopInput = true;
    world.run(100);
    world.stopInput = false;
    for (const action of ["reset", "resume"]) {
      expectNoLease(world);
      world.person(action);
    }
    expectNoLease(world);
    expect(world.core.awaitsPerson).toBe(true);
  });

  it.each([{ bringup: "b2" }, { configGeneration: 4 }, { robotEpoch: 1 }])(
    "refuses a permit of %o",
    (other) => {
      const world = new World(cell, { supervision });
      grant(world, 1e6, other);
      expectNoLease(world);
      expect(world.reasons).toMatchObject([
        { code: "PERMIT_REFUSED", message: expect.stringContaining(Object.keys(other)[0]) },
      ]);
    },
  );
});
