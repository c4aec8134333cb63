import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { Bus } from "../../actors/bus.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { ContactSettings } from "../../actors/cell/contact.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import type { Impedance } from "../../actors/contact/laws/impedance.ts";
import { Demand } from "../../actors/contact/laws/law.ts";
import { lawFor } from "../../actors/contact/laws/law-for.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { poseError } from "../../actors/geometry/pose.ts";
import { TwistSolver } from "../../actors/geometry/twist.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";
import type { StatePacket } from "../../actors/packets.ts";
import type { Mode } from "../../machines/signals.ts";
import { loadCell, simulate } from "../../src/index.ts";

const folder = mkdtempSync(join(tmpdir(), "reins-laws-"));
cpSync("cells/models", join(folder, "models"), { recursive: true });
afterAll(() => rmSync(folder, { recursive: true }));

// biome-ignore lint/suspicious/noExplicitAny: a cell file, edited freely
function edited(edit: (cell: any) => unknown): Promise<Cell> {
  const cell = JSON.parse(JSON.stringify(parse(readFileSync("cells/wipe.yaml", "utf8"))));
  edit(cell);
  writeFileSync(join(folder, "cell.yaml"), stringify(cell));
  return loadCell(join(folder, "cell.yaml"));
}

const norm = (vector: ArrayLike<number>) => Math.hypot(...Array.from(vector).slice(0, 3));

/** A law on its own. At home the tool points straight down: its x is the base's, and y and z are reversed. */
class Bench {
  readonly demand = new Demand();
  readonly law;
  readonly sent: MotionState;
  reference: number[];
  private readonly kinematics: Kinematics;
  private t = 0;

  constructor(
    readonly cell: Cell,
    mode: Mode,
  ) {
    const limits = new StepLimits(cell.limits, cell.robot.rateHz);
    this.law = lawFor(
      { cell, limits, bus: new Bus() },
      cell.contact as ContactSettings,
      mode,
      resolveSkill(cell).card("press"),
    );
    this.kinematics = new Kinematics(cell.model);
    this.reference = [...cell.robot.home];
    this.sent = new MotionState(limits.count);
    this.sent.restAt(this.reference);
    this.law.restartFrom(this.sent);
    this.step();
  }

  /** `wrench` is in the tool's frame. */
  step(wrench = [0, 0, 0, 0, 0, 0], q: ArrayLike<number> = this.sent.position): void {
    const state = { q: Array.from(q), valid: true, eventT: ++this.t, t: this.t } as unknown as StatePacket;
    this.law.step(this.sent, this.reference, state, Float64Array.from(wrench), this.demand);
    this.sent.push(this.law.next);
  }

  run(ticks: number, wrench?: number[], q?: ArrayLike<number>): void {
    for (let tick = 0; tick < ticks; tick++) this.step(wrench, q);
  }

  poseAt(q: ArrayLike<number>) {
    this.kinematics.update(q);
    return this.kinematics.toolPose();
  }

  jacobianAt(q: ArrayLike<number>): Float64Array {
    const jacobian = new Float64Array(6 * q.length);
    this.kinematics.update(q);
    this.kinematics.jacobian(jacobian);
    return jacobian;
  }

  /** Of the tool from its pose at home, in the base frame. */
  offset(q: ArrayLike<number> = this.sent.position): Float64Array {
    const error = new Float64Array(6);
    poseError(this.poseAt(this.cell.robot.home), this.poseAt(q), error);
    return error;
  }

  /** The joints, near `from`, that give that offset. */
  displaced(offset: number[], from = this.cell.robot.home): number[] {
    const [q, step] = [[...from], new Float64Array(from.length)];
    for (let pass = 0; pass < 8; pass++) {
      const left = this.offset(q).map((part, axis) => (offset[axis] ?? 0) - part);
      new TwistSolver(q.length).solve(this.jacobianAt(q), left, step);
      for (const joint of q.keys()) q[joint] += step[joint];
    }
    return q;
  }
}

const wipe = await loadCell("wipe");

