import type { CardBrief, Holder, Phase } from "./signals.ts";

export const PHASE_DESCRIPTIONS: Readonly<Record<Phase, string>> = {
  FREE_SPACE: "Cards that move in the open.",
  PRE_CONTACT: "Cards that close in on a contact.",
  CONTACT: "Cards that work in contact, entered through the contact guard.",
  VERIFY: "Cards that check the result.",
  RETREAT: "Cards that move away.",
  STOWED_VERIFIED: "The arm must be shown to be stowed before the base drives.",
  NAVIGATE: "The base drives, and the arm holds.",
  BASIN_CHECK: "The base must be shown to stand where the arm can work.",
  REALIGN: "The base corrects its pose.",
  REOBSERVE: "The placement is looked at once more, with nothing moving.",
};

const MOVERS: Readonly<Record<Holder, string>> = {
  task: "The task",
  proposer: "The policy",
  contact: "The contact controller",
  fallback: "Fallback",
  human: "A person",
};

interface DescribedCard extends CardBrief {
  readonly exits: readonly { readonly when: readonly string[] }[];
}

/** Who moves what under a card, and the evidence of its last exit. */
export function describeCard({ holder, mode, resource = "arm", usesPolicy, exits }: DescribedCard): string {
  const how = resource === "arm" ? ` in ${mode} mode` : "";
  const motion = holder ? `${MOVERS[holder]} moves the ${resource}${how}.` : "Nobody has the lease.";
  const offer = usesPolicy && holder !== "proposer" ? " The policy is asked for a pose." : "";
  const until = exits.at(-1)?.when ?? [];
  return motion + offer + (until.length > 0 ? ` It waits for ${until.join(", ")}.` : "");
}
