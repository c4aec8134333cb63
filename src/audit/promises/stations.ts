import type { MissionSettings, Station } from "../../../actors/cell/mission.ts";
import type { Pose } from "../../../actors/geometry/model.ts";
import type { CommandPacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";
import { placed, seenFrom } from "../geometry/poses.ts";
import type { Scene } from "../geometry/scene.ts";
import { type BaseWatch, isForTask } from "./base-watch.ts";
import { reaches } from "./reach.ts";

/** For the solver, on top of what the base may slip. */
const SOLVED_M = 0.001;

/** P4 at a station: the task has the arm only where the target is in view and in reach, inside the pan limit. */
export class Stations implements Check {
  private judged: { readonly epoch: number; readonly pose: readonly number[] } | null = null;

  constructor(
    private readonly given: Case,
    private readonly mission: MissionSettings,
    private readonly scene: Scene,
    private readonly base: BaseWatch,
  ) {}

  command(command: CommandPacket): void {
    if (command.resource !== "arm" || !isForTask(command) || command.stopping) return;
    const { epoch, card } = command;
    const { pose } = this.base;
    if (pose && this.isJudged(epoch, pose)) return;
    const name = this.stationOf(card);
    if (name === undefined) return;
    this.judged = pose && { epoch, pose };
    const lack = pose ? this.lackAt(this.mission.stations[name], pose) : "the base's pose is not known";
    if (lack) this.given.ledger.broke("P4", `The arm is commanded outside the basin of ${name}: ${lack}.`);
  }

  private isJudged(epoch: number, [x, y, yaw]: readonly number[]): boolean {
    if (this.judged?.epoch !== epoch) return false;
    const [fromX, fromY, fromYaw] = this.judged.pose;
    const { slipM, slipRad } = this.base.settings;
    return Math.hypot(x - fromX, y - fromY) <= 2 * slipM && Math.abs(yaw - fromYaw) <= 2 * slipRad;
  }

  private stationOf(name: string | null): string | undefined {
    const { cards } = this.given.skill;
    const upTo = cards.slice(0, cards.findIndex((card) => card.name === name) + 1);
    return upTo.map(({ drive, at }) => drive?.to ?? at).findLast((station) => station !== undefined);
  }

  private lackAt({ target }: Station, pose: readonly number[]): string | null {
    const inBase = this.base.fromBase(placed(this.given.cell.world.frames[target]), pose);
    if (!this.sees(inBase)) return `${target} is out of view`;
    return this.canReach(inBase) ? null : `${target} is out of reach, or past the pan limit`;
  }

  private sees(inBase: Pose): boolean {
    const { camera } = this.mission.basin;
    const { slipM, slipRad } = this.base.settings;
    const [ahead, left, up] = seenFrom(placed(camera), inBase).position;
    const distanceM = Math.hypot(ahead, left, up);
    const isWithin = (aside: number, axis: number): boolean =>
      Math.atan2(Math.abs(aside) - slipM, ahead) <= camera.fovRad[axis] / 2 + slipRad;
    const [nearM, farM] = camera.rangeM;
    return [left, up].every(isWithin) && distanceM >= nearM - slipM && distanceM <= farM + slipM;
  }

  private canReach(inBase: Pose): boolean {
    const { cell } = this.given;
    const { armAt, slipM, slipRad } = this.base.settings;
    const { pan } = this.mission.basin;
    const panRad = cell.limits.joints.map((name) =>
      name === pan?.joint ? pan.limitRad + slipRad : Infinity,
    );
    const lower = cell.limits.lower.map((at, joint) => Math.max(at, -panRad[joint]));
    const upper = cell.limits.upper.map((at, joint) => Math.min(at, panRad[joint]));
    return reaches(cell, this.scene, seenFrom(placed(armAt), inBase), { lower, upper }, slipM + SOLVED_M);
  }
}
