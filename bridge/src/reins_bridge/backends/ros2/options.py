"""The flags of `reins-bridge ros2`."""

import argparse
import hashlib
from dataclasses import dataclass
from pathlib import Path

from reins_bridge.backend import Identity, InputError, Joint


@dataclass(frozen=True)
class Options:
    identity: Identity
    joints: list[Joint]
    state_topics: list[str]
    command_topic: str
    wrench_topic: str | None
    wrench_frame: str | None
    cameras: dict[str, str]
    stop_topic: str | None
    stop_max_age_ms: float
    max_age_ms: float
    zeros_are_real: bool
    age_from_arrival: bool
    ros_args: list[str]


def _joints(text: str) -> list[Joint]:
    joints = [
        Joint(entry.removesuffix(":m"), "m" if entry.endswith(":m") else "rad")
        for entry in map(str.strip, text.split(","))
    ]
    names = {joint.name for joint in joints}
    if "" in names or len(names) < len(joints):
        raise argparse.ArgumentTypeError(f"{text!r} must name each joint once, with commas between")
    return joints


def _camera(text: str) -> tuple[str, str]:
    name, _, topic = text.partition("=")
    if not name or not topic:
        raise argparse.ArgumentTypeError(f"{text!r} must be NAME=TOPIC, such as front=/camera/image_raw")
    return name, topic


def _milliseconds(text: str) -> float:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} must be a whole number of ms above 0")
    return int(text)


def _file_hash(path: str) -> str:
    try:
        return f"sha256:{hashlib.sha256(Path(path).read_bytes()).hexdigest()[:16]}"
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot read {path}: {error.strerror}") from error


def common_parser(backend: str) -> argparse.ArgumentParser:
    """The flags that an arm and a base share."""
    parser = argparse.ArgumentParser(
        prog=f"reins-bridge {backend}",
        epilog="Everything from --ros-args on goes to ROS.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--id", required=True, help="the robot's name on a trial card")
    add("--driver", default="ROS 2", help="the driver's name and version")
    calibration = parser.add_mutually_exclusive_group(required=True).add_argument
    calibration("--calibration", help="a label that you change with the calibration")
    calibration("--calibration-file", type=_file_hash, help="a file whose hash is that label")
    add("--stop-topic", help="Bool, true to stop")
    add("--stop-max-age-ms", type=_milliseconds, help="for a stop input that repeats itself")
    add("--max-age-ms", type=_milliseconds, default=200, help="the oldest that a reading may be")
    add("--age-from-arrival", action="store_true", help="the robot's clock is not this computer's")
    return parser


def parse_flags(parser: argparse.ArgumentParser, argv: list[str]) -> argparse.Namespace:
    own_count = argv.index("--ros-args") if "--ros-args" in argv else len(argv)
    flags = parser.parse_args(argv[:own_count])
    # An unset shell variable must not quietly take away a stop input or an identity.
    for name, value in vars(flags).items():
        if value == "":
            raise InputError(f"--{name.replace('_', '-')} is empty. Give it a value.")
    if flags.stop_max_age_ms and not flags.stop_topic:
        raise InputError("--stop-max-age-ms needs --stop-topic.")
    flags.ros_args = argv[own_count:]
    flags.calibration = flags.calibration or flags.calibration_file
    flags.stop_max_age_ms = flags.stop_max_age_ms or float("inf")
    return flags


def _parser() -> argparse.ArgumentParser:
    parser = common_parser("ros2")
    add = parser.add_argument
    add("--joints", type=_joints, required=True, help="in the controller's order: a,b,c:m (c slides)")
    add("--state-topic", action="append", help="JointState, default joint_states; may be repeated")
    add("--command-topic", default="forward_position_controller/commands", help="Float64MultiArray")
    add("--wrench-topic", help="WrenchStamped")
    add("--wrench-frame", help="the frame_id that the wrench must have")
    add("--camera", type=_camera, action="append", default=[], metavar="NAME=TOPIC", help="Image")
    add("--zeros-are-real", action="store_true", help="the robot really stands at all zeros")
    return parser


def parse_options(argv: list[str]) -> Options:
    flags = parse_flags(_parser(), argv)
    _check(flags)
    # Another order moves other joints, so a card that was signed for this one must not cover it.
    driver = f"{flags.driver}, positions of {','.join(joint.name for joint in flags.joints)}"
    return Options(
        identity=Identity(flags.id, flags.calibration, driver),
        joints=flags.joints,
        state_topics=flags.state_topic or ["joint_states"],
        command_topic=flags.command_topic,
        wrench_topic=flags.wrench_topic,
        wrench_frame=flags.wrench_frame,
        cameras=dict(flags.camera),
        stop_topic=flags.stop_topic,
        stop_max_age_ms=flags.stop_max_age_ms,
        max_age_ms=flags.max_age_ms,
        zeros_are_real=flags.zeros_are_real,
        age_from_arrival=flags.age_from_arrival,
        ros_args=flags.ros_args,
    )


def _check(flags: argparse.Namespace) -> None:
    if (flags.wrench_topic is None) != (flags.wrench_frame is None):
        raise InputError("Give both --wrench-topic and --wrench-frame, the frame_id of the cell's sensor.")
    if len(dict(flags.camera)) < len(flags.camera):
        raise InputError("--camera gives one name twice. Use the names of the cell's cameras, once each.")
