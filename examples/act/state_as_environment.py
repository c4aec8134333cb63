"""A processor step that the checkpoint names, so LeRobot's server must be able to import this file."""

from typing import Any

from lerobot.processor import ObservationProcessorStep
from lerobot.utils.constants import OBS_ENV_STATE, OBS_STATE


class StateAsEnvironment(ObservationProcessorStep):
    """ACT needs an image or an environment state beside the state, and the server passes on only images.

    Renaming will not do, since ACT reads both keys.
    """

    def observation(self, observation: dict[str, Any]) -> dict[str, Any]:
        return {**observation, OBS_ENV_STATE: observation[OBS_STATE]}

    def transform_features(self, features: dict[Any, Any]) -> dict[Any, Any]:
        return features
