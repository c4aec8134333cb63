import { createRuntime, loadCell, simulate, standIn } from "reins";
import { atMost, median, newFolder, type Result } from "../measure.ts";

// A tick of a recorded run while the tool is in contact, without its physics, against that tick's `mj_step`.

const WARM_UPS = 3;
const RUNS = 5;

type LoadOptions = NonNullable<Parameters<typeof loadCell>[1]>;

interface Cost {
  readonly tickUs: number;
  readonly stepUs: number;
}

async function timeContact(name: string, options: LoadOptions, seed: number): Promise<Cost> {
  const cell = await loadCell(name, options);
  const robot = await simulate(cell, { seed, timeSteps: true });
  const policy = standIn(cell, { seed });
  const runtime = await createRuntime({ cell, robot, policy, seed, record: newFolder() });
  let [asked, touching] = [false, false];
  runtime.requests$.subscribe(() => {
    asked = true;
  });
  runtime.transitions$.subscribe(({ machine, to }) => {
    if (machine === "contact") touching = !["IDLE", "APPROACH", "RETREAT"].includes(to);
  });
  const [ticksMs, stepsMs]: number[][] = [[], []];
  while (!runtime.done) {
    const [physicsMs, startMs] = [robot.bareStepMs(), performance.now()];
    runtime.tick();
    const [wholeMs, stepMs] = [performance.now() - startMs, robot.bareStepMs() - physicsMs];
    if (touching) ticksMs.push(wholeMs - stepMs);
    if (touching) stepsMs.push(stepMs);
    if (asked) await runtime.settled();
    asked = false;
  }
  const { outcome } = await runtime.close();
  if (outcome !== "succeeded") throw new Error(`${name}, seed ${seed}, ended as ${outcome}.`);
  return { tickUs: 1000 * median(ticksMs), stepUs: 1000 * median(stepsMs) };
}

async function measure(label: string, name: string, overrides: LoadOptions["overrides"]): Promise<Result> {
  const costs: Cost[] = [];
  for (let seed = 0; seed < WARM_UPS + RUNS; seed++) costs.push(await timeContact(name, { overrides }, seed));
  const ratioOf = ({ tickUs, stepUs }: Cost): number => tickUs / stepUs;
  const middle = costs.slice(WARM_UPS).sort((a, b) => ratioOf(a) - ratioOf(b))[(RUNS - 1) / 2];
  const detail = `${name}: median tick ${middle.tickUs.toFixed(1)} µs, median mj_step ${middle.stepUs.toFixed(1)} µs`;
  return atMost(`tick in contact / mj_step, ${label}`, ratioOf(middle), 1, detail);
}

const { cards } = (await loadCell("wipe")).skills.wipe;
const results: Result[] = [];
for (const controller of ["admittance", "impedance"] as const) {
  const contact = { controller };
  results.push(await measure(controller, "insert", { contact }));
  for (const mode of ["force", "hybrid"] as const) {
    const skills = { wipe: { cards: cards.map((card) => (card.press ? { ...card, mode } : card)) } };
    results.push(await measure(`${mode} on ${controller}`, "wipe", { contact, skills }));
  }
}
console.log(JSON.stringify(results));
