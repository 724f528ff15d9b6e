"""What a unit of a layer does with its field."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hopnet.activations import ACTIVATIONS
from hopnet.inputs import Floats, choice, positive


@dataclass(frozen=True)
class _Function:
    """`slope` takes the output, as textbooks write it. Without one, errors pass back unchanged."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats] | None
    low: float = -1.0
    steepest: float = 1.0


def _logistic(fields: Floats) -> Floats:
    """Through tanh, which cannot overflow; and in place, which is quicker on a large batch."""
    outputs = np.tanh(0.5 * fields)
    outputs *= 0.5
    outputs += 0.5
    return outputs


_FUNCTIONS = {
    "logistic": _Function(_logistic, lambda y: y - y * y, low=0.0, steepest=0.25),
    "tanh": _Function(ACTIVATIONS["tanh"].value, lambda y: 1 - y * y),
    "atan": _Function(ACTIVATIONS["atan"].value, lambda y: np.cos(np.pi / 2 * y) ** 2),
    "linear-clip": _Function(ACTIVATIONS["linear-clip"].value, lambda y: (np.abs(y) < 1).astype(y.dtype)),
    "linear": _Function(lambda h: h, None),
    "step": _Function(lambda h: (h > 0).astype(h.dtype), None, low=0.0),
    "sign": _Function(lambda h: 2 * (h > 0).astype(h.dtype) - 1, None),
}
HARD = ("step", "sign")
SMOOTH = tuple(name for name in _FUNCTIONS if name not in HARD)


@dataclass(frozen=True)
class Transfer:
    """`g(h / temperature)`. The step and the sign go low on a zero field."""

    name: str
    temperature: float = 1.0

    @classmethod
    def checked(cls, name: str, temperature: float) -> "Transfer":
        """From a user's settings, or from a file's."""
        return cls(choice(name, "activation", _FUNCTIONS), positive(temperature, "temperature"))

    @property
    def low(self) -> float:
        """The output that stands for off. On is 1."""
        return _FUNCTIONS[self.name].low

    @property
    def steepest(self) -> float:
        return _FUNCTIONS[self.name].steepest / self.temperature

    def reaches(self, values: Floats) -> bool:
        """Whether all of `values` lie within its range."""
        return self.name == "linear" or bool(self.low <= values.min() and values.max() <= 1)

    def __call__(self, fields: Floats) -> Floats:
        return _FUNCTIONS[self.name].value(fields if self.temperature == 1 else fields / self.temperature)

    def deltas(self, errors: Floats, outputs: Floats) -> Floats:
        """The errors of the outputs, times the slope there."""
        slope = _FUNCTIONS[self.name].slope
        deltas = errors if slope is None else errors * slope(outputs)
        return deltas if self.temperature == 1 else deltas / self.temperature
