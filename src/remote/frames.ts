import type { Cell } from "../../actors/cell/cell.ts";
import type { Frame } from "../cameras/frame.ts";

export interface FrameFeed {
  /** Gives `push` each frame of the cell's cameras, from the newest so far. The returned function closes the feed. */
  start(push: (camera: string, frame: Frame, step?: number) => unknown): () => void;
  close(): void;
}

/** An executor's pictures. If they stop, or are malformed, the cameras go stale and the robot holds. */
export async function framesAt(given: string, cell: Cell): Promise<FrameFeed> {
  const [{ executorUrl, opened, socketTo }, { decodeFromExecutor }] = await Promise.all([
    import("./dial.ts"),
    import("./messages.ts"),
  ]);
  const url = executorUrl(given);
  const socket = Object.keys(cell.cameras).length > 0 ? socketTo(url, "/frames") : null;
  const early = new Map<string, Frame>();
  let deliver: Parameters<FrameFeed["start"]>[0] = (camera, frame) => early.set(camera, frame);
  const close = (): void => socket?.terminate();
  const frameIn = (bytes: Buffer): [string, Frame, number?] | null => {
    try {
      const message = decodeFromExecutor(bytes);
      if (message.type !== "frame" || !Object.hasOwn(cell.cameras, message.camera)) return null;
      const { camera, data, width, height, channels, ageMs, step } = message;
      return [camera, { data, width, height, channels, atMs: performance.now() - Math.max(0, ageMs) }, step];
    } catch {
      close();
      return null;
    }
  };
  socket?.on("error", close).on("message", (bytes: Buffer) => {
    const found = frameIn(bytes);
    if (found) deliver(...found);
  });
  if (socket) await opened(socket, url);
  return {
    start(push) {
      deliver = push;
      for (const [camera, frame] of early) push(camera, frame);
      early.clear();
      return close;
    },
    close,
  };
}
