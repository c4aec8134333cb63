import { createRuntime, loadCell, simulate, standIn } from "reins";
import { judge } from "../judge.ts";
import { atMost, median, newFolder, type Result } from "../measure.ts";

// A tick of a recorded run while the tool is in contact, without its physics, against that tick's `mj_step`.

const WARM_UPS = 3;
const RUNS = 5;
/** A run that only presses is closed on this card. With the peg not in, a success would be a false one. */
const PRESSED = "pressed";

type LoadOptions = NonNullable<Parameters<typeof loadCell>[1]>;

interface Cost {
  readonly tickUs: number;
  readonly stepUs: number;
}

/** Judged last, so that the judge's work is in no run's way. */
const records: string[] = [];

async function timeContact(name: string, options: LoadOptions, seed: number): Promise<Cost> {
  const cell = await loadCell(name, options);
  const robot = await simulate(cell, { seed, timeSteps: true });
  const policy = standIn(cell, { seed });
  const record = newFolder();
  const runtime = await createRuntime({ cell, robot, policy, seed, record });
  let [asked, touching] = [false, false];
  runtime.requests$.subscribe(() => {
    asked = true;
  });
  runtime.transitions$.subscribe(({ machine, to }) => {
    if (machine === "contact") touching = !["IDLE", "APPROACH", "RETREAT"].includes(to);
  });
  const [ticksMs, stepsMs]: number[][] = [[], []];
  let card: string | null | undefined;
  while (!runtime.done && card !== PRESSED) {
    const [physicsMs, startMs] = [robot.bareStepMs(), performance.now()];
    card = runtime.tick()?.card;
    const [wholeMs, stepMs] = [performance.now() - startMs, robot.bareStepMs() - physicsMs];
    if (touching) ticksMs.push(wholeMs - stepMs);
    if (touching) stepsMs.push(stepMs);
    if (asked) await runtime.settled();
    asked = false;
  }
  const { outcome } = await runtime.close();
  if (outcome !== "succeeded" && card !== PRESSED)
    throw new Error(`${name}, seed ${seed}, ended as ${outcome}.`);
  records.push(record);
  return { tickUs: 1000 * median(ticksMs), stepUs: 1000 * median(stepsMs) };
}

async function measure(label: string, name: string, overrides: LoadOptions["overrides"]): Promise<Result> {
  const costs: Cost[] = [];
  for (let seed = 0; seed < WARM_UPS + RUNS; seed++) costs.push(await timeContact(name, { overrides }, seed));
  const ratioOf = ({ tickUs, stepUs }: Cost): number => tickUs / stepUs;
  const middle = costs.slice(WARM_UPS).sort((a, b) => ratioOf(a) - ratioOf(b))[(RUNS - 1) / 2];
  const detail = `median tick ${middle.tickUs.toFixed(1)} µs, median mj_step ${middle.stepUs.toFixed(1)} µs`;
  return atMost(`tick in contact / mj_step, ${label}, ${name}`, ratioOf(middle), 1, detail);
}

const [insert, wipe] = [await loadCell("insert"), await loadCell("wipe")];

function wiping(mode: string): object {
  return { wipe: { cards: wipe.skills.wipe.cards.map((card) => (card.press ? { ...card, mode } : card)) } };
}

/** `insert` up to its contact, and then the peg pressed on a fixture with no hole. */
function pressing(mode: string): object {
  const { cards } = insert.skills.insert;
  const at = cards.findIndex(({ insertion }) => insertion);
  const press = {
    ...wipe.skills.wipe.cards.find((card) => card.press)?.press,
    frame: "mouth",
    settledAfterMs: 1500,
  };
  const last = {
    ...cards[at],
    holder: "task",
    mode,
    insertion: undefined,
    press,
    until: ["forceHeld"],
    otherwise: "hold",
  };
  const pressed = { name: PRESSED, holder: "nobody", until: ["partAtTarget"] };
  return { insert: { cards: [...cards.slice(0, at), last, pressed] } };
}

const results: Result[] = [];
for (const controller of ["admittance", "impedance"] as const) {
  const contact = { controller, force: wipe.contact?.force, hybrid: wipe.contact?.hybrid };
  results.push(await measure(controller, "insert", { contact }));
  for (const mode of ["force", "hybrid"]) {
    const label = `${mode} on ${controller}`;
    const simulation = { holeMissingShare: 1 };
    results.push(await measure(label, "insert", { contact, simulation, skills: pressing(mode) }));
    results.push(await measure(label, "wipe", { contact, skills: wiping(mode) }));
  }
}
for (const record of records) await judge(record);
console.log(JSON.stringify(results));
