import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { filter, firstValueFrom } from "rxjs";
import { afterAll, expect, it } from "vitest";
import { createWorkerRuntime, InputError, loadCell, standIn } from "../../dist/src/index.js";

const cell = await loadCell("follow");
const scratch = mkdtempSync(join(tmpdir(), "reins-worker-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function moduleOf(name: string, source: string) {
  writeFileSync(join(scratch, name), source);
  return join(scratch, name);
}

it("keeps commanding while the host blocks for longer than the lease lives", async () => {
  const runtime = await createWorkerRuntime({ cell, policy: standIn(cell) });
  const cycles: number[] = [];
  runtime.commands$.subscribe(({ cycle, chunkId }) => {
    cycles.push(cycle);
    if (chunkId === "C1" && cycle % 500 === 0) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1.2 * cell.robot.leaseTtlMs);
    }
  });
  const { outcome, figures } = await runtime.run({ durationS: 1.5 });
  expect(outcome).toBe("running");
  expect(cycles).toEqual(Array.from({ length: figures.ticks }, (_, cycle) => cycle));
});

it("takes a person's requests, and shows the charts", async () => {
  const runtime = await createWorkerRuntime({ cell, policy: standIn(cell) });
  const until = (holds) => firstValueFrom(runtime.commands$.pipe(filter(holds)));
  const ended = runtime.run({ attended: true });
  runtime.human.takeOver();
  const { sent } = await until(({ holder }) => holder === "human");
  expect(runtime.actors.human.getSnapshot().value).toBe("DRIVING");
  runtime.human.jog({ joints: [0.5, 0, 0, 0, 0, 0], forMs: 1000 });
  await until((command) => command.sent[0] > sent[0] + 0.05);
  runtime.human.handBack();
  await until(({ holder }) => holder === "proposer");
  expect((await runtime.close()).reasons).toMatchObject({ TAKEOVER: 1, INTERRUPTED: 1 });
  expect((await ended).outcome).toBe("held");
});

it("never writes to a robot that does not declare itself simulated", async () => {
  const module = moduleOf(
    "hardware.mjs",
    "export const robot = ({ robot }) => ({ read: (atMs) => ({ q: robot.home, atMs }), write: () => process.exit(1) });",
  );
  const runtime = await createWorkerRuntime({ cell, policy: standIn(cell), module });
  expect(await runtime.run({ durationS: 0.2 })).toMatchObject({
    outcome: "held",
    reasons: { RECEIVE_ONLY: 1 },
  });
});

it("passes on what went wrong in the thread", async () => {
  const create = (options) => createWorkerRuntime({ cell, policy: standIn(cell), ...options });
  await expect(create({ faults: ["nope"] })).rejects.toThrow(InputError);
  await expect(create({ module: moduleOf("empty.mjs", "") })).rejects.toThrow(/exports neither/);
  const module = moduleOf("broken.mjs", "export const robot = () => { throw new Error('no port'); };");
  await expect(create({ module })).rejects.toThrow("no port");
});

it("stops the robot and keeps the summary when a driver throws from a timer and from close", async () => {
  const module = moduleOf(
    "timer.mjs",
    `export function robot({ robot: { home } }) {
      let q = home;
      const write = (position, nowMs) => {
        q = position;
        if (nowMs > 600) setImmediate(() => { throw new Error("cable"); });
      };
      return { simulated: true, read: (atMs) => ({ q, atMs }), write, close() { throw new Error("stuck"); } };
    }`,
  );
  const runtime = await createWorkerRuntime({ cell, policy: standIn(cell), module });
  const errors: unknown[] = [];
  runtime.errors$.subscribe((error) => errors.push(error));
  expect(await runtime.run({ durationS: 5 })).toMatchObject({
    outcome: "failed",
    cause: { code: "DRIVER_FAILED" },
  });
  expect(errors).toMatchObject([{ message: "stuck" }]);
});
