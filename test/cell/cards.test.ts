import { expect, test } from "vitest";
import { loadCell } from "../../src/cell/load-cell.ts";
import { CELL, type Edit, edited, expectProblem, load, marked, refusalOf, writeCell } from "./fixture.ts";

const ready = await loadCell("insert");
const insertion = ready.skills.insert.cards.find((card) => card.insertion)?.insertion;

const TASK = `${edited(CELL, ["  home:", "  hasWrench: true\n  home:"])}contact: ${JSON.stringify(ready.contact)}
skills:
  place:
    version: 1.0.0
    mode: position
    cards:
      - name: carry
        holder: task
        holding: peg
        touch: [{ links: [peg, finger], surfaces: [table] }]
        moves: [{ to: mouth }]
        timeoutS: 1
      - name: approach
        state: PRE_CONTACT
        mode: admittance
        goal: { frame: mouth }
        until: [atRest]
      - name: push
        state: CONTACT
        holder: contact
        mode: "admittance"
        insertion: ${JSON.stringify(insertion)}
        timeoutS: 2
`;

test("a card may set another mode than its skill", async () => {
  const { cards } = (await load(TASK)).skills.place;
  expect(cards.map(({ mode }) => mode)).toEqual([undefined, "admittance", "admittance"]);
});

test.each([
  ["name: approach", "name: carry", 'an earlier card is also named "carry".'],
  ["name: carry", "name: done", '"done" has its own meaning'],
  ["timeoutS: 1", "next: aproach", 'there is no card "aproach". Did you mean "approach"?'],
  ["timeoutS: 1", "next: hold", 'there is no card "hold". Use one of: carry, approach, push, done.'],
  ["timeoutS: 1", "otherwise: done", "Use one of: carry, approach, push, hold, human."],
  ["timeoutS: 1", "resumeAt: start", 'cards[0].resumeAt: there is no card "start".'],
  ["timeoutS: 1", "exits: [{ when: [atRest], goto: end }]", 'exits[0].goto: there is no card "end".'],
  ["until: [atRest]", "next: push", 'nothing says when to go on to "push". Add until.'],
  ["timeoutS: 2", "until: []", "reaches done with no evidence."],
  ["version: 1.0.0", "version: one", "Write a semantic version, such as 1.0.0."],
  ["[atRest]", "[not at_rest]", 'there is no guard "at_rest". Did you mean "atRest"?'],
  ["[atRest]", "[atRest and gripped]", "Write a guard's name, or `not` and a name."],
  ["timeoutS: 1", "while: [poseInTolerance]", "poseInTolerance needs a goal."],
  ["mode: position", "success: [poseInTolerance]", "success[0]: poseInTolerance needs a goal."],
  ["[atRest]", "[partSeen]", "partSeen needs a part."],
  ["mode: position", "part: peg\n    failure: [partAtTarget]", "partAtTarget needs a part and a target."],
  ["mode: position", "part: pin", 'there is no part "pin".'],
  ["mode: position", "target: { frame: seat }", 'there is no frame or part "seat".'],
  ["mode: position", "workspace: { minM: [2, 0, 0], maxM: [3, 1, 1] }", "outside world.workspace along x."],
  ["timeoutS: 1", "chunks: { maxObservationAgeMs: 3000 }", "2000, is below maxObservationAgeMs, 3000"],
  ["{ to: mouth }", "{ speed: 1 }", "this move goes nowhere."],
  ["{ to: mouth }", "{ to: mouth, gripper: open }", "this move has to and gripper."],
  ["{ to: mouth }", "{ to: moth }", 'Did you mean "mouth"?'],
  ["{ to: mouth }", "{ to: offer }", "Set offer: true"],
  ["{ to: mouth }", "{ to: rest }", "Set robot.rest."],
  ["{ to: mouth }", "{ joints: [0, 0] }", "found 2 values for 3 joints."],
  ["{ to: mouth }", "{ joints: [45, 0, 0] }", "Is it in degrees?"],
  ["frame: mouth", "frame: lip", 'goal.frame: there is no frame or part "lip".'],
  [
    "[atRest]",
    "[atRest]\n        offer: true",
    "only the task uses offer, and this card's holder is proposer.",
  ],
  ["[atRest]", "[atRest]\n        moves: [{ to: home }]", "only the task uses moves"],
  ["[atRest]", "[atRest]\n        holding: pin", 'holding: there is no part "pin".'],
  ["finger]", "fingers]", 'there is no link "fingers". Did you mean "finger"?'],
  ["        holding: peg\n", "", 'this card does not hold the part "peg".'],
  ["[table]", "[floor]", 'there is no obstacle "floor".'],
  ["[table]", "[door]", '"door" is a keep-out volume'],
  ["state: CONTACT", "state: VERIFY", "holder contact cannot work in VERIFY."],
  ['mode: "admittance"', "mode: position", "holder contact cannot work in position mode."],
  ["timeoutS: 1", "next: push", 'enters the CONTACT card "push" from FREE_SPACE.'],
  ["timeoutS: 1", "exits: [{ when: [atRest], goto: push }]", "exits[0].goto: this enters the CONTACT card"],
  ["timeoutS: 1", "otherwise: push", 'otherwise: this leads to the CONTACT card "push".'],
  ["timeoutS: 2", "resumeAt: push", 'resumeAt: this leads to the CONTACT card "push".'],
  ["timeoutS: 2", "tries: 2", "contact is never tried again in place."],
])("%j written as %j", (from, to, wording) => expectProblem(marked(TASK, [from, to]), wording));

