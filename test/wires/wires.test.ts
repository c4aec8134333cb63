import { afterEach, describe, expect, test, vi } from "vitest";
import { InputError, loadCell, policyAt, serveRobot, simulate } from "../../dist/src/index.js";
import { pack } from "../../dist/src/wires/codecs/msgpack.js";
import { decodeActions } from "../../dist/src/wires/groot/groot.js";
import { flood } from "./floods.ts";
import { floatsIn, type Loose, type MockOptions, SERVERS, sleep, WIRES, type WireName } from "./servers.ts";

const follow = await loadCell("follow");
const cellWith = (policy: object, rest = {}) => ({
  ...follow,
  ...rest,
  policy: { ...follow.policy, ...policy },
});
const state = [0.5, -0.25, 0, 1, 2, 3];
const observation: Loose = {
  ...{ state, stateNames: follow.limits.joints, vectors: { state }, images: {}, committed: null },
  ...{ prompt: "wave", wants: "actions", skill: "follow", card: "follow", phase: "MOVE", mode: "position" },
  ...{ epoch: 2, episode: 1 },
};
const never = new AbortController().signal;
const open: { close?(): unknown }[] = [];

afterEach(async () => {
  vi.unstubAllEnvs();
  for (const part of open.splice(0).reverse()) await part.close?.();
});

function clientOf(url: string, cell = follow) {
  const policy = policyAt(url, cell);
  open.push(policy);
  const ask = async (changes = {}, signal = never): Promise<Loose> =>
    policy.infer({ ...observation, ...changes }, signal);
  return { policy, ask, connect: async () => policy.connect?.(never) };
}

async function pair(
  wire: WireName,
  options: Partial<MockOptions> = {},
  cell = follow,
  edit = (url: string) => url,
) {
  const server = await SERVERS[wire]({ answer: (q) => [q, q.map((x) => 2 * x)], ...options });
  open.push(server);
  const client = clientOf(edit(server.url), cell);
  const seen = (kind: string) => server.seen.filter((item) => item.kind === kind).map(({ body }) => body);
  return { server, seen, ...client, identity: await client.connect() };
}

function numbersOf(reply: Loose): number[] {
  const actions = reply.actions ?? reply;
  return actions.data ? [...actions.data] : actions.flatMap((row: number[]) => [...row]);
}

