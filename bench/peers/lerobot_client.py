"""Times LeRobot's RobotClient from a chunk's bytes to its merged queue, and prints the median as JSON."""

import contextlib
import json
import pickle
import statistics
import tempfile
import time
from types import SimpleNamespace
from unittest import mock

import torch

# Importing these makes a logs/ folder in the working directory.
with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
    from lerobot.async_inference import configs, policy_server, robot_client

ACTIONS, JOINTS = 50, 6
# The client asks again when half of its queue is left, so half of each chunk is averaged.
ADVANCE = ACTIONS // 2
WARM_UP, TIMED = 200, 500


def make_client() -> robot_client.RobotClient:
    """A client with its default settings. Merging touches neither the robot nor the network."""
    config = configs.RobotClientConfig(
        policy_type="act", pretrained_name_or_path="unused", robot=None, actions_per_chunk=ACTIONS
    )
    robot = SimpleNamespace(connect=lambda: None, observation_features={})
    with mock.patch.object(robot_client, "make_robot_from_config", return_value=robot):
        return robot_client.RobotClient(config)


def merge_ms(client: robot_client.RobotClient, data: bytes) -> float:
    start = time.perf_counter()
    client._aggregate_action_queues(pickle.loads(data), client.config.aggregate_fn)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    torch.set_num_threads(1)
    server = policy_server.PolicyServer(configs.PolicyServerConfig())
    client = make_client()
    times_ms = []
    for chunk in range(WARM_UP + TIMED):
        rows = list(torch.randn(ACTIONS, JOINTS))
        data = pickle.dumps(server._time_action_chunk(time.time(), rows, chunk * ADVANCE))
        times_ms.append(merge_ms(client, data))
        assert client.action_queue.qsize() == ACTIONS
        for _ in range(ADVANCE):
            client.latest_action = client.action_queue.get_nowait().get_timestep()
    print(json.dumps({"medianMs": statistics.median(times_ms[WARM_UP:])}))


if __name__ == "__main__":
    main()
