import type { Skill } from "../../actors/cell/resolve-skill.ts";
import { contactCard, reachableFallbacks } from "../trial/fallbacks.ts";
import type { Check } from "../trial/promotion.ts";
import { auditCheck } from "./audit-check.ts";
import { judged, untested } from "./checks.ts";
import type { Dossier } from "./dossier.ts";
import { describeEnd, judgeRun } from "./judge-run.ts";
import { outOfReach } from "./out-of-reach.ts";
import { castOf, type Rehearsal, rehearse, type Script } from "./rehearse.ts";
import { FALLBACKS, type Scenario, scenariosFor } from "./scenarios.ts";

/** How long after the policy's first chunk a fault begins, and how long the run then goes on. */
const FAULT_AFTER_S = 0.2;
const AFTERMATH_S = 4;

function during(faults: readonly string[], atS: number): Pick<Script, "faults" | "durationS"> {
  return { faults: faults.map((fault) => `${fault}@${atS.toFixed(3)}`), durationS: atS + AFTERMATH_S };
}

/** Null if the faults left no trace: no reason came that the run without them lacks. */
async function play(dossier: Dossier, name: string, folder: string, script: Script): Promise<Check | null> {
  const run = await rehearse(dossier, folder, script);
  const audited = await auditCheck(name, run.folder);
  const { outcome, reasons } = run.summary;
  const plain = dossier.plainRun?.summary.reasons ?? {};
  const met = Object.keys(reasons).filter((code) => !(code in plain));
  if (audited.status !== "passed") return audited;
  return met.length > 0
    ? judged(name, true, `Every promise held. Ended ${outcome}, after ${met.join(", ")}.`)
    : null;
}

/** A short card may ask only once, so a fault that came too late for it is tried again from the start. */
async function playScenario(dossier: Dossier, { name, faults }: Scenario, atS: number): Promise<Check> {
  const folder = `fault-${name.toLowerCase().replace(/\W+/g, "-")}`;
  const timed = during(faults, atS);
  return (
    (await play(dossier, name, folder, { ...castOf(dossier), ...timed })) ??
    (await play(dossier, name, `${folder}-early`, { ...castOf(dossier), ...timed, faults })) ??
    untested(name, `${faults.join(", ")} never came into play.`)
  );
}

/** What calls for a fallback. */
function provocation(dossier: Dossier, fallback: Skill["fallbacks"][number], atS: number): Script {
  const cast = castOf(dossier);
  if (fallback === "resume") return { ...cast, ...during(["disconnect=0.3"], atS) };
  if (fallback === "replan") return { ...cast, ...outOfReach(cast, dossier.skill), ...during([], atS) };
  return { ...cast, faults: [`stale-wrench@${contactCard(dossier.skill)?.name}`] };
}

async function tryFallbacks(dossier: Dossier, atS: number): Promise<Check[]> {
  const checks: Check[] = [];
  for (const fallback of reachableFallbacks(dossier.skill)) {
    const script = provocation(dossier, fallback, atS);
    const name = `fallback ${fallback}`;
    const { shown, isIn } = FALLBACKS[fallback];
    const run = await rehearse(dossier, `fallback-${fallback}`, script);
    const audited = await auditCheck(name, run.folder);
    const missing = `No run showed ${shown}. ${describeEnd(run.summary)} To deploy without it, take ${fallback} out of the skill's \`fallbacks\`.`;
    const seen = isIn(run.transitions) ? judged(name, true, `Exercised: ${shown}.`) : untested(name, missing);
    checks.push({ ...(audited.status === "passed" ? seen : audited), fallback });
  }
  return checks;
}

/** Simulation with faults, alone and combined. Every run is audited. */
export async function faultsStage(dossier: Dossier): Promise<Check[]> {
  const { skill, needsCameras, options } = dossier;
  const plainRun = dossier.plainRun as Rehearsal;
  const why = "A camera policy cannot run in the simulator, so the faults are tried with the stand-in.";
  const checks = needsCameras ? [untested("the candidate itself", why)] : judgeRun(plainRun.summary, skill);
  if (checks.some(({ status }) => status === "failed")) return checks;
  const atS = (plainRun.drivenAtS ?? 0) + FAULT_AFTER_S;
  for (const scenario of scenariosFor(skill)) {
    if (scenario.quick || !options.quick) checks.push(await playScenario(dossier, scenario, atS));
  }
  return [...checks, ...(await tryFallbacks(dossier, atS))];
}
