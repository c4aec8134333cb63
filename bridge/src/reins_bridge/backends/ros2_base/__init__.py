"""A ROS 2 base with a gated cmd_vel, and Nav2 as a source of proposals. It is always hardware."""

import argparse
from contextlib import ExitStack
from typing import TYPE_CHECKING

from reins_bridge.backend import BaseBackend, Description, NotReady, Reading, Triple
from reins_bridge.backends.ros2 import needing_ros
from reins_bridge.backends.ros2.options import common_parser, parse_flags

if TYPE_CHECKING:
    from .nav2 import NavigateToPose


class Ros2BaseBackend(BaseBackend):
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = flags
        self._opened = ExitStack()

    @classmethod
    def from_args(cls, argv: list[str]) -> "Ros2BaseBackend":
        parser = common_parser("ros2-base")
        add = parser.add_argument
        add("--odom-topic", default="odom", help="Odometry")
        add("--pose-topic", help="PoseStamped, in place of the odometry's pose")
        add("--map-frame", default="map", help="the frame_id of the pose, and of goals")
        add("--command-topic", default="cmd_vel", help="Twist")
        add("--stamped", action="store_true", help="commands are TwistStamped")
        add("--base-frame", default="base_link", help="the frame_id of stamped commands")
        add("--navigate-action", help="NavigateToPose, such as navigate_to_pose")
        add("--proposal-topic", default="cmd_vel_proposed", help="Twist: where Nav2's output is remapped to")
        add("--stamped-proposals", action="store_true", help="proposals are TwistStamped")
        return cls(parse_flags(parser, argv))

    def action(self) -> "NavigateToPose":
        """Override this for an action of another type."""
        from .nav2 import NavigateToPose

        return NavigateToPose()

    def connect(self) -> Description:
        flags = self._flags
        with needing_ros():
            from reins_bridge.backends.ros2.node import spinning_node

            from .base import Base

            action = self.action() if flags.navigate_action else None
            action_type = action and action.load_type()
        opening = spinning_node(
            "reins_base_bridge", flags.ros_args, lambda node: Base(node, flags, action, action_type)
        )
        self._base = self._opened.enter_context(opening)
        return self._base.description

    def read(self) -> Reading | NotReady:
        return self._base.read()

    def write(self, position: dict[str, float]) -> None:
        self._base.write(position)

    def navigate(self, goal: int, pose: Triple) -> None:
        if self._base.navigation:
            self._base.navigation.start(goal, pose)

    def cancel(self) -> None:
        if self._base.navigation:
            self._base.navigation.cancel()

    def close(self) -> None:
        if self._base.navigation:
            self._base.navigation.await_end()
        self._opened.close()
