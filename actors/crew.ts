import type { Finding, ReasonCode } from "../machines/reasons.ts";
import type { ChartName } from "../machines/routing.ts";
import { fault } from "../machines/signals.ts";
import type { Gate } from "./gate/gate.ts";
import type { OwnerActor } from "./owner.ts";
import type { StatePacket } from "./packets.ts";
import type { Switchboard } from "./switchboard.ts";
import { textOf } from "./thrown.ts";

const CRASH_REASONS: Record<ChartName, ReasonCode> = {
  task: "TASK_FAILED",
  proposer: "PROPOSER_FAILED",
  feasibility: "FEASIBILITY_FAILED",
  contact: "CONTACT_FAILED",
  fallback: "FALLBACK_FAILED",
  safety: "SAFETY_FAILED",
  human: "HUMAN_FAILED",
  authority: "FALLBACK_FAILED",
  energy: "CONTACT_FAILED",
};

type Hook = "sense" | "supply" | "shape" | "work";

/** Owners are of many classes, so asking each for each hook on every tick is slow. */
function byHook(owners: readonly OwnerActor[]): Record<Hook, OwnerActor[]> {
  const having = (hook: Hook): OwnerActor[] => owners.filter((owner) => owner[hook]);
  return { sense: having("sense"), supply: having("supply"), shape: having("shape"), work: having("work") };
}

/** Calls the owners in turn. One that throws stays dead, and takes no other with it. */
export class Crew {
  private readonly crashes = new Map<ChartName, Finding>();
  private having: Record<Hook, OwnerActor[]>;

  constructor(
    private readonly switchboard: Switchboard,
    private readonly gate: Pick<Gate, "latch">,
    private readonly safety: OwnerActor,
    /** The others, in the order in which they act. */
    private readonly owners: readonly OwnerActor[],
  ) {
    this.having = byHook(owners);
  }

  hasLost(name: ChartName): boolean {
    return this.crashes.has(name);
  }

  /** Safety sees every state, valid or not. */
  guard(state: StatePacket): void {
    this.call(this.safety, "sense", state);
  }

  makeStep(state: StatePacket): void {
    const { having } = this;
    for (const owner of having.sense) this.call(owner, "sense", state);
    for (const owner of having.supply) this.call(owner, "supply", undefined);
    for (const owner of having.shape) this.call(owner, "shape", undefined);
  }

  work(budget: number): void {
    for (const owner of this.having.work) this.call(owner, "work", budget);
  }

  /** Fault injection: the owner's next step throws. */
  doom(name: ChartName): void {
    this.ownerNamed(name).sense = () => {
      throw new Error("an injected fault");
    };
    this.having = byHook(this.owners);
  }

  onCrash(name: ChartName, error: unknown): void {
    if (this.crashes.has(name)) return;
    const finding: Finding = {
      code: CRASH_REASONS[name],
      subject: name,
      message: `${name} threw: ${textOf(error)}`,
    };
    this.crashes.set(name, finding);
    this.ownerNamed(name).alive = false;
    this.switchboard.say(name, fault(finding));
    this.keepCrashesInForce();
  }

  /** A dead owner stays dead, so a person's resume meets the same fault again. */
  keepCrashesInForce(): void {
    if (this.crashes.size === 0) return;
    const { switchboard } = this;
    for (const [name, finding] of this.crashes) {
      if (name === "fallback" || name === "authority" || name === "safety") this.gate.latch();
      else if (switchboard.actors.fallback.getSnapshot().matches("VALIDATE"))
        switchboard.say(name, fault(finding));
    }
  }

  private call(owner: OwnerActor, hook: Hook, argument: unknown): void {
    if (!owner.alive) return;
    try {
      if (hook === "sense") owner.sense?.(argument as StatePacket);
      else if (hook === "work") owner.work?.(argument as number);
      else if (hook === "shape") owner.shape?.();
      else owner.supply?.();
    } catch (error) {
      this.onCrash(owner.name, error);
    }
  }

  private ownerNamed(name: ChartName): OwnerActor {
    if (name === "safety") return this.safety;
    return this.owners.find((owner) => owner.name === (name === "energy" ? "contact" : name)) ?? this.safety;
  }
}
