"""Keeps a LeRobot driver from dropping its arm, jerking it, or changing its calibration."""

from contextlib import ExitStack
from dataclasses import asdict
from typing import Any, NoReturn
from unittest.mock import patch

from lerobot.motors import MotorNormMode
from lerobot.motors.motors_bus import SerialMotorsBus
from lerobot.robots import Robot

from ..backend import InputError, Joint

# In degrees or percent: how far from a limp joint its first goal may be.
MAX_FIRST_STEP = 5.0
# Beyond the SDK's own wait, for a computer that stalls.
EXTRA_REPLY_MS = 100
CALIBRATE = "Run `lerobot-calibrate` with the same --robot.* flags."


def skip(*_args: object, **_kwargs: object) -> None:
    return


def refuse_prompt(prompt: str = "") -> NoReturn:
    raise InputError(f"The driver asks {prompt!r}, and the bridge never answers. {CALIBRATE}")


def ignore_late_replies(port: Any) -> None:  # noqa: ANN401
    """The SDK would take a reply that it gave up on as the answer to its next question."""
    set_timeout = port.setPacketTimeout

    def wait_longer(packet_length: int) -> None:
        set_timeout(packet_length)
        port.packet_timeout += EXTRA_REPLY_MS

    def clear() -> None:
        port.ser.flush()
        port.ser.reset_input_buffer()

    port.setPacketTimeout, port.clearPort = wait_longer, clear


class Arm:
    """One driver with its own calibration file. A bimanual robot has two."""

    def __init__(self, driver: Robot, prefix: str) -> None:
        self.driver: Any = driver
        self.prefix = prefix
        config = getattr(driver, "config", None)
        self.port = getattr(config, "port", None)
        bus = getattr(driver, "bus", None)
        self.bus: Any = bus if isinstance(bus, SerialMotorsBus) else None
        # A model needs angles, so a joint that LeRobot counts from -100 to 100 is converted.
        self.degrees_per_unit: dict[str, float] = {}
        self.file_stamp = self.stamp()
        if self.bus is not None:
            ignore_late_replies(self.bus.port_handler)
        # Set at once, since LeRobot also disconnects when the driver is collected.
        if config is not None:
            config.disable_torque_on_disconnect = False

    def stamp(self) -> int | None:
        file = self.driver.calibration_fpath
        return int(file.stat().st_mtime_ns) if file.exists() else None

    def calibration(self) -> dict[str, object]:
        return {motor: asdict(values) for motor, values in self.driver.calibration.items()}

    def joints(self) -> list[Joint]:
        if self.bus is None:
            return []
        if set(self.bus.motors) - set(self.driver.calibration):
            raise InputError(
                f"{self.driver.calibration_fpath}: no calibration of every motor is there. "
                f"Give the --robot.id that you calibrated with. Or: {CALIBRATE}"
            )
        return [self.joint(motor) for motor in self.bus.motors]

    def joint(self, motor: str) -> Joint:
        name, servo = self.prefix + motor, self.bus.motors[motor]
        if servo.norm_mode is MotorNormMode.RANGE_0_100:
            return Joint(name, "percent", 0, 100)
        # LeRobot's degrees count from the middle of the range that was swept in calibration.
        swept = self.driver.calibration[motor]
        half = 180 * (swept.range_max - swept.range_min) / (self.bus.model_resolution_table[servo.model] - 1)
        if servo.norm_mode is MotorNormMode.RANGE_M100_100:
            self.degrees_per_unit[name] = half / 100
        return Joint(name, "deg", -half, half)

    def connect(self) -> None:
        """The driver's own `connect`, less what it does to torque and calibration."""
        with ExitStack() as guards:
            guards.enter_context(patch("builtins.input", refuse_prompt))
            if self.bus is not None:
                guards.enter_context(patch.object(self.driver, "configure", self.configure))
            self.driver.connect(calibrate=False)
        if self.bus is None:
            self.check_calibration(ask_servos=True)

    def configure(self) -> None:
        """A limp arm is set up and stays limp. One that holds would fall, so its settings are compared."""
        self.check_calibration(ask_servos=True)
        holds = any(self.has_torque(motor) for motor in self.bus.motors)
        instead: dict[str, Any] = {"disable_torque": skip, "write": self.expect_setting} if holds else {}
        with patch.multiple(self.bus, enable_torque=skip, **instead):
            type(self.driver).configure(self.driver)

    def expect_setting(self, register: str, motor: str, value: int, **_options: object) -> None:
        found = self.bus.read(register, motor, normalize=False)
        if found != value:
            raise InputError(
                f"{motor}: {register} is {found}, and cannot become {value} while the arm holds. "
                "Support the arm, and run this command once with --release."
            )

    def has_torque(self, motor: str) -> bool:
        return bool(self.bus.read("Torque_Enable", motor, normalize=False, num_retry=2))

    def check_calibration(self, ask_servos: bool) -> None:
        file = self.driver.calibration_fpath
        if self.stamp() != self.file_stamp:
            raise InputError(f"The calibration in {file} has changed.")
        if ask_servos and not self.driver.is_calibrated:
            raise InputError(f"The servos' calibration is not the one in {file}. {CALIBRATE}")

    def take_hold(self, position: dict[str, float]) -> None:
        """Gives each limp joint its present position as its goal, and only then torque."""
        motors = self.bus.motors if self.bus is not None else []
        limp = [motor for motor in motors if self.prefix + motor in position and not self.has_torque(motor)]
        present = {motor: self.bus.read("Present_Position", motor, num_retry=2) for motor in limp}
        for motor, value in present.items():
            goal = position[self.prefix + motor]
            if abs(goal - value) > MAX_FIRST_STEP:
                raise RuntimeError(f"{motor} is limp at {value:.1f}, and would leap to {goal:.1f}.")
        # Unlike a sync write, each of these is acknowledged.
        for motor, value in present.items():
            self.bus.write("Goal_Position", motor, value, num_retry=2)
            self.bus.enable_torque(motor, num_retry=2)

    def release(self) -> None:
        if self.bus is None:
            raise InputError("--release needs a serial servo bus. Use this robot's own tools.")
        self.bus.connect()
        self.bus.disconnect(disable_torque=True)


def arms_of(robot: Robot) -> list[Arm]:
    """LeRobot puts `left_` before the features of a robot's `left_arm`."""
    parts = [(name, part) for name, part in vars(robot).items() if isinstance(part, Robot)]
    return [Arm(part, name.removesuffix("arm")) for name, part in parts] or [Arm(robot, "")]
