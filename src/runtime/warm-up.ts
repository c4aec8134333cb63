import { type Cell, cellSchema } from "../../actors/cell/cell.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import type { Robot } from "../../actors/ports.ts";
import { envelopeOf } from "../policy/envelope.ts";
import { Session } from "./session.ts";

const TICKS = 6000;
const TICKS_PER_CHUNK = 100;

/**
 * Follows made-up chunks with a throwaway core, so that the JIT compiler does its work before the
 * robot's first tick and not during it.
 */
export function warmUp(real: Cell, kind: CommandKind): void {
  const { skills, actions } = cellSchema.pick({ skills: true, actions: true }).parse({});
  const cell: Cell = {
    ...real,
    robot: { ...real.robot, commands: [kind] },
    skills,
    actions,
    base: undefined,
    mission: undefined,
    chunks: {},
    cameras: {},
    policy: { ...real.policy, allow: undefined },
  };
  let q: readonly number[] = cell.robot.home;
  const write = (position: readonly number[]): void => {
    q = position;
  };
  const robot: Robot = {
    simulated: true,
    read: (atMs) => ({ q, atMs }),
    write,
    writeVelocity: (_, position) => write(position),
    writeTorque: (_, position) => write(position),
  };
  const session = new Session({ cell, robot, seed: 0, faults: [], clock: "virtual", policyLabel: "" });
  const identity = { checkpoint: "", configHash: "" };
  session.policy = {
    busy: null,
    handshake: () => session.deliver({ type: "policy.ready", identity }, 0),
    ask(request) {
      const sway = (action: number): number => 0.02 * Math.sin(request.t / 300 + action / 9);
      const reply = Array.from({ length: 20 }, (_, action) =>
        cell.robot.home.map((home) => home + sway(action)),
      );
      const dueMs = request.t + Math.min(100, TICKS_PER_CHUNK * session.clock.periodMs);
      session.deliver({ type: "chunk", envelope: envelopeOf(reply, request, identity).envelope }, dueMs);
    },
  };
  session.policy.handshake();
  for (let tick = 0; tick < TICKS; tick++) session.tick();
  session.core.close();
}
