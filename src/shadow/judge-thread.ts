import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../errors.ts";
import { type Answer, judge } from "./judge.ts";

const port = parentPort as MessagePort;

port.on("message", (answer: Answer) => {
  try {
    port.postMessage(judge(workerData, answer));
  } catch (error) {
    port.postMessage(messageOf(error));
  }
});
