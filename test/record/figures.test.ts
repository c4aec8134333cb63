import { describe, expect, it } from "vitest";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import type { CommandPacket } from "../../actors/packets.ts";
import { CommandHash } from "../../src/record/command-hash.ts";
import { judgeBudget } from "../../src/record/figures/budget.ts";
import type { Spread } from "../../src/record/figures/distribution.ts";
import { type CardFigures, Figures } from "../../src/record/figures.ts";
import type { Message } from "../../src/record/reader.ts";
import { arrival, chunk, command, fallback, header, input, reason, state } from "./packets.ts";

function gather(messages: readonly Message[]): Figures {
  const figures = new Figures(resolveSkill(header.cell), 1000, [false, true]);
  for (const { topic, packet } of messages) figures.write(topic, packet);
  return figures;
}

const firstCard = (messages: readonly Message[]): CardFigures => gather(messages).summary().cards[0];
const always = (value: number): Spread => ({ count: 1, p50: value, p95: value, max: value });

describe("figures", () => {
  it("split time and missed deadlines by card", () => {
    const ticks = [command(0), command(1), command(3), command(5.5), command(6.5, { card: "place" })];
    expect(gather([...ticks, command(9, { card: "place" })]).summary()).toMatchObject({
      ticks: 6,
      timeMs: 9,
      cards: [
        { card: "reach", timeMs: 6.5, missedDeadlines: 1, budget: null },
        { card: "place", timeMs: 2.5, missedDeadlines: 1 },
      ],
    });
  });

  it("give percentiles to three figures and the exact maximum", () => {
    const { actionAgeMs, queueMs } = firstCard(Array.from({ length: 1000 }, (_, t) => command(t + 1)));
    expect(actionAgeMs).toMatchObject({ count: 1000, max: 1000 });
    expect(actionAgeMs?.p50).toBeCloseTo(500, 0);
    expect(actionAgeMs?.p95).toBeCloseTo(950, 0);
    expect(queueMs).toEqual({ ...always(400), count: 1000 });
  });

  it("count large projections, grippers aside", () => {
    const bent = (projected: number[], t: number): Message => command(t, { proposed: [0, 0], projected });
    const projections = [
      [0, 0.9],
      [0.01, 0],
      [-0.1, 0],
      [0, 0],
    ].map(bent);
    expect(firstCard([...projections, command(4, { proposed: null })])).toMatchObject({
      projectionDistance: { count: 4, p50: 0, max: 0.1 },
      largeProjectionShare: 0.25,
    });
  });

  it("count proposals, rejections and reasons", () => {
    const figures = gather([
      chunk(1),
      chunk(2, { verdict: "rejected", reasons: ["STALE_ACTION", "REORDERED"] }),
      chunk(3, { verdict: "rejected", reasons: ["STALE_ACTION"] }),
      reason(4, "QUEUE_DRY"),
      reason(5, "QUEUE_DRY"),
    ]);
    expect(figures.reasons).toEqual({ QUEUE_DRY: 2 });
    expect(figures.summary().cards[0]).toMatchObject({
      proposals: 3,
      verdicts: { accepted: 1, rejected: 2 },
      rejections: { STALE_ACTION: 2, REORDERED: 1 },
    });
  });

  it("time a fallback and a takeover, and count the recovery", () => {
    const figures = firstCard([
      command(0),
      input(1, { type: "human", request: { action: "takeover" } }),
      reason(1, "TAKEOVER", { eventT: 0.5 }),
      fallback(1, "RUNNING", "HUMAN_RECOVERY"),
      command(1, { holder: "NONE" }),
      reason(2, "POLICY_LOST"),
      command(2, { holder: "NONE" }),
      command(41, { holder: "human" }),
      command(42, { holder: "human" }),
      fallback(43, "HUMAN_RECOVERY", "VALIDATE"),
      fallback(44, "VALIDATE", "RUNNING"),
    ]);
    expect(figures).toMatchObject({
      fallbackLatencyMs: always(0.5),
      takeoverLatencyMs: always(40),
      recoveries: 1,
    });
  });

  it("measure force from the card's first wrench", () => {
    const pushed = [
      [1, 1, 1],
      [4, 5, 1],
      [2, 1, 1],
    ].map((force, t) => state(t, { wrench: [...force, t * 99, 0, 0] }));
    expect(firstCard([command(0), ...pushed])).toMatchObject({
      peakForceChangeN: 5,
      wrenchAgeMs: { max: 1 },
    });
    expect(firstCard([command(0), state(1, { wrench: null })]).peakForceChangeN).toBeNull();
  });
});

describe("the timing budget", () => {
  it("fails with no margin, even where the sum rounds below the limit", () => {
    const stagesOf = (times: number[]): Record<string, Spread> =>
      Object.fromEntries(times.map(always).entries());
    const stages = stagesOf([30, 10, 45, 12, 15, 8]);
    expect(judgeBudget(stages, null, 120)).toMatchObject({ neededMs: 120, marginMs: 0, passed: false });
    expect(judgeBudget(stages, null, 121)).toMatchObject({ marginMs: 1, passed: true });
    expect(judgeBudget(stages, always(130), 121)).toMatchObject({ marginMs: -9, passed: false });
    expect(judgeBudget(stagesOf([0.7, 0.1]), null, 0.8).passed).toBe(false);
  });

  it("follows a chunk from its observation to its first command", () => {
    const stamps = { observedAt: 2, clockUncertaintyMs: 2, requestedAt: 30, receivedAt: 97 };
    const { budget } = firstCard([
      arrival(112, { ...stamps, inferenceStartAt: 40, inferenceEndAt: 85 }),
      command(112, { chunkId: "C0" }),
      chunk(115),
      command(119, { chunkId: "C0" }),
      command(120),
      arrival(121),
      chunk(121, { verdict: "ignored" }),
      command(121),
    ]);
    const times = { sensing: 30, observationTransport: 10, inference: 45, actionTransport: 12, queue: 15 };
    const stages = Object.entries({ ...times, projection: 3, controller: 5 });
    expect(budget).toEqual({
      stages: Object.fromEntries(stages.map(([name, ms]) => [name, always(ms)])),
      whole: always(120),
      ...{ limitMs: 1000, neededMs: 120, marginMs: 880, passed: true },
    });
  });

  it("counts a chunk that came too late to be sent", () => {
    const { budget } = firstCard([arrival(1200), chunk(1200, { verdict: "rejected" })]);
    expect(budget).toMatchObject({ stages: { roundTrip: always(1200) }, marginMs: -200, passed: false });
  });
});

describe("the command hash", () => {
  function hashOf(changes: Partial<CommandPacket>, changedTick: number, peekAt = -1): string {
    const hash = new CommandHash();
    for (let t = 0; t < 500; t++) {
      hash.add(command(t, { sent: [0, 1, 2, 3, 4, 5, t], ...(t === changedTick ? changes : {}) }).packet);
      if (t === peekAt) hash.digest();
    }
    return hash.digest();
  }

  it.each([0, 227, 499])("changes with one bit, the holder, the epoch or the mode of tick %i", (t) => {
    const changes: Partial<CommandPacket>[] = [
      {},
      { sent: [-0, 1, 2, 3, 4, 5, t] },
      { holder: "task" },
      { epoch: 4 },
      { mode: "admittance" },
    ];
    expect(new Set(changes.map((change) => hashOf(change, t))).size).toBe(changes.length);
  });

  it("does not depend on time, nor on having been read", () => {
    expect(hashOf({ t: 9.5, eventT: 9.5, seq: 1 }, 9, 100)).toBe(hashOf({}, 9));
  });
});
