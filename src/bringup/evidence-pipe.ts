import { Socket } from "node:net";
import { InputError, messageOf } from "../errors.ts";

export type Report = (evidence: object) => void;

function pipeAt(descriptor: string): Socket {
  try {
    return new Socket({ fd: Number(descriptor), readable: false, writable: true });
  } catch (error) {
    throw new InputError(
      `REINS_EVIDENCE_FD names no pipe (${messageOf(error)}). Unset it: only \`reins up\` sets it.`,
    );
  }
}

/** Writes evidence for `reins up`. It never blocks: what a stalled supervisor cannot take is dropped. Null outside a bring-up. */
export function evidencePipe(): Report | null {
  const descriptor = process.env.REINS_EVIDENCE_FD;
  if (!descriptor) return null;
  const pipe = pipeAt(descriptor).unref();
  pipe.on("error", () => pipe.destroy());
  return (evidence) => {
    if (pipe.writable && pipe.writableLength === 0) pipe.write(`${JSON.stringify(evidence)}\n`);
  };
}
