import type { Traffic } from "../../actors/switchboard.ts";
import type { AuthorityEvent } from "../../machines/authority.ts";
import type { HumanEvent } from "../../machines/human.ts";
import { REASONS, RESPONSES, type ReasonCode, severityOf } from "../../machines/reasons.ts";
import type { SafetyEvent } from "../../machines/safety.ts";
import type { Lease, Signal } from "../../machines/signals.ts";
import type { TaskEvent, TaskPlan } from "../../machines/task.ts";
import { afterEntry, entryBreach, type MissionWatch, offerBreach } from "./mission-rules.ts";
import type { Breach, PromiseName } from "./promises.ts";
import { cardNamed, type Warrant, warrantOf } from "./warrant.ts";

/** What the event in hand allows, until all is quiet again. */
interface Cause {
  readonly released?: "at rest" | "moving";
  readonly acknowledged?: boolean;
  readonly request?: string;
  readonly tripped?: boolean;
  readonly warrant?: Warrant;
  /** The card in force when the event came. */
  readonly from?: string | null;
}

/** All that the monitors remember. It comes from events and signals alone, never from a chart's context. */
export interface Watch {
  readonly live: Lease | null;
  readonly offer: Lease | null;
  readonly highestEpoch: number;
  readonly mustRest: boolean;
  readonly compliant: boolean;
  readonly stop: "off" | "on" | "cleared" | "reset";
  readonly gateLatched: boolean;
  /** An owner has died and stopped the arm, which no reset mends. */
  readonly doomed: boolean;
  /** What must happen before the task may have the arm again. */
  readonly awaits: "nothing" | "validation" | "person";
  readonly personMayHold: boolean;
  readonly card: string | null;
  readonly task: "new" | "started" | "succeeded" | "aborted";
  readonly mission: MissionWatch;
  readonly cause: Cause;
  readonly breach: Breach | null;
}

export const FIRST_WATCH: Watch = {
  ...{ live: null, offer: null, highestEpoch: 0, mustRest: false, compliant: false },
  ...{ stop: "off", gateLatched: false, doomed: false, awaits: "nothing", personMayHold: false },
  ...{ card: null, task: "new", mission: { durable: false, realigned: false }, cause: {}, breach: null },
};

type Change = Partial<Watch>;
type OwnerEvent = AuthorityEvent | HumanEvent | SafetyEvent | TaskEvent;

const broken = (promise: PromiseName, message: string): Change => ({ breach: { promise, message } });
const ENDLESS = broken("recovery", "The charts kept signalling each other.");
const isForTask = (lease: Lease | null): lease is Lease =>
  lease !== null && lease.holder !== "fallback" && lease.holder !== "human";
const endsAtRest = ({ holder, resource }: Lease): boolean => holder === "human" || resource === "base";
const sameLease = (a: Lease | null, b: Pick<Lease, "id" | "epoch" | "mode">): boolean =>
  a?.id === b.id && a.epoch === b.epoch && a.mode === b.mode;

function onEvent(plan: TaskPlan, watch: Watch, event: OwnerEvent): Change {
  const card = cardNamed(plan, watch.card);
  switch (event.type) {
    case "executor.released":
      return { cause: { released: event.atRest ? "at rest" : "moving" } };
    case "executor.acknowledged": {
      const isDisputed = "disputed" in event && event.disputed === true;
      return {
        cause: { acknowledged: !isDisputed && sameLease(watch.offer, { ...event, id: event.lease }) },
      };
    }
    // It uses up an epoch, so an offer in the next one would be P6's.
    case "permit.ended":
      return { highestEpoch: watch.highestEpoch + 1 };
    case "trip":
      return { stop: "on", mustRest: true, cause: { tripped: true } };
    case "inputs.clear":
      return watch.stop === "on" ? { stop: "cleared" } : {};
    case "reset":
      return watch.stop === "cleared" ? { stop: "reset" } : {};
    case "hold":
      return { awaits: "person", personMayHold: false };
    case "takeover":
    case "handback":
    case "resume":
    case "abort":
      return { cause: { request: event.type } };
    case "evidence":
    case "card.failed":
      return { cause: { from: watch.card, warrant: warrantOf(plan, card, watch.task !== "new", event) } };
    case "intent.durable":
      return card?.holder ? { mission: { ...watch.mission, durable: true } } : {};
    case "mission.resumed":
      return watch.task === "new" ? { task: "started" } : {};
    default:
      return {};
  }
}

