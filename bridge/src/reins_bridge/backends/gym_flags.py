"""The flags of `reins-bridge gym`."""

import argparse
import json
import math
from typing import Any

from reins_bridge.backend import InputError, Joint
from reins_bridge.backends.gym_arms import Finger, JointPositions, Part, ToolPosition, ToolRotation
from reins_bridge.backends.gym_places import Place


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def count(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def json_object(text: str) -> dict[str, Any]:
    value = json.loads(text)
    if not isinstance(value, dict):
        raise ValueError(text)
    return value


def parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="reins-bridge gym",
        description="Serves a simulator in lockstep. A PLACE is like obs.state[0:3] or info.is_success.",
        allow_abbrev=False,
    )
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("env", nargs="?", metavar="ENV_ID", help="such as gymnasium_robotics:FetchReach-v4")
    which.add_argument("--make", metavar="MODULE:NAME", help="a function or class that makes the environment")
    arm = parser.add_mutually_exclusive_group(required=True)
    arm.add_argument("--state", metavar="PLACE", help="the joints, where an action is joint positions")
    arm.add_argument("--tool", metavar="PLACE", help="the tool's x, y, z, where an action is a step of it")
    add = parser.add_argument
    add("--joints", metavar="A,B:m", help="with --state: the joints' names, and :m for one that slides")
    add("--step-m", type=positive, default=0.05, help="the tool's step for an action of 1")
    add("--turn", metavar="PLACE", help="the tool's quaternion, as x, y, z, w")
    add("--step-rad", type=positive, default=0.5, help="the tool's turn for an action of 1")
    add("--finger", metavar="PLACE", help="one finger's distance from closed")
    add("--open-m", type=positive, default=0.04, help="that distance when open")
    add("--open-action", type=int, choices=(1, -1), default=1, help="the action that opens")
    add("--camera", action="append", default=[], metavar="NAME=PLACE", help="an image, such as front=render")
    add("--success", metavar="PLACE", default="info.is_success", help="the flag of success")
    add("--kwargs", type=json_object, default={}, metavar="JSON", help="for making the environment")
    add("--max-steps", type=count, default=1000, help="ends an episode that the environment has not")
    add("--settle-steps", type=count, default=0, help="steps with the arm held, after each reset")
    return parser.parse_args(argv)


def parts_of(flags: argparse.Namespace) -> list[Part]:
    """In the order of the action's columns."""
    if (flags.state is None) != (flags.joints is None):
        raise InputError("--state and --joints go together. Give both, or --tool alone.")
    parts: list[Part] = [
        ToolPosition(Place("--tool", flags.tool), flags.step_m)
        if flags.state is None
        else JointPositions(Place("--state", flags.state), _joints(flags.joints))
    ]
    if flags.turn:
        parts.append(ToolRotation(Place("--turn", flags.turn), flags.step_rad))
    if flags.finger:
        parts.append(Finger(Place("--finger", flags.finger), flags.open_m, flags.open_action))
    return parts


def cameras_of(flags: argparse.Namespace) -> dict[str, Place]:
    cameras = {}
    for text in flags.camera:
        name, _, place = text.partition("=")
        if not name or not place or name in cameras:
            raise InputError(f"--camera {text}: give a new name and a place, such as front=render.")
        cameras[name] = Place("--camera", place)
    return cameras


def _joints(text: str) -> list[Joint]:
    joints = [
        Joint(name.removesuffix(":m"), "m" if name.endswith(":m") else "rad") for name in text.split(",")
    ]
    if len({joint.name for joint in joints} - {""}) != len(joints):
        raise InputError(f"--joints {text}: a name is empty or repeated. Name each joint once.")
    return joints
