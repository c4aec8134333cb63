import { PAST, WITHIN } from "./inputs.mjs";

// Reads each input that its parent names, and answers with the error's message and the CPU time.

process.on("message", async ({ name, share }) => {
  const before = process.cpuUsage();
  let message = null;
  try {
    await (share ? WITHIN[name](share) : PAST[name][0]());
  } catch (error) {
    message = error.message;
  }
  const { user, system } = process.cpuUsage(before);
  process.send({ message, cpuMs: (user + system) / 1000 });
});
