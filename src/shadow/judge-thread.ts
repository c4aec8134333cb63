import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../errors.ts";
import { type Answer, judge } from "./judge.ts";
import { openToAll } from "./open-cell.ts";

const port = parentPort as MessagePort;
// A candidate is not on the allowlist yet, and the live core has already vouched for the frames.
const cell = openToAll(workerData);

port.on("message", (answer: Answer) => {
  try {
    port.postMessage(judge(cell, answer));
  } catch (error) {
    port.postMessage(messageOf(error));
  }
});
