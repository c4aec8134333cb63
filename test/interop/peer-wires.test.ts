import { createHash } from "node:crypto";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { runPython, startServer } from "../../dist/examples/act/python.js";
import {
  drive,
  expectRecovery,
  PEERS,
  PIXELS,
  PROMPT,
  peerCell,
  readJson,
  SHAPE,
  scratch,
} from "./peers/rig.ts";

const image = (...batch: number[]) => ({
  dtype: "uint8",
  shape: [...batch, ...SHAPE],
  content: createHash("sha256").update(PIXELS).digest("hex"),
});
/** The tests look after the arm has gone a little way from home. */
const nearHome = [0, -0.2, -0.1, 0, 1, 0].map((position) => expect.closeTo(position, 0));

const groot = (encoding: string) => ({
  name: `GR00T with ${encoding} arrays`,
  scheme: "groot",
  args: ["groot_server.py", `--encoding=${encoding}`],
  rateHz: 30,
  decoded: {
    video: { front: image(1, 1) },
    state: { arm: { dtype: "float32", shape: [1, 1, 6], content: nearHome } },
    language: { "annotation.human.task_description": [[PROMPT]] },
  },
  failure: /the model was told to fail/,
});

const WIRES = [
  {
    name: "openpi",
    scheme: "ws",
    args: ["openpi_server.py"],
    rateHz: 30,
    decoded: { front: image(), state: { shape: [6], content: nearHome }, prompt: PROMPT },
    failure: /ValueError: the model was told to fail/,
  },
  groot("npy"),
  groot("msgpack-numpy"),
  {
    name: "OpenVLA",
    scheme: "openvla",
    args: ["openvla_server.py"],
    rateHz: 10,
    decoded: { image: image(), instruction: PROMPT },
    failure: /"error"/,
  },
];

async function serve([script, ...flags]: string[], port?: number) {
  const server = await startServer([join(PEERS, script), ...flags], scratch, port);
  onTestFinished(() => server.stop());
  return server;
}

describe.each(WIRES)("a Python server on the wire of $name", ({ scheme, args, rateHz, decoded, failure }) => {
  test("decodes the observation, is followed, and is followed again after a restart", async () => {
    const server = await serve(args);
    const run = await drive(`${scheme}://127.0.0.1:${server.port}`, await peerCell({ rateHz }));
    await run.follows();
    await expect.poll(() => readJson("seen.json")).toMatchObject(decoded);
    await expectRecovery(run, server, () => serve(args, server.port));
  });

  test("has its error named, and moves nothing", async () => {
    const { port } = await serve(args);
    const cell = await peerCell({ rateHz, prompt: "fail" });
    const run = await drive(`${scheme}://127.0.0.1:${port}`, cell);
    await run.says(failure);
    expect(run.seen.q).toEqual(cell.robot.home.map((position) => expect.closeTo(position, 3)));
  });
});

test("openpi's own client accepts our openpi server", async () => {
  const { port } = await serve(["openpi_server.py"]);
  await runPython([join(PEERS, "openpi_reference_client.py"), `ws://127.0.0.1:${port}`], scratch);
  expect(readJson("seen.json").state).toEqual({ dtype: "float64", shape: [6], content: [0, 0, 0, 0, 0, 0] });
});
