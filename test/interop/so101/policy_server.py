"""An openpi server that unfolds an SO-101 and then waves it, in LeRobot's units. It needs a picture."""

import argparse

import numpy as np
from openpi_client import msgpack_numpy
from websockets.sync.server import serve

RAISED = np.array([0, -30, 15, 45, 0, 40])
WAVE_DEG, TOP_DEG_PER_S, RATE_HZ = 20, 40, 30


def chunk(state):
    q, actions = np.array(state, dtype=float), []
    for _ in range(50):
        # The base and the wrist's roll chase a point that runs ahead of them on a circle.
        phase = np.arctan2(q[4], q[0]) + 0.6
        goal = RAISED + WAVE_DEG * np.array([np.cos(phase), 0, 0, 0, np.sin(phase), 0])
        velocity = 2 * (goal - q)
        q = q + velocity * min(1, TOP_DEG_PER_S / np.abs(velocity).max()) / RATE_HZ
        actions.append(q)
    return np.array(actions, dtype=np.float32)


def converse(connection):
    connection.send(msgpack_numpy.packb({"reins": {"checkpoint": "wave-1"}}))
    for message in connection:
        observation = msgpack_numpy.unpackb(message)
        assert observation["front"][0, 0, 0] == 250
        connection.send(msgpack_numpy.packb({"actions": chunk(observation["state"])}))


parser = argparse.ArgumentParser()
parser.add_argument("--host")
parser.add_argument("--port", type=int)
flags = parser.parse_args()
with serve(converse, flags.host, flags.port, compression=None, max_size=None) as server:
    server.serve_forever()
