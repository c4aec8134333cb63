import { expect, it } from "vitest";
import { loadCell, simulate } from "../../src/index.ts";

const GO = { name: "go", drive: { to: "pick" } };
const ON = { name: "on", drive: { to: "place" } };
const WORK = { name: "work", holder: "task", moves: [{ to: "home" }] };
const OPEN = { name: "open", holder: "task", moves: [{ gripper: "open" }] };
const JUDGE = { name: "judge", holder: "nobody", until: ["placed"] };

it.each([
  ['there is no station "pik". Did you mean "pick"?', [{ ...GO, drive: { to: "pik" } }]],
  ["the arm may move only at a station", [WORK, GO]],
  ["a drive moves only the base", [{ ...GO, moves: WORK.moves }]],
  [
    '"open" is at station "place", and this card at station "pick"',
    [GO, { ...WORK, next: "open" }, ON, OPEN],
  ],
  ["no proof of where it lies", [GO, { ...WORK, holding: "carton" }, OPEN]],
  ["no proof of where it lies", [GO, { ...WORK, holding: "carton" }, { ...OPEN, next: "done" }, JUDGE]],
  ["nothing may move while a placement is judged", [GO, { ...JUDGE, holder: "proposer" }]],
  ["Remove this card's tries", [GO, WORK, { ...JUDGE, tries: 3 }]],
  ['the mission adds a card named "go-basin"', [GO, { ...WORK, name: "go-basin" }]],
  ['"work" ends holding carton', [GO, { ...WORK, holding: "carton" }, ON, JUDGE]],
  ["is known only in a mission", [JUDGE]],
])("a mission is refused with: %s", async (message, cards) => {
  await expect(loadCell("deliver", { overrides: { skills: { deliver: { cards } } } })).rejects.toThrow(
    message,
  );
});

it("takes a field of view of 60 for degrees", async () => {
  const overrides = { mission: { basin: { camera: { fovRad: [60, 45] } } } };
  await expect(loadCell("deliver", { overrides })).rejects.toThrow(/fovRad.*degrees/s);
});

it.each(["base", "delivery"])("a mission is not simulated without simulation.%s", async (key) => {
  const cell = await loadCell("deliver", { overrides: { simulation: { [key]: null } } });
  await expect(simulate(cell)).rejects.toThrow(`no simulation.${key}`);
});
