import type { Cell } from "../actors/cell/cell.ts";
import { Core } from "../actors/core.ts";
import type { Input } from "../actors/inputs.ts";
import type { CommandPacket, StatePacket } from "../actors/packets.ts";
import type { Extension } from "../actors/task/guards.ts";
import { type ChangedSetting, changedSettings, requireReplayable } from "./record/changed-settings.ts";
import { CommandHash } from "./record/command-hash.ts";
import { refuseForeign } from "./record/read/foreign.ts";
import { openRecord, type RunRecord } from "./record/reader.ts";
import { checkExtension } from "./runtime/options.ts";
import type { Summary } from "./runtime/summary.ts";

export interface ReplayOptions {
  /** The host's guards, if the cell names any. */
  readonly extension?: Extension;
  /** A changed cell of the same robot, to play in place of the recorded one. */
  readonly cell?: Cell;
}

type Gist = Pick<CommandPacket, "holder" | "epoch" | "mode" | "sent" | "torque"> | null;

export interface ReplayResult {
  /** Whether the record is whole and true to its summary, and every command came out the same. */
  readonly matches: boolean;
  readonly commandHash: string;
  readonly recordedHash: string;
  readonly ticks: number;
  readonly firstDifference: { cycle: number; t: number; recorded: Gist; replayed: Gist } | null;
  /** The version of Node that made the record, if it says. Another one may round a power differently. */
  readonly recordedOnNode: string | null;
  /** How `options.cell` differs from the recorded one. */
  readonly changedSettings: readonly ChangedSetting[];
  /** Why the record is incomplete or at odds with its summary, if it is. */
  readonly problem: string | null;
}

interface RecordedTick {
  readonly state: StatePacket;
  readonly inputs: Input[];
  command: CommandPacket | null;
}

const gistOf = (command: CommandPacket | null): Gist =>
  command && {
    holder: command.holder,
    epoch: command.epoch,
    mode: command.mode,
    sent: command.sent,
    torque: command.torque,
  };

const sameBits = (a: readonly number[] | null, b: readonly number[] | null): boolean =>
  a && b ? a.every((value, joint) => Object.is(value, b[joint])) : a === b;

function same(a: CommandPacket | null, b: CommandPacket | null): boolean {
  if (!a || !b) return a === b;
  const sameLease = a.holder === b.holder && a.epoch === b.epoch && a.mode === b.mode;
  return sameLease && sameBits(a.sent, b.sent) && sameBits(a.torque, b.torque);
}

function summaryProblem({ summary }: RunRecord, recordedHash: string): string | null {
  const claimed = (summary as Partial<Summary> | null)?.commandHash;
  if (claimed === recordedHash) return null;
  return `The summary's commandHash is ${claimed}, but the record's commands give ${recordedHash}.`;
}

async function replayRecord(record: RunRecord, options: ReplayOptions): Promise<ReplayResult> {
  const { cell = record.header.cell } = options;
  requireReplayable(record.header, cell);
  const { skill, seed, episodes, receiveOnly, supervision } = record.header;
  checkExtension(cell, options.extension);
  const core = new Core({
    cell,
    skill,
    seed,
    episodes,
    receiveOnly,
    supervision,
    extension: options.extension,
  });
  const [replayedHash, recordedHash] = [new CommandHash(), new CommandHash()];
  let firstDifference: ReplayResult["firstDifference"] = null;
  let tick = null as RecordedTick | null;
  const play = ({ state, inputs, command: recorded }: RecordedTick): void => {
    const replayed = core.tick(state.t, state, inputs);
    core.afterSend();
    if (replayed) replayedHash.add(replayed);
    if (recorded) recordedHash.add(recorded);
    if (firstDifference || same(recorded, replayed)) return;
    firstDifference = {
      cycle: state.cycle,
      t: state.t,
      recorded: gistOf(recorded),
      replayed: gistOf(replayed),
    };
  };
  for await (const batch of record.messages(["state", "input", "command"])) {
    for (const { topic, packet } of batch) {
      if (topic === "state") {
        if (tick) play(tick);
        tick = { state: packet, inputs: [], command: null };
      } else if (topic === "input") tick?.inputs.push(packet.input);
      else if (topic === "command" && tick) tick.command = packet;
    }
  }
  // In a record that was cut, the last tick may lack its command.
  if (tick && (record.complete || tick.command)) play(tick);
  core.close();
  const problem = record.problem ?? summaryProblem(record, recordedHash.digest());
  return {
    matches: problem === null && firstDifference === null,
    commandHash: replayedHash.digest(),
    recordedHash: recordedHash.digest(),
    ticks: core.bus.cycle + 1,
    firstDifference,
    recordedOnNode: record.header.node ?? null,
    changedSettings: changedSettings(record.header.cell, cell),
    problem,
  };
}

/** Feeds a record's inputs to a fresh core, and compares the commands bit for bit. */
export async function replay(run: string, options: ReplayOptions = {}): Promise<ReplayResult> {
  return replayRecord(await openRecord(run), options).catch((error) => refuseForeign(run, error));
}
