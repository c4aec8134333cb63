export type { BringupManifest } from "../actors/bringup/manifest.ts";
export type { Cell } from "../actors/cell/cell.ts";
export type { SkillInput } from "../actors/cell/skill.ts";
export type { Pose } from "../actors/geometry/model.ts";
export type { Inspection, Sighting } from "../actors/inputs.ts";
export type { Outcome } from "../actors/outcome.ts";
export type {
  ChunkPacket,
  CommandPacket,
  ContactPacket,
  EpisodePacket,
  InputPacket,
  ReasonPacket,
  RequestPacket,
  StatePacket,
  Topic,
  TransitionPacket,
} from "../actors/packets.ts";
export type {
  Base,
  BasePose,
  BaseReading,
  BaseVelocity,
  Robot,
  RobotIdentity,
  RobotReading,
} from "../actors/ports.ts";
export type { Extension, GuardView } from "../actors/task/guards.ts";
export { type Finding, REASONS, RESPONSES, type ReasonCode } from "../machines/reasons.ts";
export type { ChartChanges } from "../machines/root.ts";
export type { Truth } from "../machines/signals.ts";
export type { Auditor } from "./audit/auditor.ts";
export { BRINGUP_RULES, type BringupAudit, type BringupRule } from "./audit/bringup/result.ts";
export { type AuditResult, PROMISES, type PromiseName } from "./audit/result.ts";
export { describeBasin, drawBasins } from "./basin/picture.ts";
export { type BasinSlice, type BasinSurvey, type StationBasin, surveyBasins } from "./basin/survey.ts";
export type {
  BringUp,
  BringUpOptions,
  BringUpResult,
  BringUpView,
  NodeView,
  ProgressStreams,
} from "./bringup/api.ts";
export { evidencePipe } from "./bringup/evidence-pipe.ts";
export { readBringup } from "./bringup/manifest.ts";
export { type BringupStory, explainBringup } from "./bringup/story.ts";
export { type Frame, readFrame } from "./cameras/frame.ts";
export type { CampaignResult } from "./campaign/campaign.ts";
export type { CampaignOptions, CampaignProgress, PlayOptions } from "./campaign/options.ts";
export { describeRate } from "./campaign/report/plots.ts";
export type { RunResult } from "./campaign/run-result.ts";
export type { Rate } from "./campaign/statistics.ts";
export type { CampaignFailure, CampaignGroup } from "./campaign/tally.ts";
export type { CampaignWorkerOptions } from "./campaign/worker.ts";
export { findCell } from "./cell/find-cell.ts";
export { hasEnd } from "./cell/has-end.ts";
export { loadCell } from "./cell/load-cell.ts";
export { type ExportedChart, exportCharts } from "./charts/export.ts";
export type { CheckOptions, CheckResult } from "./check/check-cell.ts";
export { type ConsoleOptions, type OpenConsole, openConsole } from "./console/open-console.ts";
export { InputError } from "./errors.ts";
export { FAULTS } from "./faults/spec.ts";
export type { InitOptions, InitResult } from "./init/init-cell.ts";
export type { InspectorOptions, OpenInspector } from "./inspect/open-inspector.ts";
export type { Entry as LedgerEntry, Whereabouts } from "./ledger/entries.ts";
export { type Ledger, openLedger } from "./ledger/ledger.ts";
export type { LedgerReport, MissionReport, MissionStep } from "./ledger/mission.ts";
export { type RecoverOptions, WHEREABOUTS } from "./ledger/recover.ts";
export type {
  ActionGoal,
  ActionReport,
  ArmAction,
  ArmGoal,
  ArmPath,
  LongAction,
  MissionActions,
  NavigationGoal,
  Navigator,
} from "./mission/action.ts";
export * from "./on-demand.ts";
export type { Actions, Image, Observation, Policy, PolicyFunction, Reply } from "./policy/policy.ts";
export { standIn } from "./policy/stand-in.ts";
export type { CameraFeed, PromoteOptions } from "./promote/options.ts";
export type { PromoteResult } from "./promote/promote.ts";
export { describeExplanation } from "./record/explain/describe.ts";
export { exportTopic } from "./record/export.ts";
export type { Repair } from "./record/repair.ts";
export type { ExecutorFacts } from "./remote/facts.ts";
export { type FrameFeed, framesAt } from "./remote/frames.ts";
export { type RemoteRobot, type RobotAtOptions, robotAt } from "./remote/robot-at.ts";
export type { ReplayResult } from "./replay.ts";
export type { RunOptions } from "./runtime/ending.ts";
export type { ChartSnapshot, ChartView, Streams } from "./runtime/host-view.ts";
export type { RuntimeBase } from "./runtime/options.ts";
export type { Jog, Person } from "./runtime/person.ts";
export { createRuntime, type Runtime, type RuntimeOptions } from "./runtime/runtime.ts";
export type { Summary } from "./runtime/summary.ts";
export type { ServedRobot, ServeOptions } from "./serve/serve-robot.ts";
export type { ShadowSummary } from "./shadow/shadow.ts";
export type { Simulator } from "./sim/simulator.ts";
export { findStory, readyStories } from "./story/find-story.ts";
export type { StoryOptions, StoryResult } from "./story/run-story.ts";
export type { Story } from "./story/story.ts";
export type { CardTerms, TrialCard } from "./trial/card.ts";
export type { Trial } from "./trial/hardware-rule.ts";
export { makeKey } from "./trial/keys.ts";
export { allowTuple, type Manifest, type Rollback, rollBack, type TrialFiles } from "./trial/manifest.ts";
export { type TrialOptions, trialBeside } from "./trial/papers.ts";
export { besideCell, type Promotion, readPromotion, writePromotion } from "./trial/promotion.ts";
export type { Signed, SignOptions } from "./trial/sign.ts";
export { STEPS, type Step } from "./trial/steps.ts";
export { changedParts, type Tuple, tupleName, tupleOf } from "./trial/tuple.ts";
export type { CompareOptions, Comparison } from "./validate/compare.ts";
export { describeComparison } from "./validate/compare-report.ts";
export type { GateResult, Validation } from "./validate/result.ts";
export type { ValidateOptions } from "./validate/validate.ts";
export type { Counterexample, VerifyOptions, VerifyResult } from "./verify/verify.ts";
export { policyAt } from "./wires/policy-at.ts";
export { FRAMES_ADVICE } from "./wires/wire.ts";
export type { WorkerModule } from "./worker/thread.ts";
export type { WorkerRuntimeOptions } from "./worker/worker-runtime.ts";
