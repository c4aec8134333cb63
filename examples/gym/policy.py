"""An openpi-protocol server that reaches for FetchReach's red dot. It is told only pixels and its own tool.

One picture gives the dot's line of sight and no depth, so the tool searches along that line.
"""

import argparse
import itertools

import numpy as np
from numpy.typing import NDArray
from openpi_client import msgpack_numpy
from websockets.sync.server import ServerConnection, serve

Vector = NDArray[np.float64]

# The environment's default camera.
LOOK_AT_M = np.array([1.3, 0.75, 0.55])
DISTANCE_M = 2.5
AZIMUTH, ELEVATION, FIELD_OF_VIEW = np.radians([132, -14, 45])
FORWARD = np.array([np.cos(AZIMUTH), np.sin(AZIMUTH), np.tan(ELEVATION)]) * np.cos(ELEVATION)
RIGHT = np.array([np.sin(AZIMUTH), -np.cos(AZIMUTH), 0])
EYE_M = LOOK_AT_M - DISTANCE_M * FORWARD

START_M = np.array([1.34, 0.75, 0.53])
SEARCH_M = (0, -0.08, -0.16, -0.04, 0.08, 0.16, 0.22)
ACTIONS_PER_CHUNK = 5
# The arm makes about this much of the 5 cm that an action of 1 asks for.
TRAVEL_M = 0.035


def line_of_sight(image: NDArray[np.uint8]) -> Vector | None:
    red, green, blue = np.moveaxis(image.astype(int), 2, 0)
    rows, columns = np.nonzero(red > 2 * np.maximum(green, blue) + 40)
    if rows.size == 0:
        return None
    height, width = red.shape
    focal = height / 2 / np.tan(FIELD_OF_VIEW / 2)
    across, down = columns.mean() + 0.5 - width / 2, rows.mean() + 0.5 - height / 2
    line = focal * FORWARD + across * RIGHT + down * np.cross(FORWARD, RIGHT)
    return line / np.linalg.norm(line)


class Reacher:
    """Lasts one episode."""

    def __init__(self) -> None:
        self.line: Vector | None = None
        self.depths_m = itertools.cycle(SEARCH_M)

    def act(self, image: NDArray[np.uint8], tool_m: Vector) -> NDArray[np.float32]:
        # The gripper hides the dot as it comes near, so the first sight of it is kept.
        if self.line is None:
            self.line = line_of_sight(image)
        actions = np.zeros((ACTIONS_PER_CHUNK, 4), np.float32)
        if self.line is None:
            return actions
        target_m = EYE_M + self.line * (self.line @ (START_M - EYE_M) + next(self.depths_m))
        actions[:, :3] = np.clip((target_m - tool_m) / (ACTIONS_PER_CHUNK * TRAVEL_M), -1, 1)
        return actions


def answer(client: ServerConnection) -> None:
    # With this key in the greeting, each request says which episode it is of.
    client.send(msgpack_numpy.packb({"reins": {"checkpoint": "red-dot"}}))
    episode, reacher = None, Reacher()
    for message in client:
        request = msgpack_numpy.unpackb(message)
        if request["reins"]["episode"] != episode:
            episode, reacher = request["reins"]["episode"], Reacher()
        client.send(msgpack_numpy.packb({"actions": reacher.act(request["image"], request["state"])}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    with serve(answer, "127.0.0.1", parser.parse_args().port, compression=None, max_size=None) as server:
        print(f"listening on ws://127.0.0.1:{server.socket.getsockname()[1]}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
