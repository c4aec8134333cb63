"""The ROS 2 base, with an action type that can be installed in place of Nav2's."""

import socket

from reins_bridge.backends.ros2_base import Ros2BaseBackend

assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run this in a namespace with only loopback."


class Nested:
    def load_type(self):
        from test_msgs.action import NestedMessage

        return NestedMessage

    def fill_goal(self, goal, pose):
        assert pose.header.frame_id == "map"
        goal.nested_field.float64_value = pose.pose.position.x

    def remaining_m(self, feedback):
        return feedback.nested_field.float64_value

    def error(self, result):
        return ""


class Base(Ros2BaseBackend):
    # Only so that this test needs no trial card.
    simulated = True

    def action(self):
        return Nested()
