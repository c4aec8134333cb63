import type { CommandPacket, ContactPacket, Stamp, StatePacket } from "../../../actors/packets.ts";
import type { Lease } from "../../../machines/signals.ts";
import type { ProtobufReader, ProtobufWriter } from "./protobuf.ts";
import { COMMAND, CONTACT, LEASE, STAMP, STATE } from "./tick-fields.ts";

// Fields are spelled out: a loop over their names would box every number, on every tick.

function writeStamp(out: ProtobufWriter, stamp: Stamp): void {
  out.string(STAMP.source, stamp.source);
  out.view.setFloat64(out.doubleAt(STAMP.seq), stamp.seq, true);
  out.view.setFloat64(out.doubleAt(STAMP.cycle), stamp.cycle, true);
  out.view.setFloat64(out.doubleAt(STAMP.epoch), stamp.epoch, true);
  out.view.setFloat64(out.doubleAt(STAMP.t), stamp.t, true);
  out.view.setFloat64(out.doubleAt(STAMP.eventT), stamp.eventT, true);
  out.bool(STAMP.valid, stamp.valid);
}

export function writeState(out: ProtobufWriter, state: StatePacket): void {
  writeStamp(out, state);
  out.doubles(STATE.q, state.q);
  out.doubles(STATE.wrench, state.wrench);
  out.view.setFloat64(out.doubleAt(STATE.wrenchT), state.wrenchT, true);
  out.doubles(STATE.trueWrench, state.trueWrench);
  out.bool(STATE.stop, state.stop);
  out.string(STATE.frame, state.frame);
  out.doubles(STATE.tool, state.tool);
  out.bool(STATE.still, state.still);
  if (state.baseStill === null) return;
  out.doubles(STATE.base, state.base);
  out.view.setFloat64(out.doubleAt(STATE.baseT), state.baseT, true);
  out.bool(STATE.baseStill, state.baseStill);
}

export function readState(from: ProtobufReader): StatePacket {
  const state = {
    source: from.string(STAMP.source),
    seq: from.double(STAMP.seq),
    cycle: from.double(STAMP.cycle),
    epoch: from.double(STAMP.epoch),
    t: from.double(STAMP.t),
    eventT: from.double(STAMP.eventT),
    valid: from.bool(STAMP.valid),
    q: from.doubles(STATE.q),
    wrench: from.doubles(STATE.wrench),
    wrenchT: from.double(STATE.wrenchT),
    trueWrench: from.doubles(STATE.trueWrench),
    stop: from.bool(STATE.stop),
    frame: from.string(STATE.frame),
    tool: from.doubles(STATE.tool) as unknown,
    still: from.bool(STATE.still),
    base: from.doubles(STATE.base),
    baseT: from.double(STATE.baseT),
    baseStill: from.bool(STATE.baseStill),
  } satisfies Record<keyof StatePacket, unknown>;
  // Only a cell with a base writes `baseT`.
  return (state.baseT === null ? Object.assign(state, { baseT: 0, baseStill: null }) : state) as StatePacket;
}

function writeOffer(out: ProtobufWriter, lease: Lease): void {
  const start = out.open(COMMAND.offer);
  out.string(LEASE.id, lease.id);
  out.view.setFloat64(out.doubleAt(LEASE.epoch), lease.epoch, true);
  out.string(LEASE.holder, lease.holder);
  out.string(LEASE.mode, lease.mode);
  out.string(LEASE.resource, lease.resource);
  out.close(start);
}

function readLease(from: ProtobufReader): Lease {
  return {
    id: from.string(LEASE.id),
    epoch: from.double(LEASE.epoch),
    holder: from.string(LEASE.holder),
    mode: from.string(LEASE.mode),
    resource: from.string(LEASE.resource),
  } satisfies Record<keyof Lease, unknown> as Lease;
}

