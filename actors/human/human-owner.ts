import type { humanChart } from "../../machines/human.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import { TwistSolver } from "../geometry/twist.ts";
import type { HumanRequest } from "../inputs.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";

type Jog = Extract<HumanRequest, { action: "jog" }>;

/** Passes a person's requests to the chart, and their jogs to feasibility like anyone's reference. */
export class HumanOwner extends OwnerActor<typeof humanChart> {
  private readonly kinematics: Kinematics;
  private readonly solver: TwistSolver;
  private readonly jacobian: Float64Array;
  private readonly rates: Float64Array;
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
    this.onInput("human", ({ request }) => this.take(request));
    this.onSignal("card.entered", () => this.attest("approved", "unknown"));
    this.onSignal("lease.revoked", () => {
      this.jog = null;
    });
  }

  override supply(): void {
    if (!this.jog || this.bus.nowMs > this.jogEndsAtMs || !this.snapshot.matches("DRIVING")) return;
    const { periodS } = this.context.limits;
    const velocity = Array.from(this.jointRates(this.jog), (rate) => rate * periodS);
    this.bus.reference$.next(this.bus.packet("human", { position: null, velocity }));
  }

  private take(request: HumanRequest): void {
    if (request.action === "verdict" || request.action === "nextPrompt") return;
    // The task is aborted only from a hold, so all that follows from the hold must have happened first.
    if (request.action === "abort") this.send({ type: "hold" });
    if (request.action === "rollback") this.send({ type: "hold" });
    else if (request.action === "approve") this.attest("approved", true);
    else if (request.action !== "jog") this.send({ type: request.action });
    else if (this.snapshot.matches("DRIVING")) {
      this.jog = request;
      this.jogEndsAtMs = this.bus.nowMs + request.forMs;
    }
  }

  private jointRates(jog: Jog): ArrayLike<number> {
    if (jog.space === "joint") return jog.velocity;
    this.kinematics.update(this.context.sent.position);
    this.kinematics.jacobian(this.jacobian);
    this.solver.solve(this.jacobian, Float64Array.from(jog.velocity), this.rates);
    return this.rates;
  }
}
