import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeTimedActions } from "../../dist/src/wires/lerobot/timed-actions.js";
import { decodeReply, encodeRequest } from "../../dist/src/wires/openpi.js";
import { type Loose, unpacked } from "../wires/servers.ts";

const folder = join(process.env.REINS_SHARED ?? "../shared", "wire");
const captured = test.skipIf(!existsSync(folder));
if (!existsSync(folder))
  process.stderr.write("Skipping the captured exchanges: set REINS_SHARED to the folder with wire/.\n");

const read = (name: string) => readFileSync(join(folder, name));
const valuesOf = (name: string) => JSON.parse(String(read(`${name}.json`)));

captured.each(["openpi_reply", "openpi_reply_first"])("%s decodes as openpi's own client does", (name) => {
  const { actions, inferenceMs }: Loose = decodeReply(read(`${name}.msgpack`));
  const expected = valuesOf(name);
  expect(actions.shape).toEqual([10, 7]);
  expect([...actions.data]).toEqual(expected.actions.values.flat());
  expect(inferenceMs).toBe(expected.server_timing.infer_ms);
});

captured("an image is encoded as openpi's own client does", () => {
  const theirs = unpacked(read("openpi_observation.msgpack"));
  const image = { data: theirs["observation/image"]["b:data"], shape: [8, 8, 3] };
  const observation: Loose = { vectors: {}, images: { "observation/image": image }, prompt: theirs.prompt };
  expect(theirs).toMatchObject(unpacked(encodeRequest(observation, false)));
});

captured("LeRobot's actions decode as torch does", () => {
  const expected = valuesOf("lerobot_timed_actions");
  expect(decodeTimedActions(read("lerobot_timed_actions.pkl"))).toEqual({
    actions: expected.map(({ action }: Loose) => action.values),
    timestampS: expected[0].timestamp,
  });
});

captured.each(["lerobot_policy_config", "lerobot_timed_observation"])(
  "%s is not taken for actions",
  (name) => {
    expect(() => decodeTimedActions(read(`${name}.pkl`))).toThrow(/not on the allowlist/);
  },
);
