"""The command `reins-bridge`."""

import argparse
import importlib
import inspect
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from reins_bridge.backend import BASE_AXES, Backend, Description, InputError, Unit
from reins_bridge.bridge import Bridge
from reins_bridge.driver import Driver
from reins_bridge.frames import FrameSender
from reins_bridge.listener import TOKEN_VARIABLE, Listener
from reins_bridge.witness import Witness, witness_for

BUILT_IN = ("lerobot", "ros2", "ros2-base", "gym")
HELP = frozenset(("-h", "--help"))
CHOICES = f"{', '.join(BUILT_IN)}, or module:Class for your own"
# A closed terminal sends SIGHUP, which Windows does not have.
QUIT_SIGNALS = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def backend_class(name: str) -> type[Backend]:
    module_name, _, class_name = name.partition(":")
    if name in BUILT_IN:
        module_name = f"reins_bridge.backends.{name.replace('-', '_')}"
    elif module_name and class_name:
        sys.path.append(os.getcwd())
    else:
        raise InputError(f'There is no back end "{name}". Choose {CHOICES}, before any flag.')
    if module_name.endswith(".py"):
        raise InputError(f"{name} names a file. Leave out the .py, and run this in the file's folder.")
    module = importlib.import_module(module_name)
    for key, value in inspect.getmembers(module, inspect.isclass):
        is_meant = key == class_name if class_name else value.__module__.startswith(module_name)
        if is_meant and issubclass(value, Backend):
            if inspect.isabstract(value):
                raise InputError(f"{name} lacks {', '.join(sorted(value.__abstractmethods__))}. Add that.")
            return value
    raise InputError(f"{name} is not a subclass of reins_bridge.backend.Backend. Check the name.")


def serve(listener: Listener, driver: Driver, base_port: int | None, witness: Witness | None) -> None:
    bridge = Bridge(driver, base_port, witness)
    for number in QUIT_SIGNALS:
        signal.signal(number, lambda *_: setattr(bridge, "is_quitting", True))
    frames = FrameSender(driver)
    listener.serve({"/control": bridge.admit, "/frames": frames.serve, "/states": bridge.lookout.serve})
    print(f"listening on {listener.url}", flush=True)
    try:
        bridge.run()
    finally:
        driver.close()


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(
        prog="reins-bridge",
        description="Serves a robot's driver to a Reins runtime. Other flags go to the back end.",
        allow_abbrev=False,
        # After a back end's name, --help is the back end's.
        add_help=HELP.isdisjoint(sys.argv[2:]),
    )
    flags.add_argument("backend", metavar="BACKEND", help=CHOICES)
    flags.add_argument("--host", default="127.0.0.1", help=f"any but loopback needs {TOKEN_VARIABLE}")
    flags.add_argument("--port", type=int, default=7447, help="0 takes a free one (default: 7447)")
    flags.add_argument("--base-port", type=int, help="for an arm: where its base's bridge is, on this host")
    return flags


def import_advice(name: str, missing: str | None) -> str:
    if name == "lerobot" and missing in ("lerobot", "draccus", "numpy"):
        return "Install the bridge in LeRobot's environment."
    if name == "gym" and missing in ("gymnasium", "scipy", "numpy"):
        return "Install the bridge with its extra: pip install './bridge[gym]'."
    if missing == name.partition(":")[0]:
        return "Check the name, and run this in the module's folder."
    return "Install that beside the bridge."


def description_mistake(description: object, is_base: bool) -> str | None:
    if not isinstance(description, Description):
        return f"connect returned {type(description).__name__}. Return a Description."
    if is_base and tuple(description.joints) != BASE_AXES:
        return "a base's joints are reins_bridge.backend.BASE_AXES. Describe it with those."
    for joint in description.joints:
        if joint.unit not in get_args(Unit):
            return f'joint "{joint.name}" has the unit "{joint.unit}". Use {", ".join(get_args(Unit))}.'
    return None


@contextmanager
def opening(name: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(f"{name} cannot be loaded: {error}. {import_advice(name, error.name)}") from None
    except OSError as error:
        raise InputError(f"{name} cannot connect: {error}") from None


def main() -> None:
    flags, rest = parser().parse_known_args()
    try:
        with opening(flags.backend):
            if not HELP.isdisjoint(rest):
                parser().print_help()
                print()
                backend_class(flags.backend).from_args(["--help"])
                return
            if flags.base_port is not None and not 0 < flags.base_port < 2**16:
                raise InputError(f"--base-port is {flags.base_port}. Give the port of the base's bridge.")
            listener = Listener(flags.host, flags.port, os.environ.get(TOKEN_VARIABLE, "").strip())
            witness = witness_for(listener.url)
            driver = Driver(backend_class(flags.backend).from_args(rest))
        if mistake := description_mistake(driver.description, driver.is_base):
            driver.close()
            raise InputError(f"{flags.backend}: {mistake}")
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    serve(listener, driver, flags.base_port, witness)
    sys.exit(1 if driver.fault else 0)
