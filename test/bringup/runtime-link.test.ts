import { expect, it, vi } from "vitest";
import { ReadMark } from "../../src/bringup/read-mark.ts";
import { RuntimeLink } from "../../src/bringup/runtime-link.ts";
import { monotonicMs } from "../../src/bringup/runtime-node/messages.ts";
import { Views } from "../../src/bringup/views.ts";
import { showBringUp } from "../../src/cli/up-view.ts";

it("does not take a late answer to one revocation for the hold after the next", () => {
  const link = new RuntimeLink({}, 1000);
  const terms = { bringup: "b", configGeneration: 1, robotEpoch: 1 };
  const onHeld = vi.fn();
  link.permit({ ...terms, serial: 1 }, 1000, () => Infinity);
  link.revoke("recorder", "It exited.");
  link.permit({ ...terms, serial: 2 }, 1000, () => Infinity);
  link.hear({ type: "held" });
  link.revoke("supervisor", "Interrupted.");
  link.whenHeld(onHeld);
  expect(onHeld).not.toHaveBeenCalled();
  link.hear({ type: "held" });
  expect(onHeld).toHaveBeenCalledOnce();
});

it("caps each renewal at 250 ms past the first expiry of its evidence", async () => {
  const link = new RuntimeLink({}, 1000);
  const expiries = [];
  link.process = { send: ({ expiresAtMs }) => expiries.push(expiresAtMs) };
  let backedUntilMs = monotonicMs();
  link.permit({ serial: 1 }, 2000, () => backedUntilMs);
  expect(expiries).toEqual([backedUntilMs + 250]);
  backedUntilMs += 100;
  await vi.waitFor(() => expect(expiries[1]).toBe(backedUntilMs + 250));
  link.revoke("supervisor", "Done.");
});

it("moves the read mark only after the pipes have had their turn", () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  let nowMs = 20;
  const mark = new ReadMark(() => nowMs);
  mark.start();
  vi.advanceTimersByTime(20);
  mark.stop();
  vi.useRealTimers();
  nowMs = 5000;
  expect(mark.atMs).toBe(-Infinity);
  return vi.waitFor(() => expect(mark.atMs).toBe(20));
});

it("shows the runtime's cards and reasons, with no control characters", async () => {
  const views = new Views();
  let text = "";
  const view = showBringUp(views, { write: (more) => (text += more) });
  const link = new RuntimeLink({}, 1000, views.showProgress);
  link.hear({
    type: "progress",
    progress: { transitions$: { machine: "task", toPath: "FREE_SPACE.grasp" } },
  });
  const reason = { source: "fallback", code: "PERMIT_ENDED", message: "eyes\nexited." };
  link.hear({ type: "progress", progress: { reasons$: reason } });
  await vi.waitFor(() => expect(text).toMatch(/task +FREE_SPACE: grasp\n.*PERMIT_ENDED: eyes exited/));
  view.close();
});
