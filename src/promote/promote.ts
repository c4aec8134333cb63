import { mkdir, mkdtemp, readdir } from "node:fs/promises";
import { join } from "node:path";
import { checkRobot, picturesAt } from "../check/robot/check-robot.ts";
import { InputError, messageOf } from "../errors.ts";
import { asPolicy } from "../policy/policy.ts";
import { openRecord } from "../record/reader.ts";
import { checkExtension, checkKeys, checkOptions } from "../runtime/options.ts";
import { release } from "../runtime/release.ts";
import {
  besideCell,
  type Check,
  type Promotion,
  STAGES,
  type Stage,
  type StageName,
  stageOf,
  writePromotion,
} from "../trial/promotion.ts";
import { chartsStage } from "./charts-stage.ts";
import { judged, untested } from "./checks.ts";
import { controllerStage } from "./controller-stage.ts";
import { Dossier } from "./dossier.ts";
import { faultsStage } from "./faults-stage.ts";
import type { PromoteOptions } from "./options.ts";
import { replayStage } from "./replay-stage.ts";
import { droppedByQuick } from "./scenarios.ts";
import { schemasStage } from "./schemas-stage.ts";
import { shadowStage } from "./shadow-stage.ts";
import { trialStage } from "./trial-stage.ts";

export interface PromoteResult {
  /** The stage that failed, if one did. The others may still be untested. */
  readonly failed: StageName | null;
  readonly promotion: Promotion;
  /** Where the promotion was written, and the folder of its evidence. */
  readonly file: string;
  readonly evidence: string;
}

const RUN_STAGE: Record<StageName, (dossier: Dossier) => Promise<Check[]>> = {
  schemas: schemasStage,
  charts: chartsStage,
  replay: replayStage,
  faults: faultsStage,
  controller: controllerStage,
  shadow: shadowStage,
  trial: trialStage,
};

const KEYS: readonly (keyof PromoteOptions)[] = [
  ...(["cell", "policy", "approved", "robot", "cameras", "frames"] as const),
  ...(["skill", "extension", "trial", "quick", "out", "onStage"] as const),
];

function checkPromoteOptions(options: PromoteOptions): void {
  const { cell, skill, policy = () => [], approved, robot, cameras } = options;
  checkKeys(options, KEYS);
  checkOptions({ cell, skill, policy }, []);
  if (approved) checkOptions({ cell, policy: approved, shadow: policy }, []);
  checkExtension(cell, options.extension);
  for (const [name, value] of Object.entries({
    robot: typeof robot === "string" ? undefined : robot,
    cameras,
  })) {
    if (value !== undefined && typeof value !== "function")
      throw new InputError(`\`${name}\` is no function. Pass one that opens the ${name}.`);
  }
}

/** Evidence is never overwritten, and a promotion never lies beside another's. */
async function placesFor({ cell, out }: PromoteOptions): Promise<Pick<PromoteResult, "file" | "evidence">> {
  const file = out === undefined ? besideCell(cell, "promotion") : join(out, "promotion.json");
  const folder = out ?? file.replace(/promotion\.json$/, "evidence");
  try {
    await mkdir(folder, { recursive: true });
    const stamp = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    if (out === undefined) return { file, evidence: await mkdtemp(join(folder, `${stamp}-`)) };
    if ((await readdir(out)).length > 0) throw new Error("it is not empty");
    return { file, evidence: out };
  } catch (error) {
    throw new InputError(
      `${folder} cannot take the evidence (${messageOf(error)}). Name a new folder with --out.`,
    );
  }
}

/** A bridge that is absent, has failed or does not fit the cell, is refused before any stage. */
async function withBridge(options: PromoteOptions): Promise<PromoteOptions> {
  const { robot, cell, frames } = options;
  if (typeof robot !== "string") return options;
  await checkRobot(robot, cell);
  return { ...options, frames: await picturesAt(robot, cell, frames) };
}

/** What a stage saw of another checkpoint is no evidence for this one. */
async function runStage(name: StageName, dossier: Dossier): Promise<Check[]> {
  const checks = await RUN_STAGE[name](dossier);
  const { switched } = dossier.candidate;
  if (switched === null) return checks;
  return [...checks, judged("one checkpoint", false, `${switched} Serve one checkpoint throughout.`)];
}

async function runStages(dossier: Dossier): Promise<Stage[]> {
  const stages: Stage[] = [];
  for (const name of STAGES) {
    const failed = stages.find(({ status }) => status === "failed");
    const checks = failed
      ? [untested("not run", `The ${failed.name} stage failed.`)]
      : await runStage(name, dossier);
    const stage = stageOf(name, checks);
    stages.push(stage);
    dossier.options.onStage?.(structuredClone(stage));
  }
  return stages;
}

/** Runs the stages in order, and writes the promotion that `reins sign` reads. No real robot moves. */
export async function promote(given: PromoteOptions): Promise<PromoteResult> {
  checkPromoteOptions(given);
  const options = await withBridge(given);
  // A mistyped folder should not cost the minute that the other stages take.
  if (options.trial !== undefined) await openRecord(options.trial);
  const { file, evidence } = await placesFor(options);
  const dossier = new Dossier(options, evidence);
  const opened = [dossier.candidate, ...(options.approved ? [asPolicy(options.approved)] : [])];
  const stages = await runStages(dossier).finally(() =>
    Promise.all(opened.map((policy) => release(policy, () => undefined))),
  );
  const { tuple, robot } = dossier;
  const promotion: Promotion = {
    ...{ version: 1, tuple, time: new Date().toISOString(), stages },
    ...(options.quick && { untestedFaults: droppedByQuick(dossier.skill) }),
    ...(robot && { robot: { id: robot.id, calibration: robot.calibration } }),
  };
  // The evidence keeps a copy, since the next promotion replaces the one beside the cell.
  for (const place of new Set([join(evidence, "promotion.json"), file]))
    await writePromotion(place, promotion);
  return {
    failed: stages.find(({ status }) => status === "failed")?.name ?? null,
    promotion,
    file,
    evidence,
  };
}
