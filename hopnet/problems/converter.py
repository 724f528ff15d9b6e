"""Tank and Hopfield's analogue-to-digital converter: subset sum over the powers of two."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hopnet.continuous.ramp import Ramp
from hopnet.errors import InputError
from hopnet.inputs import Floats, real_array, real_vector, whole
from hopnet.problems.base import Problem, Setup, undecided, undecided_fault
from hopnet.problems.spins import Assignment
from hopnet.problems.subset_sum import sum_network
from hopnet.units import counted

MAX_BITS = 8
GAIN = 20.0


@dataclass(frozen=True, eq=False)
class Code(Assignment):
    """`state` holds the bits, the least significant first, and `value` the number that they spell."""

    false_minimum: bool

    @property
    def acceptable(self) -> bool:
        return self.valid and not self.false_minimum

    def __str__(self) -> str:
        if self.state is None:
            return super().__str__()
        bits = "".join(f"{bit:.0f}" for bit in self.state[::-1])
        return f"the code {self.value:.0f} ({bits}), {'a false minimum' if self.false_minimum else 'the nearest one'}"


class Converter(Problem):
    """An analogue-to-digital converter: the binary code that is nearest to a signal.

    `W[i, j] = -2^(i + j)` off the diagonal, and the bias of neuron i is `2^i signal - 2^(2 i - 1)`.

    Parameters
    ----------
    signal : float
        In steps of the least significant bit, from -1 to `2^bits`.
    bits : int
        The code's width.

    Examples
    --------
    >>> import hopnet
    >>> print(hopnet.solve(hopnet.Converter(11.3)).best)
    the code 11 (1011), the nearest one
    """

    KIND = "converter"
    RUNS = 10

    def __init__(self, signal: float, bits: int = 4) -> None:
        self.bits, given = whole(bits, "bits", most=MAX_BITS), real_array(signal, "signal")
        if given.size != 1 or not -1 <= given[0] <= 2**self.bits:
            raise InputError(
                f"a {self.bits}-bit converter takes one signal from -1 to {2**self.bits}, not {signal}; scale it"
            )
        self.signal = float(given[0])
        self._powers: Floats = np.exp2(np.arange(self.bits))

    @property
    def size(self) -> int:
        return self.bits

    @property
    def notes(self) -> tuple[str, ...]:
        return (
            "Neuron 1 is the least significant bit, and cues and states list it first. The bits in brackets after a "
            "code are written as usual, with the most significant first.",
        )

    def setup(self, anneal: bool = True) -> Setup:
        # A rising gain lets the bits decide in turn, the most significant first.
        ramp = Ramp(10.0 * self.bits, gain_share=4.0 ** (1 - self.bits) / GAIN)
        return Setup(
            self,
            lambda: sum_network(self._powers, self.signal),
            gain=GAIN,
            activation="tanh",
            rest=5.0 if anneal else 15.0,
            spread=self._powers[-1] ** 2 / 4,
            ramp=ramp if anneal else None,
            circuit={"two_resistors": True},
        )

    def costs(self, outputs: Floats) -> Floats:
        misses = np.abs((outputs > 0.5) @ self._powers - self.signal)
        return np.where(undecided(outputs, 0).any(axis=1), np.inf, misses)

    def decode(self, outputs: Floats) -> Code:
        outputs = real_vector(outputs, "outputs", self.size)
        if fault := undecided_fault(outputs, 0):
            return Code(None, None, False, fault=fault)
        state = (outputs > 0.5).astype(np.float64)
        code, nearest = float(state @ self._powers), np.clip(round(self.signal), 0, 2**self.bits - 1)
        return Code(state, code, bool(abs(code - self.signal) > abs(nearest - self.signal)))

    def minima(self) -> list[int]:
        """The codes that no change of one bit improves or equals: the right one, and the false ones."""
        codes = np.arange(2**self.bits)
        neighbours = codes[:, None] ^ self._powers.astype(int)
        return np.flatnonzero(np.abs(codes - self.signal) < np.abs(neighbours - self.signal).min(axis=1)).tolist()

    def instance(self) -> dict[str, Any]:
        return {"signal": self.signal, "bits": self.bits}

    def __str__(self) -> str:
        return f"the signal {self.signal:g} in {counted(self.bits, 'bit')}"
