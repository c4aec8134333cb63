import type { Story } from "reins";
import { admission } from "./admission.ts";
import { clean } from "./clean.ts";
import { contact } from "./contact.ts";
import { contract } from "./contract.ts";
import { episodes } from "./episodes.ts";
import { found } from "./found.ts";
import { grasp } from "./grasp.ts";
import { handoff } from "./handoff.ts";
import { limits } from "./limits.ts";
import { linkFaults } from "./link-faults.ts";
import { mission } from "./mission.ts";
import { person } from "./person.ts";
import { queue } from "./queue.ts";
import { references } from "./references.ts";
import { sensorless } from "./sensorless.ts";
import { speedCap } from "./speed-cap.ts";
import { stops } from "./stops.ts";
import { wrench } from "./wrench.ts";

export const topics: Record<string, Story[]> = {
  "Clean runs": clean,
  Contact: contact,
  "The wrench": wrench,
  "The policy's contract": contract,
  References: references,
  Grasping: grasp,
  "Admitting chunks": admission,
  "The queue": queue,
  "The link to the policy": linkFaults,
  Limits: limits,
  "The speed cap": speedCap,
  Stops: stops,
  "Without a wrench sensor": sensorless,
  "A person steps in": person,
  Episodes: episodes,
  Missions: mission,
  "Between base and arm": handoff,
  "Found by search": found,
};

export const stories: Story[] = Object.values(topics).flat();
