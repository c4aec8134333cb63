import { type Cell, type Extension, loadCell, type Observation, type Robot } from "reins";
import { type Case, policyCases, robotCases, taskCases } from "reins/testing";
import { describe, expect, test } from "vitest";

// What is under test: a skill with its guards, a driver and a policy.

const extension: Extension = {
  name: "turn-table",
  version: "1.0.0",
  guards: {
    doorShut: () => true,
    facesLeft: ({ state }) => state.q[0] > 0.75,
  },
  skills: {
    turn: {
      version: "1.0.0",
      preconditions: ["doorShut"],
      cards: [
        { name: "turn", while: ["doorShut"], until: ["facesLeft"], timeoutS: 3 },
        { name: "return", state: "RETREAT", holder: "task", moves: [{ to: "home" }] },
      ],
    },
  },
};

class Driver implements Robot {
  readonly simulated = true;
  stopPressed = false;

  constructor(private q: readonly number[]) {}

  read(nowMs: number) {
    return { q: this.q, atMs: nowMs, stop: this.stopPressed };
  }

  write(position: readonly number[]) {
    this.q = this.q.map((now, joint) => now + 0.5 * (position[joint] - now));
  }
}

const robot = (cell: Cell) => new Driver(cell.robot.home);
const policy = () => turnLeft;
const turnLeft = async ({ q }: Observation) =>
  Array.from({ length: 30 }, (_, action) => q.with(0, q[0] + 0.01 * (action + 1)));

const cell = await loadCell("follow", { extension, overrides: { robot: { rateHz: 100 } } });

// The tests.

function register(cases: readonly Case[]): void {
  for (const { name, skip, run } of cases) test.skipIf(skip)(name, run);
}

describe("the driver", async () => {
  const setStop = (driver: Driver, on: boolean) => Object.assign(driver, { stopPressed: on });
  register(await robotCases({ cell, robot, setStop }));
});

describe("the policy", () => register(policyCases({ cell, policy })));

describe("the skill", () => {
  const { cases } = taskCases({
    cell,
    robot,
    policy,
    states: {
      turn: ({ state }) => expect(state.tool[2]).toBeGreaterThan(0.1),
      return: ({ command }) => expect(command.chunkId).toBeNull(),
    },
  });
  register(cases);
});
