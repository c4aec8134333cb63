import { expect, it } from "vitest";
import { Bus } from "../../actors/bus.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { Switchboard } from "../../actors/switchboard.ts";
import { chartsFor } from "../../machines/root.ts";
import { ROUTES } from "../../machines/routing.ts";
import { readyCell } from "./cells.ts";

const skill = resolveSkill(await readyCell("insert"));
const unrouted = Object.fromEntries(Object.keys(ROUTES).map((signal) => [signal, []]));

/** The transitions of one chart on its own, as `to: guard`. */
function moves(chart, events, maxRecoveries = 1) {
  const [bus, made] = [new Bus(), []];
  const charts = chartsFor(skill, { maxRecoveries, maxReplans: 1, mayRetreat: true });
  const board = new Switchboard({ charts, routes: unrouted }, bus, (_, error) => made.push(error));
  bus.transition$.subscribe(({ toPath, guard }) => made.push(`${toPath}: ${guard}`));
  for (const event of events) board.send({ chart, event });
  return made;
}

const granted = { type: "lease.granted", lease: { holder: "fallback" } };

it("names a guard with its parameter, and those of the eventless steps after it", () => {
  expect(moves("fallback", [{ type: "fault", reason: "TASK_FAILED" }, granted])).toEqual([
    "SAFE_HOLD.stopping: escalatesTo SAFE_HOLD",
    "SAFE_HOLD.awaitingPerson: fallbackHolds then needsPerson",
  ]);
  const lost = [{ type: "fault", reason: "POLICY_LOST" }, { type: "queue.drained" }, granted];
  expect(moves("fallback", lost, 0).slice(1)).toEqual([
    "DEGRADED.stopping: undefined",
    "SAFE_HOLD.awaitingPerson: fallbackHolds then recoveriesSpent",
  ]);
  expect(moves("fallback", lost).at(-1)).toBe("DEGRADED.recovering: fallbackHolds");
});

it("tells apart branches that share their states and event", () => {
  const lose = { type: "link.lost", finding: { code: "POLICY_LOST", message: "Gone." } };
  const enter = { type: "card.entered", card: { usesPolicy: true } };
  expect(moves("proposer", [{ type: "link.ready" }, lose]).at(-1)).toBe("DEGRADED: undefined");
  expect(moves("proposer", [{ type: "link.ready" }, enter, lose]).at(-1)).toBe("DEGRADED: cardNeedsPolicy");
});
