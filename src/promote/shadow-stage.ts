import type { Cell } from "../../actors/cell/cell.ts";
import { brief } from "../../actors/numbers.ts";
import { asPolicy } from "../policy/policy.ts";
import { standIn } from "../policy/stand-in.ts";
import { framesAt } from "../remote/frames.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Summary } from "../runtime/summary.ts";
import type { CardComparison } from "../shadow/comparison.ts";
import { openToAll } from "../shadow/open-cell.ts";
import type { ShadowSummary } from "../shadow/shadow.ts";
import type { Check } from "../trial/promotion.ts";
import { counted, judged, MAX_RESCUED_SHARE, untested } from "./checks.ts";
import type { Dossier } from "./dossier.ts";
import { LentPolicy } from "./lent-policy.ts";
import { listen } from "./listen.ts";
import { rehearse } from "./rehearse.ts";

const LIVE_S = { quick: 3, full: 8 };
const STILL_EVERY_MS = 50;

/** The cell for any policy, whose cameras may show the same picture again and again. */
function withStills(cell: Cell): Cell {
  const cameras = Object.entries(cell.cameras).map(([name, camera]) => [
    name,
    { ...camera, noiseless: true },
  ]);
  return openToAll(cell, Object.fromEntries(cameras));
}

function showStills({ states$, pushFrame }: Runtime, { options: { frames = {} } }: Dossier): void {
  let dueMs = 0;
  states$.subscribe(({ t }) => {
    if (t < dueMs) return;
    dueMs = t + STILL_EVERY_MS;
    for (const [camera, frame] of Object.entries(frames))
      pushFrame(camera, { ...frame, atMs: performance.now() });
  });
}

function judgeCard(name: string, { card, candidate, distance }: CardComparison): Check {
  const { proposals, verdicts, rejections, budget, bentBy, largeBends } = candidate;
  const refusals = verdicts.rejected > 0 ? ` (${counted(rejections)})` : "";
  const facts = [
    `${proposals - verdicts.rejected} of ${proposals} chunks admitted${refusals}`,
    budget && `in ${brief(budget.neededMs)} ms of ${budget.limitMs} ms`,
    bentBy && `bent by at most ${brief(bentBy.max)}`,
    distance && `at most ${brief(distance.max)} from the policy that drove`,
  ];
  const holds = verdicts.rejected + largeBends <= MAX_RESCUED_SHARE * proposals && budget?.passed === true;
  return judged(`${name}, card ${card}`, holds, `${facts.filter(Boolean).join(", ")}.`);
}

function judgeShadow(name: string, summary: Summary): Check[] {
  const { cards, failures, firstFailure, problem } = summary.shadow as ShadowSummary;
  const answered = cards.filter(({ candidate }) => candidate.proposals > 0);
  const checks = [
    ...(firstFailure === null ? [] : [judged(name, false, `${counted(failures)}. ${firstFailure}`)]),
    ...(problem === null ? [] : [untested(name, problem)]),
    ...answered.map((card) => judgeCard(name, card)),
  ];
  const why = summary.cause ? ` ${summary.cause.message}` : "";
  return checks.length > 0
    ? checks
    : [untested(name, `The run made no observation for the candidate.${why}`)];
}

/** Behind the approved policy, or the stand-in, which drives the simulator. */
async function inSimulation(dossier: Dossier): Promise<Check[]> {
  const { approved } = dossier.options;
  const cell = withStills(dossier.cell);
  const { summary } = await rehearse(dossier, "shadow-simulated", {
    cell,
    policy: approved ? new LentPolicy(asPolicy(approved)).lendTimed() : standIn(cell, { seed: 1 }),
    shadow: dossier.candidate.lendTimed(),
    watch: (runtime) => showStills(runtime, dossier),
  });
  return judgeShadow(`behind ${approved ? "the approved policy" : "the stand-in"}`, summary);
}

async function onTheRobot(dossier: Dossier): Promise<Check[]> {
  const { cell, needsCameras, options } = dossier;
  const { robot, quick } = options;
  const feed = typeof robot === "string" && !options.cameras ? await framesAt(robot, cell) : null;
  const cameras = options.cameras ?? feed?.start;
  let stopCameras = (): void => feed?.close();
  const summary = await listen(dossier, "shadow-live", {
    cell: cameras ? cell : withStills(cell),
    shadow: dossier.candidate.lend(),
    forS: quick ? LIVE_S.quick : LIVE_S.full,
    watch(runtime) {
      if (cameras) stopCameras = cameras(runtime.pushFrame);
      else showStills(runtime, dossier);
    },
  }).finally(() => stopCameras());
  const stills = "The candidate saw still pictures. Export `cameras` from the robot's module.";
  return [
    ...judgeShadow("live", summary),
    ...(needsCameras && !cameras ? [untested("live pictures", stills)] : []),
  ];
}

/** The candidate sees live observations, and its verdicts are only recorded. */
export async function shadowStage(dossier: Dossier): Promise<Check[]> {
  const { robot, approved } = dossier.options;
  const simulated = approved || !robot ? await inSimulation(dossier) : [];
  const live = robot ? await onTheRobot(dossier) : [untested("live", "No robot was given. Add --robot URL.")];
  return [...simulated, ...live];
}