describe.each(WIRES)("%s", (wire) => {
  test("carries the state out and the actions back, and answers a request for poses itself", async () => {
    const { ask, seen } = await pair(wire);
    expect(numbersOf(await ask())).toEqual([...state, ...state.map((x) => 2 * x)]);
    expect(await ask({ wants: "poses" })).toEqual([]);
    expect(seen("infer")).toHaveLength(1);
    expect(JSON.stringify(seen("infer"))).toContain("wave");
    expect(JSON.stringify(seen("infer"))).not.toMatch(/image|committed/);
  });

  test("sends a large frame and the committed actions", async () => {
    const cell = cellWith({}, { cameras: { front: {} } });
    const { ask, seen } = await pair(wire, {}, cell);
    const images = { front: { data: new Uint8Array(3 * 1000 * 800).fill(7), shape: [800, 1000, 3] } };
    await ask({ images, committed: { actions: [state], delaySteps: 4 } });
    const [body] = seen("infer");
    const pixels = {
      openpi: () => body.front["b:data"],
      lerobot: () => body.observation.front.args[2],
      groot: () => body.data.observation.video.front["b:data"],
      openvla: () => Buffer.from(body.image.__numpy__, "base64"),
    }[wire]();
    expect(Buffer.compare(pixels, images.front.data)).toBe(0);
    expect(body.observation ?? body.data?.options ?? body).toMatchObject({ delay_steps: 4 });
  });

  test("a server's error is no action, and one about images says where frames come from", async () => {
    const { ask, server } = await pair(wire, { answer: () => new Error("KeyError: 'observation/image'") });
    await expect(ask()).rejects.toThrow(new RegExp(`^${server.url}: .*give frames from .*from files`));
  });

  test("garbage is refused", async () => {
    const { ask } = await pair(wire, { answer: () => Buffer.from("\xc1<html>", "latin1") });
    await expect(ask()).rejects.toThrow(/its reply is not/);
  });

  test("a reply that was given up never answers a later observation", async () => {
    const abort = new AbortController();
    const answer = async (q: number[]) => {
      abort.abort();
      await sleep(q[0] === 9 ? 30 : 0);
      return [q];
    };
    const { ask, connect, seen } = await pair(wire, { answer });
    const late = [9, 9, 9, 9, 9, 9];
    await expect(ask({ state: late, vectors: { state: late } }, abort.signal)).rejects.toThrow();
    await connect();
    expect(numbersOf(await ask())).toEqual(state);
    expect(seen("setup").length).toBeLessThan(2);
  });

  test("an absent server is named, and is found again once it is back", async () => {
    const { server, connect, ask } = await pair(wire);
    await ask();
    await server.close();
    await expect(ask()).rejects.toThrow(server.url);
    await sleep(20);
    await expect(connect()).rejects.toThrow(/ECONNREFUSED/);
    open.push(await SERVERS[wire]({ port: server.port, answer: (q) => [q] }));
    await connect();
    expect(numbersOf(await ask())).toEqual(state);
  });

  test.each([false, true])("1 GB is refused unread (in parts: %s)", async (inParts) => {
    const server = await flood(wire, inParts);
    open.push(server);
    const { connect, ask } = clientOf(server.url);
    await expect(connect().then(() => ask())).rejects.toThrow(
      inParts ? /too large|Too many|ZeroMQ/ : /too large/,
    );
    expect(server.sentMb()).toBeLessThan(40);
  });
});

