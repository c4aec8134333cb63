"""A ROS 2 robot with the topics of ros2_control: its servos lag, and it logs each command as a line of JSON.

Lines of JSON on stdin change its settings.
"""

import json
import random
import sys
import threading
import time
from array import array

import isolated  # noqa: F401
import rclpy
from geometry_msgs.msg import WrenchStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool, Float64MultiArray

# The controller's order, which is not the cell's.
HOME = {
    "elbow": -0.1,
    "wrist_pitch": 1.0,
    "waist": 0.0,
    "shoulder": -0.2,
    "flange_roll": 0.0,
    "wrist_roll": 0.0,
}
COMMANDS = "/forward_position_controller/commands"
PERIOD_S = 0.01
LAG_S = 0.02
SETTINGS = {
    "powered": True,
    "stop": False,
    "rival": False,
}


def say(**line):
    print(json.dumps(line), flush=True)


class Robot:
    def __init__(self, node):
        self.node = node
        self.settings = dict(SETTINGS)
        self.q, self.target = dict(HOME), dict(HOME)
        self.moved = time.monotonic()
        self.pictures = 0
        self.rival = self.stopped = None
        self.arm = node.create_publisher(JointState, "/joint_states", 10)
        self.hand = node.create_publisher(JointState, "/joint_states", qos_profile_sensor_data)
        self.wrench = node.create_publisher(WrenchStamped, "/wrench", qos_profile_sensor_data)
        self.camera = node.create_publisher(Image, "/front/image_raw", qos_profile_sensor_data)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.stop = node.create_publisher(Bool, "/stop", latched)
        node.create_subscription(Float64MultiArray, COMMANDS, self.command, 100)
        node.create_timer(PERIOD_S, self.tick)
        node.create_timer(0.05, self.show)

    def command(self, message):
        self.target = dict(zip(HOME, message.data, strict=True))
        say(command=self.target, atMs=time.time() * 1000)

    def stamped(self, message):
        message.header.stamp = self.node.get_clock().now().to_msg()
        return message

    def rewire(self):
        node, settings = self.node, self.settings
        if settings["rival"] and not self.rival:
            self.rival = node.create_publisher(Float64MultiArray, COMMANDS, 1)
        if not settings["rival"] and self.rival:
            node.destroy_publisher(self.rival)
            self.rival = None
        if settings["stop"] != self.stopped:
            self.stopped = settings["stop"]
            self.stop.publish(Bool(data=self.stopped))

    def tick(self):
        self.rewire()
        now = time.monotonic()
        share, self.moved = min(1, (now - self.moved) / LAG_S), now
        for name in self.q:
            self.q[name] += share * (self.target[name] - self.q[name])
        arm = [name for name in HOME if name != "flange_roll"]
        for publisher, names in ((self.arm, random.sample(arm, 5)), (self.hand, ["finger", "flange_roll"])):
            position = [self.q.get(name, 0.02) if self.settings["powered"] else 0.0 for name in names]
            publisher.publish(self.stamped(JointState(name=names, position=position)))
        self.feel()

    def feel(self):
        message = self.stamped(WrenchStamped())
        message.header.frame_id = "tool0"
        force, torque = message.wrench.force, message.wrench.torque
        force.x, force.y, force.z = (value + random.gauss(0, 1e-3) for value in (1, 2, 3))
        torque.x, torque.y, torque.z = 0.1, 0.2, 0.3
        self.wrench.publish(message)

    def show(self):
        """Red 200 and green 100, with a count in blue. Each row ends in 8 bytes of padding."""
        self.pictures += 1
        row = bytes([self.pictures % 256, 100, 200, 255]) * 32 + bytes(8)
        image = Image(width=32, height=24, encoding="bgra8", step=len(row), data=array("B", row * 24))
        self.camera.publish(self.stamped(image))


def obey(robot):
    for line in sys.stdin:
        robot.settings = {**SETTINGS, **json.loads(line)}
    rclpy.shutdown()


if __name__ == "__main__":
    rclpy.init()
    robot = Robot(rclpy.create_node("robot"))
    robot.settings.update(json.loads(sys.argv[1]))
    threading.Thread(target=obey, args=[robot], daemon=True).start()
    say(ready=True)
    rclpy.spin(robot.node)
