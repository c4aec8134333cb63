import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Cell, loadCell, type SkillInput } from "reins";
import { parse, stringify } from "yaml";

type Card = SkillInput["cards"][number];

export const LEARNED_CARD = "approach";
export const CHECKPOINT = "checkpoint";
const INSERT = fileURLToPath(import.meta.resolve("#cells/insert.yaml"));

/** Where `approach` starts, from the hole's mouth: a point in a box of 50 × 50 × 30 mm, another for each seed. */
function startOffsetM(seed: number): [number, number, number] {
  const [x, y, z] = [Math.SQRT2, Math.sqrt(3), Math.sqrt(5)].map((step) => (seed * step) % 1);
  return [0.05 * (x - 0.5), 0.05 * (y - 0.5), 0.015 + 0.03 * z];
}

function varied(card: Card, seed: number, chunks: Card["chunks"]): Card[] {
  const offsetM = startOffsetM(seed);
  // The network offers no grasps, so the scripted grasp below this card does that.
  if (card.offer) return [];
  if (card.name === LEARNED_CARD) return [{ ...card, chunks }];
  if (card.name !== "transport") return [card];
  return [{ ...card, moves: [{ ...card.moves?.[0], offsetM }], goal: { frame: "mouth", offsetM } }];
}

/** Writes and loads `insert`, with the start of the learned card moved and the checkpoint named. */
export async function cellFor(folder: string, seed: number, chunks: Card["chunks"] = {}): Promise<Cell> {
  const cell = parse(await readFile(INSERT, "utf8"));
  cell.robot.model = join(dirname(INSERT), cell.robot.model);
  cell.simulation.scene = join(dirname(INSERT), cell.simulation.scene);
  cell.skills.insert.cards = cell.skills.insert.cards.flatMap((card: Card) => varied(card, seed, chunks));
  cell.policy.lerobot = { type: "act", checkpoint: CHECKPOINT };
  const file = join(folder, "cell.yaml");
  await writeFile(file, stringify(cell));
  return loadCell(file);
}
