import { expect, test } from "vitest";
import { findStory } from "../../dist/src/index.js";
import { play } from "./play.ts";
import { brokenPromises } from "./promises.ts";

// What some stories show beyond what their `expect` can say.

const distance = (a: number[], b: number[]) => Math.hypot(...a.map((along, axis) => along - b[axis]));

test("the C41 trace keeps the reference's times and epochs", async () => {
  const { requests, transitions, chunks, commands } = await play("c41");
  const asked = requests[1];
  const after = ({ t }) => t - asked.eventT;
  expect(asked).toMatchObject({ phase: "PRE_CONTACT", mode: "admittance", epoch: 7, actionRateHz: 100 });
  expect(commands[asked.cycle]).toMatchObject({ chunkId: "C40", epoch: 7 });
  expect(after(transitions.find(({ to }) => to === "CONTACT_CONFIRMED"))).toBe(80);
  expect(after(transitions.find(({ to }) => to === "CONTACT"))).toBe(80);
  expect(after(commands.findLast(({ chunkId }) => chunkId !== null))).toBe(79);
  const c41 = chunks.find(({ chunkId }) => chunkId === "C41");
  expect(after(c41)).toBe(103);
  expect(c41.findings.find(({ code }) => code === "OLD_QUEUE_EPOCH")).toMatchObject({ value: 7, bound: 8 });
  expect(commands[c41.cycle]).toMatchObject({ holder: "contact", epoch: 8, mode: "admittance" });
});

test("a touch that is over again by the time C41 comes still counts as divergence", async () => {
  const story = await findStory("c41");
  Object.assign(story.overrides.skills.story.cards.at(-1), { holder: "proposer", insertion: undefined });
  story.policy.replies.at(-1).latencyMs = 140;
  story.policy.replies.push({ card: "press", latencyMs: 100 });
  const { chunks, transitions } = await play(story);
  const c41 = chunks.find(({ chunkId }) => chunkId === "C41");
  expect(transitions.findLast(({ machine, t }) => machine === "contact" && t <= c41.t).to).toBe("APPROACH");
  expect(c41.reasons).toContain("STATE_DIVERGED");
});

test.each(["stale-wrench", "controller-crash"])("%s retreats along the way in", async (name) => {
  // With the hole where it should be, the way in has no sliding, which a retreat leaves out.
  const overrides = { simulation: { holeErrorM: 0, holeErrorRad: 0 } };
  const { commands, states } = await play({ ...(await findStory(name)), overrides });
  const toolsOf = (wanted) => commands.filter(wanted).map(({ cycle }) => states[cycle].tool);
  const wayIn = toolsOf(({ mode }) => mode === "admittance");
  const wayOut = toolsOf(({ holder }) => holder === "fallback");
  expect(wayOut.at(-1)[2] - wayOut[0][2]).toBeGreaterThan(0.02);
  const strayed = wayOut.filter((tool) => !wayIn.some((passed) => distance(tool, passed) < 0.001));
  expect(strayed).toEqual([]);
});

test("a retreat from the chamfer does not scrape its way out", async () => {
  const { commands, states } = await play("controller-crash");
  const forcesN = (holder) =>
    commands
      .filter((command) => command.holder === holder)
      .map(({ cycle }) => Math.hypot(...states[cycle].trueWrench.slice(0, 3)));
  expect(Math.max(...forcesN("fallback"))).toBeLessThan(Math.max(...forcesN("contact")));
  expect(forcesN("fallback").at(-1)).toBeLessThan(1);
});

test("the retreat from a stuck part stops at the force limit", async () => {
  const { states, cell, summary } = await play("object-stuck");
  const peakN = Math.max(...states.map(({ trueWrench }) => Math.hypot(...trueWrench.slice(0, 3))));
  expect(summary.reasons.RETREAT_BLOCKED).toBe(1);
  expect(peakN).toBeLessThan(1.25 * cell.contact.maxForceN);
});

test("after a restart, motion comes only from an observation taken since", async () => {
  const [hold, resume] = (await findStory("no-leftovers")).inputs.map(({ at }) => 1000 * at);
  const { commands, requests, chunks } = await play("no-leftovers");
  expect(requests[1].t).toBeLessThan(hold);
  expect(chunks[1].t).toBeGreaterThan(resume);
  const later = commands.filter(({ t, chunkId }) => t >= hold && chunkId !== null);
  expect(Math.min(...later.map(({ observedAt }) => observedAt))).toBeGreaterThanOrEqual(resume);
  expect(later.length).toBeGreaterThan(0);
});

test("after a person has moved the arm, no command pulls it back", async () => {
  const { commands } = await play("no-snap-back");
  const resumed = commands.filter(({ epoch, chunkId }) => epoch === 3 && chunkId !== null);
  expect(resumed.length).toBeGreaterThan(1000);
  expect(Math.max(...resumed.map(({ sent }) => Math.abs(sent[0] - 0.8)))).toBeLessThan(0.001);
});

test("after a slow first reply, chunks skip what was played and the estimate settles", async () => {
  const { chunks, requests, commands } = await play("slow-first-reply");
  // 300 ms is nine actions. In the first wait the arm is starting from rest, and finishes only eight.
  expect(chunks.slice(0, 6).map(({ skippedActions }) => skippedActions)).toEqual([0, 8, 9, 9, 9, 9]);
  // The queue is topped up at 1.25 times the estimate plus 300 ms.
  const estimateMs = (commands[requests[4].cycle].queueMs - 300) / 1.25;
  expect(Math.round((estimateMs * 30) / 1000)).toBe(9);
});

test("a constraint that bends a path is logged on the commands that it bent", async () => {
  const { commands } = await play("table-bends");
  expect(commands.some(({ binding, stopping }) => binding === "COLLISION" && !stopping)).toBe(true);
});

test("a speed cap is logged only where it binds", async () => {
  const { commands } = await play("speed-cap-joint-chunks");
  expect(commands[150]).toMatchObject({ chunkId: "C1", binding: null });
  expect(commands[600]).toMatchObject({ chunkId: "C1", binding: "TOOL_SPEED_LIMIT" });
});

test("after a refusal in motion, what was sent keeps its limits to the end", async () => {
  const { cell, commands } = await play("controller-reject");
  expect(brokenPromises(cell, commands)).toEqual([]);
});
