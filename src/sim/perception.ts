import type { Cell } from "../../actors/cell/cell.ts";
import type { Pose, Vec3 } from "../../actors/geometry/model.ts";
import type { Answer, Inspection, Sighting } from "../../actors/inputs.ts";
import { Random } from "../../actors/random.ts";
import { type Delivery, distanceM } from "./delivery.ts";
import { asSeen } from "./parts.ts";
import type { Physics } from "./physics.ts";
import { isInSight } from "./sight.ts";
import type { Wheels } from "./wheels.ts";

const FRAME_PERIOD_MS = 50;
/** Never two running. */
const LOST_FRAME_SHARE = 0.05;
const BLURRED_SHARE = 0.01;
/** A camera on the wrist sees all that is this near to the tool. */
const WRIST_RANGE_M = 0.2;
const IN_JAWS_M = 0.04;
/** A track ends when its object is not seen for this long. */
const TRACK_LIFE_MS = 400;
/** The tool must move this far to show whether an object comes along. */
const TELLING_MOVE_M = 0.015;

interface Seen {
  readonly body: number;
  readonly pose: Pose;
}

interface Track {
  readonly id: string;
  readonly body: number;
  seenMs: number;
  /** The state of things when the tool's move began. */
  since: { readonly toolM: Vec3; readonly objectM: Vec3; readonly pinched: boolean };
  movesWithGripper: Answer;
}

export interface Frame {
  readonly sightings: readonly Sighting[];
  readonly inspection: Inspection;
}

/** A mission's cameras and tracker. Like real ones, they cannot tell the part from its look-alike. */
export class Perception {
  private readonly random: Random;
  private lastFrameMs = -Infinity;
  private lostLast = false;
  private hidden = false;
  private tracks = 0;
  private track: Track | null = null;

  constructor(
    private readonly physics: Physics,
    private readonly cell: Cell,
    private readonly world: Delivery,
    private readonly base: Wheels | undefined,
    seed: number,
  ) {
    this.random = new Random(seed, "perception");
  }

  hide(): void {
    this.hidden = true;
  }

  /** Nothing between two frames, or for a lost one. */
  look(nowMs: number): Frame | undefined {
    if (nowMs - this.lastFrameMs < FRAME_PERIOD_MS) return undefined;
    this.lastFrameMs = nowMs;
    this.lostLast = !this.lostLast && this.random.uniform() < LOST_FRAME_SHARE;
    if (this.lostLast) return undefined;
    const objects = this.objectsInSight();
    const [nearest] = objects;
    const pose = nearest ? asSeen(nearest.pose, this.random) : null;
    return {
      sightings: [{ part: this.world.part.name, pose, atMs: nowMs }],
      inspection: this.inspect(objects, nowMs),
    };
  }

  private inspect(objects: readonly Seen[], atMs: number): Inspection {
    const { world } = this;
    const [nearest] = objects;
    const track = nearest && this.follow(nearest, atMs);
    const isRegionTaken = objects.some(({ pose }) => world.inRegion(pose));
    // What hides a part in the region hides the region.
    const isRegionSeen = this.sees(world.region, -1) && !(this.hidden && world.inRegion(world.pose));
    return {
      atMs,
      holding: this.holding(track),
      featuresMatch: nearest && this.random.uniform() >= BLURRED_SHARE ? true : "unknown",
      regionEmpty: isRegionTaken ? false : isRegionSeen || "unknown",
      trackId: track?.id ?? null,
      gripperOpen: world.isJawOpen,
      inRegion: nearest ? world.inRegion(nearest.pose) : "unknown",
      movesWithGripper: track?.movesWithGripper ?? "unknown",
    };
  }

  private holding(track: Track | undefined): Answer {
    const { world } = this;
    if (distanceM(world.pose.position, world.toolAtM) > IN_JAWS_M) return false;
    if (this.hidden) return "unknown";
    return world.isPinched || track?.movesWithGripper === true;
  }

  /** The nearest to the tool first. */
  private objectsInSight(): Seen[] {
    const { body, pose, lookAlike, toolAtM } = this.world;
    return [...(this.hidden ? [] : [{ body, pose }]), ...(lookAlike ? [lookAlike] : [])]
      .filter((object) => this.sees(object.pose, object.body))
      .sort((a, b) => distanceM(a.pose.position, toolAtM) - distanceM(b.pose.position, toolAtM));
  }

  private sees(target: Pose, body: number): boolean {
    if (distanceM(target.position, this.world.toolAtM) < WRIST_RANGE_M) return true;
    const camera = this.cell.mission?.basin.camera;
    return (
      camera !== undefined && isInSight(this.physics, camera, this.base?.pose ?? [0, 0, 0], target, body)
    );
  }

  private follow({ body, pose }: Seen, nowMs: number): Track {
    const now = { toolM: this.world.toolAtM, objectM: pose.position, pinched: this.world.isPinched };
    if (this.track?.body !== body || nowMs - this.track.seenMs > TRACK_LIFE_MS)
      this.track = {
        id: `track ${++this.tracks}`,
        body,
        seenMs: nowMs,
        since: now,
        movesWithGripper: "unknown",
      };
    const { track } = this;
    const { since } = track;
    track.seenMs = nowMs;
    const toolMovedM = distanceM(now.toolM, since.toolM);
    if (now.pinched !== since.pinched) track.movesWithGripper = "unknown";
    else if (toolMovedM < TELLING_MOVE_M) return track;
    else track.movesWithGripper = distanceM(now.objectM, since.objectM) > toolMovedM / 2;
    track.since = now;
    return track;
  }
}
