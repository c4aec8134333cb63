import { Random } from "../../actors/random.ts";
import { checkStory } from "../story/check-story.ts";
import type { CheckedStory } from "../story/story.ts";
import { chance } from "./draw.ts";
import { type Kit, type Variant, variantOf } from "./plan.ts";
import { drawFaults, drawMoment } from "./random-faults.ts";
import { drawPerson } from "./random-person.ts";

const SHARE_WITHOUT_FAULT = 0.1;
const SHARE_WITH_PERSON = 0.4;
/** No hold ends a run that has a person in it, so it gets only this much more than it usually takes. */
const RECOVERY_TIME_S = 6;
/** A mission may also have to realign. */
const MISSION_RECOVERY_TIME_S = 15;

/** The variant with no fault and no person, expected to go well. */
export function plainStory(variant: Variant, name: string, seed: number): CheckedStory {
  const { source: cell, overrides, skill, durationS, hasEnd } = variant;
  const expect = { outcome: hasEnd ? "succeeded" : "running" };
  const description = "A run of a campaign.";
  return checkStory({ version: 1, name, description, cell, overrides, skill, seed, durationS, expect });
}

/** A pure function of the plan and the index. Each variant meets the same seeds. */
export function storyOf({ plan, cells }: Kit, index: number): CheckedStory {
  const variant = variantOf(plan, index);
  const { course, skill, cellHash, durationS } = variant;
  const cell = cells[cellHash];
  const planned = plan.cases?.[index];
  const seed = (planned?.seed ?? plan.seed + Math.floor(index / plan.variants.length)) >>> 0;
  const faults = [...plan.faults, ...(planned?.faults ?? [])];
  const story = { ...plainStory(variant, `run-${index}`, seed), faults };
  if (!course) return story;
  const random = new Random(seed, `campaign ${cell.name}`);
  const spared = chance(random, SHARE_WITHOUT_FAULT);
  const drawn = spared ? [] : drawFaults(random, cell, skill, course, plan.randomFaults);
  story.faults.push(...drawn.map(({ spec }) => spec));
  if (!chance(random, SHARE_WITH_PERSON)) return story;
  const inputs = drawPerson(random, cell, drawn[0]?.when ?? drawMoment(random, course));
  const spareS = cell.mission ? MISSION_RECOVERY_TIME_S : RECOVERY_TIME_S;
  return { ...story, inputs, durationS: Math.min(durationS, course.lengthS + spareS) };
}
