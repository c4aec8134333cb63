import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { openpiReply } from "../../dist/bench/replies.js";
import { loadCell, policyAt } from "../../dist/src/index.js";
import { pack } from "../../dist/src/wires/codecs/msgpack.js";
import { type Loose, SERVERS } from "../wires/servers.ts";

const folder = mkdtempSync(join(tmpdir(), "reins-tls-"));
afterAll(() => rmSync(folder, { recursive: true }));
const follow = await loadCell("follow");

/** An openpi server on loopback that holds home, with a self-signed certificate for that name. */
async function serve(altName: string, onTestFinished) {
  const [key, cert] = ["key", "cert"].map((kind) => join(folder, `${altName}.${kind}`));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test";
  const files = ["-keyout", key, "-out", cert, "-addext", `subjectAltName=${altName}`];
  execFileSync("openssl", [...request.split(" "), ...files], { stdio: "pipe" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }).listen(0, "127.0.0.1");
  const keys: unknown[] = [];
  new WebSocketServer({ server }).on("connection", (socket, { headers }) => {
    keys.push(headers.authorization);
    socket.on("error", () => {}).send(pack({}));
    socket.on("message", () => socket.send(openpiReply(Array(30).fill(follow.robot.home))));
  });
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { url: `wss://127.0.0.1:${(server.address() as Loose).port}`, cert, keys };
}

const ASK = `const { policyAt } = await import("./dist/src/wires/policy-at.js");
  const policy = policyAt(process.argv[1], JSON.parse(process.argv[2]));
  const { signal } = new AbortController();
  await policy.connect(signal);
  const { actions } = await policy.infer({ vectors: {}, images: {}, prompt: "wave" }, signal);
  console.log(actions.shape.join());
  await policy.close();`;

/** In a process of its own, since Node reads NODE_EXTRA_CA_CERTS only as it starts. */
function ask(url: string, trusted: string) {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: trusted, OPENPI_API_KEY: "hunter2-key" };
  const args = ["--input-type=module", "-e", ASK, url, JSON.stringify({ ...follow, model: undefined })];
  return promisify(execFile)(process.execPath, args, { env, cwd: join(import.meta.dirname, "../..") });
}

test("a policy answers over TLS once its certificate is trusted", async ({ onTestFinished }) => {
  const { url, cert, keys } = await serve("IP:127.0.0.1", onTestFinished);
  expect((await ask(url, cert)).stdout).toBe("30,6\n");
  expect(keys[0]).toBe("Api-Key hunter2-key");
}, 30_000);

test("an untrusted certificate is refused before anything is sent", async ({ onTestFinished }) => {
  const { url, keys } = await serve("IP:127.0.0.1", onTestFinished);
  const connecting = policyAt(url, follow).connect?.(new AbortController().signal);
  await expect(connecting).rejects.toThrow(/not trusted.*NODE_EXTRA_CA_CERTS/);
  expect(keys).toEqual([]);
});

test("a trusted certificate of another host gets no key", async ({ onTestFinished }) => {
  const { url, cert, keys } = await serve("DNS:gpu.invalid", onTestFinished);
  await expect(ask(url, cert)).rejects.toThrow("its certificate is for another host");
  expect(keys).toEqual([]);
}, 30_000);

test("a server without TLS is named as such", async ({ onTestFinished }) => {
  const server = await SERVERS.openpi({ answer: (q) => [q] });
  onTestFinished(() => server.close());
  const policy = policyAt(server.url.replace("ws:", "wss:"), follow);
  await expect(policy.connect?.(new AbortController().signal)).rejects.toThrow(/does not speak TLS/);
});
