import type { Cell } from "../../actors/cell/cell.ts";
import { brief } from "../../actors/numbers.ts";
import type { StatePacket } from "../../actors/packets.ts";
import { straysIn } from "../check/robot/check-robot.ts";
import { LEAST_SHARE_OF_RATE } from "../check/robot/sample.ts";
import type { Check } from "../trial/promotion.ts";
import { judged, untested } from "./checks.ts";
import type { Dossier } from "./dossier.ts";
import { listen } from "./listen.ts";

const LISTEN_S = { quick: 1.5, full: 3 };

type States = readonly StatePacket[];

function freshness(name: string, agesMs: readonly number[], limitMs: number): Check {
  const worstMs = Math.max(...agesMs.map(Math.abs));
  const detail = Number.isFinite(worstMs)
    ? `Stamps were at most ${brief(worstMs)} ms from the tick, the limit is ${limitMs} ms.`
    : "It is missing from some readings.";
  return judged(name, worstMs <= limitMs, detail);
}

function range(cell: Cell, states: States): Check {
  const strays = straysIn(
    cell,
    states.map(({ q }) => q),
  );
  const fault = `${strays.join(" ")} Check the driver's units, signs and joint order.`;
  return judged("in range", strays.length === 0, strays.length > 0 ? fault : "Every joint is in its range.");
}

function rate({ robot }: Cell, states: States, spanS: number): Check {
  const rateHz = (new Set(states.map(({ eventT }) => eventT)).size - 1) / spanS;
  const detail = `${brief(rateHz)} new readings a second, and robot.rateHz is ${robot.rateHz}.`;
  return judged("at its rate", rateHz >= LEAST_SHARE_OF_RATE * robot.rateHz, detail);
}

/** `states` begin with the first valid one. */
function judgeFeedback(cell: Cell, states: States): Check[] {
  const valid = states.filter((state) => state.valid);
  const { maxStateAgeMs, hasWrench } = cell.robot;
  const stateAges = valid.map(({ t, eventT }) => t - eventT);
  const wrenchAges = valid.map(({ t, wrench, wrenchT }) => (wrench ? t - wrenchT : Infinity));
  const whole = `${valid.length} of ${states.length} readings had ${cell.limits.joints.length} finite numbers.`;
  return [
    judged("finite", valid.length === states.length, whole),
    freshness("fresh", stateAges, maxStateAgeMs),
    range(cell, valid),
    rate(cell, valid, (states[states.length - 1].t - states[0].t) / 1000),
    ...(hasWrench ? [freshness("wrench", wrenchAges, cell.contact?.wrench.maxAgeMs ?? maxStateAgeMs)] : []),
  ];
}

/** The real controller's messages and feedback, without motion. */
export async function controllerStage(dossier: Dossier): Promise<Check[]> {
  const { cell, options } = dossier;
  if (!options.robot) return [untested("feedback", "No robot was given. Add --robot URL.")];
  const states: StatePacket[] = [];
  let cause: string | undefined;
  await listen(dossier, "controller", {
    cell,
    forS: options.quick ? LISTEN_S.quick : LISTEN_S.full,
    watch({ states$, reasons$ }) {
      states$.subscribe((state) => (state.valid || states.length > 0) && states.push(state));
      reasons$.subscribe(({ code, message }) => {
        if (code !== "RECEIVE_ONLY") cause ??= message;
      });
    },
  });
  if (states.length < 2) return [judged("feedback", false, cause ?? "The robot never gave a valid state.")];
  const { robot } = dossier;
  const named = robot
    ? judged("identity", true, `${robot.id}, calibration ${robot.calibration}, driver ${robot.driver}.`)
    : untested("identity", "The robot has no `identity`, and a trial card must name one.");
  return [...judgeFeedback(cell, states), named];
}
