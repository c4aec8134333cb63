import { describe, expect, it } from "vitest";
import { factsOf, taskChart } from "../../machines/task.ts";
import { cardOf, planOf } from "./plans.ts";
import { answers, expectAfter, faultOf, finding, play, STAYS } from "./table.ts";

/** Evidence such as "near !heavy ?seen": true, false and unknown. */
const seen = (words, details) => ({
  type: "evidence",
  facts: Object.fromEntries(
    words
      .split(" ")
      .map((word) => [word.replace(/^[!?]/, ""), { "!": false, "?": "unknown" }[word[0]] ?? true]),
  ),
  details,
});
const failed = (words = "nothing") => ({ type: "card.failed", why: "too slow", facts: seen(words).facts });
const goes = (goto, ...when) => ({ goto, when });
const asks = (holder, fields) => ({
  type: "lease.request",
  holder,
  mode: "position",
  settle: "clear",
  ...fields,
});
const letsGo = asks(null);
const entered = (name, attempt = 1, fields = {}) => ({
  type: "card.entered",
  attempt,
  card: { name, holder: "task", mode: "position", usesPolicy: false, drains: false, ...fields },
});
const gaveUp = (code, card, why) => faultOf({ code, subject: card, message: `${card}: ${why}.` });
const [suspend, forPerson] = [false, true].map((forPerson) => ({ type: "task.suspend", forPerson }));
const heldOn = { "task.resume": "VALIDATE", "person.abort": ["ABORT", letsGo] };
const over = { suspend: STAYS, forPerson: STAYS };
const left = { suspend: ["SAFE_HOLD", "card.left"], forPerson: ["HUMAN_RECOVERY", "card.left"] };
const always = { suspend: "SAFE_HOLD", forPerson: "HUMAN_RECOVERY" };
const CONTACT = ["modeAcknowledged", "wrenchIsFresh", "contactEnvelopeValid"];

const skill = planOf(
  [
    cardOf("reach", {
      exits: [goes("near", "close", "not heavy")],
      while: ["not open"],
      timeoutS: 1,
      tries: 2,
    }),
    cardOf("near", {
      state: "PRE_CONTACT",
      exits: [goes("push", "lined", "poseInTolerance")],
      moves: [{}],
      otherwise: "reach",
    }),
    cardOf("push", {
      state: "CONTACT",
      exits: [goes("seat", "deep")],
      resumeAt: "near",
      timeoutS: 1,
      otherwise: "human",
    }),
    cardOf("seat", {
      state: "CONTACT",
      exits: [goes("push", "slipped"), goes("done", "seated")],
      while: ["gripped"],
      resumeAt: "near",
    }),
  ],
  { preconditions: ["shut"], success: ["counted"], failure: ["spilled"] },
);

