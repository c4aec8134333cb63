import type { Cell } from "../../../actors/cell/cell.ts";
import type { Card, Skill } from "../../../actors/cell/resolve-skill.ts";
import { checkPath, TOOL_SPEED_SHARE } from "../../../actors/feasibility/check-path.ts";
import { Clearance } from "../../../actors/geometry/clearance.ts";
import { Denoiser } from "../../../actors/motion/denoise.ts";
import { fitPath } from "../../../actors/motion/fit.ts";
import { StepLimits } from "../../../actors/motion/limits.ts";
import type { Path } from "../../../actors/motion/path.ts";
import { BEND_SHARE, JERK_SHARE, VELOCITY_SHARE } from "../../../actors/motion/retime.ts";
import { CollisionWatch } from "../../../actors/safety/collision.ts";
import { finish } from "../../../actors/work.ts";
import { Geometry } from "./geometry.ts";
import type { Asked, Followed, Rows } from "./recording.ts";
import { Tally } from "./tally.ts";

/** Motion is smoothed in stretches of about a common chunk's length. */
const CHUNK_ROWS = 50;
/** The runtime does not smooth a path's origin, which here is a noisy target. So its first rates are passed over. */
const LEAD_ROWS = 2;
/** Forgives the rounding of a stored position. */
const RANGE_TOLERANCE = 1e-5;

/** The runtime plans a path inside a share of each limit, so the limit has to be that much above the motion. */
const RATES = [
  { code: "VELOCITY_LIMIT", key: "velocity", share: VELOCITY_SHARE, per: "/s" },
  { code: "ACCELERATION_LIMIT", key: "acceleration", share: BEND_SHARE, per: "/s²" },
  { code: "JERK_LIMIT", key: "jerk", share: JERK_SHARE, per: "/s³" },
] as const;

/** The first, second and third difference of a spline's control points, which bound its derivatives. */
function differencesAt(path: Path, knot: number, joint: number): number[] {
  const at = knot * path.width + joint;
  const bend = path.bendAt(knot, joint);
  return [path.points[at] - path.points[at - path.width], bend, bend - path.bendAt(knot - 1, joint)];
}

/** Measures recorded motion against one cell's limits. */
export class Survey {
  readonly tally = new Tally();
  readonly geometry: Geometry;
  /** Whether feasibility could bend every stretch that comes too near. Otherwise it refuses one. */
  canBend = true;
  private cameNear = false;
  private readonly clearance: Clearance;
  /** With no ranges, since clamping would put a kink in the motion that it never had. */
  private readonly unbounded: StepLimits;
  private readonly denoiser: Denoiser;
  private readonly units: readonly string[];

  constructor(
    private readonly cell: Cell,
    private readonly skill: Skill,
  ) {
    const { limits, robot, model } = cell;
    const [lower, upper] = [-Infinity, Infinity].map((bound) => limits.joints.map(() => bound));
    this.unbounded = new StepLimits({ ...limits, lower, upper }, robot.rateHz);
    this.denoiser = new Denoiser(limits.joints.length);
    this.geometry = new Geometry(cell, skill);
    this.clearance = new Clearance(model, skill.world, new StepLimits(limits, robot.rateHz), {
      rest: robot.rest,
    });
    this.units = model.joints.map(({ kind }) => (kind === "hinge" ? "rad" : "m"));
  }

  addAsked(piece: Asked): void {
    const { targets, observed, episode, atS, rateHz } = piece;
    const card = cardFor(this.skill, piece.card);
    const visit = (row: number): void => {
      this.tally.place = { card: card.name, episode, atS: atS + row / rateHz };
    };
    this.tally.samples += targets.length;
    this.geometry.enter(card);
    for (const [row, target] of targets.entries()) {
      visit(row);
      this.judgeTarget(card, target, [targets[row - 1], observed[row]]);
    }
    const steps = targets.length - 1;
    const size = Math.ceil(steps / Math.round(Math.max(1, steps / CHUNK_ROWS)));
    for (let first = 0; first < steps; first += size) {
      const origin = Math.max(0, first - LEAD_ROWS);
      const path = this.smooth(targets.slice(origin, first + size + 1), rateHz);
      for (let knot = first - origin + 1; knot <= path.end; knot++) {
        visit(origin + knot);
        if (knot > LEAD_ROWS || knot === path.end) this.judgeRates(path, knot, rateHz);
        this.judgePlace(card, path, knot, rateHz);
      }
      if (this.cameNear && this.canBend) this.tryBending(card, path);
      this.cameNear = false;
    }
  }

