import { element, select, type XmlNode } from "../xml.ts";
import { nameOf, numberOf, numbersOf } from "./values.ts";

/** What a description says of a joint beyond its hard range. A limit that it does not state is infinite. */
export type StatedLimits = Readonly<Record<"lower" | "upper" | "velocity" | "acceleration" | "jerk", number>>;

export const NONE_STATED: StatedLimits = {
  lower: -Infinity,
  upper: Infinity,
  velocity: Infinity,
  acceleration: Infinity,
  jerk: Infinity,
};

const KINDS = new Map([
  ["revolute", "hinge"],
  ["continuous", "hinge"],
  ["prismatic", "slide"],
]);
/** A floating or planar base is taken as standing still. */
const HELD = ["fixed", "floating", "planar"];
/** As kg·m² or kg: a geared motor's share, without which a light link cannot be simulated. */
const ARMATURE = 0.01;

export function moves({ attributes: { type = "" } }: XmlNode): boolean {
  if (KINDS.has(type) || HELD.includes(type)) return KINDS.has(type);
  throw new Error(`the type is "${type}". Use one of: ${[...KINDS.keys(), ...HELD].join(", ")}.`);
}

export function jointElement(joint: XmlNode): string {
  const { type = "" } = joint.attributes;
  const [limit] = select(joint, "limit");
  const range = [numberOf(limit, "lower", 0), numberOf(limit, "upper", 0)];
  if (
    type !== "continuous" &&
    range[0] === range[1] &&
    range[0] !== 0 &&
    select(joint, "mimic").length === 0
  ) {
    throw new Error(
      `its lower and upper limit are both ${range[0]}. Give it a range, or make it a fixed joint.`,
    );
  }
  // A follower's own range often contradicts its leader's.
  const isLimited = type !== "continuous" && range[0] < range[1] && select(joint, "mimic").length === 0;
  return element("joint", {
    name: nameOf(joint),
    type: KINDS.get(type),
    axis: numbersOf(select(joint, "axis")[0], "xyz", [1, 0, 0]),
    range: isLimited ? range : undefined,
    armature: ARMATURE,
  });
}

export function mimicElements(joint: XmlNode, moving: readonly string[]): string[] {
  return select(joint, "mimic").map((mimic) => {
    const leader = mimic.attributes.joint ?? "";
    if (!moving.includes(leader)) throw new Error(`it mimics "${leader}", which is no moving joint.`);
    const polycoef = [numberOf(mimic, "offset", 0), numberOf(mimic, "multiplier", 1), 0, 0, 0];
    return element("joint", { joint1: nameOf(joint), joint2: leader, polycoef, solref: "0.004 1" });
  });
}

/** Exporters write two zeros for none. */
function softRangeOf(joint: XmlNode): Pick<StatedLimits, "lower" | "upper"> {
  const [safety] = select(joint, "safety_controller");
  const end = (key: string, none: number): number => (safety?.attributes[key] ? numberOf(safety, key) : none);
  const [lower, upper] = [end("soft_lower_limit", -Infinity), end("soft_upper_limit", Infinity)];
  return lower === 0 && upper === 0 ? { lower: -Infinity, upper: Infinity } : { lower, upper };
}

export function statedLimitsOf(joint: XmlNode): StatedLimits {
  const most = (key: string): number => {
    const value = numberOf(select(joint, "limit")[0], key, 0);
    return value > 0 ? value : Infinity;
  };
  return {
    ...softRangeOf(joint),
    velocity: most("velocity"),
    acceleration: Math.min(most("acceleration"), most("deceleration")),
    jerk: most("jerk"),
  };
}
