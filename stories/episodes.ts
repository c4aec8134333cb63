import type { Story } from "reins";
import { HOME, onFollow, onInsert, waistAt } from "./common.ts";

const AT_100_HZ = { rateHz: 100 };

export const episodes: Story[] = [
  onFollow("episodes-with-verdicts", "A person judges two episodes, and the arm is then parked.", {
    overrides: { robot: { ...AT_100_HZ, rest: waistAt(0.3) } },
    episodes: 2,
    inputs: [
      { at: 0.8, do: "verdict", verdict: "failure" },
      { at: 2.5, do: "verdict", verdict: "success" },
    ],
    durationS: 6,
    expect: {
      outcome: "running",
      verdicts: ["failure", "success"],
      endsAt: { q: waistAt(0.3), within: 0.01 },
    },
  }),
  onFollow(
    "no-leftovers-between-episodes",
    "Neither queued actions nor a late reply open the next episode.",
    {
      overrides: {
        robot: AT_100_HZ,
        episodes: { timeLimitS: 2.7 },
        chunks: { maxObservationAgeMs: 2500, maxActionAgeMs: 6000 },
        policy: { replyTimeoutMs: 3000, standIn: { count: 100 } },
      },
      episodes: 2,
      policy: {
        replies: [
          // A slow first reply raises the watermark, so that the second request goes out early.
          { request: 1, latencyMs: 2000 },
          { request: 2, latencyMs: 2000 },
        ],
      },
      durationS: 10,
      expect: {
        outcome: "running",
        verdicts: ["unknown", "unknown"],
        messages: ["C1: about 80 actions were discarded"],
        chunks: [
          { chunkId: "C2", verdict: "rejected", reasons: ["OLD_QUEUE_EPOCH"], sent: false },
          { chunkId: "C3", verdict: "accepted", sent: true },
        ],
        endsAt: { q: HOME, within: 0.01 },
      },
    },
  ),
  onInsert("episode-ends-in-the-hole", "A verdict half way in waits until the skill has let go and left.", {
    episodes: 1,
    inputs: [{ at: "INSERT", afterS: 0.3, do: "verdict", verdict: "failure" }],
    expect: {
      outcome: "running",
      verdicts: ["failure"],
      inserted: true,
      states: { task: ["CONTACT", "VERIFY", "RETREAT", "episode-done", "episode-park"] },
    },
  }),
];
