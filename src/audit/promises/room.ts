import type { CardSettings } from "../../../actors/cell/skill.ts";
import type { Pose } from "../../../actors/geometry/model.ts";
import type { CommandPacket, InputPacket, StatePacket, TransitionPacket } from "../../../actors/packets.ts";
import { type Case, type Check, cardIn, cardNamed } from "../check.ts";
import { Footing, fromMap } from "../geometry/footing.ts";
import { type Gap, heldGaps, ownGaps, workspaceGaps } from "../geometry/gaps.ts";
import { ORIGIN, placed, seenFrom } from "../geometry/poses.ts";
import { isFolded, RestAllowance } from "../geometry/rest.ts";
import type { Scene } from "../geometry/scene.ts";
import { Watch } from "../geometry/watch.ts";
import type { Motion } from "./motion.ts";
import type { Sightings } from "./sightings.ts";

interface Held {
  readonly name: string;
  /** In the tool's frame. */
  readonly pose: Pose;
}

/** P4 in space: the workspace and every clearance, on the terms of the card in force. */
export class Room implements Check {
  /** The pose that the arm was found folded in, if the cell teaches no rest. */
  foundRest: readonly number[] | null = null;
  private readonly own: readonly Gap[];
  private readonly footing = new Footing();
  /** The pose of the base that the watch goes by. */
  private stoodAt: StatePacket["base"] = null;
  private watch: Watch | null = null;
  private card: CardSettings | undefined;
  private held: Held | null = null;
  private heldGaps: readonly Gap[] | null = [];
  private termsChanged = false;

  constructor(
    private readonly given: Case,
    private readonly scene: Scene,
    private readonly motion: Motion,
    private readonly sightings: Sightings,
  ) {
    const { cell, skill, ledger } = given;
    this.own = [
      ...ownGaps(cell, scene),
      ...workspaceGaps(cell, scene, [cell.world.workspace, skill.workspace]),
    ];
    if (cell.model.links.every(({ solids }) => solids.length === 0))
      ledger.unchecked.add("Clearance: the robot's model has no collision shapes.");
  }

  state(state: StatePacket): void {
    this.footing.state(state);
  }

  input({ input }: InputPacket): void {
    if (input.type === "teleport") this.watch = null;
  }

  transition({ machine, toPath }: TransitionPacket): void {
    const name = machine === "task" ? cardIn(toPath) : null;
    if (name === null) return;
    this.card = cardNamed(this.given.skill, name);
    this.termsChanged = true;
    const part = this.card?.holding;
    if (part === this.held?.name) return;
    this.held = part === undefined ? null : { name: part, pose: this.poseInTool(part) };
    this.heldGaps = null;
  }

  command(command: CommandPacket): void {
    const { stopping } = command;
    this.footing.command(command);
    const { usable, before, position, detour } = this.motion;
    if (!usable) return;
    if (this.watch) for (let at = 1; at < detour.length; at++) this.step(detour[at - 1], detour[at]);
    this.watch ??= this.begin(before);
    // A stop is bound by the terms of the step that it stops from.
    if (!stopping && command.resource === "arm") this.stand(this.watch);
    if (this.termsChanged && !stopping) this.changeTerms(this.watch, before);
    this.step(before, position);
  }

  private step(from: readonly number[], to: readonly number[]): void {
    const breach = this.watch?.step(from, to);
    if (breach) this.given.ledger.broke("P4", breach);
  }

  private stand(watch: Watch): void {
    const { basePose } = this.footing;
    if (!basePose || basePose === this.stoodAt) return;
    this.stoodAt = basePose;
    this.scene.moveMap(fromMap(this.given.cell, basePose, ORIGIN));
    watch.forgetMap();
    this.termsChanged = true;
  }

  private begin(start: readonly number[]): Watch {
    const { cell } = this.given;
    const own = this.own.filter(({ inMap }) => !inMap);
    this.stoodAt = null;
    if (!cell.robot.rest && isFolded(cell, own, start)) this.foundRest = start;
    const rest = cell.robot.rest ?? this.foundRest;
    const watch = new Watch(rest && new RestAllowance(cell, own, rest, this.foundRest !== null));
    watch.configure(own, [], start);
    return watch;
  }

  private changeTerms(watch: Watch, from: readonly number[]): void {
    const { held } = this;
    this.termsChanged = false;
    this.heldGaps ??= held ? heldGaps(this.given.cell, this.scene, held.name, held.pose) : [];
    watch.configure([...this.own, ...this.heldGaps], this.card?.touch ?? [], from);
  }

  /** Where the part was seen in the gripper or, unseen, where its grasp puts it. */
  private poseInTool(part: string): Pose {
    const inMap = this.motion.start && this.sightings.poseOf(part);
    const seen = inMap && fromMap(this.given.cell, this.footing.basePose, inMap);
    if (seen) return seenFrom(this.scene.toolPose(this.motion.position), seen);
    return seenFrom(placed(this.given.cell.world.parts[part].grasp), ORIGIN);
  }
}
