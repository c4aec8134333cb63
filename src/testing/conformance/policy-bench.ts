import type { Card, Skill } from "../../../actors/cell/resolve-skill.ts";
import type { PolicyIdentity } from "../../../actors/inputs.ts";
import { checkIdentity } from "../../../actors/proposer/admission.ts";
import type { Finding } from "../../../machines/reasons.ts";
import type { Stand } from "../../check/policy/bench.ts";
import { greet, type Trial, tryOnce } from "../../check/policy/trial.ts";
import type { Observation, Policy } from "../../policy/policy.ts";
import { within } from "../../within.ts";
import { demand } from "../case.ts";

const describe = (findings: readonly Finding[]): string =>
  findings.map(({ code, message }) => `${code}: ${message}`).join(" ");

/** A policy behind the runtime's own link and admission, asked from a standing arm. */
export class PolicyBench {
  /** The last that the policy was given. */
  observation!: Observation;
  private identity!: PolicyIdentity;

  constructor(
    readonly policy: Policy,
    private readonly stand: Omit<Stand, "skill" | "card">,
    private readonly skill: Skill,
  ) {}

  async connect(): Promise<PolicyIdentity> {
    const { cell } = this.stand;
    const greeting = await greet(this.policy, cell);
    if ("code" in greeting) throw new Error(describe([greeting]));
    const refusals = checkIdentity(greeting.identity, this.skill.version, cell, this.skill);
    demand(refusals.length === 0, describe(refusals));
    this.identity = greeting.identity;
    return this.identity;
  }

  async ask(card: Card): Promise<Trial> {
    const infer: Policy["infer"] = (observation, signal) => {
      this.observation = structuredClone(observation);
      return this.policy.infer(observation, signal);
    };
    const stand = { ...this.stand, skill: this.skill.name, card: card.name };
    const trial = await tryOnce({ simulated: this.policy.simulated, infer }, this.identity, stand);
    if ("code" in trial) throw new Error(describe([trial]));
    return trial;
  }

  async demandAdmitted(card: Card): Promise<void> {
    const { verdict, findings } = (await this.ask(card)).ruling;
    demand(
      verdict !== "rejected" && verdict !== "ignored",
      `The reply was ${verdict}. ${describe(findings)}`,
    );
  }

  /** A call that a run would wait for. */
  async inTime(call: (signal: AbortSignal) => unknown): Promise<void> {
    const abort = new AbortController();
    await within(call(abort.signal), abort, this.stand.cell.policy.replyTimeoutMs);
  }
}
