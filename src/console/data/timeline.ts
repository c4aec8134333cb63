import type { ChunkPacket, CommandPacket, ReasonPacket } from "../../../actors/packets.ts";
import type { Message } from "../../record/format/layout.ts";
import type { ChunkBar, Stretch } from "../protocol.ts";
import { Lane, SpanLane } from "./lane.ts";

function barOf(packet: ChunkPacket): ChunkBar {
  const { chunkId, card, verdict, findings, reasons, bentBy, inferenceMs, eventT, latencyMs, t } = packet;
  const times = { observedMs: eventT, arrivedMs: eventT + latencyMs, verdictMs: t };
  return { chunkId, card, verdict, findings, reasons, bentBy, inferenceMs, ...times };
}

/** The lanes of a run, or of a part of one. */
export class Timeline {
  readonly phases = new SpanLane();
  private readonly holders = new SpanLane();
  private readonly epochs = new SpanLane();
  private readonly chunks = new Lane<ChunkBar>();
  private readonly reasons = new Lane<ReasonPacket>();

  addCommand({ holder, epoch, t }: CommandPacket): void {
    this.holders.mark(holder, t);
    this.epochs.mark(epoch, t);
  }

  addEvent({ topic, packet }: Message): void {
    if (topic === "transition" && packet.machine === "task") this.phases.mark(packet.toPath, packet.t);
    if (topic === "reason") this.reasons.add(packet, packet.t, packet.t, packet.response !== null);
    if (topic !== "chunk") return;
    // A server's clock can put the observation anywhere, even after the verdict.
    this.chunks.add(
      barOf(packet),
      Math.min(packet.eventT, packet.t),
      packet.t,
      packet.verdict === "rejected",
    );
  }

  between(fromMs: number, toMs: number): Omit<Stretch, "t" | "series"> {
    const spanned = [this.holders, this.phases, this.epochs].map((lane) => lane.spans(fromMs, toMs));
    const [holders, phases, epochs] = spanned.map(({ items }) => items);
    const [chunks, reasons] = [this.chunks.between(fromMs, toMs), this.reasons.between(fromMs, toMs)];
    return {
      holders,
      phases,
      epochs,
      chunks: chunks.items.map(({ item }) => item),
      reasons: reasons.items.map(({ item }) => item),
      omitted: [...spanned, chunks, reasons].reduce((sum, { omitted }) => sum + omitted, 0),
    };
  }
}
