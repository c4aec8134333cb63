import type { Story } from "reins";
import { holding, onFollow, onInsert, onlySkill, waistAt } from "./common.ts";

export const person: Story[] = [
  onFollow("hold-and-resume", "A hold keeps commanding the place where the stop ended.", {
    inputs: [
      { at: 0.7, do: "hold" },
      { at: 1.3, do: "resume" },
    ],
    expect: {
      outcome: "running",
      holders: ["proposer", "fallback", "proposer"],
      states: { fallback: ["HUMAN_RECOVERY", "VALIDATE", "RUNNING"] },
      spans: [
        { at: 1, forS: 0.3, holder: "fallback", commands: "still" },
        { at: 1.5, forS: 0.5, commands: "moving" },
      ],
    },
  }),
  onFollow("take-over-and-jog", "A person takes the arm at rest, jogs it and hands it back.", {
    inputs: [
      { at: 0.5, do: "takeOver" },
      { at: "DRIVING", do: "jogTool", velocity: [0, 0, 0.05, 0, 0, 0], forMs: 300 },
      { at: "DRIVING", afterS: 0.6, do: "handBack" },
    ],
    expect: {
      outcome: "running",
      holders: ["proposer", "human", "proposer"],
      spans: [
        { at: "DRIVING", afterS: 0.01, forS: 0.29, holder: "human", commands: "moving" },
        { at: "DRIVING", afterS: 0.4, forS: 0.2, commands: "still" },
      ],
    },
  }),
  onFollow("hand-back-far-away", "The policy goes on from wherever the person left the arm.", {
    inputs: [
      { at: 0.05, do: "takeOver" },
      { at: 0.1, do: "jogJoints", velocity: [1.5, 0, 0, 0, 0, 0], forMs: 800 },
      { at: 1.1, do: "handBack" },
    ],
    expect: { outcome: "running", without: ["STATE_DIVERGED"], spans: [{ at: 1.4, commands: "moving" }] },
  }),
  onFollow("jog-needs-the-lease", "A jog during a hold moves nothing.", {
    inputs: [
      { at: 0.05, do: "hold" },
      { at: 0.2, do: "jogJoints", velocity: [1, 0, 0, 0, 0, 0], forMs: 300 },
    ],
    durationS: 0.6,
    expect: { outcome: "held", cause: "HOLD_REQUESTED", spans: [{ at: 0, commands: "still" }] },
  }),
  onFollow("jog-into-the-table", "A person's jog passes feasibility like anyone's, and can leave again.", {
    overrides: { robot: { home: [0, 0.7, 0.3, 0, 0.57, 0] } },
    inputs: [
      { at: 0, do: "takeOver" },
      { at: 0.1, do: "jogTool", velocity: [0, 0, -0.3, 0, 0, 0], forMs: 700 },
      { at: 0.9, do: "jogTool", velocity: [0, 0, 0.1, 0, 0, 0], forMs: 400 },
    ],
    durationS: 1.5,
    expect: {
      outcome: "held",
      holders: ["human"],
      spans: [{ at: 0.1, forS: 0.7, binding: "COLLISION" }],
      toolEndsIn: { minM: [0.3, -0.01, 0.04], maxM: [0.34, 0.01, 0.06] },
    },
  }),
  onFollow("abort", "A person ends the task as failed.", {
    inputs: [{ at: 0.7, do: "abort" }],
    expect: { outcome: "failed", states: { task: ["HUMAN_RECOVERY", "ABORT"] } },
  }),
  onFollow("approval", "A card waits for a person's word.", {
    overrides: onlySkill({
      cards: [{ name: "ask", holder: "nobody", until: ["approved"] }, { name: "follow" }],
    }),
    inputs: [{ at: 0.3, do: "approve" }],
    durationS: 0.8,
    expect: { outcome: "running", holders: ["proposer"], spans: [{ at: 0, forS: 0.3, holder: "NONE" }] },
  }),
  onInsert("takeover-with-the-peg-in-hand", "The grip lasts through a takeover, and the task goes on.", {
    faults: ["takeover=0.5@3.2"],
    expect: {
      outcome: "succeeded",
      inserted: true,
      holders: ["task", "task", "task", "human", "task", "proposer", "contact", "task", "task"],
    },
  }),
  onInsert("hold-in-the-hole", "A hold half way in is resumed, and the insertion is finished.", {
    inputs: [
      { at: "INSERT", afterS: 0.3, do: "hold" },
      { at: "INSERT", afterS: 0.6, do: "resume" },
    ],
    expect: { outcome: "succeeded", inserted: true },
  }),
  onFollow("no-leftovers", "Neither 80 queued actions nor a reply in flight outlive a stop.", {
    overrides: {
      chunks: { maxObservationAgeMs: 2500, maxActionAgeMs: 6000 },
      policy: { replyTimeoutMs: 3000, standIn: { count: 100 } },
    },
    policy: {
      replies: [
        // A slow first reply raises the watermark, so that the second request goes out early.
        { request: 1, latencyMs: 2000 },
        { request: 2, latencyMs: 900 },
      ],
    },
    inputs: [
      { at: 2.7, do: "hold" },
      { at: 3, do: "resume" },
    ],
    durationS: 4,
    expect: {
      outcome: "running",
      messages: ["C1: about 80 actions were discarded"],
      chunks: [
        { chunkId: "C2", verdict: "rejected", reasons: ["OLD_QUEUE_EPOCH"], sent: false },
        { chunkId: "C3", verdict: "accepted", sent: true },
      ],
      spans: [{ at: 2.95, forS: 0.45, commands: "still" }],
    },
  }),
  onFollow("no-snap-back", "A person moves the arm from 0.2 to 0.8 rad, and nothing pulls it back.", {
    overrides: { robot: { home: waistAt(0.2) }, actions: { anchor: "observed" } },
    policy: { replies: [{ actions: holding([0, 0, 0, 0, 0, 0], 30) }] },
    inputs: [
      { at: 0.3, do: "takeOver" },
      { at: 0.4, do: "jogJoints", velocity: [0.617, 0, 0, 0, 0, 0], forMs: 1000 },
      { at: 1.6, do: "handBack" },
    ],
    durationS: 3,
    expect: {
      outcome: "running",
      holders: ["proposer", "human", "proposer"],
      endsAt: { q: waistAt(0.8), within: 0.001 },
    },
  }),
];
