export { describeExplanation } from "./explain/describe.ts";
export { type Explanation, explainRun } from "./explain/explain-run.ts";
export type { Occurrence } from "./explain/fault-history.ts";
