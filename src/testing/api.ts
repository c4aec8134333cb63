// The entry point `reins/testing`.

export type { Case } from "./case.ts";
export { type PolicyCaseOptions, policyCases } from "./conformance/policy-cases.ts";
export { type RobotCaseOptions, robotCases } from "./conformance/robot-cases.ts";
export type { StateView, TaskCaseOptions } from "./task/options.ts";
export { type TaskSuite, taskCases } from "./task/task-cases.ts";
export type { TaskCoverage } from "./task/task-coverage.ts";
