"""The back end against a real node that publishes one message at a time."""

import math
import time
import unittest
from array import array
from unittest.mock import Mock

import isolated  # noqa: F401
import rclpy
from geometry_msgs.msg import TwistStamped, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from reins_bridge.backend import InputError
from reins_bridge.backends.ros2 import Ros2Backend
from reins_bridge.backends.ros2.node import TopicFault
from reins_bridge.backends.ros2_base import Ros2BaseBackend
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool, Float64MultiArray
from test_msgs.action import NestedMessage

POSE = dict(zip("abcdef", [0.0, -1.57, 1.57, 0.0, 1.0, 0.0], strict=True))
ZEROS = dict.fromkeys(POSE, 0.0)
FLAGS = "--id arm --calibration c1 --joints a,b,c,d,e,f --command-topic commands --max-age-ms 60000"


def eventually(check):
    deadline = time.monotonic() + 10
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def stamped(message, seconds):
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(int(seconds * 1e9), 10**9)
    return message


class Navigating(Ros2BaseBackend):
    def action(self):
        """No goal is sent here, so any action type will do."""
        return Mock(load_type=lambda: NestedMessage)


class Topics(unittest.TestCase):
    def setUp(self):
        self.space = f"/{self._testMethodName}"
        self.node = rclpy.create_node("robot", namespace=self.space)
        self.addCleanup(self.node.destroy_node)
        self.commands = []
        self.controller = self.node.create_subscription(
            Float64MultiArray, "commands", self.commands.append, 9
        )

    def connect(self, flags="", ros_args=""):
        argv = f"{FLAGS} {flags} --ros-args -r __ns:={self.space} {ros_args}".split()
        self.backend = Ros2Backend.from_args(argv)
        self.addCleanup(self.backend.close)
        description = self.backend.connect()
        self.states = self.publisher(JointState, "joint_states")
        return description

    def publisher(self, kind, topic, qos=10):
        publisher = self.node.create_publisher(kind, topic, qos)
        eventually(lambda: self.assertGreater(publisher.get_subscription_count(), 0))
        # The subscriber learns of the match a little later.
        time.sleep(0.15)
        return publisher

    def give(self, q, seconds=0, on=None):
        (on or self.states).publish(stamped(JointState(name=list(q), position=list(q.values())), seconds))

    def reads(self, q):
        eventually(lambda: self.assertEqual(getattr(read := self.backend.read(), "q", read), q))
        return self.backend.read()

    def faults(self, words):
        eventually(lambda: self.assertRegex(getattr(self.backend.read(), "why", ""), f"{self.space}/{words}"))

    def next_frame(self):
        return eventually(lambda: (self.backend.frames() or self.fail("no frame"))[0])

    def assert_age(self, seconds, stamp):
        q = {**POSE, "a": time.monotonic()}
        before = time.monotonic()
        self.give(q, stamp())
        at = self.reads(q).at
        self.assertTrue(before - 0.01 <= at + seconds <= time.monotonic() + 0.01, before - at)

    def test_joints_are_gathered_by_name_and_are_as_old_as_the_oldest(self):
        self.connect("--state-topic joint_states --state-topic hand")
        hand = self.publisher(JointState, "hand", qos_profile_sensor_data)
        self.give({name: POSE[name] for name in "ecabd"}, time.time())
        self.faults("hand: f has not been heard of")
        self.give({"other": 3.0, "f": 0.0}, time.time() - 20, on=hand)
        self.assertAlmostEqual(time.monotonic() - self.reads(POSE).at, 20, delta=2)

    def test_ages_of_zero_and_simulated_and_wall_stamps(self):
        self.connect()
        for age, stamp in [(0, lambda: 0), (0, lambda: 0), (0, lambda: 12), (7, lambda: time.time() - 7)]:
            self.assert_age(age, stamp)

    def test_simulated_stamps_are_held_against_the_clock_topic(self):
        self.connect(ros_args="-p use_sim_time:=true")
        clock = Clock()
        clock.clock.sec = 100
        self.publisher(Clock, "/clock").publish(clock)
        time.sleep(0.3)
        self.assert_age(4, lambda: 96)
        self.assert_age(7, lambda: time.time() - 7)

    def test_a_repeated_or_earlier_stamp_renews_nothing(self):
        self.connect("--max-age-ms 700")
        self.give(POSE, 12)
        first = self.reads(POSE)
        for stamp in (12, 11, 0, 12):
            self.give({**POSE, "a": 0.5}, stamp)
            time.sleep(0.02)
            self.assertEqual(self.backend.read(), first)
        self.faults("joint_states: a has stamps that do not advance")

    def test_clocks_that_disagree_are_named(self):
        self.connect()
        self.give(POSE, time.time() - 100)
        self.faults("joint_states: a is over 60000 ms old.*clock")
        self.give(POSE, time.time() + 100)
        self.faults("joint_states: a is stamped .* ahead")
        self.assert_age(0, time.time)

    def test_age_from_arrival_takes_any_clock(self):
        self.connect("--age-from-arrival")
        self.assert_age(0, lambda: time.time() + 100)

    def test_placeholders_are_not_the_pose(self):
        self.connect()
        for q, words in [(ZEROS, "a reads zero"), (dict.fromkeys(POSE, math.nan), "a reads nan")]:
            self.give(q)
            self.faults(f"joint_states: {words}")
        self.give({**ZEROS, "f": 0.02})
        self.faults("joint_states: a reads zero")
        self.states.publish(JointState(name=list(POSE)))
        self.faults("joint_states: a comes without a position")
        self.give(POSE)
        self.reads(POSE)
        self.give(ZEROS)
        time.sleep(0.1)
        self.assertEqual(self.backend.read().q, POSE)
        for q in (dict.fromkeys(POSE, 0.01), ZEROS):
            self.give(q)
            self.reads(q)

    def test_zeros_from_a_publisher_for_each_joint(self):
        self.connect()
        for name in POSE:
            self.give({name: 0.0})
        self.faults("joint_states: . reads zero")

    def test_zeros_may_be_declared_real(self):
        self.connect("--zeros-are-real")
        self.give(ZEROS)
        self.reads(ZEROS)

    def test_a_wrench_must_be_in_its_frame(self):
        self.connect("--wrench-topic wrench --wrench-frame tool0")
        sensor = self.publisher(WrenchStamped, "wrench", qos_profile_sensor_data)
        self.give(POSE)
        self.faults("wrench has given no wrench")
        message = stamped(WrenchStamped(), 5)
        message.header.frame_id, message.wrench.torque.y = "base", 2.0
        sensor.publish(message)
        self.faults("wrench is in the frame 'base'.*'tool0'")
        message.header.frame_id = "tool0"
        sensor.publish(message)
        first = self.reads(POSE)
        self.assertEqual(first.wrench, [0, 0, 0, 0, 2, 0])
        sensor.publish(message)
        time.sleep(0.1)
        self.assertEqual(self.backend.read().wrench_at, first.wrench_at)

    def test_images(self):
        self.connect("--camera front=image")
        camera = self.publisher(Image, "image", qos_profile_sensor_data)
        self.give(POSE)
        colours, red = [1, 2, 3, 4, 5, 6], [254, 0, 0] * 2
        cases = [
            ("rgb8", colours, "rgb", colours),
            ("bgr8", colours, "bgr", colours),
            ("rgba8", [1, 2, 3, 9, 4, 5, 6, 9], "rgb", colours),
            ("bgra8", [1, 2, 3, 9, 4, 5, 6, 9], "bgr", colours),
            ("mono8", [1, 2], "rgb", [1, 1, 1, 2, 2, 2]),
            ("yuv422_yuy2", [81, 90, 81, 240], "rgb", red),
            ("yuv422", [128, 16, 128, 235], "rgb", [0, 0, 0, 255, 255, 255]),
        ]
        for stamp, (encoding, row, channels, pixels) in enumerate(cases, 1):
            data = array("B", [*row, 77, 77, 77] * 2)
            image = stamped(Image(width=2, height=2, encoding=encoding, step=len(row) + 3, data=data), stamp)
            camera.publish(image)
            frame = self.next_frame()
            self.assertEqual((frame.channels, list(frame.data)), (channels, pixels * 2), encoding)
        camera.publish(image)
        time.sleep(0.1)
        self.assertEqual(self.backend.frames(), [])
        image.height = 3
        camera.publish(image)
        self.faults("image has a malformed image")
        image.encoding = "16UC1"
        camera.publish(image)
        self.faults("image has the encoding '16UC1'")

    def test_large_pictures_from_a_reliable_camera_are_not_lost(self):
        self.connect("--camera front=image")
        camera = self.publisher(Image, "image")
        heard = self.node.get_subscriptions_info_by_topic
        reliable = [camera.qos_profile.reliability]
        eventually(
            lambda: self.assertEqual([i.qos_profile.reliability for i in heard(camera.topic_name)], reliable)
        )
        time.sleep(0.15)
        for stamp in range(1, 4):
            data = bytes([stamp]) * 640 * 480 * 3
            image = Image(width=640, height=480, encoding="rgb8", step=1920, data=array("B", data))
            camera.publish(stamped(image, stamp))
            self.assertTrue(self.next_frame().data == data)

    def test_the_command_topic_has_one_speaker_and_a_listener(self):
        self.connect()
        self.give(POSE)
        self.reads(POSE)
        self.assertRaisesRegex(
            TopicFault, "commands needs every joint. Add b, c", self.backend.write, {"a": 0}
        )
        rival = self.node.create_publisher(Float64MultiArray, "commands", 1)
        self.faults("commands has a second publisher.*robot")
        self.backend.write(dict(reversed(POSE.items())))
        rclpy.spin_once(self.node, timeout_sec=5)
        self.assertEqual([list(command.data) for command in self.commands], [list(POSE.values())])
        self.node.destroy_publisher(rival)
        self.reads(POSE)
        self.node.destroy_subscription(self.controller)
        self.faults("commands has no subscriber")

    def test_a_stop_that_was_latched_earlier_is_heard(self):
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        button = self.node.create_publisher(Bool, "stop", latched)
        button.publish(Bool(data=True))
        self.connect("--stop-topic stop")
        self.give(POSE)
        self.assertTrue(self.reads(POSE).stop)
        self.node.destroy_publisher(button)
        self.faults("stop has lost its publisher")

    def test_a_short_press_is_heard_and_silence_is_a_fault(self):
        self.connect("--stop-topic stop --stop-max-age-ms 900")
        button = self.publisher(Bool, "stop", qos_profile_sensor_data)
        self.give(POSE)
        self.faults("stop has not said whether to stop")
        for pressed in (True, False):
            button.publish(Bool(data=pressed))
        time.sleep(0.1)
        self.assertTrue(self.reads(POSE).stop)
        eventually(lambda: self.assertFalse(self.backend.read().stop))
        self.faults("stop has been silent")

    def base(self, kind, flags=""):
        argv = f"--id cart --calibration c1 --max-age-ms 60000 {flags} --ros-args -r __ns:={self.space}"
        self.backend = kind.from_args(argv.split())
        self.addCleanup(self.backend.close)
        self.backend.connect()
        odometry = Odometry()
        odometry.header.frame_id = "map"
        self.publisher(Odometry, "odom").publish(odometry)

    def test_a_controller_that_takes_stamped_twists_is_named(self):
        self.node.create_subscription(TwistStamped, "cmd_vel", self.commands.append, 9)
        self.base(Ros2BaseBackend)
        self.faults("cmd_vel takes TwistStamped.*--stamped")

    def goal_fails(self, flags, words):
        self.node.create_subscription(TwistStamped, "cmd_vel", self.commands.append, 9)
        self.node.create_publisher(TwistStamped, "cmd_vel_proposed", 9)
        self.base(Navigating, f"--stamped --navigate-action go {flags}")
        eventually(lambda: self.assertTrue(hasattr(self.backend.read(), "navigation")))

        def fails():
            self.backend.navigate(1, (1.0, 0.0, 0.0))
            self.assertRegex(self.backend.read().navigation.message, words)

        eventually(fails)

    def test_proposals_of_another_type_fail_the_goal(self):
        self.goal_fails("", "has TwistStamped.*--stamped-proposals")

    def test_proposals_of_the_right_type_let_the_goal_go_on_to_the_server(self):
        self.goal_fails("--stamped-proposals", "has no action server")

    def test_mistakes_in_flags_are_named(self):
        for flags, words in [
            ("--wrench-topic w", "--wrench-frame"),
            ("--stop-topic=", "--stop-topic is empty"),
            ("--camera a=x --camera a=y", "one name twice"),
            ("--stop-topic no-dashes", "no-dashes"),
            ("--ros-args --nonsense --", "--ros-args"),
        ]:
            self.assertRaisesRegex(InputError, words, self.connect, flags)

    def test_the_identity_follows_the_calibration_file_and_the_joint_order(self):
        def identity(file, joints):
            backend = Ros2Backend.from_args(["--id", "a", "--calibration-file", file, "--joints", joints])
            self.addCleanup(backend.close)
            return backend.connect().identity

        cases = [(__file__, "a,b"), (__file__, "a,b"), (isolated.__file__, "a,b"), (__file__, "b,a")]
        self.assertEqual(len({identity(*case) for case in cases}), 3)


if __name__ == "__main__":
    rclpy.init()
    unittest.main()
