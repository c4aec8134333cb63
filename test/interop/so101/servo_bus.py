"""Feetech STS3215 servos on a pseudo-terminal: servo_bus.py CALIBRATION.json

It prints its port, then a JSON line for each write to a register. Each JSON line on stdin is an order,
which it answers with its state: {"power": false}, {"silent": true}, {"turn": {"wrist_roll": 4090}},
{"misread": {"wrist_roll": 4096}} (added to what it reports), {"calibrate": FILE}, {"stall": 0.2} (seconds,
after the answer) or {}. Positions are in ticks.
"""

import json
import math
import os
import select
import sys
import time
import tty

PING, READ, WRITE, SYNC_READ, SYNC_WRITE = 1, 2, 3, 0x82, 0x83
MODEL, MIN_LIMIT, MAX_LIMIT, HOMING, TORQUE, GOAL, SPEED_GOAL, PRESENT = 3, 9, 11, 31, 40, 42, 46, 56
NAMES = {MIN_LIMIT: "limit", MAX_LIMIT: "limit", HOMING: "homing", TORQUE: "torque", GOAL: "goal"}
NAMES[SPEED_GOAL] = "speed"
LAG_S, TOP_TICKS_PER_S, FALL_TICKS_PER_S = 0.04, 3000, 1500
# Where gravity takes a limp joint, as a share of its range: the folded arm, whose elbow leans on its stop.
FALLS_TO = {"shoulder_lift": 0.005, "elbow_flex": 1.003, "wrist_flex": 0.77}


def say(**fields):
    print(json.dumps({"t": time.time() * 1000, **fields}), flush=True)


class Servo:
    def __init__(self, name, calibration):
        self.name = name
        self.misread = 0
        self.memory = bytearray(256)
        self.memory[0:2] = [3, 10]
        self.put(MODEL, 777)
        self.calibrate(calibration)
        low, high = self.get(MIN_LIMIT), self.get(MAX_LIMIT)
        self.position = low + FALLS_TO.get(name, 0.5) * (high - low)
        self.rest = self.position if name in FALLS_TO else None
        # What an earlier program left behind.
        self.put(GOAL, low + (high - low) // 3)

    def get(self, address):
        value = int.from_bytes(self.memory[address : address + 2], "little")
        return -(value & 0x7FFF) if value & 0x8000 else value

    def put(self, address, value):
        self.memory[address : address + 2] = value.to_bytes(2, "little")

    def calibrate(self, calibration):
        offset = calibration["homing_offset"]
        self.put(HOMING, abs(offset) | (0x800 if offset < 0 else 0))
        self.put(MIN_LIMIT, calibration["range_min"])
        self.put(MAX_LIMIT, calibration["range_max"])

    def advance(self, seconds):
        if self.memory[TORQUE]:
            gap = min(max(self.get(GOAL), self.get(MIN_LIMIT)), self.get(MAX_LIMIT)) - self.position
            step, most = gap * -math.expm1(-seconds / LAG_S), TOP_TICKS_PER_S * seconds
        else:
            step, most = (0 if self.rest is None else self.rest - self.position), FALL_TICKS_PER_S * seconds
        self.position += max(-most, min(most, step))
        self.put(PRESENT, round(self.position) % 4096 + self.misread)

    def write(self, address, data):
        self.memory[address : address + len(data)] = data
        # The firmware turns torque on when it is given a goal.
        if address == GOAL:
            self.memory[TORQUE] = 1
        value = self.get(address) if len(data) == 2 else data[0]
        say(motor=self.name, register=NAMES.get(address, "setting"), value=value, at=self.get(PRESENT))


class Bus:
    def __init__(self, calibration):
        self.servos = {each["id"]: Servo(name, each) for name, each in calibration.items()}
        self.powered, self.silent = True, False
        self.heard = bytearray()

    def status(self, servo_id, address=0, length=0):
        if servo_id not in self.servos:
            return b""
        body = bytes([servo_id, length + 2, 0]) + self.servos[servo_id].memory[address : address + length]
        return b"\xff\xff" + body + bytes([~sum(body) & 0xFF])

    def obey(self, servo_id, instruction, values):
        if instruction == SYNC_READ:
            return b"".join(self.status(each, *values[:2]) for each in values[2:])
        if instruction == SYNC_WRITE:
            for at in range(2, len(values), values[1] + 1):
                self.servos[values[at]].write(values[0], values[at + 1 : at + 1 + values[1]])
        if instruction == WRITE and servo_id in self.servos:
            self.servos[servo_id].write(values[0], values[1:])
        return self.status(servo_id, *(values if instruction == READ else []))

    def hear(self, data):
        self.heard += data
        replies = b""
        while len(self.heard) >= 4 and len(self.heard) >= (size := self.heard[3] + 4):
            packet, self.heard = self.heard[:size], self.heard[size:]
            sound = packet[:2] == b"\xff\xff" and sum(packet[2:]) & 0xFF == 0xFF
            if sound and self.powered and not self.silent:
                replies += self.obey(packet[2], packet[4], packet[5:-1])
        return replies

    def order(self, order):
        self.powered, self.silent = order.get("power", self.powered), order.get("silent", self.silent)
        for servo in self.servos.values():
            servo.memory[TORQUE] &= self.powered
            servo.position = order.get("turn", {}).get(servo.name, servo.position)
            servo.misread = order.get("misread", {}).get(servo.name, servo.misread)
            if "calibrate" in order:
                servo.calibrate(load(order["calibrate"])[servo.name])
        servos = self.servos.values()
        say(state={each.name: {"at": each.position, "torque": each.memory[TORQUE]} for each in servos})
        time.sleep(order.get("stall", 0))


def load(file):
    with open(file) as text:
        return json.load(text)


def main():
    bus = Bus(load(sys.argv[1]))
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    say(port=os.ttyname(theirs))
    then = time.monotonic()
    while True:
        ready, _, _ = select.select([ours, 0], [], [])
        now = time.monotonic()
        for servo in bus.servos.values():
            servo.advance(now - then)
        then = now
        if ours in ready:
            os.write(ours, bus.hear(os.read(ours, 4096)))
        if 0 in ready:
            orders = os.read(0, 4096)
            if not orders:
                return
            for line in orders.splitlines():
                bus.order(json.loads(line))


main()
