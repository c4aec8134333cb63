import type { Cell } from "../../../actors/cell/cell.ts";
import type { Input } from "../../../actors/inputs.ts";
import type { ChunkPacket, RequestPacket } from "../../../actors/packets.ts";
import type { Robot } from "../../../actors/ports.ts";
import type { Finding } from "../../../machines/reasons.ts";
import { Cameras } from "../../cameras/cameras.ts";
import type { Frame } from "../../cameras/frame.ts";
import { InputError } from "../../errors.ts";
import type { Journey } from "../../record/figures/stage-times.ts";
import { Session } from "../../runtime/session.ts";

/** On the core's own clock: far longer than it takes to grant a lease, or to rule on a chunk. */
const PATIENCE_MS = 20_000;

export interface Stand {
  readonly cell: Cell;
  readonly skill: string;
  readonly card: string;
  readonly pose: readonly number[];
  readonly frames: Readonly<Record<string, Frame>>;
}

/** The cell with only this card, which nothing ends. It waits for any reply, so that a slow one is judged too. */
function onlyCard({ cell, skill: name, card: cardName }: Stand): Cell {
  const skill = cell.skills[name];
  const endless = { until: undefined, next: undefined, timeoutS: undefined, resumeAt: undefined };
  const cards = skill.cards
    .filter((card) => card.name === cardName)
    .map((card) => ({ ...card, ...endless, moves: [], exits: [], while: [], otherwise: "hold" }));
  const alone = { ...skill, cards, deadlineS: undefined, preconditions: [], success: [], failure: [] };
  return {
    ...cell,
    policy: { ...cell.policy, replyTimeoutMs: Number.MAX_SAFE_INTEGER },
    skills: { [name]: alone },
  };
}

/** Stands at a pose and drops every command. Its wrench is next to nothing, since a constant one counts as frozen. */
function standingRobot({ cell, pose }: Stand): Robot {
  const wrenchAt = (atMs: number): object => ({ wrench: [0, 0, 1e-9 * atMs, 0, 0, 0], wrenchAtMs: atMs });
  return {
    simulated: true,
    read: (atMs) => ({ q: pose, atMs, ...(cell.robot.hasWrench && wrenchAt(atMs)) }),
    write: () => undefined,
    writeVelocity: () => undefined,
    writeTorque: () => undefined,
    base: cell.base && {
      simulated: true,
      read: (atMs) => ({ pose: [0, 0, 0], velocity: [0, 0, 0], atMs }),
      write: () => undefined,
    },
  };
}

/** A throwaway core on the virtual clock, which judges one reply as a run would judge its first. */
export class Bench {
  readonly session: Session;
  readonly cameras: Cameras;
  request: RequestPacket | null = null;
  ruling: ChunkPacket | null = null;
  private arrival: Pick<Journey, "envelope" | "arrivedAt"> | null = null;
  private sentAt: number | null = null;
  private fault: Finding | null = null;
  private readonly pictures: Input[] = [];

  constructor(stand: Stand) {
    const robot = standingRobot(stand);
    const cell = onlyCard(stand);
    this.session = new Session({ cell, robot, seed: 0, faults: [], clock: "virtual", policyLabel: "" });
    this.cameras = new Cameras(cell, (input) => this.pictures.push({ ...input, ageMs: 0 } as Input));
    for (const [camera, frame] of Object.entries(stand.frames)) {
      if (this.cameras.push(camera, { ...frame, atMs: performance.now() })) continue;
      throw new InputError(`The frame for camera ${camera} is not whole. Give three bytes for each pixel.`);
    }
    this.listen();
  }

  /** Null until the chunk has its first command, or a verdict that leads to none. */
  get journey(): Journey | null {
    const { arrival, ruling, sentAt } = this;
    const isOver = sentAt !== null || ruling?.verdict === "rejected" || this.request?.wants === "poses";
    return arrival && ruling && isOver ? { ...arrival, ruledAt: ruling.t, sentAt } : null;
  }

  /** Ticks until something has happened. Otherwise returns what kept it from happening. */
  until(happened: () => unknown, waitMs = 0): Finding | null {
    const { session } = this;
    const endMs = session.core.bus.nowMs + waitMs + PATIENCE_MS;
    while (!happened() && !this.fault && session.core.bus.nowMs < endMs) {
      for (const picture of this.pictures) session.inbox.put(picture);
      session.tick();
    }
    if (happened()) return null;
    return this.fault ?? { code: "NO_PROGRESS", message: "The core came to no verdict on a standing arm." };
  }

  private listen(): void {
    const { bus } = this.session.core;
    bus.request$.subscribe((request) => {
      this.request ??= request;
    });
    bus.reason$.subscribe(({ response, code, message }) => {
      if (response) this.fault ??= { code, message };
    });
    bus.input$.subscribe(({ input, t }) => {
      if (input.type === "chunk") this.arrival = { envelope: input.envelope, arrivedAt: t };
    });
    bus.chunk$.subscribe((ruling) => {
      this.ruling = ruling;
    });
    bus.command$.subscribe(({ chunkId, t }) => {
      if (chunkId !== null) this.sentAt ??= t;
    });
  }
}
