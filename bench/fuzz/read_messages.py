"""Reads each line of hex as a bridge with the given joints would, and prints its problem as JSON."""

import json
import math
import sys

from reins_bridge.messages import Malformed, Message, command_of, decode, goal_of, start_of


def require_numbers(values: object) -> None:
    """Only a list of real numbers may ever move a robot."""
    assert isinstance(values, list), values
    assert all(type(value) in (int, float) and math.isfinite(value) for value in values), values


def read(message: Message, joints: list[str]) -> None:
    if message.get("type") == "command":
        command_of(message, len(joints))
        require_numbers([message["cycle"], message["epoch"]])
        require_numbers(message["sent"])
        assert isinstance(message.get("stop"), bytes | None), message["stop"]
    elif message.get("type") == "navigate":
        goal_of(message)
        require_numbers(message["pose"])
    else:
        start_of(message, joints, is_base=False)
        require_numbers([message["rateHz"], message["leaseTtlMs"], message["maxLateMs"]])


def problem_with(line: str) -> str | None:
    try:
        read(decode(bytes.fromhex(line)), sys.argv[1:])
    except Malformed as error:
        return str(error)
    except Exception as error:
        return repr(error)
    return None


for line in sys.stdin:
    print(json.dumps(problem_with(line)), flush=True)
