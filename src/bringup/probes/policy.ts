import type { PolicyEvidence } from "../../../actors/bringup/evidence.ts";
import type { Cell } from "../../../actors/cell/cell.ts";
import { resolveSkill } from "../../../actors/cell/resolve-skill.ts";
import type { ChunkEnvelope, PolicyIdentity } from "../../../actors/inputs.ts";
import type { RequestPacket } from "../../../actors/packets.ts";
import { checkIdentity } from "../../../actors/proposer/admission.ts";
import type { Frame } from "../../cameras/frame.ts";
import { Bench } from "../../check/policy/bench.ts";
import { messageOf } from "../../errors.ts";
import { envelopeOf } from "../../policy/envelope.ts";
import { observe } from "../../policy/observe.ts";
import type { Policy } from "../../policy/policy.ts";
import { hashOf } from "../../trial/tuple.ts";
import { policyAt } from "../../wires/policy-at.ts";
import { firstActionCard, policyContractOf } from "../policy-contract.ts";
import type { ProbeOptions } from "./look.ts";

const DUMMY_NAME = /(?<![a-z])dummy(?![a-z])/i;
const GREY = 128;

/** The warm-up's actions are thrown away, so its pictures need only be of the right size. */
function greyFrames({ cameras }: Cell): Record<string, Frame> {
  const frames = Object.entries(cameras).map(([camera, { size: [width, height] = [640, 480] }]) => [
    camera,
    { data: new Uint8Array(3 * width * height).fill(GREY), width, height, atMs: 0 },
  ]);
  return Object.fromEntries(frames);
}

async function greet(policy: Policy, cell: Cell, signal: AbortSignal): Promise<PolicyIdentity> {
  const { checkpoint = "unnamed", configHash = "unnamed" } = (await policy.connect?.(signal)) ?? {};
  const identity = { checkpoint, configHash };
  const skill = resolveSkill(cell, undefined);
  const [refusal] = checkIdentity(identity, skill.version, cell, skill);
  if (refusal) throw new Error(refusal.message);
  return identity;
}

/** One inference, on the request that a run would send from the home pose. */
async function warmUp(
  policy: Policy,
  identity: PolicyIdentity,
  cell: Cell,
  signal: AbortSignal,
): Promise<ChunkEnvelope> {
  const { name: skill, cards } = resolveSkill(cell, undefined);
  const card = (firstActionCard(cell) ?? cards.find(({ usesPolicy }) => usesPolicy))?.name;
  if (card === undefined) throw new Error("no card of the cell's first skill asks a policy");
  const bench = new Bench({ cell, skill, card, pose: cell.robot.home, frames: greyFrames(cell) });
  try {
    bench.session.deliver({ type: "policy.ready", identity }, 0);
    const stuck = bench.until(() => bench.request);
    if (stuck) throw new Error(stuck.message);
    const request = bench.request as RequestPacket;
    const images = await bench.cameras.take(request)();
    const reply = await policy.infer({ images, ...observe(cell, request) }, signal);
    const { envelope } = envelopeOf(reply, request, identity);
    if (envelope.actions.length > 0 && envelope.actions.every(Number.isFinite)) return envelope;
    throw new Error("its reply has no actions, or some that are not finite");
  } finally {
    bench.session.core.close();
  }
}

/** A handshake and one inference. The connection is closed before the runtime opens its own. */
export async function askPolicy(
  url: string,
  { cell, configGeneration }: ProbeOptions,
  signal: AbortSignal,
): Promise<PolicyEvidence & { checkpoint: string }> {
  const policy = policyAt(url, cell);
  const failed = (step: string) => (error: unknown) =>
    Promise.reject(new Error(`${step}: ${messageOf(error)}`));
  try {
    const identity = await greet(policy, cell, signal).catch(failed("a policy's handshake"));
    const { width, actions } = await warmUp(policy, identity, cell, signal).catch(
      failed("a warm-up inference"),
    );
    return {
      endpoint: url,
      configGeneration,
      checkpoint: identity.checkpoint,
      checkpointHash: hashOf(JSON.stringify(identity)),
      // No wire names its joints. These are the ones that it was asked about.
      jointManifestHash: policyContractOf(cell).jointManifestHash,
      actionDimensions: width,
      warmedUp: true,
      dummy: DUMMY_NAME.test(identity.checkpoint) || actions.every((value) => value === 0),
    };
  } finally {
    await policy.close?.();
  }
}
