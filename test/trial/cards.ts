import { applyOverrides } from "../../src/cell/data.ts";
import { sealCard } from "../../src/trial/card.ts";
import { ARM, follow, key, newCell, newKey, server, sign } from "./desk.ts";

export const trustedKeys = [key.pem];
export const { card } = await sign(newCell());
export const resealed = (change) => sealCard(applyOverrides(card.terms, change), key.privateKey);
export const [HOME] = follow.robot.home;

export const stranger = sealCard(card.terms, newKey().privateKey);
export const REFUSED = [
  ["altered", { trial: { card: applyOverrides(card, { terms: { bench: true } }) } }, /altered after/],
  ["expired", { trial: { card: resealed({ expires: "2020-01-01T00:00:00Z" }) } }, /expired at 2020/],
  ["signed by another key", { trial: { card: stranger } }, /not trusted/],
  ["for another cell", { cell: applyOverrides(follow, { world: { clearanceM: 0 } }) }, /differs in limits/],
  ["for another robot", { identity: { ...ARM, id: "arm-8" } }, /"arm-7", and this is "arm-8"/],
  ["for another calibration", { identity: { ...ARM, calibration: "c2" } }, /calibration "c1"/],
  ["for another checkpoint", { policy: server("B") }, /differs in checkpoint/],
];
