import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Evidence } from "../../../actors/bringup/evidence.ts";
import type { BringupManifest, Life, NodeRecord } from "../../../actors/bringup/manifest.ts";
import type { FieldRule } from "../../../actors/cell/bringup.ts";

type Test = (value: unknown) => boolean;
type Tests = Readonly<Record<string, Test>>;

/** Whose evidence is judged. `joints` are the cell's, if a record tells them. */
export interface Witness {
  readonly manifest: BringupManifest;
  readonly node: NodeRecord;
  readonly life: Life;
  readonly joints: readonly string[] | null;
}

const is =
  (wanted: unknown): Test =>
  (value) =>
    value === wanted;
const within =
  (least: number, most: number): Test =>
  (value) =>
    Number.isFinite(value) && Number(value) >= least && Number(value) <= most;
const several =
  (test: Test): Test =>
  (values) =>
    Array.isArray(values) && values.length !== 0 && values.every(test);
const text: Test = (value) => typeof value === "string" && value.length > 0;
const flag: Test = (value) => value === true || value === false;

const TYPES: Tests = {
  ...{ boolean: flag, integer: Number.isInteger, number: Number.isFinite, string: text },
  ...{ booleans: several(flag), numbers: several(Number.isFinite), strings: several(text) },
};

function pose({ node }: Witness): Test {
  return (values) => TYPES.numbers(values) && (node.evidence.allowZeros || !several(is(0))(values));
}

/** What a needed node of that role said when its edge opened. */
function toldBy({ manifest, life }: Witness, role: string, field: string): Test {
  const edges = life.edges.filter(({ node }) => manifest.nodes[node].role === role);
  return edges.length === 0 ? text : (value) => edges.some(({ evidence }) => evidence[field] === value);
}

function jointsHash({ joints }: Witness): Test {
  return joints ? is(createHash("sha256").update(joints.join()).digest("hex")) : text;
}

function testsOfRole(witness: Witness, mayBeActive: boolean): Tests {
  const { manifest, node, life } = witness;
  const [robotEpoch, configGeneration] = [is(life.robotEpoch), is(manifest.configGeneration)];
  const fresh = within(0, node.evidence.maxAgeMs);
  const off = mayBeActive ? flag : is(false);
  const byRole: Record<string, Tests> = {
    bridge: {
      ...{ robot: text, hardwareMode: text, tickEpoch: text, robotEpoch },
      ...{ position: pose(witness), stateAgeMs: fresh, commandsEnabled: off },
    },
    estimator: {
      ...{ inputEndpoint: toldBy(witness, "bridge", "endpoint"), inputAgeMs: fresh },
      ...{ robotEpoch, configGeneration, clockOffsetMs: Number.isFinite, frame: text, units: text },
      ...{ state: pose(witness), uncertainty: within(0, node.evidence.maxUncertainty) },
    },
    policy: {
      ...{ configGeneration, checkpointHash: text, jointManifestHash: jointsHash(witness) },
      ...{ actionDimensions: within(1, Infinity), warmedUp: is(true), dummy: is(false) },
    },
    runtime: {
      ...{ authorityEpoch: Number.isInteger, safeControllerConnected: is(true), recorderWriting: is(true) },
      ...{ leaseHeld: off, robotEpoch, configGeneration, queueBound: within(1, Infinity), stalePolicy: text },
      robot: toldBy(witness, "bridge", "robot"),
      robotEndpoint: toldBy(witness, "bridge", "endpoint"),
      policyEndpoint: toldBy(witness, "policy", "endpoint"),
    },
    recorder: { writing: is(true) },
  };
  const orAbsent =
    (test: Test): Test =>
    (value) =>
      value === undefined || test(value);
  return {
    problem: orAbsent(is(null)),
    robotEpoch: orAbsent(robotEpoch),
    configGeneration: orAbsent(configGeneration),
    ...byRole[node.role],
  };
}

function testOfRule({ type, equals, min, max }: FieldRule): Test {
  const range = within(min ?? -Infinity, max ?? Infinity);
  return (value) =>
    (value ?? null) !== null &&
    (type === undefined || TYPES[type](value)) &&
    (equals === undefined || value === equals) &&
    ((min ?? max) === undefined || range(value) || several(range)(value));
}

/** The first field that breaks what the node's role or its schema asks. */
export function faultyField(witness: Witness, report: Evidence, mayBeActive: boolean): string | undefined {
  const ofSchema = Object.entries(witness.node.evidence.schema).map(
    ([field, rule]) => [field, testOfRule(rule)] as const,
  );
  const tests = [...Object.entries(testsOfRole(witness, mayBeActive)), ...ofSchema];
  return tests.find(([field, test]) => !test(report[field]))?.[0];
}

/** The first field that should be the same as a needed node's, and is not. */
export function unequalField(
  { evidence }: NodeRecord,
  own: Evidence,
  others: Map<string, Evidence>,
): string | undefined {
  return Object.entries(evidence.schema).find(([field, { sameAs }]) => {
    const [node, theirs] = sameAs?.split(".") ?? [];
    const other = others.get(node);
    return other !== undefined && !isDeepStrictEqual(own[field], other[theirs]);
  })?.[0];
}
