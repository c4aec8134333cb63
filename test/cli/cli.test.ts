import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { exported, reins, scratch, start } from "./reins.ts";

describe("a run and its record", () => {
  it("inserts by default, shows its progress, and names the record", async () => {
    const { code, stdout, stderr } = await reins("run");
    expect(code).toBe(0);
    expect(stderr).toMatch(/FREE_SPACE: grasp[\s\S]*SEATED[\s\S]*SUCCEEDED/);
    expect(stdout).toMatch(/insert succeeded[\s\S]*scripted stand-in/);
    const [, record] = /Record +(\S+)/.exec(stdout);
    expect(statSync(join(scratch, record)).size).toBeGreaterThan(10_000);
  });

  it("prints the summary that it saves, exports the fixed fields, and replays", async () => {
    const { code, stdout } = await reins("run", "follow", "--duration", "1", "--out", "plain", "--json");
    const summary = JSON.parse(stdout);
    expect([code, summary.outcome, summary.rateHz]).toEqual([0, "running", 1000]);
    expect(summary).toEqual(JSON.parse(readFileSync(join(scratch, "plain/summary.json"), "utf8")));
    const fields = {
      state: ["t", "q", "tool"],
      command: [
        "t",
        "holder",
        "lease",
        "epoch",
        "mode",
        "chunkId",
        "observedAt",
        "proposed",
        "projected",
        "sent",
      ],
      chunk: ["t", "chunkId", "verdict", "reasons"],
      transition: ["t", "machine", "from", "to", "reasons"],
    };
    for (const [topic, names] of Object.entries(fields)) {
      expect(Object.keys((await exported("plain", topic))[0])).toEqual(expect.arrayContaining(names));
    }
    const replayed = await reins("replay", "plain", "--json");
    expect([replayed.code, JSON.parse(replayed.stdout).commandHash]).toEqual([0, summary.commandHash]);

    const again = await reins("run", "follow", "--duration", "1", "--out", "plain");
    expect([again.code, again.stderr]).toEqual([2, expect.stringContaining("plain")]);

    const file = join(scratch, "plain/record.mcap");
    truncateSync(file, statSync(file).size - 44);
    const cut = await reins("replay", "plain");
    expect([cut.code, cut.stdout]).toEqual([1, expect.stringContaining("incomplete")]);
  });

  it("exits 1 on a stop, and explains it", async () => {
    const { code, stdout } = await reins(
      "run",
      "follow",
      "--duration",
      "5",
      "--fault",
      "estop@0.8",
      "--out",
      "stop",
    );
    expect([code, stdout]).toEqual([1, expect.stringContaining("emergency stop")]);
    const { cause } = JSON.parse((await reins("explain", "stop", "--json")).stdout);
    expect(cause).toMatchObject({ code: "EXTERNAL_STOP", t: 800 });
  });

  it.each(["SIGINT", "SIGTERM"])(
    "stops the robot on %s, then seals a record that replays",
    async (signal) => {
      const { child, output, ended } = start("src/cli/main.js", ["run", "follow", "--out", signal]);
      await expect.poll(() => output.stderr, { timeout: 20_000 }).toContain("FREE_SPACE");
      await new Promise((resolve) => setTimeout(resolve, 1200));
      child.kill(signal);
      expect(await ended).toMatchObject({ code: 1, stdout: expect.stringContaining("INTERRUPTED") });
      const commands = await exported(signal, "command");
      const stop = commands.findLastIndex(({ holder }) => holder !== "NONE");
      expect(commands.at(-1).sent).not.toEqual(commands[stop].sent);
      expect(commands.at(-1).sent).toEqual(commands.at(-3).sent);
      expect((await reins("replay", signal)).code).toBe(0);
    },
  );
});

describe("bad input exits 2 with the cause and no stack", () => {
  writeFileSync(join(scratch, "typo.yaml"), "version: 1\nname: typo\nrobbot: {}\n");
  it.each([
    [["run", "typo.yaml"], /typo\.yaml:3:\d+: .*robbot.*robot/],
    [["run", "folow"], /follow/],
    [["run", "--seed", "1.5"], /--seed.*whole number/],
    [["run", "--duration", "2s"], /--duration.*seconds/],
    [["run", "--durration", "2"], /Did you mean --duration/],
    [["run", "--fault", "estpo@1"], /Did you mean estop/],
    [["run", "--fault", "estop@CONTAKT"], /Did you mean CONTACT/],
    [["run", "follow", "--fault", "delay=soon"], /delay=soon.*number/],
    [["run", "--skill", "inzert"], /Try insert/],
    [["explain", "nowhere"], /nowhere/],
    [["export", "nowhere", "--topic", "cmd"], /command/],
  ])("%j", async (args, message) => {
    const { code, stdout, stderr } = await reins(...args);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n +at /);
  });
});

it.each(["host-ticks", "host-worker"])("the example %s succeeds", async (name) => {
  expect(await start(`examples/${name}.js`, []).ended).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("succeeded"),
  });
});
