import { blankRecord } from "../../actors/bringup/journal.ts";
import { Supervisor } from "../../actors/bringup/supervisor.ts";
import { bringupSchema } from "../../actors/cell/bringup.ts";

const GENERATION = 7;

/** What a sound program of each role reports. */
function evidenceOf(role, robotEpoch, nowMs) {
  const terms = { robotEpoch, configGeneration: GENERATION };
  const byRole = {
    bridge: {
      endpoint: "b",
      robot: "r",
      hardwareMode: "simulated",
      tickEpoch: "t",
      tick: Math.floor(nowMs),
      position: [1],
      stateAgeMs: 0,
      commandsEnabled: false,
    },
    estimator: {
      inputEndpoint: "b",
      inputAgeMs: 0,
      clockOffsetMs: 0,
      frame: "base",
      units: "rad",
      state: [1],
      uncertainty: 0,
    },
    policy: {
      endpoint: "p",
      checkpointHash: "c",
      jointManifestHash: "j",
      actionDimensions: 7,
      warmedUp: true,
      dummy: false,
    },
    runtime: {
      authorityEpoch: 0,
      safeControllerConnected: true,
      recorderWriting: true,
      leaseHeld: false,
      robotEndpoint: "b",
      policyEndpoint: "p",
      queueBound: 9,
      stalePolicy: "hold",
      robot: "r",
    },
    recorder: { writing: true },
  };
  return { ...terms, ...byRole[role] };
}

/** A supervisor on a virtual clock. Each program is ready after `loadMs[name]`, and reports until it is told otherwise. */
export function virtualBringUp(
  graph,
  { attended = true, loadMs = {}, onCall = () => {}, onNote = () => {} } = {},
) {
  const { nodes } = bringupSchema.parse({ nodes: graph });
  const records = Object.entries(nodes).map(([name, node]) => [name, blankRecord(name, node)]);
  const manifest = {
    nodes: Object.fromEntries(records),
    robotEpoch: 1,
    transitions: [],
    permits: [],
    gaps: [],
    shutdown: [],
    promotionBlocked: null,
  };
  const world = {
    nodes,
    manifest,
    nowMs: 0,
    programs: {},
    views: {},
    calls: [],
    state: "STARTING",
    hasPermit: false,
    ending: null,
    work: 0,
  };
  const timers = new Set();
  const call = (...what) => {
    world.calls.push(what.join(" "));
    onCall(world, ...what);
  };
  const after = (delayMs, act) => {
    const timer = { atMs: world.nowMs + delayMs, act };
    timers.add(timer);
    return () => timers.delete(timer);
  };

  function launch({ name, robotEpoch }, listener) {
    const { role, once, evidence } = nodes[name];
    const program = { listener, robotEpoch, isAlive: true, isFrozen: false, changes: {}, validUntilMs: -1 };
    program.exit = (code = 1) => {
      if (!program.isAlive) return;
      program.isAlive = false;
      if (!once || code !== 0) program.validUntilMs = -1;
      listener.exited({ code, signal: null });
    };
    const report = () => {
      if (!program.isAlive || program.isFrozen) return;
      const isSound = Object.keys(program.changes).length === 0;
      program.validUntilMs = isSound ? world.nowMs + (once ? Infinity : evidence.maxAgeMs) : -1;
      listener.reported({ ...evidenceOf(role, robotEpoch, world.nowMs), ...program.changes });
      if (once) after(1, () => program.exit(0));
      else after(evidence.maxAgeMs / 4, report);
    };
    call("launch", name);
    world.programs[name] = program;
    after(loadMs[name] ?? 10, report);
    const stop = (onGone) => {
      call("stop", name);
      after(5, () => {
        program.exit(0);
        program.isGone = true;
        onGone({ code: 0, signal: null, escalation: [], inTime: true, leftBehind: [], survivors: [] });
      });
    };
    return { stop };
  }

  world.supervisor = new Supervisor(
    { nodes, attended, configGeneration: GENERATION },
    {
      nowMs: () => world.nowMs,
      readUpToMs: () => world.unreadSinceMs ?? world.nowMs,
      after,
      launch,
      permit(_, backedUntilMs) {
        world.backedUntilMs = backedUntilMs;
        call("permit");
        world.hasPermit = true;
      },
      revoke(node) {
        world.hasPermit = false;
        call("revoke", node);
      },
      awaitHold: (onHeld) => world.programs.runtime.isFrozen || after(20, onHeld),
      note(path, value) {
        world.work++;
        path.slice(0, -1).reduce((branch, key) => branch[key], manifest)[path.at(-1)] =
          structuredClone(value);
        onNote(world, path);
      },
      showNode(status) {
        world.work++;
        world.views[status.name] = status;
      },
      showState(state) {
        world.state = state;
      },
      seal(ending) {
        world.ending = ending;
      },
    },
  );
  world.pass = (forMs) => {
    const untilMs = world.nowMs + forMs;
    for (;;) {
      let next = null;
      for (const timer of timers)
        if (timer.atMs <= untilMs && (!next || timer.atMs < next.atMs)) next = timer;
      world.nowMs = next?.atMs ?? untilMs;
      if (!next) return world;
      timers.delete(next);
      next.act();
    }
  };
  world.epochs = () =>
    Object.fromEntries(Object.values(world.views).map((view) => [view.name, view.lifecycleEpoch]));
  world.supervisor.start();
  return world;
}
