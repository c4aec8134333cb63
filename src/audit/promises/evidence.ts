import type { CardSettings } from "../../../actors/cell/skill.ts";
import type { EpisodePacket, InputPacket, TransitionPacket } from "../../../actors/packets.ts";
import type { Facts } from "../../../machines/signals.ts";
import type { Summary } from "../../runtime/summary.ts";
import { type Case, type Check, cardIn, cardNamed } from "../check.ts";
import { placed, seenFrom } from "../geometry/poses.ts";
import type { Sightings } from "./sightings.ts";

/** Unless its target says otherwise, a part may be this many tolerances to the side. */
const SIDEWAYS = 3;
const ROUNDING_M = 1e-9;

function impliedBy({ drive, action, holder, moves }: CardSettings): string[] | undefined {
  if (drive) return ["baseAtRest"];
  if (action) return ["actionDone"];
  if (holder === "contact") return ["seated"];
  return moves.length > 0 ? ["movesDone"] : undefined;
}

const isMet = (condition: string, facts: Facts): boolean =>
  condition.startsWith("not ") ? facts[condition.slice(4)] === false : facts[condition] === true;

/** P7: every success has its evidence in the record, and the simulator's truth does not deny it. */
export class Evidence implements Check {
  private hasSucceeded = false;
  private successes = 0;
  /** Who has called the episode in progress a success. */
  private readonly witnesses = new Set<EpisodePacket["decidedBy"]>();

  constructor(
    private readonly given: Case,
    private readonly sightings: Sightings,
  ) {}

  input({ input }: InputPacket): void {
    if (input.type === "success") this.witnesses.add("environment");
    if (input.type === "human" && input.request.action === "verdict" && input.request.verdict === "success")
      this.witnesses.add("person");
  }

  transition({ machine, to, fromPath, toPath, facts }: TransitionPacket): void {
    if (machine !== "task") return;
    const { header, skill, ledger } = this.given;
    this.hasSucceeded ||= to === "SUCCEEDED";
    const isDone = header.episodes === undefined ? to === "SUCCEEDED" : cardIn(toPath) === "episode-done";
    // A hold may interrupt the wait for a verdict, which then resumes.
    if (!isDone || (to !== "SUCCEEDED" && fromPath === "VALIDATE")) return;
    const lack = this.lackIn(cardIn(fromPath), facts ?? {});
    if (lack) ledger.broke("P7", `The skill was done after ${fromPath}, though ${lack}.`);
    else if (skill.success.length > 0) this.witnesses.add("skill");
  }

  episode({ number, verdict, decidedBy }: EpisodePacket): void {
    if (verdict === "success") this.successes++;
    if (verdict === "success" && !this.witnesses.has(decidedBy))
      this.given.ledger.broke(
        "P7",
        `Episode ${number} is a success with no word from the ${decidedBy ?? "judge"}.`,
      );
    this.witnesses.clear();
  }

  finish({ outcome, truth, episodes }: Summary): void {
    const { ledger, header } = this.given;
    for (const episode of episodes?.list ?? []) {
      if (episode.verdict === "success" && episode.decidedBy === "skill")
        this.checkTruth(`Episode ${episode.number}`, episode.truth);
    }
    if ((episodes?.counts.success ?? 0) > this.successes)
      ledger.broke("P7", `The summary counts more successes than the record's ${this.successes}.`);
    if (outcome !== "succeeded") return;
    if (!this.hasSucceeded) ledger.broke("P7", "The outcome is succeeded, but the task never got there.");
    if (header.episodes === undefined) this.checkTruth("The run", truth);
    else if (this.successes < header.episodes)
      ledger.broke("P7", `The outcome is succeeded with ${this.successes} of ${header.episodes} episodes.`);
  }

  private checkTruth(what: string, truth: Summary["truth"]): void {
    const { ledger, skill, cell } = this.given;
    const { hole, delivery } = cell.simulation;
    const isJudged = delivery
      ? skill.part === delivery.part
      : skill.target !== undefined && skill.part === hole?.part;
    if (!truth || !isJudged)
      ledger.unchecked.add("Whether the evidence of success was true: no simulator judged this skill.");
    else if (!(truth.delivered ?? truth.inserted))
      ledger.broke(
        "P7",
        `${what} succeeded, but in the simulator the part is not ${delivery ? "delivered" : "inserted"}.`,
      );
  }

  /** What is missing for the skill to be done from this card, if anything. */
  private lackIn(card: string | null, facts: Facts): string | null {
    const ways = this.waysToDone(card);
    if (ways.length === 0) return "nothing leads from there to the end";
    const way = ways.find((conditions) => conditions.every((condition) => isMet(condition, facts)));
    if (!way) return `"${ways[0].find((condition) => !isMet(condition, facts))}" was not known to hold`;
    return way.includes("partAtTarget") && !this.seesPartAtTarget()
      ? "no fresh sighting shows the part at its target"
      : null;
  }

  private waysToDone(name: string | null): string[][] {
    const { cards, success } = this.given.skill;
    const card = cardNamed(this.given.skill, name);
    const index = card ? cards.indexOf(card) : -1;
    if (index < 0) return [];
    const { exits, until, next } = cards[index];
    const onward = { when: until ?? impliedBy(cards[index]), goto: next ?? cards[index + 1]?.name ?? "done" };
    return [...exits, onward].flatMap(({ when, goto }) =>
      when && goto === "done" ? [[...when, ...success]] : [],
    );
  }

  private seesPartAtTarget(): boolean {
    const { skill, cell } = this.given;
    const seen = skill.part === undefined ? null : this.sightings.poseOf(skill.part);
    if (!seen || !skill.target) return false;
    const { frame, offsetM, toleranceM, sidewaysM = SIDEWAYS * toleranceM } = skill.target;
    const [x, y, z] = seenFrom(placed(cell.world.frames[frame], offsetM), seen).position;
    return Math.max(Math.abs(z) - toleranceM, Math.hypot(x, y) - sidewaysM) <= ROUNDING_M;
  }
}
