"""A base that follows cmd_vel, and an action server that proposes 0.9 m/s until it is near its goal's x."""

import json
import sys
import time

import isolated  # noqa: F401
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from test_msgs.action import NestedMessage

PERIOD_S = 0.02
rclpy.init()
node = rclpy.create_node("mobile_base")
kind = TwistStamped if "--stamped" in sys.argv else Twist
odometry = Odometry()
odometry.header.frame_id = "map"
odom = node.create_publisher(Odometry, "odom", 10)
proposals = node.create_publisher(kind, "cmd_vel_proposed", 10)


def say(**what):
    sys.stdout.write(json.dumps(what) + "\n")
    sys.stdout.flush()


def twist_of(message):
    return getattr(message, "twist", message)


def take(message):
    odometry.twist.twist = twist_of(message)
    say(vx=twist_of(message).linear.x)


def roll():
    odometry.pose.pose.position.x += odometry.twist.twist.linear.x * PERIOD_S
    odometry.header.stamp = node.get_clock().now().to_msg()
    odom.publish(odometry)


def navigate(handle):
    x = handle.request.nested_field.float64_value
    say(goal=x)
    proposal, feedback = kind(), NestedMessage.Feedback()
    twist_of(proposal).linear.x = 0.9
    while (left := x - odometry.pose.pose.position.x) > 0.05 and not handle.is_cancel_requested:
        feedback.nested_field.float64_value = left
        handle.publish_feedback(feedback)
        proposals.publish(proposal)
        time.sleep(0.05)
    say(ended="cancelled" if handle.is_cancel_requested else "arrived")
    handle.canceled() if handle.is_cancel_requested else handle.succeed()
    return NestedMessage.Result()


node.create_subscription(kind, "cmd_vel", take, 100)
node.create_timer(PERIOD_S, roll)
ActionServer(
    node,
    NestedMessage,
    "navigate_to_pose",
    navigate,
    callback_group=ReentrantCallbackGroup(),
    cancel_callback=lambda _: CancelResponse.ACCEPT,
)
say(ready=True)
rclpy.spin(node, MultiThreadedExecutor(3))
