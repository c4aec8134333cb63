"""The LeRobot back end, called directly, over LeRobot's own drivers and simulated servos."""

import json
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from reins_bridge.backend import InputError
from reins_bridge.backends.lerobot import PAUSE_S, LeRobotBackend

HERE = Path(__file__).parent
SO101 = json.loads((HERE / "calibration.json").read_text())


class Servos:
    def __init__(self, file):
        command = [sys.executable, HERE / "servo_bus.py", file]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.port = json.loads(self.process.stdout.readline())["port"]
        self.writes = []

    def order(self, **order):
        print(json.dumps(order), file=self.process.stdin, flush=True)
        while "state" not in (line := json.loads(self.process.stdout.readline())):
            self.writes.append(line)
        return line["state"]

    def written(self, register):
        self.order()
        return [write for write in self.writes if write["register"] == register]

    def torques(self):
        return [servo["torque"] for servo in self.order().values()]


class Cases(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.servos = self.plug("desk", SO101)

    def plug(self, name, calibration):
        (self.folder / f"{name}.json").write_text(json.dumps(calibration))
        servos = Servos(self.folder / f"{name}.json")
        self.addCleanup(servos.process.communicate)
        return servos

    def build(self, *flags):
        return LeRobotBackend.from_args([f"--robot.calibration_dir={self.folder}", *flags])

    def so101(self, *flags, name="desk"):
        return self.build(
            "--robot.type=so101_follower", f"--robot.port={self.servos.port}", f"--robot.id={name}", *flags
        )

    def raised(self):
        """An arm that holds its shoulder well above where it would fall to."""
        backend = self.so101()
        backend.connect()
        pose = backend.read().q
        backend.write(pose)
        backend.write({**pose, "shoulder_lift": 0.0})
        time.sleep(0.8)
        self.assertAlmostEqual(backend.read().q["shoulder_lift"], 0, delta=0.5)
        return backend

    def test_connecting_leaves_the_arm_limp_and_its_calibration_alone(self):
        backend = self.so101()
        joints = {joint.name: joint for joint in backend.connect().joints}
        backend.read()
        backend.close()
        self.assertEqual(self.servos.torques(), [0] * 6)
        self.assertEqual([self.servos.written(name) for name in ("goal", "homing", "limit")], [[], [], []])
        self.assertEqual(joints["shoulder_pan"].unit, "deg")
        self.assertAlmostEqual(joints["shoulder_pan"].upper, 1150 * 360 / 4095)
        self.assertEqual((joints["gripper"].unit, joints["gripper"].lower), ("percent", 0))

    def test_torque_comes_on_where_the_arm_is(self):
        """To within the few ticks by which the elbow leans past its range."""
        backend = self.so101()
        backend.connect()
        backend.write(backend.read().q)
        self.assertEqual(self.servos.torques(), [1] * 6)
        for motor in SO101:
            own = [write for write in self.servos.writes if write["motor"] == motor]
            first = next(each for each in own if each["register"] in ("goal", "torque") and each["value"])
            self.assertEqual(first["register"], "goal")
            self.assertAlmostEqual(first["value"], first["at"], delta=8)

    def test_a_new_bridge_takes_over_a_raised_arm_and_only_release_drops_it(self):
        self.raised().close()
        self.servos.order()
        self.servos.writes.clear()
        again = self.so101("--robot.disable_torque_on_disconnect=true")
        again.connect()
        again.close()
        with self.assertRaisesRegex(InputError, "P_Coefficient is 16.*--release"):
            self.so101("--robot.position_p_coefficient=32").connect()
        self.assertEqual((self.servos.torques(), self.servos.writes), ([1] * 6, []))
        with self.assertRaises(SystemExit):
            self.so101("--release")
        time.sleep(0.3)
        self.assertLess(self.servos.order()["shoulder_lift"]["at"], 1700)

    def test_an_arm_that_fell_in_a_power_cut_does_not_leap_back(self):
        backend = self.raised()
        held = backend.read().q
        self.servos.order(power=False)
        time.sleep(PAUSE_S)
        self.servos.order(power=True)
        with self.assertRaisesRegex(RuntimeError, "shoulder_lift is limp .* would leap"):
            backend.write(held)
        self.assertEqual(self.servos.torques(), [0] * 6)

    def test_a_failed_read_is_final(self):
        backend = self.so101()
        backend.connect()
        pose = backend.read().q
        self.servos.order(silent=True)
        self.assertRaises(RuntimeError, backend.read)
        self.servos.order(silent=False)
        for call in (backend.read, lambda: backend.write(pose)):
            self.assertRaisesRegex(RuntimeError, "Failed to sync read", call)
        self.assertEqual(self.servos.written("goal"), [])

    def test_a_late_reply_is_not_taken_for_the_next(self):
        backend = self.so101("--robot.num_read_retries=5")
        backend.connect()
        backend.read()
        self.servos.order(stall=0.2)
        backend.read()
        self.servos.order(turn={"shoulder_pan": 3200})
        self.assertGreater(backend.read().q["shoulder_pan"], 100)

    def test_the_calibration_names_the_robot_by_its_values(self):
        backend = self.so101()
        first = backend.connect().identity
        file = self.folder / "desk.json"
        file.write_text(json.dumps(dict(reversed(SO101.items())), indent=2))
        self.assertRaisesRegex(RuntimeError, "calibration in .* has changed", backend.read)
        self.assertEqual(self.so101().connect().identity, first)
        file.write_text(json.dumps({**SO101, "gripper": {**SO101["gripper"], "homing_offset": 1401}}))
        self.assertRaisesRegex(InputError, "servos' calibration is not the one", self.so101().connect)
        self.servos.order(calibrate=str(file))
        self.assertNotEqual(self.so101().connect().identity.calibration, first.calibration)
        self.assertEqual(self.servos.written("homing"), [])

    def test_a_range_from_minus_100_to_100_becomes_the_same_degrees(self):
        degrees, ranges = self.so101(), self.so101("--robot.use_degrees=false")
        self.assertEqual(ranges.connect().joints, degrees.connect().joints)
        pose = degrees.read().q
        ranges.write(pose)
        ranges.write({**pose, "shoulder_pan": 45.0})
        time.sleep(0.6)
        for backend in (degrees, ranges):
            self.assertAlmostEqual(backend.read().q["shoulder_pan"], 45, delta=0.3)

    def test_a_calibration_file_that_an_editor_spoilt_is_named(self):
        text = json.dumps(SO101, indent=2)
        for content in [
            text.encode("utf-8-sig"),
            text.encode("utf-16"),
            text.replace('"', "\u201d").encode(),
        ]:
            (self.folder / "edited.json").write_bytes(content)
            self.assertRaisesRegex(InputError, "not plain JSON.*edited.json", self.so101, name="edited")
        (self.folder / "edited.json").write_bytes(text.replace("\n", "\r\n").replace("  ", "\t").encode())
        self.assertEqual(
            self.so101(name="edited").identity().calibration, self.so101().identity().calibration
        )

    def test_mistakes_are_named(self):
        self.assertRaisesRegex(InputError, "typo.json: no calibration", self.so101(name="typo").connect)
        self.assertRaisesRegex(InputError, "so102", self.build, "--robot.type=so102")
        self.assertRaisesRegex(InputError, "port", self.build, "--robot.type=so101_follower")
        unplugged = self.so101(f"--robot.port={self.folder}/absent")
        self.assertRaisesRegex(InputError, "absent cannot be opened", unplugged.connect)

    def test_a_camera_plug_in_gives_frames_and_its_end_leaves_the_bus_alone(self):
        camera = "{type: pattern, pictures: 1, width: 32, height: 24, fps: 30}"
        backend = self.so101(f"--robot.cameras={{front: {camera}}}")
        self.assertEqual(backend.connect().cameras, ["front"])
        [frame] = backend.frames()
        self.assertEqual((frame.width, frame.height, frame.channels, frame.data[0]), (32, 24, "rgb", 250))
        self.assertEqual(backend.frames(), [])
        self.assertEqual(len(backend.read().q), 6)

    def test_lekiwi_keeps_its_base_still(self):
        wheels = ["base_left_wheel", "base_back_wheel", "base_right_wheel"]
        calibration = {f"arm_{name}": each for name, each in SO101.items()}
        calibration |= {name: {**SO101["wrist_roll"], "id": 7 + at} for at, name in enumerate(wheels)}
        servos = self.plug("kiwi", calibration)
        camera = "{type: pattern, width: 32, height: 24, fps: 30}"
        backend = self.build(
            "--robot.type=lekiwi",
            f"--robot.port={servos.port}",
            "--robot.id=kiwi",
            f"--robot.cameras={{top: {camera}}}",
        )
        description = backend.connect()
        backend.write(backend.read().q)
        self.assertEqual(len(description.joints), 6)
        self.assertIn("x.vel is no joint position. It is held at 0.", description.unchecked)
        self.assertEqual([write["value"] for write in servos.written("speed")], [0, 0, 0])

    def test_two_arms_both_keep_their_torque(self):
        sides = {side: self.plug(f"pair_{side}", SO101) for side in ("left", "right")}
        ports = [f"--robot.{side}_arm_config.port={servos.port}" for side, servos in sides.items()]
        backend = self.build("--robot.type=bi_so_follower", "--robot.id=pair", *ports)
        self.assertEqual(backend.connect().joints[6].name, "right_shoulder_pan")
        backend.write(backend.read().q)
        backend.close()
        self.assertEqual([servos.torques() for servos in sides.values()], [[1] * 6] * 2)


unittest.main()
