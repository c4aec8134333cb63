import { expect } from "vitest";
import { stateOf } from "../../../src/testing/moves.ts";
import {
  acknowledge,
  ask,
  causedBy,
  crashProposer,
  enter,
  losePolicy,
  replyWith,
  startFollowing,
  wait,
} from "../causes.ts";
import { transitionsAnd } from "../play.ts";

const cardIn = (world) => world.core.bus.card;
const badReply = (world) => replyWith(world, () => Number.NaN);

const causes = {
  "link.ready": (world) => world.connect(),
  "link.lost": (world, { event, before }) => {
    if (before.matches("FEEDING")) startFollowing(world, cardIn(world));
    losePolicy(world, event.finding.code);
  },
  "handshake.overdue": wait,
  "queue.low": wait,
  "queue.dry": wait,
  "reply.overdue": wait,
  "card.entered": (world, { event }) => enter(world, event.card.name),
  "card.left": ask("hold"),
  "lease.granted proposer": acknowledge,
  "lease.revoked": ask("hold"),
  "chunk.admitted": (world) => replyWith(world, (seconds) => 0.1 * seconds ** 2),
  "chunk.refused NON_FINITE with no actions left": (world) => {
    world.tick();
    badReply(world);
  },
  "chunk.refused NON_FINITE with actions left": (world) => {
    startFollowing(world);
    badReply(world);
  },
  "policy.close": (world, { before }) => {
    if (before.matches("FEEDING")) causes["chunk.refused NON_FINITE with no actions left"](world);
    else if (before.matches("READY")) crashProposer(world);
    else enter(world, "drain");
  },
};

export const proposer = {
  chart: "proposer",
  goalsOf: transitionsAnd(
    ({ event, before }) => before.matches("FEEDING") && ["lease.revoked", "link.lost"].includes(event.type),
  ),
  ...causedBy(causes, ({ event, before }) => event.type !== "card.left" || before.context.card !== null),
  // Each of these takes the task to a hold.
  mustBeLast: ({ event, taken, after }) =>
    ["card.left", "policy.close", "lease.revoked"].includes(event.type) ||
    (after.matches("DEGRADED") && taken.length > 0 && after.context.card?.usesPolicy === true),
  finally(world, { label, before, after }) {
    const asked = world.requests.length;
    world.tick();
    const playing = world.command.chunkId !== null;
    if (label.startsWith("link.lost") && before.matches("FEEDING"))
      expect(playing).toBe(cardIn(world) === "drain");
    if (after.matches("DRAINING") || label.endsWith(" with actions left")) expect(playing).toBe(true);
    if (after.matches("DEGRADED") || label.endsWith(" no actions left")) expect(playing).toBe(false);
    if (!after.matches("FEEDING")) expect(world.requests).toHaveLength(asked);
    if (after.matches("FEEDING.asking")) expect(asked).toBe(stateOf(before) === "FEEDING.asking" ? 2 : 1);
  },
};
