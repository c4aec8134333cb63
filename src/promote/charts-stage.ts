import type { Check } from "../trial/promotion.ts";
import { verify } from "../verify/verify.ts";
import { judged, untested } from "./checks.ts";
import type { Dossier } from "./dossier.ts";

const NAME = "every order of events";

/** A search that reached its bound has shown nothing. */
export async function chartsStage(dossier: Dossier): Promise<Check[]> {
  const found = await verify(dossier.cell, { skill: dossier.skill.name });
  await dossier.keep("verify", found);
  const { result, states, properties, counterexample } = found;
  if (result === "incomplete") return [untested(NAME, `The search is incomplete after ${states} states.`)];
  const detail = counterexample
    ? `${counterexample.promise}: ${counterexample.message} The way there is in verify.json.`
    : `${properties.length} properties hold in all ${states} states.`;
  return [judged(NAME, result === "passed", detail)];
}
