import type { FieldRule, NodeSettings, Role } from "../cell/bringup.ts";
import { shown, unmet } from "./field-rules.ts";
import { fieldOf } from "./placeholders.ts";

/** One report: a JSON object that replaces the one before. With `problem` (a text) it says why the node is not ready. */
export type Evidence = Readonly<Record<string, unknown>>;

export type BridgeEvidence = {
  /** Where the runtime connects, as for `--robot`. */
  readonly endpoint: string;
  /** The robot's identity. */
  readonly robot: string;
  /** Such as "simulated" or "position". */
  readonly hardwareMode: string;
  /** Names the count that `tick` belongs to. */
  readonly tickEpoch: string;
  readonly tick: number;
  /** REINS_ROBOT_EPOCH, as a number. */
  readonly robotEpoch: number;
  /** The joint positions of the newest valid packet, and its age. */
  readonly position: readonly number[];
  readonly stateAgeMs: number;
  /** False until the node has been ready. */
  readonly commandsEnabled: boolean;
};

export type EstimatorEvidence = {
  /** The `endpoint` of the bridge whose feedback it reads. */
  readonly inputEndpoint: string;
  readonly inputAgeMs: number;
  /** That of the feedback it reads. */
  readonly robotEpoch: number;
  readonly configGeneration: number;
  /** Its own clock minus the robot's. */
  readonly clockOffsetMs: number;
  readonly frame: string;
  readonly units: string;
  readonly state: readonly number[];
  readonly uncertainty: number;
};

export type PolicyEvidence = {
  /** Where the runtime connects, as for `--policy`. */
  readonly endpoint: string;
  readonly configGeneration: number;
  readonly checkpointHash: string;
  /** SHA-256, in hex, of the joints' names in order, joined by commas. */
  readonly jointManifestHash: string;
  readonly actionDimensions: number;
  readonly warmedUp: boolean;
  readonly dummy: boolean;
};

/** The supervisor's evidence, then the command guard's. */
export type RuntimeEvidence = {
  readonly authorityEpoch: number;
  readonly safeControllerConnected: boolean;
  readonly recorderWriting: boolean;
  /** False until the node has been ready. */
  readonly leaseHeld: boolean;
  readonly configGeneration: number;
  readonly robotEpoch: number;
  /** Each is the `endpoint` of a needed node, if one has that role. */
  readonly robotEndpoint: string;
  readonly policyEndpoint: string;
  /** The most actions that can wait. */
  readonly queueBound: number;
  /** What is done about a stale action, such as "hold". */
  readonly stalePolicy: string;
  /** The hardware interface's identity: the bridge's `robot`. */
  readonly robot: string;
};

type RecorderEvidence = { readonly writing: boolean };

export interface EvidenceContext {
  readonly configGeneration: number;
  readonly robotEpoch: number;
  /** The cell's, from `policyContractOf`. Each is compared only if it is given. */
  readonly jointManifestHash?: string;
  readonly actionDimensions?: number;
  /** This process has been ready before, so a lease may have come since. */
  readonly wasReady: boolean;
  /** This process's last accepted report. */
  readonly earlier?: Evidence;
  /** The graph, and the newest evidence of at least the nodes that this one needs. */
  readonly nodes: Readonly<Record<string, NodeSettings>>;
  readonly evidence: Readonly<Record<string, Evidence | undefined>>;
}

export const FIRST_EVIDENCE = "its first evidence";

/** `why` says what a broken rule means. */
type Rule = FieldRule & { readonly why?: string };
type Rules<Fields> = Record<keyof Fields, Rule>;
type RulesOf<Fields> = (node: NodeSettings, context: EvidenceContext) => Rules<Fields>;

const TEXT: Rule = { type: "string" };
const COUNT: Rule = { type: "integer", min: 0 };
const TRUE: Rule = { equals: true };

const fresh = ({ evidence }: NodeSettings): Rule => ({
  type: "number",
  min: 0,
  max: evidence.maxAgeMs,
  why: "fresh feedback",
});
const thisRobotEpoch = ({ robotEpoch }: EvidenceContext): Rule => ({
  equals: robotEpoch,
  why: "feedback from this robot epoch",
});
const thisGeneration = ({ configGeneration }: EvidenceContext): Rule => ({
  equals: configGeneration,
  why: "this config generation",
});
const offAtFirst = ({ wasReady }: EvidenceContext, why: string): Rule =>
  wasReady ? { type: "boolean" } : { equals: false, why };

/** The same as `field` of a needed node with that role. Of several, the one that agrees counts. */
function matching(
  role: Role,
  field: string,
  node: NodeSettings,
  context: EvidenceContext,
  value?: unknown,
): Rule {
  const references = node.needs
    .filter((need) => context.nodes[need]?.role === role)
    .map((need) => `${need}.${field}`);
  const sameAs = references.find((each) => fieldOf(each, context.evidence) === value) ?? references[0];
  return { ...TEXT, sameAs, why: `a matching ${field}` };
}

const bridgeRules: RulesOf<BridgeEvidence> = (node, context) => ({
  endpoint: TEXT,
  robot: TEXT,
  hardwareMode: TEXT,
  // A driver that has reconnected is a new robot epoch, though its process lives on.
  tickEpoch: { ...TEXT, equals: context.earlier?.tickEpoch as string | undefined, why: "one count of ticks" },
  tick: COUNT,
  robotEpoch: thisRobotEpoch(context),
  position: { type: "numbers", why: "a valid packet" },
  stateAgeMs: fresh(node),
  commandsEnabled: offAtFirst(context, "commands to be disabled"),
});

