import type { Cell } from "../../../actors/cell/cell.ts";
import { resolveSkill, type Skill } from "../../../actors/cell/resolve-skill.ts";
import type { ChunkEnvelope } from "../../../actors/inputs.ts";
import type { CommandPacket, StatePacket } from "../../../actors/packets.ts";
import { ActionDecoder } from "../../../actors/proposer/action-decoder.ts";
import { finish } from "../../../actors/work.ts";
import { InputError } from "../../errors.ts";
import type { RecordHeader } from "../../record/format/layout.ts";
import { refuseForeign } from "../../record/read/foreign.ts";
import { type Message, openRecord } from "../../record/reader.ts";
import { type Asked, type Followed, PIECE_ROWS, type Recording, type Refused } from "./recording.ts";

/** Commands and states are compared at about this rate. */
const SERVO_RATE_HZ = 100;

type Piece = Asked | Followed;
type Row = readonly number[];

/** Gathers the rows of every so many ticks into pieces. A gap in the ticks, or another card, ends a piece. */
class Sampler {
  private readonly everyTicks: number;
  private readonly rateHz: number;
  private open: { card: string | null; episode: number; atS: number; asked: Row[]; measured: Row[] } | null =
    null;
  private lastCycle = -1;

  constructor(
    private readonly kind: Piece["kind"],
    tickRateHz: number,
    wantedHz: number,
  ) {
    this.everyTicks = Math.max(1, Math.round(tickRateHz / wantedHz));
    this.rateHz = tickRateHz / this.everyTicks;
  }

  *add({ cycle, t, q }: StatePacket, asked: Row, card: string | null, episode: number): Iterable<Piece> {
    if (cycle % this.everyTicks !== 0) return;
    const isNext = cycle === this.lastCycle + this.everyTicks && card === this.open?.card;
    if (!isNext || this.open?.asked.length === PIECE_ROWS) yield* this.flush();
    this.lastCycle = cycle;
    this.open ??= { card, episode, atS: t / 1000, asked: [], measured: [] };
    this.open.asked.push(asked);
    this.open.measured.push(q);
  }

  *flush(): Iterable<Piece> {
    if (!this.open) return;
    const { card, asked, measured, ...place } = this.open;
    const { kind, rateHz } = this;
    this.open = null;
    yield kind === "asked"
      ? { kind, ...place, rateHz, card, targets: asked, observed: measured }
      : { kind, ...place, rateHz, sent: asked, measured };
  }
}

/** One reading of a record. */
class RunReader {
  private readonly skill: Skill;
  private readonly decoder: ActionDecoder;
  private readonly servos: Sampler;
  private readonly others: Sampler;
  private state: StatePacket | null = null;
  private sent: Row = [];
  private episode = 1;

  constructor(private readonly header: RecordHeader) {
    const { cell } = header;
    this.skill = resolveSkill(cell, header.skill);
    this.decoder = new ActionDecoder(cell, this.skill.cards);
    this.servos = new Sampler("followed", cell.robot.rateHz, SERVO_RATE_HZ);
    this.others = new Sampler("asked", cell.robot.rateHz, cell.actions.rateHz);
  }

  *read({ topic, packet }: Message): Iterable<Piece | Refused> {
    if (topic === "state") yield* this.onState(packet);
    else if (topic === "command") yield* this.onCommand(packet);
    else if (topic === "request") this.episode = packet.episode;
    else if (topic === "input" && packet.input.type === "chunk") yield* this.onChunk(packet.input.envelope);
  }

  *flush(): Iterable<Piece> {
    yield* this.servos.flush();
    yield* this.others.flush();
  }

  /** With nothing sent, the measured motion is all that there is. */
  private *onState(state: StatePacket): Iterable<Piece> {
    const { episode } = this;
    if (!state.valid) return;
    if (!this.state)
      yield { kind: "asked", episode, atS: 0, rateHz: 1, card: null, targets: [], observed: [state.q] };
    this.state = state;
    if (this.header.receiveOnly) yield* this.others.add(state, state.q, null, episode);
  }

  private *onCommand({ cycle, sent, proposed, chunkId, card }: CommandPacket): Iterable<Piece> {
    const { state, episode } = this;
    this.sent = sent;
    if (state?.cycle !== cycle) return;
    yield* this.servos.add(state, sent, null, episode);
    if (proposed && chunkId === null) yield* this.others.add(state, proposed, card, episode);
  }

  /** A policy's `proposed` has been slowed by that run's limits already, so its chunks are read instead. */
  private *onChunk(chunk: ChunkEnvelope): Iterable<Piece | Refused> {
    const { decoder, sent, episode } = this;
    const card = this.skill.cards.find(({ name }) => name === chunk.phase);
    if (!card || card.offer) return;
    const [finding] = decoder.check(chunk, card, sent);
    if (finding) return yield { kind: "refused", card: card.name, finding };
    const route = finish(decoder.route(chunk, card, sent, Float64Array.from(sent)));
    if (Array.isArray(route)) return;
    const width = sent.length;
    const targets = Array.from({ length: route.count }, (_, row) =>
      route.points.subarray(row * width, (row + 1) * width),
    );
    const place = { episode, atS: chunk.observedAt / 1000, rateHz: card.actions.rateHz };
    yield { kind: "asked", ...place, card: card.name, targets, observed: [chunk.fingerprint.q] };
  }
}

async function recordingOf(run: string, cell: Cell): Promise<Recording> {
  const record = await openRecord(run);
  const [recorded, wanted] = [record.header.cell, cell].map(({ limits }) => limits.joints.join(", "));
  if (recorded !== wanted)
    throw new InputError(
      `${run}: its joints are ${recorded}, and the cell's are ${wanted}. Give a run of this robot.`,
    );
  return {
    kind: "run",
    async *pieces() {
      try {
        const reader = new RunReader(record.header);
        for await (const batch of record.messages(["state", "command", "request", "input"]))
          yield* batch.flatMap((message) => [...reader.read(message)]);
        yield* reader.flush();
      } catch (error) {
        refuseForeign(run, error);
      }
    },
  };
}

/** A run of a robot with this cell's joints. Its actions mean what they meant in that run. */
export function openRun(run: string, cell: Cell): Promise<Recording> {
  return recordingOf(run, cell).catch((error) => refuseForeign(run, error));
}
