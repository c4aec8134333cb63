import type { Move } from "../../../actors/cell/skill.ts";
import { checkName, type Path, type Problems } from "../problem.ts";
import { missingGripper } from "./equipment.ts";
import type { CardScope } from "./scope.ts";
import { BUILT_IN_PLACES, placesOf } from "./world.ts";

function* checkDestination(path: Path, to: string, { cell, card }: CardScope): Problems {
  yield* checkName(path, to, "frame or part", [...placesOf(cell), ...BUILT_IN_PLACES]);
  if (to === "offer" && !card.offer) {
    yield { path, message: "this card asks the policy for no offer. Set offer: true on it." };
  }
  if (to === "rest" && !cell.robot.rest)
    yield { path, message: "the robot has no rest pose. Set robot.rest." };
}

function* checkMove(path: Path, move: Move, scope: CardScope): Problems {
  const given = (["to", "joints", "gripper"] as const).filter((key) => move[key] !== undefined);
  if (given.length !== 1) {
    const found = given.length === 0 ? "goes nowhere" : `has ${given.join(" and ")}`;
    yield { path, message: `this move ${found}. Give it exactly one of to, joints and gripper.` };
  }
  if (move.to) yield* checkDestination([...path, "to"], move.to, scope);
  const missing = move.gripper && missingGripper(scope.cell);
  if (missing) yield { path: [...path, "gripper"], message: `this move ${missing}` };
}

export function* checkMoves(scope: CardScope): Problems {
  const { cell, path, card } = scope;
  for (const [key, isUsed] of Object.entries({ moves: card.moves.length > 0, offer: card.offer })) {
    if (!isUsed || card.holder === "task") continue;
    const message = `only the task uses ${key}, and this card's holder is ${card.holder}. Set holder: task.`;
    yield { path: [...path, key], message };
  }
  for (const [index, move] of card.moves.entries()) yield* checkMove([...path, "moves", index], move, scope);
  yield* checkName([...path, "goal", "frame"], card.goal?.frame, "frame or part", placesOf(cell));
}