describe("a skill moves on by evidence alone", () => {
  const chart = taskChart(skill);
  const events = {
    ...{ suspend, forPerson, failed: failed(), ready: seen("shut robotIsReady"), spilled: seen("spilled") },
    ...{ close: seen("close !heavy"), touch: seen(`lined touchConfirmed ${CONTACT.join(" ")}`) },
    ...{ deep: seen("deep"), seated: seen("seated counted"), recover: { type: "recover", finding } },
    ...{ durable: { type: "intent.durable" }, restart: { type: "mission.resumed", card: "near" } },
  };
  const [reach, near, push, seat, done] = [2, 3, 4, 5, 6].map((length) =>
    ["start", "ready", "close", "touch", "deep", "seated"].slice(0, length),
  );
  const onTo = (state, attempt) => [state, "card.left", entered(state.split(".")[1], attempt), asks("task")];
  const validated = (state) => [state, "task.validated", ...onTo(state).slice(2)];
  const inCard = (name) => ({ ...left, spilled: [STAYS, gaveUp("SKILL_FAILED", name, "spilled holds")] });
  const named = (way) => way.map((name) => events[name] ?? name);

  answers(chart, {
    events,
    always,
    rows: {
      IDLE: [[], { start: "VALIDATE" }],
      VALIDATE: [["restart", "start"], { ready: validated("FREE_SPACE.reach") }],
      "FREE_SPACE.reach": [
        reach,
        { ...inCard("reach"), close: onTo("PRE_CONTACT.near"), failed: onTo("FREE_SPACE.reach", 2) },
      ],
      "PRE_CONTACT.near": [
        near,
        { ...inCard("near"), touch: onTo("CONTACT.push"), failed: onTo("FREE_SPACE.reach") },
      ],
      "CONTACT.push": [
        push,
        {
          ...inCard("push"),
          deep: onTo("CONTACT.seat"),
          failed: [STAYS, gaveUp("NOT_VERIFIED", "push", "too slow")],
        },
      ],
      "CONTACT.seat": [seat, { ...inCard("seat"), seated: ["SUCCEEDED", "card.left", letsGo] }],
      SUCCEEDED: [done, over],
      SAFE_HOLD: [[...reach, "suspend"], heldOn],
      HUMAN_RECOVERY: [[...reach, "forPerson"], heldOn],
      "VALIDATE after a hold in contact": [
        [...push, "suspend", "task.resume"],
        { ready: validated("PRE_CONTACT.near") },
      ],
      ABORT: [["suspend", "person.abort"], over],
    },
  });

  it.each([
    [["start"], "shut robotIsReady"],
    [[...reach, "suspend", "task.resume"], "robotIsReady"],
    [reach, "close !heavy"],
    [near, `lined poseInTolerance ${CONTACT.join(" ")}`],
    [near, `lined touchConfirmed ${CONTACT.join(" ")}`],
    [seat, "seated counted"],
  ])("after %j, needs all of %s, and unknown is neither true nor false", (way, words) => {
    const stateOn = (facts) => play(chart, [...named(way), { type: "evidence", facts }]).state;
    const { facts } = seen(words);
    expect(stateOn(facts)).not.toBe(stateOn(undefined));
    for (const fact in facts)
      for (const truth of [!facts[fact], "unknown"])
        expect(stateOn({ ...facts, [fact]: truth }), fact).toBe(stateOn({}));
  });

  it.each([
    [[...reach, seen("open")], onTo("FREE_SPACE.reach", 2)],
    [[...reach, seen("?open")], ["FREE_SPACE.reach"]],
    [
      [...reach, "failed", "failed"],
      ["FREE_SPACE.reach", gaveUp("CARD_FAILED", "reach", "too slow")],
    ],
    [
      [...reach, "failed", seen("open", {})],
      ["FREE_SPACE.reach", gaveUp("CARD_FAILED", "reach", "not open no longer holds")],
    ],
    [[...reach, "failed", "close"], onTo("PRE_CONTACT.near")],
    [[...reach, "failed", "suspend", "task.resume", "ready"], validated("FREE_SPACE.reach")],
    [
      [...seat, seen("!gripped")],
      ["CONTACT.seat", gaveUp("CARD_FAILED", "seat", "gripped no longer holds")],
    ],
    [
      [...seat, seen("seated counted spilled")],
      ["CONTACT.seat", gaveUp("SKILL_FAILED", "seat", "spilled holds")],
    ],
  ])("tries again, then gives up: %j", (way, outcome) => expectAfter(chart, named(way), outcome));

  it("asks for just the facts that can move it on", () => {
    expect(factsOf(skill, null)).toEqual(["shut", "robotIsReady"]);
    expect(factsOf(skill, skill.cards[0])).toEqual(["spilled", "open", "close", "heavy"]);
  });

  it("has no way to succeed if no card leads there", () => {
    expect(
      Object.keys(taskChart(planOf([cardOf("loop", { exits: [goes("loop", "again")] })])).states),
    ).not.toContain("SUCCEEDED");
  });
});

