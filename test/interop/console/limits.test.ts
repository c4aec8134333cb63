import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { expect, it, onTestFinished, vi } from "vitest";
import { Site } from "../../../dist/src/console/server/site.js";
import { openConsole } from "../../../dist/src/index.js";
import { ask, PATIENCE, stall } from "./clients.ts";

it("closes the 65th connection, and serves again when one has left", async () => {
  const opened = await openConsole({});
  onTestFinished(() => opened.close());
  const { hostname, port } = new URL(opened.url);
  const dial = async () => {
    const socket = connect(Number(port), hostname).on("error", () => undefined);
    onTestFinished(() => void socket.destroy());
    await once(socket, "connect");
    return socket.resume();
  };
  const held = [];
  while (held.length < 64) held.push(await dial());
  await once(await dial(), "close");
  expect(held.filter((socket) => socket.destroyed)).toEqual([]);
  held[0].destroy();
  await vi.waitFor(async () => expect((await ask(opened.url, "/api/run")).status).toBe(200), PATIENCE);
}, 90_000);

it("lets 128 questions wait, and refuses the next", async () => {
  // Clients that have left ask the run nothing.
  const site = new Site(new Map(), Promise.resolve({} as never));
  const question = () => site.contentAt(new URL("http://console/api/status"), () => true);
  const answers = await Promise.allSettled(Array.from({ length: 129 }, question));
  expect(answers.filter(({ status }) => status === "rejected")).toMatchObject([{ reason: { status: 503 } }]);
  await question();
});

it("refuses the 257th open request, though the clients of the others have left", async () => {
  // The server has no close: it lives as long as its process.
  const modules = new URL("../../../dist/src/console/server/", import.meta.url);
  const script = `import { serveSite } from "${modules}serve-site.js";
    const contentAt = () => new Promise(() => process.send("waiting"));
    process.send(await serveSite({ contentAt }, 0));`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  onTestFinished(() => void child.kill());
  const url = `http://${(await once(child, "message"))[0]}/`;
  for (let open = 0; open < 256; open++) {
    const [socket] = await Promise.all([stall(url, "/"), once(child, "message")]);
    socket.destroy();
  }
  expect((await ask(url, "/")).status).toBe(503);
}, 90_000);
