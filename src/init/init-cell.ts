import { mkdir, realpath, writeFile } from "node:fs/promises";
import { dirname, parse, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { isFile, similarFile } from "../cell/find-cell.ts";
import { InputError, messageOf } from "../errors.ts";
import { shapelessLinks } from "./anatomy.ts";
import { hearBridge } from "./bridged.ts";
import { cellText } from "./cell-text.ts";
import { type Plan, planCell } from "./plan.ts";
import { surveyRobot } from "./survey.ts";

export interface InitOptions {
  /** A URDF or MJCF file. */
  readonly robot: string;
  /** A link or site. By default the likeliest at the end of the arm. */
  readonly tool?: string;
  /** A running bridge's URL, for the joints' ranges and names, the rate and the cameras. It is only listened to. */
  readonly bridge?: string;
  /** The cell file to write, which must not exist. By default `cell.yaml`. */
  readonly out?: string;
}

export interface InitResult {
  /** The absolute path of the new cell. */
  readonly file: string;
  readonly tool: string;
  /** In the order of an action. */
  readonly joints: readonly string[];
  readonly grippers: readonly string[];
  readonly home: readonly number[];
  /** The height of the table, or null if the cell has none. */
  readonly tableM: number | null;
  /** By joint, the limits that are guesses. */
  readonly assumed: Readonly<Record<string, readonly string[]>>;
  /** Moving links with no collision shape, which the guard cannot keep clear. */
  readonly shapeless: readonly string[];
  /** What the bridge gave, if there was one. */
  readonly bridge: {
    readonly device: string;
    readonly rateHz: number;
    readonly cameras: readonly string[];
    readonly unchecked: readonly string[];
  } | null;
}

async function requireFile(robot: string): Promise<void> {
  if (typeof robot !== "string")
    throw new InputError("`robot` is missing. Give the path of a URDF or MJCF file.");
  if (await isFile(robot)) return;
  const meant = await similarFile(robot);
  throw new InputError(
    `${robot}: there is no such file. ${meant ? `Did you mean "${meant}"?` : "Give a URDF or MJCF file."}`,
  );
}

async function writeCell(out: string, robot: string, plan: Plan): Promise<void> {
  await mkdir(dirname(out), { recursive: true });
  const folder = await realpath(dirname(out));
  const fromCell = (path: string): string => relative(folder, path).replaceAll(sep, "/");
  const schema = fromCell(fileURLToPath(import.meta.resolve("#cells/cell.schema.json")));
  await writeFile(out, cellText(plan, { name: parse(robot).name, model: fromCell(robot), schema }), {
    flag: "wx",
  });
}

async function init({ robot, tool, bridge, out = "cell.yaml" }: InitOptions): Promise<InitResult> {
  await requireFile(robot);
  if (await isFile(out))
    throw new InputError(`${out}: this file exists already. Remove it, or give another name with --out.`);
  const survey = await surveyRobot(resolve(robot));
  const bridged = bridge === undefined ? null : await hearBridge(bridge);
  const plan = planCell(robot, survey, tool, bridged);
  await writeCell(out, resolve(robot), plan).catch((error: unknown) => {
    throw new InputError(
      `${out}: the cell cannot be written (${messageOf(error)}). Give another file with --out.`,
    );
  });
  const joints = Object.entries(plan.joints);
  return {
    file: resolve(out),
    tool: plan.tool,
    joints: joints.map(([name]) => name),
    grippers: joints.filter(([, { gripper }]) => gripper).map(([name]) => name),
    home: plan.pose,
    tableM: plan.tableM,
    assumed: Object.fromEntries(
      joints.map(([name, { assumed = [], driver }]) => [name, driver ? [...assumed, "driver"] : assumed]),
    ),
    shapeless: shapelessLinks(survey.model),
    bridge: bridged && {
      device: bridged.device,
      rateHz: bridged.rateHz,
      cameras: bridged.cameras,
      unchecked: bridged.unchecked,
    },
  };
}

/**
 * Writes a cell, of the `follow` kind, for a robot's description.
 * @throws InputError if the description cannot be used, or the cell's file exists.
 */
export function initCell(options: InitOptions): Promise<InitResult> {
  return init(options).catch((cause: unknown) => {
    throw cause instanceof InputError ? cause : new InputError(messageOf(cause), { cause });
  });
}
