"""The wire's messages, as docs/executor-protocol.md gives them."""

import math
import sys
import time
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeGuard

import msgpack

from reins_bridge.backend import Frame, Navigation, NotReady, Reading, Triple

VERSION = 1
# Longer than any wait that a robot could be left to.
MAX_WAIT_MS = 60_000
Message = dict[str, Any]


class Malformed(Exception):
    """Ends the connection."""


@dataclass(frozen=True)
class Start:
    joints: list[str]
    period_s: float
    lease_ttl_ms: float
    max_late_ms: float
    seed: int
    # For a base: the m/s and rad/s below which it is at rest, and for how long it must be.
    still_below: Sequence[float] = ()
    rest_ms: float = 0


class Offer(NamedTuple):
    id: str
    epoch: int
    mode: str
    resource: str = "arm"
    key: str | None = None


class Command(NamedTuple):
    cycle: int
    lease: str | None
    epoch: int
    offer: Offer | None
    sent: Sequence[float]
    # Rows laid end to end.
    stop: Sequence[float]
    paused: bool = False


def encode(message: Message) -> bytes:
    packed: bytes = msgpack.packb(message)
    return packed


def decode(data: str | bytes) -> Message:
    try:
        message = msgpack.unpackb(data)
    except (ValueError, TypeError, msgpack.UnpackException):
        message = None
    if not isinstance(message, dict):
        raise Malformed("A message is malformed: it is not a MessagePack map.")
    return message


def malformed(key: str, expected: str) -> Malformed:
    return Malformed(f"A message is malformed at `{key}`: expected {expected}.")


def is_number(value: object) -> TypeGuard[float]:
    """To Python a bool is an int too, and `true` must never become a target of 1."""
    return type(value) in (int, float)


def whole(message: Message, key: str) -> int:
    value = message.get(key)
    # JavaScript packs a large whole number as a float.
    if is_number(value) and value % 1 == 0 and abs(value) <= 2**53:
        return int(value)
    raise malformed(key, "a whole number")


def positive(message: Message, key: str) -> float:
    value = message.get(key)
    if is_number(value) and 0 < value < math.inf:
        return value
    raise malformed(key, "a positive number")


def text(message: Message, key: str) -> str:
    value = message.get(key)
    if isinstance(value, str) and len(value) <= 256:
        return value
    raise malformed(key, "a short text")


def numbers(message: Message, key: str, count: int) -> list[float]:
    values = message.get(key)
    are_numbers = isinstance(values, list) and all(map(is_number, values))
    if isinstance(values, list) and are_numbers and len(values) == count and math.isfinite(sum(values)):
        return [float(value) for value in values]
    raise malformed(key, f"{count} finite numbers")


def goal_of(message: Message) -> tuple[int, Triple]:
    x, y, yaw = numbers(message, "pose", 3)
    return whole(message, "goal"), (x, y, yaw)


def start_of(message: Message, known: Sequence[str], is_base: bool) -> Start:
    if message.get("type") != "start":
        raise malformed("type", "start")
    kind = "velocity" if is_base else "position"
    if message.get("kind") != kind:
        raise malformed("kind", f"{kind}, the only kind that this bridge takes")
    joints = message.get("joints")
    if is_base and joints != list(known):
        raise malformed("joints", ", ".join(known))
    is_known = isinstance(joints, list) and all(name in known for name in joints)
    if not joints or not is_known or len(set(joints)) < len(joints):
        raise malformed("joints", f"names from {', '.join(known)}, each at most once")
    seed = 0 if message.get("seed") is None else whole(message, "seed")
    ttl_ms, late_ms = positive(message, "leaseTtlMs"), positive(message, "maxLateMs")
    period_s = 1 / positive(message, "rateHz")
    if max(ttl_ms, late_ms, 1000 * period_s) > MAX_WAIT_MS:
        raise malformed("rateHz`, `leaseTtlMs` or `maxLateMs", f"no wait of over {MAX_WAIT_MS} ms")
    rest = (numbers(message, "stillBelow", 2), positive(message, "restMs")) if is_base else ((), 0)
    return Start(joints, period_s, ttl_ms, late_ms, seed, *rest)


