import type { CellSettings } from "../../../actors/cell/cell.ts";
import type { RobotModel } from "../../../actors/geometry/model.ts";
import { checkName, type Path, type Problems } from "../problem.ts";
import type { CardScope } from "./scope.ts";

/** A card, or a station. */
type TouchScope = Pick<CardScope, "cell" | "path"> & {
  readonly card: Pick<CardScope["card"], "holding" | "touch">;
};

function* checkSurface(path: Path, name: string, { world, base }: CellSettings): Problems {
  const obstacles = { ...world.obstacles, ...base?.body };
  yield* checkName(path, name, "obstacle", Object.keys(obstacles));
  if (obstacles[name]?.keepOut) {
    yield {
      path,
      message: `"${name}" is a keep-out volume, which nothing may touch. Remove it here, or its keepOut.`,
    };
  }
}

function* checkToucher(path: Path, name: string, { cell, card }: TouchScope, model: RobotModel): Problems {
  const links = model.links.map((link) => link.name);
  if (name === card.holding || links.includes(name)) return;
  if (Object.hasOwn(cell.world.parts, name)) {
    yield { path, message: `this card does not hold the part "${name}". Set holding: ${name}.` };
  } else {
    yield* checkName(path, name, "link", card.holding ? [...links, card.holding] : links);
  }
}

/** Links go unchecked when the model could not be read. */
export function* checkTouch(scope: TouchScope, model: RobotModel | undefined): Problems {
  const { cell, path, card } = scope;
  yield* checkName([...path, "holding"], card.holding, "part", Object.keys(cell.world.parts));
  for (const [index, { links, surfaces }] of card.touch.entries()) {
    const at = [...path, "touch", index];
    for (const [place, name] of surfaces.entries())
      yield* checkSurface([...at, "surfaces", place], name, cell);
    if (!model) continue;
    for (const [place, name] of links.entries())
      yield* checkToucher([...at, "links", place], name, scope, model);
  }
}
