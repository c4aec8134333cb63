import type { Truth } from "../../machines/signals.ts";
import type { SkillInput } from "../cell/skill.ts";
import type { Pose } from "../geometry/model.ts";
import type { StatePacket } from "../packets.ts";

/** The guards that every cell can name. */
export const BUILT_IN_GUARDS = {
  atRest: "The commands and the measured joints have stopped.",
  movesDone: "The card's moves are played out and the arm is at rest.",
  poseInTolerance: "The measured tool pose is within the card's `goal`.",
  gripped: "The gripper was told to close, and stands still short of closed.",
  gripperOpen: "The gripper was told to open, and has.",
  partSeen: "There is a fresh, valid pose of the skill's `part`.",
  partAtTarget: "A sighting since the card began shows that part within the skill's `target`.",
  approved: "A person has approved since the card began.",
  modeAcknowledged: "The executor has acknowledged the card's controller mode.",
  wrenchIsFresh: "The wrench is recent and its stamps advance.",
  contactEnvelopeValid: "The wrench is inside the cell's force and torque limits.",
  touchConfirmed: "Several samples agree that the tool has met something.",
  forceHeld: "The force has settled at the card's `press`.",
  seated: "Depth, speed, force and grip all say that the part is home.",
  stowVerified: "The arm rests in the stow pose, and what it holds is inside the payload's envelope.",
  baseAtRest: "The measured base has stopped.",
  inBasin: "The measured base pose is in the capture basin of the card's station.",
  objectKnown: "A fresh reading says whether the gripper holds the part.",
  holdsPart: "That reading says that it does.",
  actionDone: "The card's drive or action has reported success, and its paths are played out.",
  placed: "One observation since the card began shows all six signals of a placement.",
} as const;

export interface GuardView {
  readonly nowMs: number;
  readonly state: StatePacket;
  readonly card: string | null;
  /** Fresh sightings only. */
  readonly parts: Readonly<Record<string, Pose>>;
}

/** A host's own guards, evaluators and skills. Its name and version are what the cell's hash covers. */
export interface Extension {
  readonly name: string;
  readonly version: string;
  /** Called on the control thread. For a replay to match, each must depend on its view alone. */
  readonly guards?: Readonly<Record<string, (view: GuardView) => Truth>>;
  readonly skills?: Readonly<Record<string, SkillInput>>;
}
