import { describe, expect, it, onTestFinished, vi } from "vitest";
import { loadCell, policyAt, standIn } from "../../dist/src/index.js";
import { policyCases } from "../../dist/src/testing/api.js";
import { SERVERS, sleep, WIRES } from "../wires/servers.ts";
import { failuresOf, named } from "./outcomes.ts";

const robot = { rateHz: 100 };
const follow = await loadCell("follow", { overrides: { robot } });
const insert = await loadCell("insert", { overrides: { robot } });
const stay = (q) => Array.from({ length: 30 }, () => q);
const infer = ({ q }) => stay(q);

it.each([follow, insert])("the stand-in conforms on $name", async (cell) => {
  expect(await failuresOf(policyCases({ cell, policy: standIn }))).toEqual({});
});

it.each(WIRES)("the %s wire conforms, though the request that it aborts is a slow one", async (wire) => {
  let abortComes = false;
  const answer = async (q) => {
    if (abortComes) await sleep(400);
    return stay(q);
  };
  const server = await SERVERS[wire]({ answer });
  onTestFinished(() => server.close());
  const policy = (cell) => {
    const client = policyAt(server.url, cell);
    let calls = 0;
    const infer = (observation, signal) => {
      abortComes = isAbortCase && ++calls === 2;
      return client.infer(observation, signal).finally(() => {
        abortComes = false;
      });
    };
    return { ...client, infer };
  };
  let isAbortCase = false;
  const cases = policyCases({ cell: follow, policy });
  expect(await failuresOf(cases)).toEqual({});
  isAbortCase = true;
  await named(cases, "heeds").run();
});

const refuse = () => Promise.reject(new Error("refused"));
const once = (first, later) => vi.fn(later).mockImplementationOnce(first);
const fine = async () => undefined;

describe("a broken policy fails its case", () => {
  it.each([
    ["makes a handshake", /refused/, { connect: refuse }],
    ["connects again", /refused/, { connect: once(fine, refuse) }],
    ["connects again", /another identity/, { connect: once(fine, async () => ({ checkpoint: "other" })) }],
    ["gives a reply", /rejected/, { infer: ({ q }) => stay(q.slice(1)) }],
    ["gives a reply", /rejected/, { infer: ({ q }) => stay(q.map((radians) => 57.3 * radians)) }],
    [
      "replies within",
      /took 1500 ms/,
      { simulated: true, infer: ({ q }) => ({ actions: stay(q), latencyMs: 1500 }) },
    ],
    ["heeds", /signal aborted/, { infer: once(infer, () => new Promise(() => undefined)) }],
    ["answers after a reset", /refused/, { reset: refuse }],
    ["has no secret", /`label`/, { label: "ws://me:pw@localhost" }],
    ["has no secret", /`checkpoint`/, { connect: async () => ({ checkpoint: "for hunter2" }) }],
    ["can be closed", /refused/, { close: once(fine, refuse) }],
  ])("%s: %s", async (name, problem, flaw) => {
    const cases = policyCases({ cell: follow, policy: () => ({ infer, ...flaw }), secrets: ["hunter2"] });
    const error = await named(cases, name)
      .run()
      .catch((thrown) => thrown);
    expect(error?.message).toMatch(problem);
    expect(error.message).not.toContain("hunter2");
  });
});

it("fails a policy that the cell does not allow", async () => {
  const cell = await loadCell("follow", {
    overrides: { robot, policy: { allow: [{ checkpoint: "good" }] } },
  });
  await expect(named(policyCases({ cell, policy: standIn }), "makes").run()).rejects.toThrow(/stand-in/);
});