def command_of(message: Message, width: int, is_base: bool = False) -> Command:
    sent, stop = array("d", numbers(message, "sent", width)), array("d")
    try:
        stop.frombytes(b"" if message.get("stop") is None else message["stop"])
    except (TypeError, ValueError):
        raise malformed("stop", f"rows of {width} finite numbers") from None
    if sys.byteorder == "big":
        stop.byteswap()
    # One NaN or infinity spoils a sum.
    if len(stop) % width or not math.isfinite(sum(stop)):
        raise malformed("stop", f"rows of {width} finite numbers")
    lease = None if message.get("lease") is None else text(message, "lease")
    if is_base and lease is not None and any(stop[-width:] or sent):
        raise malformed("stop", "rows that end in zero")
    offer = offer_of(message.get("offer"))
    return Command(
        whole(message, "cycle"),
        lease,
        whole(message, "epoch"),
        offer,
        sent,
        stop,
        message.get("paused") is True,
    )


def offer_of(offer: object) -> Offer | None:
    if offer is None:
        return None
    if not isinstance(offer, dict):
        raise malformed("offer", "a map")
    given = {key: text(offer, key) for key in ("resource", "key") if offer.get(key) is not None}
    return Offer(text(offer, "id"), whole(offer, "epoch"), text(offer, "mode"), **given)


def age_ms(at: float) -> float:
    return (time.monotonic() - at) * 1000


def sensed(reading: Reading | NotReady | None, joints: Sequence[str]) -> Message:
    """A state's readings. float() and bool() turn NumPy's values into ones that can be packed."""
    if isinstance(reading, NotReady):
        return sensed(None, joints) | {"notReady": reading.why[:1000]}
    if reading is None:
        return {"q": None, "ageMs": None, "stop": False}
    q = [float(reading.q[name]) for name in joints]
    state: Message = {"q": q, "ageMs": age_ms(float(reading.at)), "stop": bool(reading.stop)}
    if reading.wrench is not None:
        state["wrench"] = [float(value) for value in reading.wrench]
        state["wrenchAgeMs"] = age_ms(float(reading.at if reading.wrench_at is None else reading.wrench_at))
    if reading.success is not None:
        state["success"] = bool(reading.success)
    if reading.ended:
        state["ended"] = True
    if reading.sightings:
        state["sightings"] = [
            {"part": seen.part, "pose": seen.pose, "ageMs": age_ms(seen.at)} for seen in reading.sightings
        ]
    if reading.inspection:
        state["inspection"] = reading.inspection.findings | {"ageMs": age_ms(reading.inspection.at)}
    if reading.pose is not None:
        state["pose"] = [float(value) for value in reading.pose]
    if reading.navigation:
        state["navigation"] = navigation_message(reading.navigation)
    return state


def navigation_message(navigation: Navigation) -> Message:
    proposal, remaining_m = navigation.proposal, navigation.remaining_m
    return {
        "goal": navigation.goal,
        "status": navigation.status,
        "message": navigation.message and navigation.message[:1000],
        "remainingM": float(remaining_m) if remaining_m is not None and math.isfinite(remaining_m) else None,
        "proposal": proposal and [float(value) for value in proposal],
        "proposalAgeMs": proposal and age_ms(navigation.proposal_at),
    }


def frame_message(frame: Frame) -> Message:
    if memoryview(frame.data).nbytes != 3 * frame.width * frame.height:
        raise ValueError(f"a picture from {frame.camera} does not have three bytes a pixel")
    return {"type": "frame", "ageMs": age_ms(frame.at)} | {
        key: getattr(frame, key) for key in ("camera", "width", "height", "channels", "data")
    }
