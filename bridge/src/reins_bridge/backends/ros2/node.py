"""A ROS node that spins on a thread of its own, whatever the robot is."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import rclpy
from rclpy.context import Context
from rclpy.exceptions import NameValidationException
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.topic_endpoint_info import TopicEndpointInfo

from reins_bridge.backend import InputError

Topics = TypeVar("Topics")


class TopicFault(Exception):
    """Something is wrong on a topic, which the message names."""


def other_type(endpoints: list[TopicEndpointInfo], own: type) -> str | None:
    """ROS connects nothing, and says nothing, where the two ends of a topic differ in type."""
    names = {info.topic_type.rpartition("/")[2] for info in endpoints}
    return min(names - {own.__name__}, default=None)


@contextmanager
def spinning_node(name: str, ros_args: list[str], set_up: Callable[[Node], Topics]) -> Iterator[Topics]:
    """Gives what `set_up` makes of the node. Its callbacks run one at a time."""
    with ExitStack() as opened:
        context = _context([name, *ros_args])
        opened.callback(context.try_shutdown)
        # No other node may change use_sim_time under a run.
        node = rclpy.create_node(name, context=context, start_parameter_services=False)
        opened.callback(node.destroy_node)
        try:
            topics = set_up(node)
        except NameValidationException as error:
            raise InputError(str(error)) from error
        opened.enter_context(_spinning(node))
        yield topics


def _context(args: list[str]) -> Context:
    context = Context()
    try:
        # The bridge takes the signals, since it must still publish the stop after one.
        rclpy.init(args=args, context=context, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS did not start. Check what follows --ros-args: {error}") from error
    return context


@contextmanager
def _spinning(node: Node) -> Iterator[None]:
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    thread = threading.Thread(target=executor.spin, name="ros", daemon=True)
    thread.start()
    try:
        yield
    finally:
        executor.shutdown()
        thread.join()
