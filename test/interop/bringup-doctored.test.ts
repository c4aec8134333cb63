import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Permits } from "../../dist/src/audit/bringup/permits.js";
import { Findings } from "../../dist/src/audit/bringup/result.js";
import { sealFor } from "../../dist/src/audit/bringup/seal.js";
import { audit, InputError, openRecord } from "../../dist/src/index.js";
import { reins } from "../cli/reins.ts";
import { started } from "./bringup/sites.ts";

let site = null;
const cleanUps = [];
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

// One real bring-up, in which the estimator dies and a person resumes.
beforeAll(async () => {
  const run = await started({ onTestFinished: (cleanUp) => cleanUps.push(cleanUp) });
  site = run.site;
  await site.moving();
  site.signal(site.pidOf("estimator"), "SIGKILL");
  await site.until("the restart", () => site.state === "AWAITING_PERSON");
  run.up.human.resume();
  await site.moving();
  await run.up.close();
}, 120_000);

/** A copy of the folder, with the change sealed in unless it is to show. */
function doctored(change, reseal = true) {
  const folder = mkdtempSync(join(tmpdir(), "doctored-"));
  cpSync(site.out, folder, { recursive: true });
  const { manifest } = site;
  change(manifest, folder);
  if (reseal) manifest.seal = sealFor(manifest);
  writeFileSync(join(folder, "bringup.json"), JSON.stringify(manifest));
  return folder;
}

const life = (manifest, node, at = 0) => manifest.nodes[node].lives[at];
const edge = (manifest) => life(manifest, "estimator").edges[0];
const proof = ({ permits }, name, at = 0) => permits[at].snapshot.find(({ node }) => node === name);
const set = Object.assign;

test("the bring-up as it was passes", async () => {
  const { passed, bringup } = await audit(doctored(() => {}));
  expect(passed).toBe(true);
  expect(bringup.leasedCommands).toBeGreaterThan(0);
});

test.for([
  ["B1", /no evidence of robot/, (m) => life(m, "estimator").edges.pop()],
  ["B1", /expired evidence of robot/, (m) => set(edge(m), { expiresAtMs: edge(m).heardAtMs - 1 })],
  ["B1", /wrong position/, (m) => edge(m).evidence.position.fill(0)],
  ["B1", /wrong stateAgeMs/, (m) => set(edge(m).evidence, { stateAgeMs: 1e5 })],
  ["B1", /wrong robotEpoch/, (m) => set(edge(m).evidence, { robotEpoch: 2 })],
  ["B1", /robot, which was not ready/, (m) => set(life(m, "robot"), { ready: null })],
  ["B1", /had not ended well/, (m) => set(life(m, "ports").exit, { code: 1 })],
  ["B1", /wrong dashboard/, (m) => set(life(m, "ports").ready.evidence, { dashboard: true })],
  ["B1", /wrong commandsEnabled/, (m) => set(life(m, "robot").ready.evidence, { commandsEnabled: true })],
  ["B1", /kept its edge/, (m) => life(m, "runtime").edges.map((each) => set(each, { closedAtMs: null }))],
  ["B2", /no evidence of ports/, (m) => m.permits[0].snapshot.shift()],
  ["B2", /wrong dummy/, (m) => set(proof(m, "policy").evidence, { dummy: true })],
  ["B2", /wrong warmedUp/, (m) => set(proof(m, "policy").evidence, { warmedUp: 1 })],
  ["B2", /wrong jointManifestHash/, (m) => set(proof(m, "policy").evidence, { jointManifestHash: "00" })],
  ["B2", /wrong inputEndpoint/, (m) => set(proof(m, "estimator").evidence, { inputEndpoint: "elsewhere" })],
  ["B2", /wrong configGeneration/, (m) => proof(m, "estimator").evidence.configGeneration++],
  ["B2", /estimator, which had failed/, (m) => set(proof(m, "estimator", 1), proof(m, "estimator"))],
  ["B2", /another robot epoch/, (m) => m.permits[0].robotEpoch++],
  ["B2", /stayed in force/, (m) => set(m.permits[0].revoked, { atMs: m.permits[1].issuedAtMs })],
  [
    "B3",
    /no person had resumed/,
    (m) => set(m, { transitions: m.transitions.filter(({ to }) => to !== "RESUMING") }),
  ],
  ["B4", /another bring-up/, (m) => set(m, { id: "another" })],
  ["B4", /another config generation/, (m) => m.configGeneration++],
  ["B4", /never issued/, (m) => m.permits.pop()],
  ["B4", /cannot be read/, (_, folder) => rmSync(join(folder, "run-2"), { recursive: true })],
  ["B5", /never seen to end/, (m) => set(life(m, "policy"), { exit: null })],
  ["B5", /left running/, (m) => life(m, "policy").exit.survivors.push(7)],
])("a doctored manifest breaks %s: %s", async ([rule, message, change]) => {
  const { passed, bringup } = await audit(doctored(change));
  expect(bringup.rules[rule].first).toMatch(message);
  expect(passed).toBe(false);
});

test.for([
  ["B4", /no permit in force/, "permit"],
  ["B3", /no person had resumed/, "human"],
])("a record breaks %s (%s) without its %s inputs", async ([rule, message, dropped]) => {
  const [{ manifest }, findings] = [site, new Findings()];
  const permits = new Permits(manifest, { node: "runtime", life: life(manifest, "runtime", 1) }, findings);
  for await (const batch of (await openRecord(join(site.out, "run-2"))).messages(["input", "command"]))
    for (const { topic, packet } of batch) if (packet.input?.type !== dropped) permits[topic](packet);
  expect(findings.rules[rule].first).toMatch(message);
});

test("reins audit fails a manifest that was changed after its seal", async () => {
  const folder = doctored((manifest) => set(manifest, { cell: "another" }), false);
  expect(await reins("audit", folder)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/B5 .*changed after its seal/),
  });
});

test("what is no manifest is bad input", async () => {
  await expect(audit(doctored((manifest) => set(manifest, { nodes: null })))).rejects.toThrow(InputError);
});