export function writeCommand(out: ProtobufWriter, command: CommandPacket): void {
  writeStamp(out, command);
  out.string(COMMAND.holder, command.holder);
  out.string(COMMAND.lease, command.lease);
  out.string(COMMAND.mode, command.mode);
  if (command.offer !== null) writeOffer(out, command.offer);
  out.string(COMMAND.card, command.card);
  out.string(COMMAND.chunkId, command.chunkId);
  out.optionalDouble(COMMAND.observedAt, command.observedAt);
  out.doubles(COMMAND.proposed, command.proposed);
  out.doubles(COMMAND.projected, command.projected);
  out.doubles(COMMAND.sent, command.sent);
  out.optionalDouble(COMMAND.gripper, command.gripper);
  out.string(COMMAND.binding, command.binding);
  out.bool(COMMAND.stopping, command.stopping);
  out.view.setFloat64(out.doubleAt(COMMAND.queueMs), command.queueMs, true);
  out.doubles(COMMAND.torque, command.torque);
  out.doubles(COMMAND.demand, command.demand);
  out.string(COMMAND.resource, command.resource);
  out.doubles(COMMAND.base, command.base);
}

export function readCommand(from: ProtobufReader): CommandPacket {
  return {
    source: from.string(STAMP.source),
    seq: from.double(STAMP.seq),
    cycle: from.double(STAMP.cycle),
    epoch: from.double(STAMP.epoch),
    t: from.double(STAMP.t),
    eventT: from.double(STAMP.eventT),
    valid: from.bool(STAMP.valid),
    holder: from.string(COMMAND.holder),
    lease: from.string(COMMAND.lease),
    mode: from.string(COMMAND.mode),
    offer: from.enter(COMMAND.offer) ? readLease(from) : null,
    card: from.string(COMMAND.card),
    chunkId: from.string(COMMAND.chunkId),
    observedAt: from.double(COMMAND.observedAt),
    proposed: from.doubles(COMMAND.proposed),
    projected: from.doubles(COMMAND.projected),
    sent: from.doubles(COMMAND.sent),
    gripper: from.double(COMMAND.gripper),
    binding: from.string(COMMAND.binding),
    stopping: from.bool(COMMAND.stopping),
    queueMs: from.double(COMMAND.queueMs),
    torque: from.doubles(COMMAND.torque),
    demand: from.doubles(COMMAND.demand),
    resource: from.string(COMMAND.resource),
    base: from.doubles(COMMAND.base) as unknown,
  } satisfies Record<keyof CommandPacket, unknown> as CommandPacket;
}

export function writeContact(out: ProtobufWriter, contact: ContactPacket): void {
  writeStamp(out, contact);
  out.string(CONTACT.state, contact.state);
  out.string(CONTACT.mode, contact.mode);
  out.doubles(CONTACT.raw, contact.raw);
  out.doubles(CONTACT.filtered, contact.filtered);
  out.optionalDouble(CONTACT.sampleAgeMs, contact.sampleAgeMs);
  out.bool(CONTACT.saturated, contact.saturated);
  out.view.setFloat64(out.doubleAt(CONTACT.errorM), contact.errorM, true);
  out.view.setFloat64(out.doubleAt(CONTACT.portJ), contact.portJ, true);
  out.view.setFloat64(out.doubleAt(CONTACT.storedJ), contact.storedJ, true);
  out.view.setFloat64(out.doubleAt(CONTACT.unexplainedJ), contact.unexplainedJ, true);
  out.string(CONTACT.verdict, contact.verdict);
  out.view.setFloat64(out.doubleAt(CONTACT.dampingScale), contact.dampingScale, true);
}

export function readContact(from: ProtobufReader): ContactPacket {
  return {
    source: from.string(STAMP.source),
    seq: from.double(STAMP.seq),
    cycle: from.double(STAMP.cycle),
    epoch: from.double(STAMP.epoch),
    t: from.double(STAMP.t),
    eventT: from.double(STAMP.eventT),
    valid: from.bool(STAMP.valid),
    state: from.string(CONTACT.state),
    mode: from.string(CONTACT.mode),
    raw: from.doubles(CONTACT.raw),
    filtered: from.doubles(CONTACT.filtered),
    sampleAgeMs: from.double(CONTACT.sampleAgeMs),
    saturated: from.bool(CONTACT.saturated),
    errorM: from.double(CONTACT.errorM),
    portJ: from.double(CONTACT.portJ),
    storedJ: from.double(CONTACT.storedJ),
    unexplainedJ: from.double(CONTACT.unexplainedJ),
    verdict: from.string(CONTACT.verdict),
    dampingScale: from.double(CONTACT.dampingScale),
  } satisfies Record<keyof ContactPacket, unknown> as ContactPacket;
}
