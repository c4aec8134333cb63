import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A port of our own that refuses connections. One that was merely closed could go to another test's server. */
export async function deafPort() {
  const server = createServer((peer) => peer.on("error", () => undefined).resume()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const holder = connect(server.address().port, "127.0.0.1");
  await once(holder, "connect");
  const release = () => {
    holder.destroy();
    server.close();
  };
  return { port: holder.localPort, release };
}
