import type { HeldPart, Obstacle, Pose, Touch, World } from "../model.ts";
import type { Placement } from "../placement.ts";
import { composePoses, quaternionFromRpy } from "../pose.ts";
import { Body } from "./body.ts";
import { Chain, jointsBetween } from "./chain.ts";
import { Crowd } from "./crowd.ts";
import { Pair, type PairCode } from "./pair.ts";
import type { Scene } from "./scene.ts";
import { ToolPoint } from "./tools.ts";

const CONSTANT_M = 1e-6;
/** Shares of a joint's range, uneven so that no symmetry of a shape can hide between them. */
const SAMPLES = [0, 0.07, 0.17, 0.23, 0.31, 0.41, 0.47, 0.59, 0.67, 0.73, 0.83, 0.89, 1];

type Standing = readonly [Obstacle, Body];

function standing(obstacle: Obstacle): Standing {
  return [obstacle, new Body(obstacle.name, -1, obstacle)];
}

/** The six half-spaces around the workspace. */
function workspaceWalls(workspace: World["workspace"]): Body[] {
  if (!workspace) return [];
  const quarter = Math.PI / 2;
  const wall = (name: string, position: Pose["position"], roll: number, pitch: number): Body =>
    new Body(`the workspace's ${name}`, -1, {
      shape: { kind: "plane" },
      pose: { position, quaternion: quaternionFromRpy([roll, pitch, 0]) },
    });
  return [
    wall("min x", workspace.min, 0, quarter),
    wall("max x", workspace.max, 0, -quarter),
    wall("min y", workspace.min, -quarter, 0),
    wall("max y", workspace.max, quarter, 0),
    wall("min z", workspace.min, 0, 0),
    wall("max z", workspace.max, Math.PI, 0),
  ];
}

/** Decides which bodies are checked against which, and on what terms. */
export class PairList {
  /** The robot's own pairs first, then the held part's. */
  pairs: readonly Pair[];
  /** Those of them that may touch. */
  touching: readonly Pair[] = [];
  rest: Float64Array | null = null;
  restWasFound = false;
  readonly tools: readonly ToolPoint[];
  private readonly scene: Scene;
  private readonly world: World;
  private readonly links: readonly Body[];
  private readonly obstacles: readonly Standing[];
  /** Empty until the arm is placed in the map. */
  private mapped: readonly Standing[] = [];
  private mappedBodies: ReadonlySet<Body> = new Set();
  private sifter: Crowd | null = null;
  private fixed: readonly Pair[];
  private touches: readonly Touch[] = [];
  private held: HeldPart | null = null;

  constructor(scene: Scene, world: World, rest: readonly number[] | undefined) {
    this.scene = scene;
    this.world = world;
    this.tools = ToolPoint.allOf(scene);
    this.links = scene.model.links.flatMap(({ name, solids }, link) =>
      solids.map((solid) => new Body(name, link, solid)),
    );
    this.obstacles = world.obstacles.map(standing);
    const own = this.links.flatMap((body) =>
      this.pairsOf(body, this.obstacles, (other) => this.mayCollide(body, other)),
    );
    this.fixed = [...own, ...this.workspacePairs()].filter((pair) => this.canChange(pair));
    for (const [index, pair] of this.fixed.entries()) pair.index = index;
    this.pairs = this.fixed;
    if (rest) this.teach(rest);
  }

  get crowd(): Crowd {
    if (this.sifter?.pairs !== this.pairs) this.sifter = new Crowd(this.scene, this.pairs);
    return this.sifter;
  }

  /** Takes the pose that the arm was found folded in as its rest, unless one was taught. */
  adoptFoundRest(): void {
    const { foundRest } = this.scene.limits;
    if (!foundRest || this.rest) return;
    this.restWasFound = true;
    this.teach(foundRest);
  }

  /** Moves the map's obstacles to where an arm at `placement` has them. Returns the pairs to start afresh. */
  place(placement: Placement): readonly Pair[] {
    const isFirst = this.mapped.length < (this.world.mapped?.length ?? 0);
    if (isFirst) this.addMapped();
    for (const [{ pose }, body] of this.mapped) body.moveTo(placement.toArm(pose));
    const moved = this.pairs.filter((pair) => this.isMapped(pair));
    for (const pair of moved) pair.forget();
    return isFirst ? this.pairs : moved;
  }

  /** A distance that no joint changes here may change elsewhere, so every pair with a joint is kept. */
  private addMapped(): void {
    const { touches, held } = this;
    this.mapped = (this.world.mapped ?? []).map(standing);
    this.mappedBodies = new Set(this.mapped.map(([, body]) => body));
    const added = this.links.flatMap((body) => this.pairsOf(body, this.mapped, () => false));
    this.pairs = this.fixed = this.fixed.concat(added.filter(({ chain }) => chain.sources.length > 0));
    this.held = null;
    this.configure(touches, held);
  }

