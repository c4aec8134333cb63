"""Times the way from a read's return to the write: through the bridge, or, run as a script, a bare echo."""

import json
import os
import sys
import time
from threading import Thread

import msgpack
from reins_bridge import peer
from reins_bridge.backend import Backend, Description, Frame, Identity, Joint, Reading
from reins_bridge.frames import POLL_S
from reins_bridge.messages import frame_message
from reins_bridge.pace import sleep_until
from websockets.sync.server import ServerConnection, serve

SETUP = json.loads(os.environ["SETUP"])
PIXELS = os.urandom(640 * 480 * 3)
FRAME_S = 1 / 30


class TimedArm(Backend):
    simulated = True

    def __init__(self) -> None:
        self.q: dict[str, float] = SETUP["home"]
        self.took_ms: list[float] = []
        self.messages: dict[str, str] = {}
        self.read_at = 0.0
        self.frame_at = time.monotonic()
        self.codec = (peer.encode, peer.decode)
        peer.encode, peer.decode = self.keep_state, self.keep_command

    def keep_state(self, message: dict[str, object]) -> bytes:
        data = self.codec[0](message)
        self.messages["state"] = data.hex()
        return data

    def keep_command(self, data: bytes) -> dict[str, object]:
        """The echo sends the messages with which the warm-up ended."""
        self.messages["command"] = data.hex()
        if len(self.took_ms) >= SETUP["warmUp"] - 1:
            peer.encode, peer.decode = self.codec
        return self.codec[1](data)

    def connect(self) -> Description:
        joints = [Joint(name, "rad") for name in self.q]
        return Description("timed arm", Identity("timed", "none", "bench"), joints, SETUP["cameras"])

    def read(self) -> Reading:
        reading = Reading(self.q, time.monotonic())
        self.read_at = time.perf_counter()
        return reading

    def write(self, position: dict[str, float]) -> None:
        self.took_ms.append((time.perf_counter() - self.read_at) * 1000)
        self.q = position
        if len(self.took_ms) == SETUP["warmUp"] + SETUP["count"]:
            print(json.dumps({"tookMs": self.took_ms[SETUP["warmUp"] :], **self.messages}), flush=True)

    def frames(self) -> list[Frame]:
        now = time.monotonic()
        if now < self.frame_at:
            return []
        self.frame_at = max(self.frame_at + FRAME_S, now)
        data = os.urandom(3 * 640) * 240 + PIXELS[len(PIXELS) // 2 :]
        return [Frame(camera, data, 640, 480, "rgb", now) for camera in SETUP["cameras"]]


def echo(connection: ServerConnection) -> None:
    arm = TimedArm()
    while connection.request.path == "/frames":
        for frame in arm.frames():
            connection.send(msgpack.packb(frame_message(frame)))
        time.sleep(POLL_S)
    state = msgpack.unpackb(bytes.fromhex(SETUP["state"]))
    began_at = time.monotonic()
    for step in range(SETUP["warmUp"] + SETUP["count"]):
        sleep_until(began_at + step / SETUP["rateHz"])
        arm.read()
        connection.send(msgpack.packb(state))
        msgpack.unpackb(connection.recv())
        arm.write(arm.q)


if __name__ == "__main__":
    server = serve(echo, "127.0.0.1", 0, compression=None)
    print(f"listening on ws://127.0.0.1:{server.socket.getsockname()[1]}", flush=True)
    Thread(target=server.serve_forever, daemon=True).start()
    sys.stdin.read()
