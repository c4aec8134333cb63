"""Runs LeRobot's and openpi's clients for bench/race. A line of input starts one, or stops it."""

import contextlib
import gc
import json
import logging
import multiprocessing
import pickle
import socket
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.process import BaseProcess
from multiprocessing.queues import SimpleQueue
from types import SimpleNamespace
from unittest import mock

import grpc
import numpy as np
import torch
from lerobot.async_inference import configs, policy_server, robot_client
from lerobot.transport import services_pb2, services_pb2_grpc
from openpi_client.action_chunk_broker import ActionChunkBroker
from openpi_client.websocket_client_policy import WebsocketClientPolicy
from websockets.exceptions import ConnectionClosed

HOST = "127.0.0.1"
JOINTS = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"]
FORKS = multiprocessing.get_context("fork")


class Plant:
    """The line to a lane's robot, in radians."""

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection((HOST, port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.replies = self.socket.makefile()

    def read(self) -> np.ndarray:
        self.socket.sendall(b"null\n")
        return np.array(json.loads(self.replies.readline()), dtype=np.float32)

    def write(self, position: np.ndarray) -> None:
        self.socket.sendall(f"{json.dumps(position.tolist())}\n".encode())


class LerobotPlant(Plant):
    """In degrees, like LeRobot's SO-101: its server drops an observation within 1 of the last."""

    action_features = observation_features = {f"{joint}.pos": float for joint in JOINTS}

    def connect(self) -> None:
        pass

    def disconnect(self) -> None:
        pass

    def get_observation(self) -> dict[str, float]:
        return dict(zip(self.observation_features, np.degrees(self.read()).tolist(), strict=True))

    def send_action(self, action: dict[str, float]) -> dict[str, float]:
        self.write(np.radians(list(action.values())))
        return action


class Relay:
    """Stands where LeRobot's server has its model, and asks the lane's policy."""

    config = SimpleNamespace(image_features={})

    def __init__(self, url: str) -> None:
        self.url = url
        self.policy = WebsocketClientPolicy(url)

    def predict_action_chunk(self, observation: dict[str, torch.Tensor]) -> torch.Tensor:
        try:
            reply = self.policy.infer({"state": np.radians(observation["observation.state"][0].numpy())})
        except ConnectionClosed:
            self.policy = WebsocketClientPolicy(self.url)
            raise
        return torch.from_numpy(np.degrees(reply["actions"]))


class Server(policy_server.PolicyServer):
    """LeRobot's server as it is, but for what it loads."""

    def __init__(self, policy_url: str) -> None:
        super().__init__(configs.PolicyServerConfig())
        self.policy_url = policy_url
        self.preprocessor = self.postprocessor = lambda value: value

    def SendPolicyInstructions(self, request: services_pb2.PolicySetup, _: object) -> services_pb2.Empty:
        self.policy = Relay(self.policy_url)
        setup = pickle.loads(request.data)
        self.lerobot_features, self.actions_per_chunk = setup.lerobot_features, setup.actions_per_chunk
        return services_pb2.Empty()


def serve(policy_url: str, ports: SimpleQueue[int]) -> None:
    server = grpc.server(ThreadPoolExecutor(max_workers=4))
    services_pb2_grpc.add_AsyncInferenceServicer_to_server(Server(policy_url), server)
    port = server.add_insecure_port(f"{HOST}:0")
    server.start()
    ports.put(port)
    server.wait_for_termination()


def lerobot(order: SimpleNamespace, server_port: int) -> None:
    """Runs the client's two threads, as its own command does."""
    config = configs.RobotClientConfig(
        policy_type="act",
        pretrained_name_or_path="unused",
        robot=None,
        actions_per_chunk=order.actions,
        fps=order.fps,
        server_address=f"{HOST}:{server_port}",
        aggregate_fn_name=order.aggregate,
        chunk_size_threshold=order.threshold,
    )
    with mock.patch.object(robot_client, "make_robot_from_config", return_value=LerobotPlant(order.port)):
        client = robot_client.RobotClient(config)
    if client.start():
        threading.Thread(target=client.receive_actions, daemon=True).start()
        client.control_loop(task="")


def openpi(order: SimpleNamespace) -> None:
    """Observes, infers and acts once a period, and reconnects after a lost chunk."""
    plant, due_s = Plant(order.port), 0.0
    while True:
        with contextlib.suppress(ConnectionClosed):
            broker = ActionChunkBroker(WebsocketClientPolicy(order.policy_url), action_horizon=order.actions)
            while True:
                action = broker.infer({"state": plant.read()})["actions"]
                plant.write(action)
                due_s = max(due_s, time.perf_counter() - 0.5 / order.fps) + 1 / order.fps
                time.sleep(max(0, due_s - time.perf_counter()))


def fork(target: Callable[..., None], *args: object) -> BaseProcess:
    """Each client and server has a process of its own, as in use. A fork spares it the import of torch."""
    process = FORKS.Process(target=target, args=args, daemon=True)
    process.start()
    return process


def start(order: SimpleNamespace) -> list[BaseProcess]:
    if order.peer == "openpi":
        return [fork(openpi, order)]
    ports = FORKS.SimpleQueue()
    server = fork(serve, order.policy_url, ports)
    return [fork(lerobot, order, ports.get()), server]


def main() -> None:
    torch.set_num_threads(1)
    # Writing logs and sweeping torch's objects for garbage would only slow the peers.
    logging.disable(logging.INFO)
    gc.freeze()
    running: dict[int, list[BaseProcess]] = {}
    print("ready", flush=True)
    for line in sys.stdin:
        order = SimpleNamespace(**json.loads(line))
        if order.peer:
            running[order.port] = start(order)
        else:
            for process in running.pop(order.port):
                process.kill()


if __name__ == "__main__":
    main()