const UNTIL: Edit = ["until: [atRest]", "until: [atRest]"];
const NO_GRIPPER: Edit = [", gripper: { open: 0.03, closed: 0 }", ""];

test.each<[string, Edit, Edit]>([
  ['"push" in position mode. Set mode: compliant', ["        mode: admittance\n", ""], UNTIL],
  ["with no pose to check. Add a goal", ["        goal: { frame: mouth }\n", ""], UNTIL],
  ["Add insertion to this card.", ["insertion:", "# insertion:"], ["holder: contact", "holder: contact"]],
  ["gripped needs a gripper.", NO_GRIPPER, ["[atRest]", "[gripped]"]],
  ["this move needs a gripper.", NO_GRIPPER, ["to: mouth", "gripper: open"]],
])("%s", (wording, cause, place) => expectProblem(marked(TASK, cause, place), wording));

test("the skill's success is evidence enough for done", async () => {
  const text = edited(TASK, ["timeoutS: 2", "until: []"], ["mode: position", "success: [seated]"]);
  expect((await load(text)).skills.place.success).toEqual(["seated"]);
});

test("one CONTACT card may lead to another", async () => {
  const text = `${TASK}      - { name: dwell, state: CONTACT, mode: admittance, until: [atRest] }\n`;
  expect((await load(text)).skills.place.cards).toHaveLength(4);
});

test("a skill cannot start in contact", async () => {
  const text = edited(TASK, ["timeoutS: 1", "state: CONTACT\n        resumeAt: approach"]);
  await expectProblem(marked(text, ["state: CONTACT", "state: CONTACT"]), "a skill cannot start in CONTACT.");
});

test("admittance and wrench guards need a sensor and contact limits", async () => {
  const text = `${CELL}skills:\n  feel:\n    version: 1.0.0\n    mode: admittance\n    cards: [{ name: a, while: [wrenchIsFresh] }, { name: b }]\n`;
  const fix =
    "needs a wrench sensor and contact limits. To use it, set robot.hasWrench to true and add a contact section.";
  expect(await refusalOf(writeCell(text))).toEqual([
    `cell.yaml:24:11: skills.feel.mode: admittance ${fix}`,
    `cell.yaml:25:32: skills.feel.cards[0].while[0]: wrenchIsFresh ${fix}`,
  ]);
});
