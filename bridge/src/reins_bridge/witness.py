"""Reports a robot bridge's evidence to `reins up`, for as long as the driver gives valid states."""

import json
import math
import os
import time
from contextlib import suppress

from reins_bridge.backend import InputError
from reins_bridge.messages import Message

PIPE_VARIABLE = "REINS_EVIDENCE_FD"
REPORT_EVERY_S = 0.1


class Witness:
    def __init__(self, url: str) -> None:
        try:
            self._pipe = int(os.environ[PIPE_VARIABLE])
            self._robot_epoch = int(os.environ.get("REINS_ROBOT_EPOCH", "0"))
            # A stalled supervisor must not stall the robot.
            os.set_blocking(self._pipe, False)
        except (ValueError, OSError) as error:
            raise InputError(
                f"{PIPE_VARIABLE} names no pipe ({error}). Unset it: only `reins up` sets it."
            ) from None
        self._url = url
        self._due_at = 0.0
        self._was_valid = False

    def see(self, hello: Message, state: Message) -> None:
        evidence = self._evidence(hello, state)
        is_valid = "problem" not in evidence
        if time.monotonic() < self._due_at and is_valid == self._was_valid:
            return
        self._due_at, self._was_valid = time.monotonic() + REPORT_EVERY_S, is_valid
        with suppress(OSError):
            os.write(self._pipe, f"{json.dumps(evidence)}\n".encode())

    def _evidence(self, hello: Message, state: Message) -> Message:
        if hello["lockstep"]:
            return {"problem": f"a robot in real time: {hello['device']} runs in lockstep"}
        q, why = state["q"], state["fault"] or state.get("notReady")
        if why or q is None or not all(map(math.isfinite, [*q, state["ageMs"]])):
            return {"problem": f"a valid state from {hello['device']}{f': {why}' if why else ''}"}
        return {
            "endpoint": self._url,
            "robot": hello["device"],
            "hardwareMode": "simulated" if hello["simulated"] else hello["commands"][0],
            "tickEpoch": hello["robotEpoch"],
            "tick": state["step"],
            "robotEpoch": self._robot_epoch,
            "position": q,
            "stateAgeMs": max(0, state["ageMs"]),
            "commandsEnabled": state["report"]["lease"] is not None,
        }


def witness_for(url: str) -> Witness | None:
    return Witness(url) if os.environ.get(PIPE_VARIABLE) else None