test.each(WIRES)("%s sends the prompt under observation.promptKey", async (wire) => {
  const cell = cellWith({}, { observation: { ...follow.observation, promptKey: "order" } });
  const { ask, seen } = await pair(wire, {}, cell);
  await ask();
  expect(JSON.stringify(seen("infer")[0])).toMatch(/"order":\[*"wave"/);
});

test("GR00T: a server with heartbeats keeps its client through a slow inference", async () => {
  const answer = (q: number[]) => sleep(700).then(() => [q]);
  const { ask } = await pair("groot", { heartbeatMs: 25, answer });
  expect(numbersOf(await ask())).toEqual(state);
});

describe("openpi", () => {
  test("sends an empty prompt too, since a server with no default needs the key", async () => {
    const { ask, seen } = await pair("openpi");
    await ask({ prompt: "" });
    expect(seen("infer")[0].prompt).toBe("");
  });

  test("by default sends only a float32 state and the prompt", async () => {
    const { ask, seen } = await pair("openpi");
    expect(await ask()).toMatchObject({ inferenceMs: 12.5 });
    const array = { "b:__ndarray__": true, "b:dtype": "<f4", "b:shape": [6], "b:data": expect.any(Buffer) };
    expect(seen("infer")).toEqual([{ state: array, prompt: "wave" }]);
  });

  test("the reins key carries identity, envelope fields and the offer of poses", async () => {
    const metadata = { reins: { checkpoint: "pi-7", configHash: "abc", poses: true } };
    const { ask, identity, seen } = await pair("openpi", { metadata, extra: { reins: { confidence: 0.5 } } });
    expect(identity).toEqual({ checkpoint: "pi-7", configHash: "abc" });
    expect(await ask({ wants: "poses" })).toMatchObject({ confidence: 0.5 });
    expect(seen("infer")[0].reins).toMatchObject({ wants: "poses", epoch: 2 });
  });
});

describe("LeRobot", () => {
  test("the URL's query goes over the cell's settings", async () => {
    const cell = cellWith({ lerobot: { ...follow.policy.lerobot, type: "pi0", device: "cuda" } });
    const query = "?checkpoint=me/pick&actionsPerChunk=20&device=mps&rename=a:b";
    const { seen, identity } = await pair("lerobot", {}, cell, (url) => url + query);
    expect(identity).toEqual({ checkpoint: "me/pick" });
    expect(seen("setup")).toMatchObject([
      {
        policy_type: "pi0",
        pretrained_name_or_path: "me/pick",
        actions_per_chunk: 20,
        device: "mps",
        rename_map: { a: "b" },
      },
    ]);
  });

  test("a renamed image goes out under the policy's name", async () => {
    const cell = cellWith({}, { cameras: { front: {} } });
    const query = "?rename=observation.images.front:observation.images.camera1";
    const { ask, seen } = await pair("lerobot", {}, cell, (url) => url + query);
    await ask({ images: { front: { data: new Uint8Array(3), shape: [1, 1, 3] } } });
    expect(seen("setup")[0].lerobot_features).toHaveProperty(["observation.images.camera1"]);
    expect(JSON.stringify(seen("infer")[0])).toContain('"camera1":');
    expect(JSON.stringify([seen("setup"), seen("infer")])).not.toContain("front");
  });

  test("a new connection to the same process does not load the model again", async () => {
    const { ask, connect, seen, policy } = await pair("lerobot");
    await ask();
    await policy.close?.();
    await connect();
    expect(numbersOf(await ask())).toHaveLength(12);
    expect(seen("setup")).toHaveLength(1);
  });

  test("loading has its own timeout", async () => {
    await pair("lerobot", { loadMs: 350 }, cellWith({ connectTimeoutMs: 300 }));
    const slow = pair("lerobot", { loadMs: 350 }, follow, (url) => `${url}?loadTimeoutMs=50`);
    await expect(slow).rejects.toThrow(/did not load the act checkpoint.*within 50 ms/);
  });

  test("actions for another observation are refused", async () => {
    const { ask } = await pair("lerobot", { staleS: 3.3 });
    await expect(ask()).rejects.toThrow(/stale.*3300 ms older/);
  });
});

test("a robot's bridge that is given as the policy is sent to --robot", async () => {
  const bridge = await serveRobot(await simulate(follow), { cell: follow, port: 0 });
  open.push(bridge);
  const at = (scheme: string) => clientOf(bridge.url.replace("bridge", scheme));
  expect(() => at("bridge")).toThrow(/is a bridge's.*--robot/);
  await expect(at("ws").connect()).rejects.toThrow(/404.*--robot/);
  await expect(at("openvla").ask()).rejects.toThrow(/426.*--robot/);
});

describe("GR00T", () => {
  test("speaks .npy to a server that does, and resets for each episode", async () => {
    const { ask, policy, seen, connect } = await pair("groot", { npy: true });
    expect(numbersOf(await ask()).slice(0, 6)).toEqual(state);
    expect(String(seen("infer")[0].data.observation.state.single_arm.as_npy)).toContain("(1, 1, 5,)");
    await connect();
    await policy.reset?.(never);
    expect(seen("reset")).toHaveLength(2);
  });

  test("the cell's keys split the state where its names cannot", async () => {
    const modalities = { state: ["torso", "arm"], action: ["single_arm", "gripper"] };
    const { ask, seen } = await pair("groot", { modalities });
    await expect(ask()).rejects.toThrow(/wants the state as torso, arm/);
    await ask({ vectors: { arm: [1, 2, 3, 4], torso: [5, 6] } });
    expect(floatsIn(seen("infer")[0].data.observation.state.torso["b:data"])).toEqual([5, 6]);
  });

  test("a config that wants images is refused at the handshake", async () => {
    await expect(pair("groot", { modalities: { video: ["front"] } })).rejects.toThrow(
      /front.*give frames from .*from files/,
    );
  });
});

describe("secrets", () => {
  const KEY = "hunter2-key";

  test.each(WIRES)("%s gets the key only if it takes one, and no message repeats it", async (wire) => {
    vi.stubEnv("MY_KEY", KEY);
    const answer = () => new Error(`bad key ${KEY}`);
    const { ask, seen, server } = await pair(wire, { answer }, cellWith({ apiKeyEnv: "MY_KEY" }));
    expect(await ask().catch(String)).not.toContain(KEY);
    if (wire === "openpi") expect(seen("headers")[0].authorization).toBe(`Api-Key ${KEY}`);
    else if (wire === "groot") expect(seen("infer")[0].api_token).toBe(KEY);
    else expect(JSON.stringify(server.seen)).not.toContain(KEY);
  });

  test("a URL's password and query stay out of the label", async () => {
    const edit = (url: string) => `${url.replace("//", `//me:${KEY}@`)}/?token=${KEY}`;
    const { policy, server, seen } = await pair("openpi", {}, follow, edit);
    expect(policy.label).toBe(server.url);
    expect(seen("headers")[0].authorization).toBe(`Basic ${btoa(`me:${KEY}`)}`);
  });

  // No connection is made to these names.
  test("a key goes to another host only encrypted, or with leave", () => {
    vi.stubEnv("OPENPI_API_KEY", KEY);
    vi.stubEnv("GR00T_API_TOKEN", KEY);
    for (const url of [
      "ws://gpu.invalid",
      "groot://gpu.invalid",
      "ws://127.0.0.1.invalid",
      "openvla://a:b@gpu.invalid",
    ]) {
      expect(() => policyAt(url, follow)).toThrow(/unencrypted.*allowClearKey/);
      expect(() => policyAt(url, cellWith({ allowClearKey: true }))).not.toThrow();
    }
    expect(policyAt("wss://gpu.invalid", follow).label).toBe("wss://gpu.invalid:443");
  });

  test.each([
    [`http://me:${KEY}@localhost`, /unknown scheme http:/],
    [`ws://me:${KEY}@localhost:99999`, /not of the form/],
    ["localhost:8000", /not of the form/],
    ["", /not of the form/],
    [`groot://me:${KEY}@localhost`, /takes no user/],
    ["lerobot://localhost?checkpont=x", /Try checkpoint/],
    ["lerobot://localhost?actionsPerChunk=many", /actionsPerChunk is wrong/],
  ])("%s is bad input", (url, message) => {
    const make = () => policyAt(url, follow);
    expect(make).toThrow(InputError);
    expect(make).toThrow(message);
    expect(make).not.toThrow(KEY);
  });
});

test("LeRobot gets a joint's state although a camera has its name", async () => {
  const cell = await loadCell("follow", { overrides: { cameras: { elbow: {} } } });
  const { ask } = await pair("lerobot", {}, cell);
  const images = { elbow: { data: new Uint8Array(3), shape: [1, 1, 3] } };
  expect(numbersOf(await ask({ images })).slice(0, 6)).toEqual(state);
});

test("a token in the query is hidden as it was typed, and a short one leaves the checkpoint's name alone", async () => {
  const options = {
    answer: () => new Error("bad /?token=s3cr%2Bet%3D"),
    metadata: { reins: { checkpoint: "pi0_v1" } },
  };
  const { ask, identity } = await pair(
    "openpi",
    options,
    follow,
    (url) => `${url}/?token=s3cr%2Bet%3D&auth=1`,
  );
  expect(identity?.checkpoint).toBe("pi0_v1");
  await expect(ask()).rejects.toThrow(/token=\*\*\*$/);
});

test("an openpi reply under another key names that key", async () => {
  const { ask } = await pair("openpi", { answer: () => pack({ action: [state] }) });
  await expect(ask()).rejects.toThrow(/it has action, and needs the key "actions"/);
});

test("GR00T's keys share one bound on values", () => {
  const array = { nd: true, type: "|u1", shape: [1000, 200], data: Buffer.alloc(200_000) };
  expect(decodeActions(pack([{ arm: array }]), ["arm"])).toMatchObject({ shape: [1000, 200] });
  expect(() => decodeActions(pack([{ arm: array }]), ["arm", "arm"])).toThrow(/over 300000 values/);
});
