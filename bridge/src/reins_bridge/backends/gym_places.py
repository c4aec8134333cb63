"""Where in a step's result a value is found, such as `obs.observation[0:3]` or `info.is_success`."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reins_bridge.backend import InputError

Numbers = NDArray[np.float64]
Result = Mapping[str, Any]

_PLACE = re.compile(r"(?P<keys>[^\[\]]+)(\[(?P<start>\d+)(:(?P<stop>\d+))?\])?")


class Place:
    def __init__(self, flag: str, text: str) -> None:
        self.label = f"{flag} {text}"
        match = _PLACE.fullmatch(text)
        if not match:
            raise InputError(f"{self.label}: this is no place. Write it like obs.observation[0:3].")
        self.keys = match["keys"].split(".")
        start = int(match["start"] or 0)
        self._part = slice(start, int(match["stop"] or start + 1)) if match["start"] else None

    def find(self, result: Result) -> object:
        value: Any = result
        for key in self.keys:
            if not isinstance(value, Mapping) or key not in value:
                there = ", ".join(map(str, value)) if isinstance(value, Mapping) else ""
                raise InputError(f'{self.label}: there is no "{key}". The keys there are: {there or "none"}.')
            value = value[key]
        return value if self._part is None else np.ravel(value)[self._part]

    def numbers(self, result: Result, count: int) -> Numbers:
        values = np.ravel(np.asarray(self.find(result)))
        if values.dtype.kind not in "biuf" or values.size != count:
            found = values.size if values.dtype.kind in "biuf" else "no"
            raise InputError(
                f"{self.label}: it has {found} numbers, and needs {count}. "
                f"Name a key, or a part like [0:{count}]."
            )
        return values.astype(np.float64)

    def image(self, result: Result) -> NDArray[np.uint8]:
        image = np.asarray(self.find(result))
        if image.dtype != np.uint8 or image.ndim != 3 or image.shape[2] != 3:
            raise InputError(
                f"{self.label}: it is {image.dtype} of shape {image.shape}. "
                "Name an image of height x width x 3 bytes."
            )
        return image
