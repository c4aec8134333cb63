import { setTimeout as sleep } from "node:timers/promises";
import { filter, map, Subject, take, tap } from "rxjs";
import { expect, it, onTestFinished, vi } from "vitest";
import { collect, host, movingHost } from "./host.ts";

const error = new Error("the host's own bug");
const throwing = () => {
  throw error;
};

/** RxJS and XState rethrow from a timer, so this waits for one. */
function watchProcess() {
  const escaped = vi.fn();
  for (const event of ["uncaughtException", "unhandledRejection"]) {
    process.on(event, escaped);
    onTestFinished(() => void process.off(event, escaped));
  }
  return () => sleep(5).then(() => escaped.mock.calls);
}

async function expectStopWorks({ runtime, robot, step }) {
  runtime.human.hold();
  expect(await step()).toMatchObject({ holder: "NONE", stopping: true });
  expect(await step(30)).toMatchObject({ holder: "fallback" });
  expect(robot.atRest).toBe(true);
}

it.each([
  ["a function", 100, (commands$) => commands$.subscribe(throwing)],
  ["an observer", 100, (commands$) => commands$.subscribe({ next: throwing })],
  ["an async function", 100, (commands$) => commands$.subscribe(async () => throwing())],
  [
    "a function behind a pipe",
    100,
    (commands$) =>
      commands$
        .pipe(
          map(({ t }) => t),
          filter(Number.isFinite),
        )
        .subscribe(throwing),
  ],
  [
    "an async function behind a pipe",
    3,
    (commands$) => commands$.pipe(take(3)).subscribe(async () => throwing()),
  ],
  ["an operator", 1, (commands$) => commands$.pipe(tap(throwing)).subscribe()],
])("loses none of 100 commands when %s throws", async (_, errorCount, listen) => {
  const escaped = watchProcess();
  const moving = await movingHost();
  const { runtime, robot, step } = moving;
  const errors = collect(runtime.errors$);
  const subscription = listen(runtime.commands$);
  const commands = collect(runtime.commands$);
  const writesBefore = robot.writes;
  await step(100);
  subscription.unsubscribe();
  expect(robot.writes - writesBefore).toBe(100);
  expect(commands.filter(({ holder, stopping }) => holder === "proposer" && !stopping)).toHaveLength(100);
  await expectStopWorks(moving);
  expect(errors).toEqual(Array(errorCount).fill(error));
  expect(await escaped()).toEqual([]);
});

it("keeps a chart alive when a listener to it throws, and tells the next listener of each state", async () => {
  const escaped = watchProcess();
  const moving = await movingHost();
  const errors = collect(moving.runtime.errors$);
  moving.runtime.actors.authority.subscribe(throwing);
  const snapshots = collect(moving.runtime.actors.authority);
  await expectStopWorks(moving);
  expect(snapshots.map(({ value }) => value)).toEqual([{ NONE: "releasing" }, { NONE: "offering" }, "HELD"]);
  expect(errors).toEqual([error, error, error]);
  expect(await escaped()).toEqual([]);
});

it.each([
  ["function", throwing],
  ["async function", async () => throwing()],
  ["observer", { next: throwing }],
])("runs on when the inspector is a throwing %s", async (_, inspect) => {
  const escaped = watchProcess();
  const moving = await movingHost({ inspect });
  const errors = collect(moving.runtime.errors$);
  await expectStopWorks(moving);
  expect(new Set(errors)).toEqual(new Set([error]));
  expect(await escaped()).toEqual([]);
});

it("survives a listener to its errors that throws too, and one that throws at the end", async () => {
  const escaped = watchProcess();
  const moving = await movingHost();
  moving.runtime.errors$.subscribe(throwing);
  moving.runtime.commands$.subscribe({ next: throwing, complete: throwing });
  await expectStopWorks(moving);
  await moving.runtime.close();
  expect(await escaped()).toEqual([]);
});

it("feeds a host's own Subject, and completes it on close", async () => {
  const { runtime, step } = await host();
  const subject = new Subject();
  const commands = collect(subject);
  runtime.commands$.subscribe(subject);
  await step(3);
  expect(commands.map(({ cycle }) => cycle)).toEqual([0, 1, 2]);
  await runtime.close();
  expect(subject.isStopped).toBe(true);
});

it("never overwrites a packet that it has handed to a subscriber", async () => {
  const { runtime, step } = await host();
  const kept = [];
  const streams = ["states$", "commands$", "chunks$", "transitions$", "reasons$", "requests$", "inputs$"];
  for (const name of streams)
    runtime[name].subscribe((packet) => kept.push([name, packet, structuredClone(packet)]));
  await step(120);
  runtime.human.takeOver();
  await step(30);
  runtime.human.jog({ joints: [0.3, 0, 0, 0, 0, 0] });
  await step(30);
  await runtime.close();
  expect(new Set(kept.map(([name]) => name))).toEqual(new Set(streams));
  for (const [, packet, copy] of kept) expect(packet).toEqual(copy);
});

it("shows an inspector the root and its eight spawned children", async () => {
  const events = [];
  await movingHost({ inspect: (event) => events.push(event) });
  const actors = events.filter(({ type }) => type === "@xstate.actor").map(({ actorRef }) => actorRef);
  const children = [
    "authority",
    "contact",
    "energy",
    "fallback",
    "feasibility",
    "human",
    "proposer",
    "safety",
    "task",
  ];
  expect(actors.map(({ id }) => id).sort()).toEqual([...children, "reins"].sort());
  expect(Object.keys(actors.find(({ id }) => id === "reins").getSnapshot().children).sort()).toEqual(
    children,
  );
  expect(
    events.some(({ event, actorRef }) => event?.type === "chunk.admitted" && actorRef.id === "proposer"),
  ).toBe(true);
});
