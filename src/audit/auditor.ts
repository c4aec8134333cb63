import type { Topic, Topics } from "../../actors/packets.ts";
import { InputError } from "../errors.ts";
import type { RecordHeader } from "../record/format/layout.ts";
import type { Message, RunRecord } from "../record/reader.ts";
import type { Summary } from "../runtime/summary.ts";
import type { Case, Check } from "./check.ts";
import { sceneOf } from "./geometry/scene.ts";
import { mobileChecks } from "./mobile.ts";
import { Completeness } from "./promises/completeness.ts";
import { Evidence } from "./promises/evidence.ts";
import { Freshness } from "./promises/freshness.ts";
import { Leases } from "./promises/leases.ts";
import { Limits } from "./promises/limits.ts";
import { Motion } from "./promises/motion.ts";
import { OwnStops } from "./promises/own-stops.ts";
import { Permits } from "./promises/permits.ts";
import { Room } from "./promises/room.ts";
import { Seating } from "./promises/seating.ts";
import { Sightings } from "./promises/sightings.ts";
import { Stops } from "./promises/stops.ts";
import { ToolSpeed } from "./promises/tool-speed.ts";
import { Torques } from "./promises/torques.ts";
import { type AuditResult, judgedOver, Ledger } from "./result.ts";

interface RecordEnd {
  readonly complete: boolean;
  readonly problem: string | null;
  readonly summary: object | null;
}

/** Judges one run from its packets, in memory that does not grow with it. */
export interface Auditor {
  /** Every packet of every topic, in publication order. */
  write<Name extends Topic>(topic: Name, packet: Topics[Name]): void;
  /** Call once, after the last packet. */
  finish(end: RecordEnd): AuditResult;
}

class StreamAuditor implements Auditor {
  private readonly listeners = new Map<Topic, ((packet: never) => void)[]>();
  private ticks = 0;

  constructor(
    private readonly ledger: Ledger,
    private readonly checks: readonly Check[],
  ) {}

  write<Name extends Topic>(topic: Name, packet: Topics[Name]): void {
    if (topic === "state") {
      this.ticks++;
      this.ledger.t = packet.t;
      this.ledger.cycle = packet.cycle;
    }
    for (const hear of this.listeners.get(topic) ?? this.listenTo(topic)) hear(packet as never);
  }

  finish({ complete, problem, summary }: RecordEnd): AuditResult {
    const { ledger, ticks } = this;
    if (!complete || !summary) ledger.broke("P8", problem ?? "The run has no summary.");
    else if (ticks === 0) ledger.broke("P8", "The record has no ticks, so it shows no promise kept.");
    if (summary) for (const check of this.checks) check.finish?.(summary as Summary);
    else ledger.unchecked.add("The outcome and the command hash: the record has no summary.");
    const { promises, unchecked } = ledger;
    const passed = Object.values(promises).every(({ held }) => held);
    return {
      passed,
      complete,
      problem,
      ticks,
      promises: judgedOver(ticks, promises),
      unchecked: [...unchecked],
    };
  }

  private listenTo(topic: Topic): ((packet: never) => void)[] {
    const listeners = this.checks.flatMap((check) => check[topic]?.bind(check) ?? []);
    this.listeners.set(topic, listeners);
    return listeners;
  }
}

export async function createAuditor(header: RecordHeader): Promise<Auditor> {
  const { cell } = header;
  if (!Object.hasOwn(cell.skills, header.skill)) {
    const known = Object.keys(cell.skills).join(", ");
    throw new InputError(`The run's skill "${header.skill}" is not in its cell. Name one of: ${known}.`);
  }
  const given: Case = { header, cell, skill: cell.skills[header.skill], ledger: new Ledger() };
  for (const gap of header.executor?.unchecked ?? []) given.ledger.unchecked.add(gap);
  const [motion, sightings] = [new Motion(given), new Sightings(given)];
  const scene = await sceneOf(cell);
  const room = new Room(given, scene, motion, sightings);
  // The first two only keep track, for those after them.
  return new StreamAuditor(given.ledger, [
    motion,
    sightings,
    new OwnStops(given, motion),
    new Leases(given, motion),
    ...(header.supervision ? [new Permits(given, header.supervision)] : []),
    new Freshness(given, motion),
    room,
    new Limits(given, motion, room),
    new Torques(given),
    new ToolSpeed(given, scene, motion),
    new Stops(given),
    new Evidence(given, sightings),
    new Seating(given),
    ...mobileChecks(given, scene, motion),
    new Completeness(given),
  ]);
}

/** `overhear` gets each message too. */
export async function auditRecord(
  record: RunRecord,
  overhear?: (message: Message) => void,
): Promise<AuditResult> {
  const auditor = await createAuditor(record.header);
  for await (const batch of record.messages())
    for (const message of batch) {
      auditor.write(message.topic, message.packet);
      overhear?.(message);
    }
  return auditor.finish(record);
}
