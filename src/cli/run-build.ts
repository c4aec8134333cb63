import {
  type Cell,
  createRuntime,
  createWorkerRuntime,
  type Extension,
  policyAt,
  type RuntimeBase,
  type RuntimeOptions,
  simulate,
  standIn,
  trialBeside,
} from "../index.ts";
import { tell } from "./output.ts";
import type { RunFlags } from "./run-flags.ts";

/** The runtime that the flags ask for: on a robot, paced in a worker, or on the virtual clock. */
export async function buildRuntime(
  cell: Cell,
  extension: Extension | undefined,
  flags: RunFlags,
  paced: boolean,
  inspect: RuntimeOptions["inspect"],
): Promise<RuntimeBase> {
  const { seed, skill, episodes, fault: faults, out: record } = flags;
  const policy = flags.policy === undefined ? standIn(cell, { seed }) : policyAt(flags.policy, cell);
  // A server may take minutes to load its model.
  if (flags.policy !== undefined && !flags.json) tell(`Connecting to ${policy.label}.`);
  const shadow = flags.shadow === undefined ? undefined : policyAt(flags.shadow, cell);
  if (shadow && !flags.json) tell(`Connecting to ${shadow.label}, the shadow.`);
  const common = {
    cell,
    policy,
    shadow,
    seed,
    skill,
    faults,
    record,
    inspect,
    ledger: flags.ledger,
    ...(episodes && { episodes }),
  };
  const inWorker = { ...common, module: flags.extension, priority: flags.priority };
  if (flags.robot !== undefined)
    return createWorkerRuntime({
      ...inWorker,
      robot: flags.robot,
      base: flags.base,
      trial: flags.card === undefined ? trialBeside(cell) : { card: flags.card },
    });
  if (paced) return createWorkerRuntime(inWorker);
  return createRuntime({ ...common, extension, robot: await simulate(cell, { seed }) });
}
