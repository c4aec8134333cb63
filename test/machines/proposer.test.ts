import { describe, expect } from "vitest";
import { proposerChart } from "../../machines/proposer.ts";
import { answers, faultOf, granted, STAYS } from "./table.ts";

const card = (fields) => ({
  type: "card.entered",
  card: { holder: "proposer", usesPolicy: true, drains: true, ...fields },
});
const [loss, timeout, stale, unsure] = [
  "POLICY_LOST",
  "POLICY_TIMEOUT",
  "STALE_ACTION",
  "LOW_CONFIDENCE",
].map((code) => ({ code, message: code }));
const unconnected = faultOf({ code: "POLICY_LOST", message: expect.any(String) });
const notice = (finding) => ({ type: "notice", finding });
const refused = (finding, actionsRemain) => ({ type: "chunk.refused", finding, actionsRemain });
const events = {
  ...{ card: card(), purging: card({ drains: false }), planned: card({ usesPolicy: false }) },
  ...{ lease: granted({ holder: "proposer" }), otherLease: granted({ holder: "fallback" }) },
  ...{ lost: { type: "link.lost", finding: loss }, silent: { type: "link.lost", finding: timeout } },
  ...{ badChunk: refused(stale, true), lastChunk: refused(stale, false), unsureChunk: refused(unsure, true) },
};
const degraded = (fault) => ({
  "link.ready": ["READY", "policy.restored"],
  "handshake.overdue": [STAYS, "policy.handshake"],
  "policy.close": [STAYS, "queue.drained"],
  card: [STAYS, fault],
  purging: [STAYS, fault],
  silent: [STAYS, notice(timeout)],
});
const closing = { "policy.close": ["DEGRADED", "policy.down", "queue.drained"] };
const unneeded = { ...closing, lost: ["DEGRADED", "policy.down"], silent: ["DEGRADED", "policy.down"] };
const losing = (state) => ({
  lost: [state, "policy.down", faultOf(loss)],
  silent: [state, "policy.down", faultOf(timeout)],
});
const feeding = (onLoss) => ({
  ...closing,
  ...losing(onLoss),
  "lease.revoked": "READY",
  "chunk.admitted": "FEEDING.stocked",
  badChunk: ["FEEDING.stocked", notice(stale)],
  lastChunk: ["FEEDING.stocked", faultOf(stale)],
  unsureChunk: ["FEEDING.stocked", faultOf(unsure)],
});
const asks = ["FEEDING.asking", "policy.ask"];
const drained = ["DEGRADED", "queue.drained"];
const fed = ["link.ready", "card", "lease"];
const neverLost = { ...degraded(unconnected), lost: [STAYS, notice(loss)] };

describe("admission is open only under the lease of a card that uses a connected policy", () => {
  answers(proposerChart, {
    events,
    rows: {
      DEGRADED: [[], neverLost],
      "DEGRADED by a loss, which is told once": [["lost"], degraded(faultOf(loss))],
      "DEGRADED by a loss while idle": [["link.ready", "lost"], degraded(faultOf(loss))],
      "DEGRADED by a loss before the lease": [["link.ready", "card", "lost"], degraded(faultOf(loss))],
      "DEGRADED by a loss that purged": [["link.ready", "purging", "lease", "lost"], degraded(faultOf(loss))],
      "DEGRADED by a loss that drained": [[...fed, "lost", "queue.dry"], degraded(faultOf(loss))],
      "DEGRADED by fallback, with an old loss forgotten": [["lost", "link.ready", "policy.close"], neverLost],
      READY: [["link.ready"], unneeded],
      "READY on a planned card": [["link.ready", "planned"], unneeded],
      "READY after a card": [["link.ready", "card", "card.left"], unneeded],
      "READY on a card entered before the handshake": [
        ["card", "link.ready"],
        { ...closing, ...losing("DEGRADED"), lease: "FEEDING.stocked" },
      ],
      "FEEDING.stocked": [fed, { ...feeding("DRAINING"), "queue.low": asks }],
      "FEEDING.stocked on a card that purges": [
        ["link.ready", "purging", "lease"],
        { ...feeding("DEGRADED"), "queue.low": asks },
      ],
      "FEEDING.stocked when the card is left": [
        [...fed, "card.left"],
        { ...feeding("DEGRADED"), "queue.low": asks },
      ],
      "FEEDING.asking": [[...fed, "queue.low"], { ...feeding("DRAINING"), "reply.overdue": asks }],
      DRAINING: [[...fed, "lost"], { "queue.dry": drained, "lease.revoked": drained }],
    },
  });
});