  /** Whether safety would take the servos' own trailing for a push. */
  addFollowed({ sent, measured, episode, atS, rateHz }: Followed): void {
    const watch = new CollisionWatch({ ...this.cell, robot: { ...this.cell.robot, rateHz } }, this.clearance);
    const { name: card, touch } = cardFor(this.skill, null);
    this.clearance.configure(touch, null);
    watch.check(Array.from(measured[0]), Float64Array.from(measured[0]), 1);
    for (let row = 1; row < sent.length; row++) {
      const command = Float64Array.from(sent[row - 1]);
      const finding = watch.check(Array.from(measured[row]), command, 1);
      watch.advance(command);
      if (!finding) continue;
      const { code, subject = "", value: needed = 0, bound: limit = 0 } = finding;
      this.tally.place = { card, episode, atS: atS + row / rateHz };
      this.tally.add({
        code,
        subject,
        limit,
        needed,
        unit: this.units[this.cell.limits.joints.indexOf(subject)],
      });
    }
  }

  private smooth([origin, ...rows]: Rows, rateHz: number): Path {
    const points = Float64Array.from(rows.flatMap((row) => Array.from(row)));
    const route = { kind: "policy", origin, points, count: rows.length, stepMs: 1000 / rateHz } as const;
    return finish(fitPath(route, this.unbounded, this.denoiser, null));
  }

  /** Admission judges the numbers as they came. `froms` are the target before, and the observed state. */
  private judgeTarget(
    card: Card,
    target: ArrayLike<number>,
    froms: readonly (ArrayLike<number> | undefined)[],
  ): void {
    const { joints, lower, upper } = this.cell.limits;
    for (const joint of this.unbounded.armJoints) {
      const [subject, unit, value] = [joints[joint], this.units[joint], target[joint]];
      const limit = Math.min(upper[joint], Math.max(lower[joint], value));
      if (Math.abs(value - limit) > RANGE_TOLERANCE)
        this.tally.add({ code: "POSITION_LIMIT", subject, limit, needed: value, unit });
      const step = Math.max(...froms.map((from) => (from ? Math.abs(value - from[joint]) : 0)));
      if (card.actions.space === "joint" && step > card.actions.maxStep)
        this.tally.add({ code: "DISCONTINUOUS", subject, limit: card.actions.maxStep, needed: step, unit });
    }
  }

  private judgeRates(path: Path, knot: number, rateHz: number): void {
    const { limits } = this.cell;
    for (const joint of this.unbounded.armJoints) {
      const differences = differencesAt(path, knot, joint);
      for (const [order, { code, key, share, per }] of RATES.entries()) {
        const needed = (Math.abs(differences[order]) * rateHz ** (order + 1)) / share;
        const limit = limits[key][joint];
        if (needed > limit)
          this.tally.add({
            code,
            subject: limits.joints[joint],
            limit,
            needed,
            unit: this.units[joint] + per,
          });
      }
    }
  }

  private judgePlace(card: Card, path: Path, knot: number, rateHz: number): void {
    const [before, q] = [knot - 1, knot].map((row) =>
      path.points.subarray(row * path.width, (row + 1) * path.width),
    );
    const needed = (this.geometry.moveTool(before, q) * rateHz) / TOOL_SPEED_SHARE;
    const limit = card.toolSpeedMps;
    if (needed > limit)
      this.tally.add({ code: "TOOL_SPEED_LIMIT", subject: this.cell.model.tool, limit, needed, unit: "m/s" });
    for (const excess of this.geometry.tooNear(q)) {
      this.cameNear = true;
      this.tally.add({ ...excess, unit: "m" });
    }
  }

  private tryBending({ touch, chunks: { maxBend } }: Card, path: Path): void {
    this.clearance.configure(touch, null);
    const checked = finish(
      checkPath(path, this.clearance, this.unbounded, { maxBend, toolSpeedMps: Infinity }),
    );
    this.canBend = checked.refusal === null;
  }
}

/** The card of that name, or else the first on which the policy drives. */
export function cardFor({ cards }: Skill, name: string | null): Card {
  return (
    cards.find((card) => card.name === name) ?? cards.find((card) => card.holder === "proposer") ?? cards[0]
  );
}