describe("impedance", () => {
  test("200 N/m and 20 N·s/m, with e = 2 mm and ė = −10 mm/s, give 0.2 N", async () => {
    const cell = await edited(({ contact }) =>
      Object.assign(contact.impedance.linear, { stiffnessNPerM: 200, dampingNsPerM: 20 }),
    );
    const bench = new Bench(cell, "impedance");
    for (let left = 20; left >= 0; left--) bench.step(undefined, bench.displaced([-0.002 - 0.00001 * left]));
    const jacobian = bench.jacobianAt(bench.displaced([-0.002]));
    for (const [joint, torque] of (bench.law as Impedance).effort.entries())
      expect(torque).toBeCloseTo(0.2 * jacobian[joint], 4);
  });

  test("its wrench is bounded in size and rate", () => {
    const bench = new Bench(wipe, "impedance");
    const { exerted } = bench.law as Impedance;
    const far = bench.displaced([0.02, 0, 0, 0, 0, 0.09]);
    bench.step(undefined, far);
    expect([norm(exerted), norm(exerted.subarray(3))]).toEqual([expect.closeTo(2), expect.closeTo(0.2)]);
    bench.run(50, undefined, far);
    expect([exerted[0], exerted[5], bench.law.saturated]).toEqual([
      expect.closeTo(-30),
      expect.closeTo(-2.5),
      true,
    ]);
  });

  test("a demand changes wrench and stiffness no faster and no further than the cell allows", () => {
    const bench = new Bench(wipe, "impedance");
    const { exerted } = bench.law as Impedance;
    const aside = bench.displaced([0.002]);
    bench.run(50, undefined, aside);
    bench.demand.stiffnessShare[0] = -5;
    bench.demand.wrench[2] = 1000;
    bench.run(125, undefined, aside);
    expect([exerted[0], exerted[2]]).toEqual([expect.closeTo(-3, 1), expect.closeTo(7.5, 1)]);
    bench.run(500, undefined, aside);
    expect([exerted[0], exerted[2]]).toEqual([expect.closeTo(0, 1), expect.closeTo(25, 1)]);
  });

  // biome-ignore lint/suspicious/noExplicitAny: a cell file, edited freely
  function addUpperArmRoll({ robot }: any): void {
    const arm = readFileSync("cells/models/arm.xml", "utf8")
      .replace(
        '<geom type="capsule" fromto="0 0 0 0 0 0.28"',
        '<joint name="roll" class="large" range="-2 2"/>$&',
      )
      .replace("</actuator>", '<position class="large" joint="roll"/>$&');
    writeFileSync(join(folder, "models/seven.xml"), arm);
    const pad = readFileSync("cells/models/pad/robot.xml", "utf8");
    writeFileSync(join(folder, "models/pad/seven-robot.xml"), pad.replace("arm.xml", "seven.xml"));
    robot.model = "models/pad/seven-robot.xml";
    robot.joints.roll = robot.joints.waist;
    robot.home = [0, 0.5, -0.2, 0, 1.27, 0, 0];
    robot.compensatesGravity = true;
  }

  test("a seventh joint is brought to its posture, and the tool stays where it is", async () => {
    const cell = await edited((cell) => {
      addUpperArmRoll(cell);
      cell.simulation = {};
      cell.contact.controller = "impedance";
      cell.contact.impedance.nullSpace = { stiffnessNmPerRad: 10, dampingNmsPerRad: 3 };
    });
    const bench = new Bench(cell, "impedance");
    const swivelled = bench.displaced([], cell.robot.home.with(6, 0.4));
    bench.sent.restAt(swivelled);
    bench.law.restartFrom(bench.sent);
    bench.reference = swivelled;
    const robot = await simulate(cell);
    let strayedM = 0;
    for (let t = 0; t < 1500; t++) {
      const { q } = robot.read(t);
      strayedM = Math.max(strayedM, norm(bench.offset(q)));
      bench.step(undefined, q);
      robot.writeTorque(Array.from((bench.law as Impedance).effort), Array.from(bench.law.next));
    }
    expect(swivelled[6]).toBeGreaterThan(0.15);
    expect(Array.from(robot.read(1500).q)).toEqual(swivelled.map((position) => expect.closeTo(position, 2)));
    expect(strayedM).toBeLessThan(0.001);
    robot.close();
  });

  test("seven joints with no null-space gains are refused", async () => {
    const loading = edited((cell) => {
      addUpperArmRoll(cell);
      cell.contact.controller = "impedance";
    });
    await expect(loading).rejects.toThrow(/contact.impedance: an arm of 7 joints .* Add nullSpace/);
  });
});

describe("admittance", () => {
  test.each([
    ["base", [1, 0.5, 0.25]],
    ["tool", [0.5, 1, 0.25]],
    ["turned", [0.5, 1, 0.25]],
  ])("each axis of the frame %s has its own gain", async (frame, shares) => {
    const cell = await edited(({ contact: { admittance }, world, robot }) => {
      robot.home[5] = Math.PI / 2;
      world.frames.turned = { rpyRad: [0, 0, Math.PI / 2] };
      admittance.frame = frame;
      admittance.linear.stiffnessNPerM = [2000, 4000, 8000];
      admittance.angular.stiffnessNmPerRad = [50, 100, 200];
    });
    const bench = new Bench(cell, "admittance");
    bench.run(2000, [4, 4, 4, 0.1, 0.1, 0.1]);
    expect(Array.from(bench.offset(), (part) => Math.abs(part) / 0.002)).toEqual(
      [...shares, ...shares].map((share) => expect.closeTo(share, 1)),
    );
  });

  test.each([
    ["offset", 10, 0.025],
    ["energy", 0.15, 0.01],
  ])("a huge force meets the bounds on acceleration, speed and %s", async (_, maxStoredJ, reachM) => {
    const cell = await edited(({ contact: { admittance } }) => {
      admittance.maxStoredJ = maxStoredJ;
      admittance.linear.maxAccelerationMps2 = 0.5;
    });
    const bench = new Bench(cell, "admittance");
    const path = [0, 0];
    for (let tick = 0; tick < 1500; tick++) {
      bench.step([500, 0, 0, 0, 0, 0]);
      path.unshift(bench.offset()[0]);
      expect(bench.law.storedJ).toBeLessThan(maxStoredJ * 1.001);
      expect(1e3 * (path[0] - path[1])).toBeLessThan(0.0505);
      expect(1e6 * Math.abs(path[0] - 2 * path[1] + path[2])).toBeLessThan(0.52);
    }
    expect([Math.max(...path), bench.law.saturated]).toEqual([expect.closeTo(reachM, 4), true]);
  });

  test("it dissipates: what it stores came from the world or was supplied", () => {
    const bench = new Bench(wipe, "admittance");
    let [givenJ, lostJ] = [0, 0];
    for (let tick = 0; tick < 1500; tick++) {
      const [forceN, fromM] = [tick > 200 ? 5 : 0, bench.offset()[0]];
      bench.demand.wrench[0] = tick > 400 ? 6 : 0;
      bench.demand.stiffnessShare[0] = tick < 1000 ? 0.5 : 1;
      bench.step([forceN, 0, 0, 0, 0, 0]);
      const movedM = bench.offset()[0] - fromM;
      givenJ += forceN * movedM + bench.law.suppliedJ;
      lostJ += (500 * movedM ** 2) / 0.001;
    }
    expect((bench.law.storedJ + lostJ) / givenJ).toBeCloseTo(1, 1);
  });

  test("more damping is slower yielding", () => {
    const yielded = (dampingScale: number) => {
      const bench = new Bench(wipe, "admittance");
      bench.demand.dampingScale = dampingScale;
      bench.run(40, [5, 0, 0, 0, 0, 0]);
      return bench.offset()[0];
    };
    expect(yielded(3)).toBeLessThan(0.5 * yielded(1));
  });
});

