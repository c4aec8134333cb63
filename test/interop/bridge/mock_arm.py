"""The `follow` cell's arm. It prints each write, with any limit that it broke, and takes orders on stdin."""

import argparse
import json
import math
import random
import sys
import threading
import time
from contextlib import nullcontext

from reins_bridge.backend import Backend, Description, Frame, Identity, Joint, Reading

NAMES = ["waist", "shoulder", "elbow", "wrist_roll", "wrist_pitch", "flange_roll"]
HOME = [0, -0.2, -0.1, 0, 1, 0]
LIMITS = {"velocity": 2, "acceleration": 10, "jerk": 500}


def say(**line):
    sys.stdout.write(json.dumps({"atMs": time.time() * 1000, **line}) + "\n")
    sys.stdout.flush()


class Hardware(Backend):
    @classmethod
    def from_args(cls, argv):
        parser = argparse.ArgumentParser()
        parser.add_argument("--rate", type=float, default=50)
        parser.add_argument("--read-ms", type=float, nargs=2)
        parser.add_argument("--one-bus", action="store_true")
        parser.add_argument("--camera", action="store_true")
        return cls(parser.parse_args(argv))

    def __init__(self, flags):
        self.flags = flags
        self.recent = [HOME] * 3
        self.order = ""
        self.last = None
        self.bus = threading.Lock() if flags.one_bus else nullcontext()
        self.random = random.Random(1)
        threading.Thread(target=self.take_orders, daemon=True).start()

    def take_orders(self):
        for line in sys.stdin:
            self.order = line.strip()
            say(order=self.order)

    def misbehave(self, call):
        if self.order == f"throw {call}":
            raise OSError("the cable is out")
        while self.order == f"hang {call}":
            time.sleep(0.05)

    def connect(self):
        say(call="connect")
        joints = [Joint(name, "rad") for name in NAMES]
        cameras = ["front"] if self.flags.camera else []
        return Description("mock arm on bus 3", Identity("arm-7", "c1", "mock 1.0"), joints, cameras)

    def read(self):
        self.misbehave("read")
        if self.flags.read_ms:
            with self.bus:
                time.sleep(self.random.uniform(*self.flags.read_ms) / 1000)
        q = list(self.recent[-1])
        if self.order == "zeros":
            q = [0] * len(q)
        if self.order == "wrapped":
            q[0] -= 2 * math.pi
        if self.order == "frozen stamp":
            return self.last
        if self.order == "frozen values":
            q = self.last.q.values()
        self.last = Reading(dict(zip(NAMES, q, strict=True)), time.monotonic(), stop=self.order == "stop")
        return self.last

    def write(self, position):
        self.misbehave("write")
        with self.bus:
            rows = [*self.recent, [position[name] for name in NAMES]]
            self.recent = rows[1:]
            say(q=rows[-1], broke=list(self.broken_by(rows)))

    def broken_by(self, rows):
        for name, limit in LIMITS.items():
            pairs = zip(rows, rows[1:], strict=False)
            rows = [[(b - a) * self.flags.rate for a, b in zip(*pair, strict=True)] for pair in pairs]
            if max(map(abs, rows[-1])) > limit * (1 + 1e-6):
                yield name

    def frames(self):
        self.misbehave("frames")
        time.sleep(1 / 30)
        return [Frame("front", self.random.randbytes(640 * 3) * 480, 640, 480, "rgb", time.monotonic())]

    def close(self):
        say(call="close")


class Simulated(Hardware):
    simulated = True