function onOffer(plan: TaskPlan, watch: Watch, lease: Lease): Change {
  const { live, cause, highestEpoch } = watch;
  const offered = `${lease.holder} was offered the ${lease.resource}`;
  if (watch.stop !== "off") return broken("P5", `${offered} before the stop was cleared, reset and resumed.`);
  if (live) return broken("P1", `${offered} while ${live.holder} still held it.`);
  if (!cause.released) return broken("P1", `${offered} before the executor had let go: NONE was skipped.`);
  const mustRest = lease.resource === "base" || (!watch.compliant && (watch.mustRest || !isForTask(lease)));
  if (cause.released === "moving" && mustRest)
    return broken("P1", `${offered} while it was moving, in a handoff that must end at rest.`);
  if (lease.epoch <= highestEpoch) return broken("P6", `${offered} in an epoch that had been used before.`);
  if (lease.holder === "human" && !watch.personMayHold) return broken("P1", `${offered} without a takeover.`);
  const card = isForTask(lease) ? cardNamed(plan, watch.card) : null;
  if (isForTask(lease) && lease.holder !== card?.holder)
    return broken("P1", `${offered}, and no card in force names that holder.`);
  const breach = plan.isMission && card && offerBreach(lease, card, watch.mission);
  if (breach) return { breach };
  return { offer: lease, highestEpoch: lease.epoch, personMayHold: lease.holder === "human" };
}

function onGrant({ live, offer, cause }: Watch, lease: Lease): Change {
  const granted = `${lease.holder} was granted the ${lease.resource}`;
  if (live) return broken("P1", `${granted} while ${live.holder} still held it.`);
  if (!sameLease(offer, lease)) return broken("P6", `${granted} under a lease that was not on offer.`);
  if (!cause.acknowledged)
    return broken("P2", `${granted}, and the executor had not acknowledged that lease.`);
  return { live: lease, offer: null, mustRest: false, compliant: lease.mode !== "position" };
}

function onFault({ awaits, cause, stop, card }: Watch, reason: ReasonCode): Change {
  const severity = severityOf(reason);
  if (severity >= RESPONSES.CONTROLLER_STOP.severity) {
    return cause.tripped ? {} : { doomed: true, mustRest: true, stop: stop === "cleared" ? stop : "on" };
  }
  // A mission that gives up its card waits for a person, whatever its reason says.
  if (cause.from && cause.warrant?.fitness && card === null) return { awaits: "person" };
  if (severity > 0 && !REASONS[reason].selfRecovers) return { awaits: "person" };
  // Under the mildest response, live actions may play out.
  return severity > RESPONSES.DEGRADED.severity && awaits === "nothing" ? { awaits: "validation" } : {};
}

function onMissionCard(plan: TaskPlan, { cause, mission }: Watch, name: string): Change {
  const [card, from] = [name, cause.from ?? null].map((one) => cardNamed(plan, one));
  const fitness = cause.warrant?.fitness;
  if (!card || !fitness) return {};
  const isOnward = from?.exits.some(({ goto }) => goto === name) ?? false;
  return { breach: entryBreach(card, fitness, mission, isOnward), mission: afterEntry(card, from, mission) };
}

function onCard(plan: TaskPlan, { cause, stop, awaits }: Watch, name: string): Change {
  const isContact = (card: string | null): boolean => cardNamed(plan, card)?.state === "CONTACT";
  if (stop !== "off") return broken("P5", `The task entered ${name} before the stop was reset and resumed.`);
  if (awaits === "person")
    return broken("safe-state", `The task entered ${name} before a person resumed it.`);
  if (isContact(name) && !isContact(cause.from ?? null) && !cause.warrant?.contact)
    return broken("contact", `The task entered ${name}, and the contact guard was not known to hold.`);
  if (!cause.warrant?.to.includes(name))
    return broken("P7", `The task entered ${name} without the evidence.`);
  return { card: name, task: "started", personMayHold: false, awaits: cause.from ? awaits : "nothing" };
}

