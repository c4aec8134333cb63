import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { startServer } from "../../dist/examples/act/python.js";
import { loadCell } from "../../dist/src/index.js";
import { HERE, openDesk } from "./so101/desk.ts";

const shared = process.env.REINS_SHARED;

const TICKS_PER_RAD = 4095 / (2 * Math.PI);
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

it("keeps LeRobot's drivers from dropping, jerking or recalibrating an arm", async () => {
  const desk = await openDesk();
  onTestFinished(desk.close);
  const { code, text } = await desk.python(join(HERE, "backend_cases.py")).ended;
  expect(code, text).toBe(0);
}, 120_000);

describe.skipIf(!shared)(
  "docs/so101.md, on LeRobot's driver and simulated servos (needs REINS_SHARED)",
  { timeout: 180_000 },
  () => {
    let desk: Awaited<ReturnType<typeof openDesk>>;
    let bridge: Awaited<ReturnType<typeof desk.bridge>>;
    let server: Awaited<ReturnType<typeof startServer>>;
    const policy = () => `ws://127.0.0.1:${server.port}`;
    const onRobot = (command: string, ...flags: string[]) =>
      desk.reins(command, "cell.yaml", "--robot", bridge.url, ...flags);
    const run = (...flags: string[]) => onRobot("run", "--policy", policy(), ...flags);
    const written = (register: string) => desk.writes.filter((write) => write.register === register);
    const goalsOf = (motor: string) => written("goal").filter((write) => write.motor === motor);
    const torques = async () => Object.values(await desk.order()).map(({ torque }) => torque);

    async function expectExit(wanted: number, { ended }) {
      const { code, text } = await ended;
      expect(code, text).toBe(wanted);
      return text;
    }

    async function moving() {
      desk.writes.length = 0;
      const running = run("--duration", "40");
      await eventually(() =>
        expect(
          new Set(goalsOf("shoulder_pan").map(({ value }) => value)).size,
          running.said(),
        ).toBeGreaterThan(10),
      );
      return running;
    }

    async function expectHeldUp() {
      await sleep(1000);
      const before = await desk.order();
      await sleep(300);
      const after = await desk.order();
      expect(await torques()).toEqual([1, 1, 1, 1, 1, 1]);
      expect(written("torque").filter(({ value }) => value === 0)).toEqual([]);
      expect(after.shoulder_lift.at).toBeGreaterThan(1300);
      for (const motor in after) expect(after[motor].at).toBeCloseTo(before[motor].at, 0);
    }

    beforeAll(async () => {
      desk = await openDesk();
      [bridge, server] = await Promise.all([
        desk.bridge(),
        startServer([join(HERE, "policy_server.py")], desk.folder),
      ]);
    }, 120_000);
    afterAll(async () => {
      await server?.stop();
      desk?.close();
    });

    it("init takes the calibration's ranges where they are narrower, and the camera", async () => {
      const urdf = join(shared, "robots/so101/so101_new_calib.urdf");
      await expectExit(0, desk.reins("init", "--robot", urdf, "--bridge", bridge.url));
      const { limits, cameras } = await loadCell(join(desk.folder, "cell.yaml"));
      expect(limits.upper[0]).toBeCloseTo(1150 / TICKS_PER_RAD, 3);
      expect(limits.upper[1]).toBe(1.74533);
      expect(Object.keys(cameras)).toEqual(["front"]);
    });

    it("check shows the arm as a hand has posed it, and tries the policy on the live picture", async () => {
      await desk.order({ turn: { shoulder_pan: 2050 + 4095 / 12 } });
      const text = await expectExit(0, onRobot("check", "--policy", policy()));
      expect(text).toMatch(/shoulder_pan +29.98 deg +0.523 rad/);
      expect(text).toContain("fits the robot and the policy");
    });

    it("promote, and a shadow run with no card, write no goal and leave the arm limp", async () => {
      const promoted = await expectExit(0, onRobot("promote", "--policy", policy(), "--quick"));
      expect(promoted).toMatch(/Passed +schemas, charts, replay, controller, shadow/);
      const shadowed = await expectExit(1, onRobot("run", "--shadow", policy(), "--duration", "1"));
      expect(shadowed).toMatch(/no trial card.*chunks admitted +[1-9]/s);
      expect(await torques()).toEqual([0, 0, 0, 0, 0, 0]);
      expect(written("goal")).toEqual([]);
    });

    it("sign wants the joint mapping confirmed", async () => {
      const sign = (flag: string) =>
        desk.reins("sign", "cell.yaml", "--stop", "the plug", "--holder", "Ada", "--yes", flag);
      expect(await expectExit(2, sign("--new-key"))).toContain("wrist_roll.driver = sign 1 and offset 0");
      await expectExit(0, sign("--confirm-limits"));
    });

    it("under the card the arm unfolds, by steps within its speed, and is held afterwards", async () => {
      desk.writes.length = 0;
      await expectExit(0, run("--duration", "4", "--out", "trial"));
      await expectHeldUp();
      const { robot } = await loadCell(join(desk.folder, "cell.yaml"));
      for (const motor in robot.joints) {
        const [first, ...goals] = goalsOf(motor);
        expect(Math.abs(first.value - first.at)).toBeLessThan(10);
        const steps = goals.map(({ value }, at) => Math.abs(value - (goals[at - 1] ?? first).value));
        expect(Math.max(...steps)).toBeLessThan(
          (robot.joints[motor].velocity * TICKS_PER_RAD) / robot.rateHz,
        );
      }
      await expectExit(0, desk.reins("audit", "trial"));
    });

    it("holds the arm up when the runtime is killed", async () => {
      (await moving()).child.kill("SIGKILL");
      await expectHeldUp();
    });

    it("stops when an encoder rolls over", async () => {
      const running = await moving();
      const { wrist_roll } = await desk.order({ misread: { wrist_roll: 4096 } });
      await eventually(() => expect(running.said()).toMatch(/SENSOR_FAULT.*wrist_roll/));
      running.child.kill("SIGINT");
      await running.ended;
      const after = await desk.order({ misread: { wrist_roll: 0 } });
      expect(Math.abs(after.wrist_roll.at - wrist_roll.at)).toBeLessThan(300);
    });

    it("names the device when the bus goes silent, writes no more, and keeps torque on at its exit", async () => {
      const running = await moving();
      await desk.order({ silent: true });
      await eventually(() => expect(running.said()).toMatch(/so_follower on \/dev\/\S+ `\w+` failed/));
      await eventually(() => expect(bridge.said()).toContain("Failed to sync read"));
      await desk.order({ silent: false });
      desk.writes.length = 0;
      running.child.kill("SIGINT");
      await running.ended;
      expect(await expectExit(2, onRobot("check"))).toContain("restart the bridge");
      bridge.child.kill("SIGINT");
      await bridge.ended;
      await expectHeldUp();
      expect(desk.writes).toEqual([]);
    });

    it("refuses the old card after a new calibration", async () => {
      writeFileSync(
        desk.calibrationFile,
        readFileSync(desk.calibrationFile, "utf8").replace("-1470", "-1460"),
      );
      await desk.order({ calibrate: desk.calibrationFile });
      bridge = await desk.bridge();
      expect(await expectExit(1, run("--duration", "0.5"))).toContain("The trial card is for calibration");
      expect(await torques()).toEqual([1, 1, 1, 1, 1, 1]);
      expect(desk.writes).toEqual([]);
    });
  },
);
