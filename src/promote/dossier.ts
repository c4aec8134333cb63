import { join } from "node:path";
import type { Cell } from "../../actors/cell/cell.ts";
import { resolveSkill, type Skill } from "../../actors/cell/resolve-skill.ts";
import type { PolicyIdentity } from "../../actors/inputs.ts";
import type { RobotIdentity } from "../../actors/ports.ts";
import { asPolicy } from "../policy/policy.ts";
import { standIn } from "../policy/stand-in.ts";
import { writeJson } from "../trial/json-file.ts";
import { type Tuple, tupleOf } from "../trial/tuple.ts";
import { LentPolicy } from "./lent-policy.ts";
import type { PromoteOptions } from "./options.ts";
import type { Rehearsal } from "./rehearse.ts";

/** What the stages share, and what each leaves for the later ones. */
export class Dossier {
  readonly cell: Cell;
  readonly skill: Skill;
  readonly candidate: LentPolicy;
  /** The simulator has no images. */
  readonly needsCameras: boolean;
  identity: PolicyIdentity = { checkpoint: "unknown", configHash: "unknown" };
  /** The simulated run without faults. */
  plainRun: Rehearsal | null = null;
  robot: RobotIdentity | undefined;
  driver = "simulator";

  constructor(
    readonly options: PromoteOptions,
    readonly folder: string,
  ) {
    this.cell = options.cell;
    this.skill = resolveSkill(this.cell, options.skill);
    this.candidate = new LentPolicy(asPolicy(options.policy ?? standIn(this.cell)));
    this.needsCameras = Object.keys(this.cell.cameras).length > 0;
  }

  get tuple(): Tuple {
    return tupleOf(this.cell, { skill: this.skill.name, identity: this.identity, driver: this.driver });
  }

  pathOf(name: string): string {
    return join(this.folder, name);
  }

  keep(name: string, evidence: object): Promise<void> {
    return writeJson(this.pathOf(`${name}.json`), evidence);
  }
}
