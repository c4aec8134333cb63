import { writeFileSync } from "node:fs";
import { join } from "node:path";

// Cells of any size, written with their models into a folder.

export interface Size {
  /** One arm has six joints. Several have seven each. */
  readonly arms?: number;
  readonly obstacles?: number;
  /** In a chunk. */
  readonly actions?: number;
  /** Of each link's hull. Without them a link is a capsule. */
  readonly vertices?: number;
  /** Of planned moves. Without them the policy drives. */
  readonly cards?: number;
}

const AXES = ["0 0 1", "0 1 0", "0 1 0", "0 0 1", "0 1 0", "0 0 1", "0 1 0"];
const HOME = [0.1, 0.3, 0.9, -0.2, 0.7, 0.4, 0.2];
const LINK_M = 0.14;
const RADIUS_M = 0.03;
const GOLDEN_RAD = Math.PI * (3 - Math.sqrt(5));

/** An ellipsoid, so that every vertex is on the hull. */
function hull(vertices: number): string {
  const points = Array.from({ length: vertices }, (_, index) => {
    const along = 1 - (2 * index + 1) / vertices;
    const [radiusM, turnRad] = [RADIUS_M * Math.sqrt(1 - along ** 2), index * GOLDEN_RAD];
    return [radiusM * Math.cos(turnRad), radiusM * Math.sin(turnRad), (LINK_M / 2) * (1 + along)];
  });
  return `<asset><mesh name="link" vertex="${points.flat().join(" ")}"/></asset>`;
}

function links(arm: number, joint: number, count: number, shape: string): string {
  if (joint === count) return `<site name="tool${arm}" pos="0 0 ${LINK_M}"/>`;
  return `<body name="link${arm}_${joint}" pos="0 0 ${LINK_M}" gravcomp="1">
<joint name="joint${arm}_${joint}" axis="${AXES[joint]}" range="-2.5 2.5" armature="0.05"/>
<geom ${shape} mass="0.4"/>${links(arm, joint + 1, count, shape)}</body>`;
}

function model(arms: number, jointCount: number, vertices: number): string {
  const shape = vertices
    ? 'type="mesh" mesh="link"'
    : `type="capsule" fromto="0 0 ${RADIUS_M} 0 0 ${LINK_M - RADIUS_M}" size="${RADIUS_M}"`;
  const bodies = Array.from({ length: arms }, (_, arm) => {
    const yawRad = (2 * Math.PI * arm) / arms;
    const place = `pos="${0.15 * Math.cos(yawRad)} ${0.15 * Math.sin(yawRad)} 0" euler="0 0 ${yawRad}"`;
    return `<body name="base${arm}" ${place}>${links(arm, 0, jointCount, shape)}</body>`;
  });
  return `<mujoco><compiler angle="radian"/><option timestep="0.001" integrator="implicitfast"/>
${vertices ? hull(vertices) : ""}<worldbody>${bodies.join("\n")}</worldbody></mujoco>`;
}

/** A table, and a dome of clutter from just inside the arms' reach outwards. */
function clutter(count: number): Record<string, object> {
  const shapes = [
    { shape: "box", sizeM: [0.08, 0.05, 0.1] },
    { shape: "sphere", radiusM: 0.04 },
    { shape: "cylinder", radiusM: 0.03, lengthM: 0.1 },
  ];
  const things = Array.from({ length: count - 1 }, (_, index) => {
    const [up, turnRad, awayM] = [(index + 0.5) / count, index * GOLDEN_RAD, 1.15 + 0.1 * (index % 7)];
    const outM = awayM * Math.sqrt(1 - up ** 2);
    const atM = [outM * Math.cos(turnRad), outM * Math.sin(turnRad), awayM * up];
    return [`thing${index}`, { ...shapes[index % shapes.length], atM, rpyRad: [0, index % 3, 0] }];
  });
  return { table: { shape: "plane" }, ...Object.fromEntries(things) };
}

function tour(cards: number, home: readonly number[]): object {
  const card = (index: number): object => ({
    name: `move${index}`,
    holder: "task",
    moves: [{ joints: home.map((at, joint) => Number((at + 0.1 * Math.sin(index + joint)).toFixed(2))) }],
  });
  return { tour: { version: "1.0.0", cards: Array.from({ length: cards }, (_, index) => card(index)) } };
}

/** Gives the cell's file. Its model is `robot.xml`, beside it. */
export function writeCell(folder: string, size: Size): string {
  const { arms = 1, obstacles = 3, actions = 50, vertices = 0, cards = 0 } = size;
  const armHome = HOME.slice(0, arms === 1 ? 6 : 7);
  const each = Array.from({ length: arms }, (_, arm) => arm);
  const names = each.flatMap((arm) => armHome.map((_, joint) => `joint${arm}_${joint}`));
  const home = each.flatMap(() => armHome);
  const cell = {
    version: 1,
    name: "scale",
    robot: {
      model: "robot.xml",
      tool: "tool0",
      otherTools: each.slice(1).map((arm) => `tool${arm}`),
      joints: Object.fromEntries(names.map((name) => [name, { velocity: 2, acceleration: 10, jerk: 500 }])),
      home,
    },
    world: { obstacles: clutter(obstacles) },
    actions: { space: "joint", anchor: "absolute", rateHz: 30 },
    policy: { standIn: { count: actions, latencyMs: [50, 150] } },
    ...(cards > 0 && { skills: tour(cards, home) }),
  };
  writeFileSync(join(folder, "robot.xml"), model(arms, armHome.length, vertices));
  writeFileSync(join(folder, "cell.yaml"), JSON.stringify(cell));
  return join(folder, "cell.yaml");
}
