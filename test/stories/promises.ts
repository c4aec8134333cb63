import type { Cell, CommandPacket, InputPacket } from "../../src/index.ts";

// Judged from the commands and the cell's numbers alone, with none of the product's code.

type Commands = readonly CommandPacket[];
/** What rounding can add to a third difference of positions of a few radians. */
const ROUNDING = 1e-14;

/** The skill in force and its card, as the cell file has them. */
export function cardOf(cell: Cell, command: CommandPacket) {
  const [skill] = Object.values(cell.skills);
  return { skill, card: skill.cards.find(({ name }) => name === command.card) };
}

/** The arm is at rest before the first position and must be after the last. */
export function* limitBreaches(
  { limits, robot }: Cell,
  positions: readonly (readonly number[])[],
  start = robot.home,
) {
  for (const [joint, name] of limits.joints.entries()) {
    let series = positions.map((position) => position[joint]);
    const outside = series.findIndex((at) => !(at >= limits.lower[joint] && at <= limits.upper[joint]));
    if (outside >= 0) yield `${name} is out of range at tick ${outside}`;
    if (new Set(series.slice(-3)).size > 1) yield `${name} is not at rest at the end`;
    series = [start[joint], start[joint], start[joint], ...series];
    for (const [order, rate] of (["velocity", "acceleration", "jerk"] as const).entries()) {
      const before = series;
      series = before.slice(1).map((value, tick) => value - before[tick]);
      const bound = limits[rate][joint] / robot.rateHz ** (order + 1) + ROUNDING;
      const tick = series.findIndex((difference) => !(Math.abs(difference) <= bound));
      if (tick >= 0) yield `${name} breaks its ${rate} limit near tick ${tick}`;
    }
  }
}

function* missedTicks(cell: Cell, commands: Commands) {
  const odd = commands.findIndex(({ t }, tick) => t !== (1000 * tick) / cell.robot.rateHz);
  if (odd >= 0 || commands.length === 0) yield `there is not one command for tick ${odd}`;
}

function* badHandoffs(commands: Commands) {
  let lastEpoch = 0;
  for (const [tick, { t, holder, lease, epoch }] of commands.entries()) {
    const before = commands[tick - 1] ?? { holder: "NONE" };
    if ((holder === "NONE") !== (lease === null)) yield `${holder} has the lease ${lease} at ${t} ms`;
    if (holder === "NONE") continue;
    if (before.holder === "NONE" && epoch <= lastEpoch) yield `epoch ${epoch} came back at ${t} ms`;
    if (before.holder !== "NONE" && (before.holder !== holder || before.epoch !== epoch)) {
      yield `the handoff at ${t} ms did not pass through NONE`;
    }
    lastEpoch = epoch;
  }
}

function* staleCommands(cell: Cell, commands: Commands) {
  const stale = commands.find((command) => {
    if (command.chunkId === null) return false;
    const { skill, card } = cardOf(cell, command);
    const terms = { maxActionAgeMs: 2000, ...cell.chunks, ...skill.chunks, ...card?.chunks };
    return command.observedAt === null || command.t - command.observedAt > terms.maxActionAgeMs;
  });
  if (stale) yield `${stale.chunkId} was sent past its age limit at ${stale.t} ms`;
}

/** A driver that refuses a command halts the arm at once, so the motion before that need not end at rest. */
function* motionBreaches(cell: Cell, commands: Commands, inputs: readonly InputPacket[]) {
  const halts = inputs.filter(({ input }) => input.type === "executor.stopped");
  const starts = [{ cycle: 0, input: { position: cell.robot.home } }, ...halts];
  for (const [at, { cycle, input }] of starts.entries()) {
    const positions = commands.slice(cycle, halts[at]?.cycle).map(({ sent }) => sent);
    for (const breach of limitBreaches(cell, positions, input.position))
      if (!(halts[at] && breach.endsWith("at rest at the end"))) yield breach;
  }
}

export function brokenPromises(cell: Cell, commands: Commands, inputs: readonly InputPacket[] = []) {
  return [
    ...motionBreaches(cell, commands, inputs),
    ...missedTicks(cell, commands),
    ...badHandoffs(commands),
    ...staleCommands(cell, commands),
  ];
}
