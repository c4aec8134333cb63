import { expect, it } from "vitest";
import { describeCard } from "../../machines/task-descriptions.ts";
import { cardOf } from "./plans.ts";

const exits = [{ when: ["early"] }, { when: ["middle"] }, { when: ["near", "still"] }];

it.each([
  [{}, "The task moves the arm in position mode."],
  [{ holder: null }, "Nobody has the lease."],
  [{ holder: "human", resource: "base" }, "A person moves the base."],
  [{ holder: "fallback", exits }, "Fallback moves the arm in position mode. It waits for near, still."],
  [{ holder: "proposer", usesPolicy: true }, "The policy moves the arm in position mode."],
  [
    { holder: "contact", mode: "force", usesPolicy: true },
    "The contact controller moves the arm in force mode. The policy is asked for a pose.",
  ],
])("describes a card with %j", (fields, words) => expect(describeCard(cardOf("card", fields))).toBe(words));