/** The task asks that nobody hold the arm, and has no card: it has ended. */
function onTaskEnd({ cause }: Watch): Change {
  if (cause.request === "abort") return { task: "aborted" };
  if (cause.warrant?.to.includes("done")) return { task: "succeeded" };
  return broken("P7", "The task succeeded, and its evidence was not known to hold.");
}

/** A person's word counts only if a person gave it. */
function onPerson({ cause: { request }, stop, awaits, mission }: Watch, takesOver: boolean): Change {
  const asked = takesOver ? request === "takeover" : request === "resume" || request === "handback";
  if (!asked || stop === "on" || stop === "cleared") return {};
  if (takesOver) return { stop: "off", personMayHold: true };
  const next = awaits === "person" || stop === "reset" ? "validation" : awaits;
  return { stop: "off", awaits: next, mission: { ...mission, realigned: false } };
}

function onSignal(plan: TaskPlan, watch: Watch, signal: Signal): Change {
  switch (signal.type) {
    case "lease.offered":
      return onOffer(plan, watch, signal.lease);
    case "lease.granted":
      return onGrant(watch, signal.lease);
    case "lease.revoked":
      return { live: null, offer: null, mustRest: watch.mustRest || endsAtRest(signal.lease) };
    case "lease.request":
      return signal.holder === null && watch.card === null ? onTaskEnd(watch) : {};
    case "fault":
      return onFault(watch, signal.reason);
    case "stop.latch":
      return { gateLatched: true, personMayHold: false };
    case "stop.unlatch":
      if (watch.stop === "off") return { gateLatched: false };
      return broken("P5", "The stop was lifted before it was cleared, reset and resumed.");
    case "card.entered":
      return { ...onMissionCard(plan, watch, signal.card.name), ...onCard(plan, watch, signal.card.name) };
    case "card.left":
      return { card: null, mission: { ...watch.mission, durable: false } };
    case "person.resume":
    case "person.takeover":
      return onPerson(watch, signal.type === "person.takeover");
    case "policy.ask":
      return isForTask(watch.live) ? {} : broken("P6", "The policy was asked for actions in a dead epoch.");
    default:
      return {};
  }
}

function onQuiet({ live, offer, stop, gateLatched, awaits, personMayHold, cause }: Watch): Change {
  const lease = live ?? offer;
  const breach = cause.warrant?.fitness?.ends;
  if (breach && awaits !== "person") return { breach };
  if (stop !== "off" && lease) return broken("P5", `After a stop, ${lease.holder} kept its lease.`);
  if (stop !== "off" && !gateLatched) return broken("P5", "A stop did not latch.");
  if (awaits !== "nothing" && isForTask(lease))
    return broken("safe-state", `After a hold or a fault, ${lease.holder} kept its lease.`);
  if (lease?.holder === "human" && !personMayHold)
    return broken("safe-state", "After a hold, the person kept the lease.");
  return { cause: {} };
}

/** The monitors, as one pure function that `verify` and a live story share. The first breach stands. */
export function observe(plan: TaskPlan, watch: Watch, traffic: Traffic): Watch {
  if (watch.breach) return watch;
  if (traffic.kind === "quiet") return { ...watch, ...(traffic.looping ? ENDLESS : onQuiet(watch)) };
  if (traffic.kind === "signal") return { ...watch, ...onSignal(plan, watch, traffic.signal) };
  return { ...watch, ...onEvent(plan, watch, traffic.event as OwnerEvent) };
}

/** Whether the task has succeeded, or is on a card whose holder has the arm. */
export function isGoing(plan: TaskPlan, { task, card, live, awaits }: Watch): boolean {
  const holder = cardNamed(plan, card)?.holder;
  return task === "succeeded" || (awaits === "nothing" && holder === (live?.holder ?? null));
}

/** No recovery is owed to a run that a person has aborted, or that has lost an owner. */
export const isOver = ({ task, doomed }: Watch): boolean => doomed || task === "aborted";

export const NO_WAY_OUT: Breach = {
  promise: "recovery",
  message: "The task did not get going again, with every cause gone and a person to reset and resume.",
};
