import { stringify } from "yaml";
import type { Bridged } from "./bridged.ts";
import { rounded } from "./limits.ts";
import { obstaclesOf, type Plan } from "./plan.ts";

export interface Header {
  readonly name: string;
  /** Both from the cell's folder. */
  readonly model: string;
  readonly schema: string;
}

const DRIVER_NOTE = [
  "  # `lower` and `upper` are the driver's, where those are narrower. A position is offset + sign × the driver's.",
  "  # Confirm that too: pose the arm by hand, and compare it with `reins check --robot URL`.",
];

/** One line of YAML, quoted wherever a name needs it. */
function inline(value: unknown): string {
  const list = stringify([value], {
    collectionStyle: "flow",
    lineWidth: 0,
    flowCollectionPadding: false,
    blockQuote: false,
  });
  return list.trim().slice(1, -1).trim();
}

function robotLines({ tool, joints, pose, mayTouch, bridged }: Plan, { model }: Header): string[] {
  return [
    "robot:",
    `  model: ${inline(model)}`,
    `  tool: ${inline(tool)}`,
    `  rateHz: ${bridged?.rateHz ?? 100} # Commands a second.`,
    "  # In rad or m, and seconds. Ranges come from the model. The limits under `assumed` are guesses:",
    "  # confirm each against the robot's data sheet, then take it off the list.",
    ...(bridged ? DRIVER_NOTE : []),
    "  joints:",
    ...Object.entries(joints).map(([name, joint]) => `    ${inline(name)}: ${inline(joint)}`),
    `  home: ${inline(pose)} # Clear of collisions. A simulation starts here.`,
    ...(mayTouch.length > 0
      ? ["  mayTouch: # These links touch in most poses, so they are not kept apart."]
      : []),
    ...mayTouch.map((pair) => `    - ${inline(pair)}`),
    "  # These and each joint's sag leave room for hobby servos. Lower them for a stiff arm.",
    "  lagMs: 150",
    "  collisionError: 0.08 # A joint this far behind, beyond lag and sag, has hit something. The arm stops.",
    "  maxFollowingError: 0.2 # The same, near a surface that it may touch.",
  ];
}

function worldLines(plan: Plan): string[] {
  const lines = Object.entries(obstaclesOf(plan)).map(
    ([name, obstacle]) => `    ${name}: ${inline(obstacle)}`,
  );
  return [
    "world:",
    `  obstacles: ${lines.length > 0 ? "" : "{} "}# Add whatever else the robot could hit.`,
    ...lines,
  ];
}

function touchLines({ tableM, fingers, isLight }: Plan): string[] {
  if (tableM === null || fingers.length === 0) return [];
  const terms = isLight ? { depthM: 0.03, speedMps: 0.25 } : { depthM: 0.002, speedMps: 0.1 };
  return [
    "        touch: # The fingers may be sent this far into the table, and this fast.",
    `          - ${inline({ links: fingers, surfaces: ["table"], ...terms })}`,
  ];
}

/** A policy that was trained on this robot speaks as its driver does. */
function drivenActionLines({ joints }: Plan, bridged: Bridged): string[] {
  const driven = bridged.joints.flatMap((joint) => {
    const name = Object.keys(joints).find((own) => (joints[own].driver?.name ?? own) === joint.name);
    return name === undefined ? [] : { ...joint, name };
  });
  const inDegrees = driven.filter(({ unit }) => unit === "deg");
  const scales = inDegrees.flatMap(({ name, upper }) =>
    upper ? [[name, { scale: rounded(upper / 100) }]] : [],
  );
  return [
    "# What the policy sends: positions in the driver's order and units.",
    "# Where you change a joint's `driver.sign` or `driver.offset`, give it the same under `dimensions`.",
    "actions:",
    `  names: ${inline(driven.map(({ name }) => name))}`,
    ...(inDegrees.length > 0 ? ["  unit: deg"] : []),
    ...(driven.some(({ unit }) => unit === "percent")
      ? ["  gripper: {range: [0, 100], clip: [0, 100]}"]
      : []),
    "  rateHz: 30",
    ...(scales.length > 0
      ? [
          "  # For a policy that counts each joint from -100 to 100:",
          `  # dimensions: ${inline(Object.fromEntries(scales))}`,
        ]
      : []),
  ];
}

function policyLines(plan: Plan): string[] {
  if (!plan.bridged)
    return [
      "# What the policy sends: a position in rad or m for each joint above, in that order.",
      "actions: {space: joint, anchor: absolute, rateHz: 30}",
    ];
  const cameras = plan.bridged.cameras.map((camera) => `  ${inline(camera)}: {}`);
  const heading = "cameras: # Give each the policy's `key` and `size`, where those differ.";
  return [...drivenActionLines(plan, plan.bridged), ...(cameras.length > 0 ? ["", heading, ...cameras] : [])];
}

export function cellText(plan: Plan, header: Header): string {
  return [
    `# yaml-language-server: $schema=${header.schema}`,
    "# The policy drives until it is stopped.",
    "version: 1",
    `name: ${inline(header.name)}`,
    "",
    ...robotLines(plan, header),
    "",
    ...worldLines(plan),
    "",
    ...policyLines(plan),
    "",
    "recovery: {resumeWindowS: 30}",
    "",
    "skills:",
    "  follow:",
    "    version: 1.0.0",
    "    cards:",
    "      - name: follow",
    ...touchLines(plan),
    "",
  ].join("\n");
}
