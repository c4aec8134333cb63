import { expect, it, vi } from "vitest";
import { RuntimeLink } from "../../src/bringup/runtime-link.ts";

it("does not take a late answer to one revocation for the hold after the next", () => {
  const link = new RuntimeLink({}, 1000);
  const terms = { bringup: "b", configGeneration: 1, robotEpoch: 1 };
  const onHeld = vi.fn();
  link.permit({ ...terms, serial: 1 }, 1000);
  link.revoke("recorder", "It exited.");
  link.permit({ ...terms, serial: 2 }, 1000);
  link.hear({ type: "held" });
  link.revoke("supervisor", "Interrupted.");
  link.whenHeld(onHeld);
  expect(onHeld).not.toHaveBeenCalled();
  link.hear({ type: "held" });
  expect(onHeld).toHaveBeenCalledOnce();
});
