import type { Target } from "./target.ts";
import { bringupTargets } from "./targets/bringup.ts";
import { executorTargets } from "./targets/executor.ts";
import { modelTargets } from "./targets/models.ts";
import { paperTargets } from "./targets/papers.ts";
import { recordTargets } from "./targets/records.ts";
import { userFileTargets } from "./targets/user-files.ts";
import { wireTargets } from "./targets/wires.ts";

export const TARGETS: Readonly<Record<string, Target>> = {
  ...wireTargets,
  ...executorTargets,
  ...recordTargets,
  ...userFileTargets,
  ...modelTargets,
  ...paperTargets,
  ...bringupTargets,
};
