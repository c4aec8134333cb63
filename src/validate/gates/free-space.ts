import type { Params } from "../../campaign/make-kit.ts";
import type { Subject } from "../bench.ts";
import { scaledLaws, withoutHole } from "../changes.ts";
import { type Demands, type Gate, judgeRun, millimetres, type Played, SHOWN } from "../gate.ts";

/** The share of its bounds that the limited controller keeps: so small that they bind with nothing to push against. */
const LIMITED_SHARE = 0.001;
/** It must stay at a bound for this long. It may then lag or stop, if it does so safely. */
const LEAST_BOUND_MS = 100;
/** How much worse than position control the controller may track. */
const EXTRA_ERROR_M = 0.002;
const MAX_SATURATED_MS = 20;

/** The skill, ending where it would first enter CONTACT. Its success then says nothing of a hole. */
function upToContact(subject: Subject, stiff: boolean): Params {
  const { cell, skill } = subject;
  const end = skill.cards.findIndex(({ state }) => state === "CONTACT");
  const kept = cell.skills[skill.name].cards.slice(0, end);
  const isKept = (name: string): boolean => !skill.cards.slice(end).some((card) => card.name === name);
  const cards = kept.map((card) => ({
    ...card,
    ...(stiff ? { mode: "position" } : {}),
    ...(card.next && !isKept(card.next) ? { next: "done" } : {}),
    exits: card.exits.map((exit) => (isKept(exit.goto) ? exit : { ...exit, goto: "done" })),
    otherwise: isKept(card.otherwise) ? card.otherwise : "hold",
  }));
  return {
    ...withoutHole(subject),
    [`skills.${skill.name}.cards`]: cards,
    [`skills.${skill.name}.success`]: [],
  };
}

function describe({ contact }: Played): string {
  if (!contact) return "";
  return `Error up to ${millimetres(contact.peakErrorM)}, saturated for ${contact.saturatedMs} ms.`;
}

export const freeSpaceGate: Gate = {
  title: "Free space",
  plan(setting) {
    const [stiff, yielding] = [upToContact(setting, true), upToContact(setting, false)];
    const bounds = scaledLaws(setting, /^max/, LIMITED_SHARE);
    const limited = { ...yielding, ...bounds };
    // Stiff position control has no bounds of its own.
    const leastBoundMs = Object.keys(bounds).length > 0 ? LEAST_BOUND_MS : 0;
    return {
      runs: Object.entries({ off: stiff, on: yielding, limited }).map(([name, params]) => ({
        name: `controller-${name}`,
        params,
        ...SHOWN,
      })),
      judge(played) {
        const boundM = (played[0].contact?.peakErrorM ?? 0) + EXTRA_ERROR_M;
        const findings = played.map((run) => {
          const mustTrack = run !== played[2];
          const demands: Demands = ({ touch, peakErrorM, saturatedMs }) => [
            mustTrack && !run.success && "It did not reach the end of its approach.",
            touch !== null && "It confirmed a touch in free space.",
            mustTrack && peakErrorM > boundM && `The error may be ${millimetres(boundM)}.`,
            mustTrack && saturatedMs > MAX_SATURATED_MS && `It may saturate for ${MAX_SATURATED_MS} ms.`,
            !mustTrack &&
              saturatedMs < leastBoundMs &&
              `Its bounds must bind for ${leastBoundMs} ms, or it shows nothing.`,
          ];
          return judgeRun(run.name.replace("-", " "), run, setting, demands, describe(run));
        });
        const series = played.map(({ name, contact }) => ({
          name,
          x: contact?.curves?.tS ?? [],
          y: contact?.curves?.errorMm ?? [],
        }));
        return {
          findings,
          plots: [{ title: "Tracking error (mm)", xLabel: "s", series, limit: 1000 * boundM }],
        };
      },
    };
  },
};