describe("a mission", () => {
  const recovers = [{ when: ["moving", "not holding"], code: "OBJECT_MISPLACED" }];
  const mission = planOf(
    [
      cardOf("stow", { holder: null, needs: ["safe"], exits: [goes("drive", "folded")], timeoutS: 1 }),
      cardOf("drive", {
        resource: "base",
        needs: ["stowed"],
        exits: [goes("done", "there")],
        timeoutS: 1,
        tries: 2,
        otherwise: "stow",
        recovers,
      }),
    ],
    { isMission: true },
  );
  const chart = taskChart(mission);
  const events = {
    ...{
      suspend,
      forPerson,
      recover: { type: "recover", finding },
      restart: { type: "mission.resumed", card: "drive" },
    },
    ...{
      ready: seen("robotIsReady objectKnown safe"),
      unsure: seen("robotIsReady ?objectKnown safe stowed"),
    },
    ...{
      fitToDrive: seen("robotIsReady objectKnown stowed"),
      folded: seen("folded"),
      stowed: seen("folded stowed"),
    },
    ...{
      there: seen("there"),
      dropped: seen("moving !holding"),
      seenDropped: seen("moving !holding", { holding: "it fell" }),
    },
    ...{
      retry: failed("objectKnown stowed"),
      detour: failed("objectKnown safe"),
      failed: failed("stowed safe"),
    },
  };
  const driving = ["start", "ready", "stowed"];
  const stow = [entered("stow", 1, { holder: null }), letsGo];
  const drive = (attempt) => [entered("drive", attempt, { resource: "base" }), letsGo];
  const stuck = (...cause) => ["RECOVER_REQUIRED", "card.left", gaveUp(...cause)];
  const inCard = { ...left, recover: ["RECOVER_REQUIRED", "card.left", faultOf(finding)] };
  const stowFailed = stuck("CARD_FAILED", "stow", "too slow");
  const inDrive = {
    ...inCard,
    there: ["SUCCEEDED", "card.left", letsGo],
    dropped: stuck("OBJECT_MISPLACED", "drive", "not holding"),
    seenDropped: stuck("OBJECT_MISPLACED", "drive", "it fell"),
    retry: ["FREE_SPACE.drive", "card.left", ...drive(2)],
    detour: ["FREE_SPACE.stow", "card.left", ...stow],
    failed: stuck("CARD_FAILED", "drive", "too slow"),
  };

  answers(chart, {
    events,
    always: { ...always, recover: ["RECOVER_REQUIRED", faultOf(finding)] },
    rows: {
      VALIDATE: [["start"], { ready: ["FREE_SPACE.stow", "task.validated", ...stow] }],
      "VALIDATE after a restart": [
        ["restart", "start"],
        { fitToDrive: ["FREE_SPACE.drive", "task.validated", ...drive(1)] },
      ],
      "FREE_SPACE.stow": [
        ["start", "ready"],
        {
          ...inCard,
          stowed: ["FREE_SPACE.drive", "card.left", ...drive(1)],
          retry: stowFailed,
          detour: stowFailed,
          failed: stowFailed,
        },
      ],
      "FREE_SPACE.drive with no lease until its intent is durable": [
        driving,
        { ...inDrive, "intent.durable": [STAYS, asks("task", { resource: "base" })] },
      ],
      "FREE_SPACE.drive": [[...driving, "intent.durable"], inDrive],
      RECOVER_REQUIRED: [["recover"], { ...heldOn, ...over }],
      SUCCEEDED: [[...driving, "there"], { ...over, recover: STAYS }],
    },
  });

  it("waits for the ledger no longer once the card is left", () => {
    const awaits = (way) =>
      play(
        chart,
        way.map((name) => events[name] ?? name),
      ).context.awaitsLedger;
    expect([awaits(driving), awaits([...driving, "suspend"])]).toEqual([true, undefined]);
  });

  it("asks for the facts of a recovery, a retry and a detour too", () => {
    expect(factsOf(mission, mission.cards[1])).toEqual([
      "there",
      "moving",
      "holding",
      "objectKnown",
      "stowed",
      "safe",
    ]);
    expect(factsOf(mission, null)).toEqual(["robotIsReady", "objectKnown", "safe", "stowed"]);
  });
});
