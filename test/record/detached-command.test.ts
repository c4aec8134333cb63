import { expect, test } from "vitest";
import { detachedCommand } from "../../src/runtime/detached-command.ts";
import { command } from "./packets.ts";

test("the host's copy of a command is equal to the recorded one, and shares nothing with it", () => {
  const { packet } = command(10, {
    offer: { id: "L1", epoch: 1, holder: "task", mode: "position", resource: "arm" },
    proposed: [1, 2],
    projected: [3, 4],
    sent: [5, 6],
    torque: [7, 8],
    base: [0.1, 0.2, 0.3],
    demand: [9],
  });
  const copy = detachedCommand(packet);
  expect(copy).toEqual(packet);
  const originals = Object.values(packet).filter((field) => field instanceof Object);
  expect(Object.values(copy).filter((field) => originals.includes(field))).toEqual([]);
});
