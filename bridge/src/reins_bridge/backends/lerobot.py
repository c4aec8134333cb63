"""Any LeRobot robot, from the --robot.* flags and the calibration file that LeRobot's own commands use."""

import argparse
import hashlib
import json
import pkgutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from importlib import import_module
from importlib.metadata import version
from typing import Any, get_args

import draccus
import lerobot.cameras
import lerobot.robots
from lerobot.robots import RobotConfig, make_robot_from_config
from lerobot.utils.import_utils import register_third_party_plugins

from ..backend import Backend, Description, Frame, Identity, InputError, Joint, Reading, Unit
from .lerobot_arm import CALIBRATE, Arm, arms_of
from .lerobot_cameras import Cameras

# After a pause this long, a person may have cut the power or calibrated the servos.
PAUSE_S = 0.5
END_STOP_GIVE_DEG = 2.0
# These say where the robot is, or nothing about how it moves.
NOT_BEHAVIOUR = {
    "id",
    "port",
    "calibration_dir",
    "cameras",
    "disable_torque_on_disconnect",
    "num_read_retries",
}


@dataclass
class Flags:
    robot: RobotConfig


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def behaviour_of(settings: object) -> object:
    if not isinstance(settings, dict):
        return settings
    return {key: behaviour_of(value) for key, value in settings.items() if key not in NOT_BEHAVIOUR}


def register_types() -> None:
    """Importing a robot's or a camera's package is what makes its `type` known to the parser."""
    for package in (lerobot.robots, lerobot.cameras):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            with suppress(ImportError):
                import_module(found.name)
    register_third_party_plugins()


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())


class LeRobotBackend(Backend):
    def __init__(self, config: RobotConfig, unit: Unit | None = None) -> None:
        self.config = config
        self.robot: Any = make_robot_from_config(config)
        self.arms: list[Arm] = arms_of(self.robot)
        self.cameras = Cameras(self.robot, self.arms)
        self.device = " on ".join(filter(None, [self.robot.name, " and ".join(self.ports())]))
        self.unit = unit
        features = list(self.robot.action_features)
        self.names = [key.removesuffix(".pos") for key in features if key.endswith(".pos")]
        self.others = [key for key in features if key.rpartition(".")[0] not in self.names]
        self.standstill = {key: 0.0 for key in self.others if key.endswith(".vel")}
        self.described: list[Joint] = []
        self.scales: dict[str, float] = {}
        self.bus_lock = threading.Lock()
        self.fault: str | None = None
        self.read_at = self.written_at = float("-inf")

    @classmethod
    def from_args(cls, argv: list[str]) -> "LeRobotBackend":
        parser = argparse.ArgumentParser(
            prog="reins-bridge lerobot",
            usage="%(prog)s --robot.type=TYPE --robot.port=PORT --robot.id=ID [any other --robot.* flag]",
            allow_abbrev=False,
        )
        parser.add_argument("--unit", choices=get_args(Unit), help="for a robot with no serial servo bus")
        parser.add_argument("--release", action="store_true", help="turn torque off and exit: the arm falls")
        own, rest = parser.parse_known_args(argv)
        register_types()
        try:
            backend = cls(draccus.parse(Flags, args=rest, exit_on_error=False).robot, own.unit)
        except Exception as error:
            cause = one_line(error) + (f": {error.__cause__}" if error.__cause__ else "")
            if isinstance(error.__cause__, json.JSONDecodeError | UnicodeDecodeError):
                raise InputError(
                    f"The calibration file is not plain JSON in UTF-8. Mend it, or remove it. {CALIBRATE} "
                    f"LeRobot says: {cause}"
                ) from error
            raise InputError(f"--robot: {cause} Give the flags that `lerobot-teleoperate` takes.") from error
        if own.release:
            backend.release()
            parser.exit(message=f"{backend.device}: torque is off.\n")
        return backend

    def ports(self) -> list[str]:
        return [str(arm.port) for arm in self.arms if arm.port]

    @contextmanager
    def opening(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.device} cannot be opened: {one_line(error)}") from error

    def release(self) -> None:
        with self.opening():
            for arm in self.arms:
                arm.release()

    def connect(self) -> Description:
        self.described = self.joints()
        self.scales = {name: scale for arm in self.arms for name, scale in arm.degrees_per_unit.items()}
        with self.opening():
            self.cameras.connect()
            for arm in self.arms:
                arm.connect()
        return Description(
            self.device, self.identity(), self.described, self.cameras.names, False, self.unchecked()
        )

    def joints(self) -> list[Joint]:
        if not self.names:
            raise InputError(f"{self.device} takes no joint positions. Only such robots can be guarded.")
        known = {joint.name: joint for arm in self.arms for joint in arm.joints()}
        if all(name in known for name in self.names):
            return [known[name] for name in self.names]
        if self.unit is None:
            raise InputError(
                f"{self.device} does not say what its positions are in. Add --unit deg, rad, m or percent. "
                "Its own `connect` then runs as it is, and may turn torque on or off: support the arm."
            )
        return [known.get(name, Joint(name, self.unit)) for name in self.names]

    def identity(self) -> Identity:
        settings = digest([behaviour_of(asdict(self.config)), self.unit])[:8]
        return Identity(
            id=str(self.config.id or self.robot.name),
            calibration=digest({arm.prefix: arm.calibration() for arm in self.arms}),
            driver=f"lerobot {version('lerobot')} {self.robot.name}, settings {settings}",
        )

    def unchecked(self) -> list[str]:
        return [
            f"{key} is no joint position. It is {'held at 0' if key in self.standstill else 'never sent'}."
            for key in self.others
        ]

    @contextmanager
    def bus(self) -> Iterator[None]:
        """One failure is final. Servos that lost power wake at the next goal, and would leap to it."""
        with self.bus_lock:
            if self.fault is not None:
                raise RuntimeError(self.fault)
            try:
                yield
            except Exception as error:
                self.fault = one_line(error)
                raise RuntimeError(self.fault) from error

    def read(self) -> Reading:
        with self.bus():
            for arm in self.arms:
                arm.check_calibration(ask_servos=time.monotonic() - self.read_at > PAUSE_S)
            asked_at = time.monotonic()
            observation = self.robot.get_observation()
            self.read_at = time.monotonic()
            self.cameras.keep(observation, asked_at)
            q = {joint.name: self.position_of(joint, observation) for joint in self.described}
            return Reading(q, asked_at)

    def position_of(self, joint: Joint, observation: dict[str, Any]) -> float:
        """A limp arm leans on its end stops, a little past where they were found in calibration."""
        value = float(observation[f"{joint.name}.pos"]) * self.scales.get(joint.name, 1)
        if joint.lower is None or joint.upper is None:
            return value
        inside = min(max(value, joint.lower), joint.upper)
        return inside if abs(value - inside) <= END_STOP_GIVE_DEG else value

    def write(self, position: dict[str, float]) -> None:
        position = {name: value / self.scales.get(name, 1) for name, value in position.items()}
        with self.bus():
            if time.monotonic() - self.written_at > PAUSE_S:
                for arm in self.arms:
                    arm.take_hold(position)
            goals = {f"{name}.pos": value for name, value in position.items()}
            self.robot.send_action({**goals, **self.standstill})
            self.written_at = time.monotonic()

    def frames(self) -> list[Frame]:
        return self.cameras.new_frames()

    def close(self) -> None:
        with self.bus_lock:
            if self.robot.is_connected:
                self.robot.disconnect()
        self.cameras.close()
