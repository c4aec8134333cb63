import { resolve } from "node:path";
import { compileSource, readModelSource } from "../../dist/src/model/compile.js";
import { loadMujoco } from "../../dist/src/model/mujoco.js";
import type { Cell, CommandPacket } from "../../src/index.ts";
import { cardOf } from "./promises.ts";

// Every sent position, measured by MuJoCo alone. The product lends only its file loader.

const mujoco = await loadMujoco();
/** No point of the arm moves further than this for a radian, or a metre, of any joint. */
const REACH_M = 0.9;
const FAR_M = 0.2;
const TOLERANCE_M = 1e-5;
/** A held part is put where its grasp says, and perception places it only this well. */
const HELD_TOLERANCE_M = 0.001;

function geomXml(name: string, solid, placement: string) {
  const size = {
    plane: () => "1 1 1",
    sphere: () => solid.radiusM,
    box: () => solid.sizeM.map((m) => m / 2).join(" "),
  };
  return `<geom name="${name}" type="${solid.shape}" size="${size[solid.shape]()}" ${placement}/>`;
}

/** The robot among the cell's obstacles and keep-out volumes, with each part fixed to the tool. */
async function compile(cell: Cell) {
  const file = resolve(cell.folder, cell.robot.model);
  const source = await readModelSource(file);
  const files = new Map([...source.files, [file, source.xml]]);
  const placed = ({ atM, rpyRad }) => `pos="${atM.join(" ")}" euler="${rpyRad.join(" ")}"`;
  const obstacles = Object.entries(cell.world.obstacles).map(([name, one]) =>
    geomXml(name, one, placed(one)),
  );
  // These grasps are half turns about x, and such a pose is its own inverse.
  const parts = Object.entries(cell.world.parts).map(([name, one]) => geomXml(name, one, placed(one.grasp)));
  for (const [path, bytes] of files) {
    const xml = Buffer.from(bytes)
      .toString()
      .replace(/<site name="tool"([^>]*)\/>/, `$&<body name="held" $1>${parts.join("")}</body>`)
      .replace("</mujoco>", `<worldbody>${obstacles.join("")}</worldbody>$&`);
    files.set(path, xml);
  }
  return compileSource(mujoco, { ...source, xml: files.get(file), files });
}

function solidsOf(model) {
  const nameOf = (type, id) => mujoco.mj_id2name(model, type.value, id);
  return Array.from({ length: model.ngeom }, (_, id) => {
    const body = model.geom_bodyid[id];
    const bodyName = nameOf(mujoco.mjtObj.mjOBJ_BODY, body);
    const [isObstacle, isPart, weld] = [body === 0, bodyName === "held", model.body_weldid[body]];
    const name = isObstacle || isPart ? nameOf(mujoco.mjtObj.mjOBJ_GEOM, id) : bodyName;
    return { id, name, isObstacle, isPart, weld, parentWeld: model.body_weldid[model.body_parentid[weld]] };
  });
}

/** All pairs that the card keeps apart, with the least distance that each may have. */
function pairsOf(cell: Cell, solids, card) {
  const present = solids.filter(({ isPart, name }) => !isPart || name === card?.holding);
  return present.flatMap((a) =>
    present.flatMap((b) => {
      if (a.id >= b.id || a.weld === b.weld) return [];
      if (!a.isObstacle && (a.weld === b.parentWeld || b.weld === a.parentWeld)) return [];
      const touch = card?.touch.find(
        ({ links, surfaces }) => links.includes(b.name) && surfaces.includes(a.name),
      );
      const clearanceM = a.isObstacle ? cell.world.clearanceM : cell.world.selfClearanceM;
      const toleranceM = a.isPart || b.isPart ? HELD_TOLERANCE_M : TOLERANCE_M;
      return [{ a, b, leastM: (touch ? -touch.depthM : clearanceM) - toleranceM, safeUntilM: 0 }];
    }),
  );
}

function* toolFaults(cell: Cell, command: CommandPacket, tool: number[], before: number[]) {
  const { skill, card } = cardOf(cell, command);
  const capMps = Math.min(
    cell.robot.toolSpeedMps,
    skill.toolSpeedMps ?? Infinity,
    card?.toolSpeedMps ?? Infinity,
  );
  const speedMps = cell.robot.rateHz * Math.hypot(...tool.map((along, axis) => along - before[axis]));
  if (speedMps > capMps) yield `the tool moves at ${speedMps} m/s`;
  const box = cell.world.workspace;
  if (box && tool.some((along, axis) => along < box.minM[axis] || along > box.maxM[axis])) {
    yield "the tool is outside the workspace";
  }
}

function* faultsAlong(cell: Cell, commands: readonly CommandPacket[], model, data, witness) {
  const solids = solidsOf(model);
  let [pairs, tool, travelM] = [[], null, 0];
  for (const [tick, command] of commands.entries()) {
    const { sent, t } = command;
    const before = commands[tick - 1];
    if (!before || before.card !== command.card) pairs = pairsOf(cell, solids, cardOf(cell, command).card);
    else if (sent.every((position, joint) => position === before.sent[joint])) continue;
    for (const [joint, position] of (before?.sent ?? []).entries())
      travelM += REACH_M * Math.abs(sent[joint] - position);
    // The second finger, where there is one, mirrors the first.
    data.qpos.set(model.nq > sent.length ? [...sent, sent.at(-1)] : sent);
    mujoco.mj_kinematics(model, data);
    const toolBefore = tool;
    tool = [...data.site_xpos];
    for (const fault of toolFaults(cell, command, tool, toolBefore ?? tool)) yield `${fault} at ${t} ms`;
    // A pair is passed over only while all the travel since it was measured could not have closed its gap.
    for (const pair of pairs) {
      if (travelM < pair.safeUntilM) continue;
      const distanceM = mujoco.mj_geomDistance(model, data, pair.a.id, pair.b.id, FAR_M, witness);
      pair.safeUntilM = travelM + distanceM - pair.leastM;
      if (distanceM < pair.leastM)
        yield `${pair.a.name} and ${pair.b.name} are ${distanceM} m apart at ${t} ms`;
    }
  }
}

/** The first breach of clearance, the workspace or the tool's speed. */
export async function geometryFault(cell: Cell, commands: readonly CommandPacket[]) {
  const model = await compile(cell);
  const [data, witness] = [new mujoco.MjData(model), new mujoco.DoubleBuffer(6)];
  const [first] = faultsAlong(cell, commands, model, data, witness);
  for (const owned of [witness, data, model]) owned.delete();
  return first;
}
