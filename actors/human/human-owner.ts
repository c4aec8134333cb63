import type { humanChart } from "../../machines/human.ts";
import type { Lease, Resource } from "../../machines/signals.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import { rotateBack } from "../geometry/transform.ts";
import { TwistSolver, twistOf } from "../geometry/twist.ts";
import type { HumanRequest } from "../inputs.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import type { BaseVelocity } from "../ports.ts";
import { GentleJog } from "./gentle-jog.ts";

type Jog = Extract<HumanRequest, { action: "jog" }>;

const resourceOf = ({ space }: Jog): Resource => (space === "base" ? "base" : "arm");

/** Passes a person's requests to the chart, and their jogs to feasibility or the base's gate like anyone's. */
export class HumanOwner extends OwnerActor<typeof humanChart> {
  private readonly kinematics: Kinematics;
  private readonly solver: TwistSolver;
  private readonly jacobian: Float64Array;
  private readonly rates: Float64Array;
  private readonly twist = new Float64Array(6);
  private readonly gentle: GentleJog | undefined;
  /** The last one granted. */
  private lease: Lease | null = null;
  private jog: Jog | null = null;
  /** A jog lapses by itself, so that a lost key-up cannot leave the arm moving. */
  private jogEndsAtMs = 0;

  constructor(context: OwnerContext) {
    super("human", context);
    const { count } = context.limits;
    this.kinematics = new Kinematics(context.cell.model);
    this.solver = new TwistSolver(count);
    this.jacobian = new Float64Array(6 * count);
    this.rates = new Float64Array(count);
    this.gentle = context.cell.contact && new GentleJog(context, context.cell.contact);
    this.listen(this.bus.scene$, ({ held }) => this.gentle?.feel.hold(held));
    this.onInput("sighting", ({ sighting }) => this.gentle?.sightings.add(sighting));
    this.onInput("human", ({ request }) => this.take(request));
    this.onSignal("card.entered", () => this.attest("approved", "unknown"));
    this.onSignal("lease.revoked", () => {
      this.jog = null;
    });
    this.onSignal("lease.granted", ({ lease }) => {
      this.lease = lease;
    });
  }

  override sense(state: StatePacket): void {
    this.gentle?.see(state, (this.lease?.mode ?? "position") !== "position", this.lease?.holder === "human");
  }

  override supply(): void {
    const { bus, jog, jogEndsAtMs: expiresAt } = this;
    if (!jog || bus.nowMs > expiresAt || !this.snapshot.matches("DRIVING")) return;
    if (jog.space !== "base") this.jogArm(jog);
    else bus.drive$.next(bus.packet("human", { velocity: jog.velocity as BaseVelocity, expiresAt }));
  }

  private jogArm(jog: Jog): void {
    const { periodS } = this.context.limits;
    this.kinematics.update(this.context.sent.position);
    this.kinematics.jacobian(this.jacobian);
    const rates = Array.from(this.jointRates(jog));
    const share = this.gentle?.share(this.toolTwist(rates)) ?? 1;
    if (share === 0) return;
    const velocity = rates.map((rate) => share * rate * periodS);
    this.bus.reference$.next(this.bus.packet("human", { position: null, velocity }));
  }

  private take(request: HumanRequest): void {
    if (request.action === "verdict" || request.action === "nextPrompt") return;
    // A jog outlives only the handoff that it asked for.
    if (request.action === "takeover" && !this.snapshot.matches("DRIVING")) this.jog = null;
    // These act only from a hold, so all that follows from the hold must have happened first.
    if (request.action === "abort" || request.action === "rollback") this.send({ type: "hold" });
    if (request.action === "jog") this.takeJog(request);
    else if (request.action === "approve") this.attest("approved", true);
    else if (request.action !== "rollback") this.send({ type: request.action });
  }

  private takeJog(jog: Jog): void {
    if (!this.snapshot.matches("DRIVING")) return;
    const resource = resourceOf(jog);
    if (resource !== this.lease?.resource) this.send({ type: "switch", resource });
    this.jog = jog;
    this.jogEndsAtMs = this.bus.nowMs + jog.forMs;
  }

  private jointRates(jog: Jog): ArrayLike<number> {
    if (jog.space === "joint") return jog.velocity;
    this.solver.solve(this.jacobian, Float64Array.from(jog.velocity), this.rates);
    return this.rates;
  }

  /** In the tool's frame, like the wrench. */
  private toolTwist(rates: readonly number[]): number[] {
    const { twist } = this;
    twistOf(this.jacobian, rates, twist);
    for (const half of [twist.subarray(0, 3), twist.subarray(3)])
      rotateBack(this.kinematics.toolRotation, half, half);
    return Array.from(twist);
  }
}
