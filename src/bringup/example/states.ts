import { socketTo } from "../../remote/dial.ts";
import { decodeFromExecutor, type Hello, type State } from "../../remote/messages.ts";

/** Reads an executor's `/states`. A program that lives on them ends with the connection. */
export function followStates(url: string, onState: (state: State, hello: Hello) => void): void {
  let hello: Hello | undefined;
  const socket = socketTo(url, "/states");
  socket.on("message", (bytes: Buffer) => {
    const message = decodeFromExecutor(bytes);
    if (message.type === "hello") hello = message;
    else if (message.type === "state" && hello) onState(message, hello);
  });
  socket.on("error", (error) => console.error(error.message));
  socket.on("close", () => {
    console.error(`${url} sends no more states.`);
    process.exit(1);
  });
}