  private isMapped({ other }: Pair): boolean {
    return this.mappedBodies.has(other);
  }

  private teach(rest: readonly number[]): void {
    this.rest = new Float64Array(rest);
    const solid = this.fixed.filter(
      (pair) => pair.code === "SELF_COLLISION" || (pair.code === "COLLISION" && !this.isMapped(pair)),
    );
    // Where the model is wrong about two links, it is wrong about all of their shapes.
    const linksOf = ({ moving, other }: Pair): string => `${moving.link} ${other.link} ${other.name}`;
    const nearestM = new Map<string, number>();
    for (const pair of solid)
      nearestM.set(linksOf(pair), Math.min(pair.measure(this.rest), nearestM.get(linksOf(pair)) ?? Infinity));
    for (const pair of solid) pair.restM = nearestM.get(linksOf(pair)) ?? Infinity;
  }

  /** Returns the pairs that are new, or whose least distance has changed. */
  configure(touches: readonly Touch[], held: HeldPart | null): Pair[] {
    const keptCount = isSamePart(held, this.held) ? this.pairs.length : this.fixed.length;
    if (!isSamePart(held, this.held))
      this.pairs = held ? this.fixed.concat(this.heldPairs(held)) : this.fixed;
    this.held = held;
    this.touches = touches;
    const changed = this.pairs.filter((pair, index) => {
      const beforeM = pair.requiredM;
      const applies = ({ links, surfaces }: Touch): boolean =>
        links.includes(pair.moving.name) && surfaces.includes(pair.other.name);
      pair.index = index;
      pair.touch = pair.code === "COLLISION" ? (touches.find(applies) ?? null) : null;
      return index >= keptCount || pair.requiredM !== beforeM;
    });
    this.touching = this.pairs.filter((pair) => pair.touch);
    return changed;
  }

  private pairsOf(body: Body, obstacles: readonly Standing[], isChecked: (link: Body) => boolean): Pair[] {
    const { scene, world } = this;
    const chains = new Map<number, Chain>();
    const pair = (other: Body, code: PairCode, clearanceM: number): Pair => {
      const chain = chains.get(other.link) ?? new Chain(body, other.link, scene);
      chains.set(other.link, chain);
      return new Pair(body, other, code, clearanceM, chain, scene);
    };
    return [
      ...obstacles.map(([{ keepOut }, other]) =>
        pair(other, keepOut ? "KEEP_OUT" : "COLLISION", world.clearanceM),
      ),
      ...this.links.filter(isChecked).map((other) => pair(other, "SELF_COLLISION", world.selfClearanceM)),
    ];
  }

  private heldPairs({ name, shape, pose }: HeldPart): Pair[] {
    const tool = this.scene.model.frames[this.scene.model.tool];
    const body = new Body(name, tool.link, { shape, pose: composePoses(tool.pose, pose) });
    return this.pairsOf(
      body,
      [...this.obstacles, ...this.mapped],
      (other) => !this.onlyGrippersBetween(body, other),
    );
  }

  private workspacePairs(): Pair[] {
    const { scene } = this;
    const walls = workspaceWalls(this.world.workspace);
    return this.tools.flatMap(({ moving, chain }) =>
      walls.map((wall) => new Pair(moving, wall, "WORKSPACE_LIMIT", 0, chain, scene)),
    );
  }

  private mayCollide(body: Body, other: Body): boolean {
    const { model } = this.scene;
    return (
      other.link < body.link &&
      jointsBetween(model, body.link, other.link).length > 1 &&
      !this.onlyGrippersBetween(body, other) &&
      !model.excludedPairs.some((names) => names.includes(body.name) && names.includes(other.name))
    );
  }

  private onlyGrippersBetween(body: Body, other: Body): boolean {
    const { model, limits } = this.scene;
    return jointsBetween(model, body.link, other.link).every(({ joint }) => limits.isGripper[joint.source]);
  }

  /** False for a base on its table, and for a first link that turns in place above it. */
  private canChange(pair: Pair): boolean {
    const { sources, turnsRad } = pair.chain;
    if (sources.length !== 1) return sources.length > 1;
    const { lower, upper, count } = this.scene.limits;
    const [from, to] =
      turnsRad[0] > 0 ? [0, (2 * Math.PI) / turnsRad[0]] : [lower[sources[0]], upper[sources[0]]];
    const distancesM = SAMPLES.map((share) =>
      pair.measure(new Float64Array(count).fill(from + share * (to - from))),
    );
    return !(Math.max(...distancesM) - Math.min(...distancesM) < CONSTANT_M);
  }
}

function isSamePart(a: HeldPart | null, b: HeldPart | null): boolean {
  return a === b || (a?.name === b?.name && a?.shape === b?.shape && a?.pose === b?.pose);
}
