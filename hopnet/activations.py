"""The neuron's transfer function `g`. Each is odd with unit slope at zero, and all but `linear` tend to -1 and 1."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from hopnet.inputs import Floats


@dataclass(frozen=True)
class Activation:
    """`g(x)`, its slope, and the integral of its inverse from 0 to `g(x)`, each as a function of `x`."""

    name: str
    value: Callable[[Floats], Floats] = field(repr=False)
    slope: Callable[[Floats], Floats] = field(repr=False)
    inverse_integral: Callable[[Floats], Floats] = field(repr=False)
    formula: str = field(repr=False)
    """`g` as an ngspice expression in `{x}`."""
    inverse: Callable[[Floats], Floats] = field(repr=False)
    """The `x` that gives a value strictly between -1 and 1."""
    bounded: bool = True

    def __reduce__(self) -> tuple[Callable[[str], "Activation"], tuple[str]]:
        return _named, (self.name,)


def _named(name: str) -> Activation:
    return ACTIVATIONS[name]


def _tanh_inverse_integral(x: Floats) -> Floats:
    # x tanh x - ln cosh x, arranged so that nothing overflows or cancels at large x.
    decay = np.exp(-2 * np.abs(x))
    return np.log(2) - np.log1p(decay) - 2 * np.abs(x) * decay / (1 + decay)


ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation("tanh", np.tanh, lambda x: 1 - np.tanh(x) ** 2, _tanh_inverse_integral, "tanh({x})", np.arctanh),
        Activation(
            "atan",
            lambda x: 2 / np.pi * np.arctan(np.pi / 2 * x),
            lambda x: np.hypot(1, np.pi / 2 * x) ** -2,
            lambda x: 4 / np.pi**2 * np.log(np.hypot(1, np.pi / 2 * x)),
            "2/pi*atan(pi/2*{x})",
            lambda v: 2 / np.pi * np.tan(np.pi / 2 * v),
        ),
        Activation(
            "linear-clip",
            lambda x: np.clip(x, -1, 1),
            lambda x: (np.abs(x) < 1).astype(np.float64),
            lambda x: np.clip(x, -1, 1) ** 2 / 2,
            "max(-1, min(1, {x}))",
            np.positive,
        ),
        Activation("linear", np.positive, np.ones_like, lambda x: x**2 / 2, "{x}", np.positive, bounded=False),
    )
}
