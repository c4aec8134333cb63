// The parts of the API that a host may never call. Each loads at its first call, which keeps `import "reins"` short.

function onDemand<Call extends (...args: never[]) => Promise<unknown>>(load: () => Promise<Call>): Call {
  return (async (...args) => (await load())(...args)) as Call;
}

export const audit = onDemand(async () => (await import("./audit/audit.ts")).audit);
export const createAuditor = onDemand(async () => (await import("./audit/auditor.ts")).createAuditor);
export const bringUp = onDemand(async () => (await import("./bringup/bring-up.ts")).bringUp);
export const runCampaign = onDemand(async () => (await import("./campaign/campaign.ts")).runCampaign);
export const runCampaignWorker = onDemand(
  async () => (await import("./campaign/worker.ts")).runCampaignWorker,
);
export const checkCell = onDemand(async () => (await import("./check/check-cell.ts")).checkCell);
export const initCell = onDemand(async () => (await import("./init/init-cell.ts")).initCell);
export const openInspector = onDemand(
  async () => (await import("./inspect/open-inspector.ts")).openInspector,
);
export const recover = onDemand(async () => (await import("./ledger/recover.ts")).recover);
export const promote = onDemand(async () => (await import("./promote/promote.ts")).promote);
export const explainRun = onDemand(async () => (await import("./record/explain/explain-run.ts")).explainRun);
export const openRecord = onDemand(async () => (await import("./record/reader.ts")).openRecord);
export const repairRecord = onDemand(async () => (await import("./record/repair.ts")).repairRecord);
export const replay = onDemand(async () => (await import("./replay.ts")).replay);
export const serveBase = onDemand(async () => (await import("./serve/serve-robot.ts")).serveBase);
export const serveRobot = onDemand(async () => (await import("./serve/serve-robot.ts")).serveRobot);
export const simulate = onDemand(async () => (await import("./sim/simulate.ts")).simulate);
export const runStory = onDemand(async () => (await import("./story/run-story.ts")).runStory);
export const signCard = onDemand(async () => (await import("./trial/sign.ts")).signCard);
export const compare = onDemand(async () => (await import("./validate/compare.ts")).compare);
export const validate = onDemand(async () => (await import("./validate/validate.ts")).validate);
export const verify = onDemand(async () => (await import("./verify/verify.ts")).verify);
export const createWorkerRuntime = onDemand(
  async () => (await import("./worker/worker-runtime.ts")).createWorkerRuntime,
);
