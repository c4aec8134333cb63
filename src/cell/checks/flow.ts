import { checkName, type Problems } from "../problem.ts";
import { type CardScope, exitsOf, type SkillScope } from "./scope.ts";

const ENDINGS = ["done", "hold", "human"];

function* checkCardNames({ cards }: SkillScope): Problems {
  const seen = new Set<string>();
  for (const { path, card } of cards) {
    const at = [...path, "name"];
    if (ENDINGS.includes(card.name)) {
      yield {
        path: at,
        message: `"${card.name}" has its own meaning in next and otherwise. Choose another name.`,
      };
    } else if (seen.has(card.name)) {
      yield { path: at, message: `an earlier card is also named "${card.name}". Rename one of them.` };
    }
    seen.add(card.name);
  }
}

function* checkTargets({ path, skill, card }: CardScope): Problems {
  const names = skill.cards.map(({ name }) => name);
  yield* checkName([...path, "next"], card.next, "card", [...names, "done"]);
  yield* checkName([...path, "otherwise"], card.otherwise, "card", [...names, "hold", "human"]);
  yield* checkName([...path, "resumeAt"], card.resumeAt, "card", names);
  for (const [index, { goto }] of card.exits.entries()) {
    yield* checkName([...path, "exits", index, "goto"], goto, "card", [...names, "done"]);
  }
}

function* checkEvidence(scope: CardScope): Problems {
  const { path, skill, card, resolved } = scope;
  if (card.next && resolved.exits.length === card.exits.length) {
    yield { path: [...path, "next"], message: `nothing says when to go on to "${card.next}". Add until.` };
  }
  const isUnproven = exitsOf(scope).some(({ when, goto }) => goto === "done" && when.length === 0);
  if (isUnproven && !card.drive && skill.success.length === 0) {
    const message = "this card reaches done with no evidence. Name a guard here, or in the skill's success.";
    yield { path: [...path, "until"], message };
  }
}

/** How one card leads to another. */
export function* checkFlow(scope: SkillScope): Problems {
  yield* checkCardNames(scope);
  for (const card of scope.cards) {
    yield* checkTargets(card);
    yield* checkEvidence(card);
  }
}
