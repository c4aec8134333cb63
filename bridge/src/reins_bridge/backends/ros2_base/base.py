"""A base's topics on a node."""

import argparse

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from reins_bridge.backend import BASE_AXES, Description, Identity, InputError, NotReady, Reading
from reins_bridge.backends.ros2.commands import CommandTopic
from reins_bridge.backends.ros2.node import TopicFault
from reins_bridge.backends.ros2.stop import StopInput

from .nav2 import Generated, NavigateToPose
from .navigation import NavigationClient
from .odometry import OdometryInput

AXES = [axis.name for axis in BASE_AXES]


class Base:
    def __init__(
        self, node: Node, flags: argparse.Namespace, action: NavigateToPose | None, action_type: Generated
    ) -> None:
        self._node = node
        self._stamped_in: str | None = flags.base_frame if flags.stamped else None
        self._odometry = OdometryInput(node, flags)
        self._commands = CommandTopic(node, TwistStamped if flags.stamped else Twist, flags.command_topic)
        self._stop = StopInput(node, flags.stop_topic, flags.stop_max_age_ms) if flags.stop_topic else None
        if action and node.resolve_topic_name(flags.proposal_topic) == self._commands.name:
            raise InputError(
                f"--proposal-topic is {self._commands.name}, which bypasses the gate. Remap Nav2's output."
            )
        self.navigation = NavigationClient(node, flags, action, action_type) if action else None
        self.description = Description(
            device=f"{flags.id} on {self._odometry.topic}",
            identity=Identity(flags.id, flags.calibration, flags.driver),
            joints=BASE_AXES,
            navigates=action is not None,
        )

    def read(self) -> Reading | NotReady:
        try:
            pose, velocity, at = self._odometry.read()
            self._commands.check()
            stop = self._stop.read() if self._stop else False
        except TopicFault as fault:
            return NotReady(str(fault))
        standing = self.navigation.standing if self.navigation else None
        return Reading(dict(zip(AXES, velocity, strict=True)), at, stop=stop, pose=pose, navigation=standing)

    def write(self, velocity: dict[str, float]) -> None:
        message = TwistStamped()
        twist = message.twist
        twist.linear.x, twist.linear.y, twist.angular.z = (float(velocity[axis]) for axis in AXES)
        if self._stamped_in is None:
            return self._commands.publish(twist)
        message.header.frame_id = self._stamped_in
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._commands.publish(message)
