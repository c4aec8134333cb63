import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type WebSocket, WebSocketServer } from "ws";
import type { Cell } from "../../src/index.ts";
import { fieldsOf, readArray } from "../../src/wires/codecs/arrays.ts";
import { pack, unpack } from "../../src/wires/codecs/msgpack.ts";
import { openpiReply } from "../replies.ts";
import { Plant } from "./plant.ts";
import { type Conditions, NoisyPolicy } from "./policy.ts";
import { type Score, score } from "./score.ts";
import { Task } from "./task.ts";

const HOST = "127.0.0.1";
const TIME_LIMIT_MS = 20_000;
const POLL_MS = 50;
const RECENT_COMMANDS = 10;

/** One client's robot and policy. The policy is served on openpi's wire, and the robot as lines of JSON. */
export class Lane {
  readonly plant: Plant;
  private readonly task: Task;
  private readonly policy: NoisyPolicy;
  private readonly policyServer = new WebSocketServer({ host: HOST, port: 0 });
  private readonly robotServer = createServer({ noDelay: true }, (socket) => this.serveRobot(socket));

  private constructor(
    readonly cell: Cell,
    readonly conditions: Conditions,
  ) {
    this.plant = new Plant(cell);
    this.task = new Task(cell);
    this.policy = new NoisyPolicy(cell, this.task, conditions);
    this.policyServer.on("connection", (socket) => {
      socket.on("message", (request: Buffer) => this.answer(socket, request));
      socket.send(pack({}));
    });
  }

  static async open(cell: Cell, conditions: Conditions): Promise<Lane> {
    const lane = new Lane(cell, conditions);
    const servers = [lane.policyServer, lane.robotServer.listen(0, HOST)];
    await Promise.all(servers.map((server) => once(server, "listening")));
    return lane;
  }

  get policyUrl(): string {
    return `ws://${HOST}:${(this.policyServer.address() as AddressInfo).port}`;
  }

  get robotPort(): number {
    return (this.robotServer.address() as AddressInfo).port;
  }

  /** Waits for the task to be done, or given up. */
  async over(): Promise<void> {
    const endMs = performance.now() + TIME_LIMIT_MS;
    const isDone = (): boolean =>
      this.plant.commands.slice(-RECENT_COMMANDS).some(({ q }) => this.task.isDone(q));
    while (performance.now() < endMs && !isDone()) await sleep(POLL_MS);
  }

  /** Takes a while, so it is for when no lane is running. */
  finish(periodMs: number): Score {
    for (const client of this.policyServer.clients) client.terminate();
    this.policyServer.close();
    this.robotServer.close();
    const trace = { commands: this.plant.commands, answers: this.policy.answers, periodMs };
    return score(this.cell, this.task, trace);
  }

  private async answer(socket: WebSocket, request: Buffer): Promise<void> {
    const { data, dtype, shape } = fieldsOf(fieldsOf(unpack(request)).state);
    const { actions, dueMs } = this.policy.answer([...readArray(data, dtype, shape).data], performance.now());
    await sleep(dueMs - performance.now());
    if (actions) socket.send(openpiReply(actions));
    else socket.terminate();
  }

  /** A list is a command, and `null` asks for the state. */
  private serveRobot(socket: Socket): void {
    // A peer is killed when its run is over, which may reset the line.
    const lines = createInterface(socket).on("error", () => socket.destroy());
    lines.on("line", (line) => {
      const position: (number | null)[] | null = JSON.parse(line.replaceAll("NaN", "null"));
      const nowMs = performance.now();
      if (position)
        this.plant.write(
          position.map((at) => at ?? Number.NaN),
          nowMs,
        );
      else socket.write(`${JSON.stringify(this.plant.read(nowMs))}\n`);
    });
  }
}