describe("force", () => {
  const alongTool = (more = {}) =>
    edited(({ contact, skills }) => {
      contact.controller = "impedance";
      contact.force.angular = { dampingNmsPerRad: 2, maxCorrectionNm: 0.2 };
      Object.assign(skills.wipe.cards[2].press, { frame: "tool", ...more });
    });

  test("an error that never goes is summed only up to the bound, in force and in torque", async () => {
    const bench = new Bench(await alongTool({ torqueNm: 1 }), "force");
    const { exerted } = bench.law as Impedance;
    bench.run(3000, [0, 0, -6, 0, 0, -0.6], wipe.robot.home);
    expect([exerted[2], exerted[5]]).toEqual([expect.closeTo(-14), expect.closeTo(-1.2)]);
    expect(bench.law.forceHeld).toBe(false);
  });

  test("nothing is summed in free space", async () => {
    const bench = new Bench(await alongTool(), "force");
    bench.run(2000, undefined, wipe.robot.home);
    expect(norm((bench.law as Impedance).exerted)).toBeCloseTo(10);
  });

  test("with nothing to press on, the tool stops at its largest offset and says so", () => {
    const bench = new Bench(wipe, "hybrid");
    bench.run(3000);
    expect([norm(bench.offset()), bench.law.saturated]).toEqual([expect.closeTo(0.025, 3), true]);
  });
});

describe("at load", () => {
  // biome-ignore lint/suspicious/noExplicitAny: a cell file, edited freely
  const mistakes: [string, (cell: any, card: any) => unknown][] = [
    ["Add contact.admittance.", ({ contact }) => delete contact.admittance],
    ["Add contact.demand.", ({ contact }) => delete contact.demand],
    ["Add contact.force.", ({ contact }) => delete contact.force],
    ["Add contact.hybrid.", ({ contact }) => delete contact.hybrid],
    ["cannot build on a stiff arm", ({ contact }) => Object.assign(contact, { controller: "guarded" })],
    ["hybrid needs a wrench sensor", ({ robot }) => delete robot.hasWrench],
    ['there is no frame "tip"', ({ contact }) => Object.assign(contact.impedance, { frame: "tip" })],
    ['there is no frame "top"', (_, { press }) => Object.assign(press, { frame: "top" })],
    ["Add press to this card.", (_, card) => delete card.press],
    ["nothing presses in admittance mode", (_, card) => Object.assign(card, { mode: "compliant" })],
    ["it points nowhere", (_, { press }) => Object.assign(press, { direction: [0, 0, 0] })],
    ["away from the surface", (_, { press }) => Object.assign(press, { direction: [0, 0, -1] })],
    ["away from the surface", (_, { press }) => Object.assign(press, { frame: "base" })],
    ["never count as a touch", (_, { press }) => Object.assign(press, { forceN: 1 })],
    ["Set robot.speedFilterMs", ({ robot }) => delete robot.speedFilterMs],
    ["found 30 N", (_, { press }) => Object.assign(press, { forceN: 30 })],
    ["Add contact.force.angular.", (_, { press }) => Object.assign(press, { torqueNm: 1 })],
  ];
  test.each(mistakes)("a refusal says: %s", async (message, edit) => {
    await expect(edited((cell) => edit(cell, cell.skills.wipe.cards[2]))).rejects.toThrow(message);
  });

  test("the gains of an unused law may be left out", async () => {
    expect((await edited(({ contact }) => delete contact.impedance)).contact?.impedance).toBeUndefined();
  });
});
