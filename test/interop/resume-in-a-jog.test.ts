import { expect, it } from "vitest";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { loadCell } from "../../src/index.ts";
import { collect, host, overrides, PERIOD_MS } from "../embedding/host.ts";

const CAP_MPS = 0.05;
const cards = [
  { name: "slow", holder: "proposer", toolSpeedMps: CAP_MPS, until: ["approved"] },
  { name: "fast", holder: "proposer", resumeAt: "slow", until: ["approved"] },
];

it("passes a slower card's cap after a resume in a jog only while it brakes, with no holder", async () => {
  const skills = { follow: { version: "1.0.0", prompt: "follow", cards } };
  const cell = await loadCell("follow", { overrides: { ...overrides, skills } });
  const { runtime, step } = await host({ cell });
  const commands = collect(runtime.commands$);
  await step(10);
  runtime.human.approve();
  await step(10);
  runtime.human.takeOver();
  await step(40);
  runtime.human.jog({ tool: [0, 0.3, 0, 0, 0, 0], forMs: 1000 });
  await step(30);
  runtime.human.resume();
  expect(await step(100)).toMatchObject({ card: "slow", holder: "proposer", stopping: false });

  const kinematics = new Kinematics(cell.model);
  const tools = commands.map(({ sent }) => {
    kinematics.update(sent);
    return [...kinematics.toolPosition];
  });
  const stepM = (at) => Math.hypot(...tools[at].map((along, axis) => along - tools[at - 1][axis]));
  const over = commands.filter(
    ({ card }, at) => at > 0 && card === "slow" && stepM(at) > (CAP_MPS * PERIOD_MS) / 1000,
  );
  expect(new Set(over.map(({ holder, stopping }) => `${holder} ${stopping}`))).toEqual(
    new Set(["NONE true"]),
  );
});
