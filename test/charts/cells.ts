import { loadCell } from "../../src/cell/load-cell.ts";

const RATE = { robot: { rateHz: 100 } };
const guardsNamed = (...names) => Object.fromEntries(names.map((name) => [name, () => "unknown"]));
const exitsTo = (...cards) => cards.map((card) => ({ when: [`to_${card}`], goto: card }));

export const readyCell = (name, overrides = RATE) => loadCell(name, { overrides });

/** The insert cell's robot, with a card for each kind of lease and a host's guard that leads to it. */
export function switchCell(skill = {}) {
  const everywhere = exitsTo("idle", "drain", "purge", "comply");
  const touch = [{ links: ["peg"], surfaces: ["fixture"] }];
  const insertion = {
    ...{ depthM: 0.03, toleranceM: 0.015, speedMps: 0.02, slowSpeedMps: 0.012, rampMs: 50, pushN: 12 },
    ...{ alignAboveN: 1.5, seatedAboveN: 6, stillBelowMps: 0.01, seatedAfterMs: 80, jammedAfterMs: 5000 },
    search: {
      ...{ rimM: 0.002, afterMs: 100, radiusM: 0.01, pitchM: 0.004, speedMps: 0.01, pressN: 12 },
      ...{ mpsPerN: 0.002, maxSidewaysN: 8, dropM: 0.001, timeoutS: 5 },
    },
    wedge: { afterMs: 100, backOffM: 0.002, turnRad: 0.01, turnRadps: 0.1, tries: 1 },
  };
  const cards = [
    { name: "idle", holder: "nobody", exits: everywhere },
    { name: "drain", exits: everywhere },
    { name: "purge", chunks: { onLoss: "purge" }, exits: everywhere },
    {
      ...{ name: "comply", state: "PRE_CONTACT", mode: "admittance", goal: { frame: "mouth" } },
      ...{ holding: "peg", touch, exits: [...everywhere, ...exitsTo("push")] },
    },
    { name: "push", state: "CONTACT", holder: "contact", insertion, exits: everywhere, until: ["to_done"] },
  ];
  const extension = {
    name: "switch",
    version: "1.0.0",
    guards: guardsNamed("to_done", ...cards.map(({ name }) => `to_${name}`)),
    skills: { switch: { version: "1.0.0", cards, ...skill } },
  };
  const overrides = {
    robot: { ...RATE.robot, joints: { waist: { upper: 0 } } },
    recovery: { maxRecoveries: 1, maxReplans: 1 },
  };
  return loadCell("insert", { extension, overrides });
}

/** A host's skill that branches, skips, loops and tries again, all on its own guards. */
export function sortingCell() {
  const cards = [
    {
      ...{ name: "look", holder: "nobody", timeoutS: 0.2, tries: 2, otherwise: "human" },
      exits: [
        { when: ["binEmpty"], goto: "done" },
        { when: ["isRed", "not isHeavy"], goto: "place" },
      ],
      until: ["not isRed"],
    },
    { name: "turn", while: ["doorShut"], until: ["isRed"], timeoutS: 0.3, tries: 2, otherwise: "look" },
    { name: "place", while: ["not isHeavy"], until: ["dropped"], next: "look", resumeAt: "look" },
  ];
  const skill = {
    version: "1.0.0",
    preconditions: ["doorShut"],
    success: ["counted"],
    failure: ["spilled"],
    cards,
  };
  const guards = guardsNamed("binEmpty", "isRed", "isHeavy", "doorShut", "dropped", "counted", "spilled");
  const extension = { name: "sorting", version: "1.0.0", guards, skills: { sort: skill } };
  return loadCell("follow", { extension, overrides: RATE });
}

/** A skill with all that adds a card to its episodes: a gripper, a precondition and an end of its own. */
export function episodeCell() {
  const cards = [{ name: "work", until: ["finished"] }];
  const skill = { version: "1.0.0", preconditions: ["doorShut"], success: ["counted"], cards };
  const guards = guardsNamed("doorShut", "finished", "counted");
  const extension = { name: "trial", version: "1.0.0", guards, skills: { trial: skill } };
  return loadCell("insert", { extension, overrides: RATE });
}