const policyRules: RulesOf<PolicyEvidence> = (_node, context) => ({
  endpoint: TEXT,
  configGeneration: thisGeneration(context),
  checkpointHash: { ...TEXT, why: "a loaded checkpoint" },
  jointManifestHash: { ...TEXT, equals: context.jointManifestHash, why: "the cell's joints" },
  actionDimensions: {
    type: "integer",
    min: 1,
    equals: context.actionDimensions,
    why: "the cell's dimensions",
  },
  warmedUp: { ...TRUE, why: "a warm-up inference" },
  dummy: { equals: false, why: "a policy that is not a dummy" },
});

function estimatorRules(
  node: NodeSettings,
  context: EvidenceContext,
  own: Evidence,
): Rules<EstimatorEvidence> {
  return {
    inputEndpoint: matching("bridge", "endpoint", node, context, own.inputEndpoint),
    inputAgeMs: fresh(node),
    robotEpoch: thisRobotEpoch(context),
    configGeneration: thisGeneration(context),
    clockOffsetMs: { type: "number", why: "a clock mapping" },
    frame: TEXT,
    units: TEXT,
    state: { type: "numbers", why: "a finite state" },
    uncertainty: { type: "number", min: 0, max: node.evidence.maxUncertainty, why: "uncertainty in range" },
  };
}

function runtimeRules(node: NodeSettings, context: EvidenceContext, own: Evidence): Rules<RuntimeEvidence> {
  return {
    authorityEpoch: COUNT,
    safeControllerConnected: { ...TRUE, why: "the safe controller" },
    recorderWriting: { ...TRUE, why: "the recorder" },
    leaseHeld: offAtFirst(context, "no lease holder"),
    configGeneration: thisGeneration(context),
    robotEpoch: thisRobotEpoch(context),
    robotEndpoint: matching("bridge", "endpoint", node, context, own.robotEndpoint),
    policyEndpoint: matching("policy", "endpoint", node, context, own.policyEndpoint),
    queueBound: { type: "integer", min: 1, why: "a bounded queue" },
    stalePolicy: TEXT,
    robot: matching("bridge", "robot", node, context, own.robot),
  };
}

const ROLE_RULES: Record<
  Role,
  (node: NodeSettings, context: EvidenceContext, own: Evidence) => Record<string, Rule>
> = {
  bridge: bridgeRules,
  estimator: estimatorRules,
  policy: policyRules,
  runtime: runtimeRules,
  recorder: (): Rules<RecorderEvidence> => ({ writing: TRUE }),
  dashboard: () => ({}),
  other: () => ({}),
};

/** The field in which a placeholder of zeros would pass for a pose. */
const STATE_FIELD: Partial<Record<Role, string>> = { bridge: "position", estimator: "state" };

function breach(field: string, rule: Rule, own: Evidence, context: EvidenceContext): string[] {
  const value = Object.hasOwn(own, field) ? own[field] : undefined;
  const other = rule.sameAs && fieldOf(rule.sameAs, context.evidence);
  const differs = rule.sameAs && JSON.stringify(other) !== JSON.stringify(value);
  const wanted = unmet(value, rule) ?? (differs ? `the same as ${rule.sameAs} (${shown(other)})` : undefined);
  if (!wanted) return [];
  return [`${rule.why ?? "valid evidence"}: ${field} is ${shown(value)}, and must be ${wanted}`];
}

function zeros(node: NodeSettings, own: Evidence): string[] {
  const field = STATE_FIELD[node.role];
  const state = field && own[field];
  const isZero = Array.isArray(state) && state.length > 0 && state.every((value) => value === 0);
  return isZero && !node.evidence.allowZeros ? [`real feedback: ${field} is all zeros`] : [];
}

/**
 * What the node still waits for, in words that follow "waiting for". With none, the evidence holds.
 * The report's own age is the caller's to watch: see `lifetimeMs`.
 */
export function judgeEvidence(
  node: NodeSettings,
  own: Evidence | undefined,
  context: EvidenceContext,
): string[] {
  if (!own) return [node.probe ? "its probe's first answer" : FIRST_EVIDENCE];
  if (own.problem !== undefined && own.problem !== null)
    return [isWords(own.problem) ? own.problem.slice(0, 300) : `an end to its problem ${shown(own.problem)}`];
  // Any node that names an epoch or a generation is held to it.
  const named = Object.entries({
    robotEpoch: thisRobotEpoch(context),
    configGeneration: thisGeneration(context),
  }).filter(([field]) => field in own);
  const ofRole = { ...Object.fromEntries(named), ...ROLE_RULES[node.role](node, context, own) };
  const rules = [...Object.entries(ofRole), ...Object.entries(node.evidence.schema)];
  return [...rules.flatMap(([field, rule]) => breach(field, rule, own, context)), ...zeros(node, own)];
}

function isWords(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

/** How long a report that has just come stays current. Feedback that was already old has that much less. */
export function lifetimeMs(node: NodeSettings, own: Evidence): number {
  if (node.once) return Infinity;
  const ageMs = node.role === "bridge" ? own.stateAgeMs : node.role === "estimator" ? own.inputAgeMs : 0;
  return Math.max(0, node.evidence.maxAgeMs - (typeof ageMs === "number" ? Math.max(0, ageMs) : 0));
}
