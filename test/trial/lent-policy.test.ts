import { expect, it } from "vitest";
import { LentPolicy } from "../../src/promote/lent-policy.ts";

it.each([{ checkpoint: "B" }, { configHash: "B" }])(
  "notices a handshake or a reply with %j",
  async (change) => {
    for (const source of ["handshake", "reply"]) {
      let identity = { checkpoint: "A", configHash: "A" };
      const infer = (isLost) => (isLost ? Promise.reject(new Error("gone")) : { actions: [], ...identity });
      const candidate = new LentPolicy({ connect: async () => identity, infer });
      const lent = candidate.lend();
      await lent.connect();
      await lent.infer();
      await expect(lent.infer(true)).rejects.toThrow("gone");
      expect(candidate.switched).toBeNull();
      identity = { ...identity, ...change };
      await (source === "reply" ? lent.infer() : lent.connect());
      expect(candidate.switched).toMatch(new RegExp(`later ${source} named .*"B"`));
    }
  },
);
