import type { Cell } from "../../actors/cell/cell.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { layoutOf } from "../../actors/contract/layout.ts";
import { IGNORED } from "../../actors/contract/names.ts";
import { declaredVectors, type StatePart, statePart } from "../../actors/contract/state.ts";
import { detached } from "../../actors/numbers.ts";
import type { RequestPacket } from "../../actors/packets.ts";
import type { Observation } from "./policy.ts";

interface StateShape {
  readonly vectors: readonly (readonly [key: string, parts: readonly StatePart[]])[];
  readonly names: readonly string[];
}

const shapes = new WeakMap<Cell, Map<string, StateShape>>();

function buildShape(cell: Cell, request: Pick<RequestPacket, "skill" | "card">): StateShape {
  const { cards } = resolveSkill(cell, request.skill);
  const card = cards.find(({ name }) => name === request.card) ?? cards[0];
  const layout = layoutOf(cell, card.actions);
  const vectors = Object.entries(declaredVectors(cell, card)).map(
    ([key, parts]) => [key, parts.map((part) => statePart(part, cell, card, layout))] as const,
  );
  const names = vectors.flatMap(([, parts]) => parts.flatMap((part) => part.names));
  // A server may key the state by these names, so none comes twice.
  const isUnique = (name: string, at: number): boolean => name !== IGNORED && names.indexOf(name) === at;
  return { vectors, names: names.map((name, at) => (isUnique(name, at) ? name : `${name}${at}`)) };
}

function shapeOf(cell: Cell, request: RequestPacket): StateShape {
  const known = shapes.get(cell) ?? new Map<string, StateShape>();
  const key = `${request.skill} ${request.card}`;
  const shape = known.get(key) ?? buildShape(cell, request);
  shapes.set(cell, known.set(key, shape));
  return shape;
}

/** For a server that must be told before any request: the names on the first card that asks for actions. */
export function firstStateNames(cell: Cell): readonly string[] {
  const { name, cards } = resolveSkill(cell, undefined);
  const card = cards.find(({ usesPolicy, offer }) => usesPolicy && !offer) ?? cards[0];
  return buildShape(cell, { skill: name, card: card.name }).names;
}

/** A request in the policy's own terms, but for its images. It is a copy, since a policy may work in place. */
export function observe(cell: Cell, request: RequestPacket): Omit<Observation, "images"> {
  const { eventT, fingerprint, tool, parts, prompt, wants, skill, card, phase, mode, epoch, episode } =
    request;
  const seen = { q: fingerprint.q, tool, parts, basePose: request.basePose, wrench: request.wrench };
  const shape = shapeOf(cell, request);
  const vectors = shape.vectors.map(([key, runs]) => [key, runs.flatMap((run) => run.read(seen))] as const);
  return {
    t: eventT,
    ...detached({ ...seen, stateNames: shape.names, committed: request.committed }),
    state: vectors.flatMap(([, numbers]) => numbers),
    vectors: Object.fromEntries(vectors),
    ...{ prompt, wants, skill, card, phase, mode, epoch, episode },
  };
}
