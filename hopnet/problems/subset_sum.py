"""Subset sum, with the energy `(numbers.v - target)^2 / 2` on the corners."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.annealer import Columns, Dynamics
from hopnet.errors import InputError
from hopnet.inputs import Floats, real_array, real_vector
from hopnet.network import Network, check_size
from hopnet.problems.base import LATCH, Problem, Setup, undecided, undecided_fault
from hopnet.problems.spins import Assignment
from hopnet.units import counted, rounded

MAX_NUMBERS = 200
FINEST = 1 / 30
"""The gain is set to drive a number of this share of the largest to a level."""


def sum_network(numbers: Floats, target: float, latch: float = 0.0) -> Network:
    """The binary network whose energy on the corners is `((numbers.v - target)^2 - target^2) / 2`.

    A self-weight `latch` leaves that as it is.
    """
    weights = np.diag(numbers**2 + latch) - np.outer(numbers, numbers)
    return Network(weights, bias=numbers * (target - numbers / 2) - latch / 2, levels="binary")


@dataclass(frozen=True, eq=False)
class Subset(Assignment):
    """`state` marks the chosen numbers, `value` is their sum, and `miss` is that less the target."""

    miss: float | None

    def __str__(self) -> str:
        if self.state is None:
            return super().__str__()
        return super().__str__() + (
            f", which misses the target by {'+' * (self.miss > 0)}{rounded(self.miss)}" if self.miss else ", on target"
        )


class SubsetSum(Problem):
    """The choice among some numbers whose sum is nearest to a target.

    Parameters
    ----------
    numbers : array
        Each may be taken once.
    target : float
        The sum that is wanted.

    Examples
    --------
    >>> import hopnet
    >>> print(hopnet.solve(hopnet.SubsetSum([3, 5, 9], 12)).best)
    the value 12, with the state 101, on target
    """

    KIND = "subset-sum"
    RUNS = 1000

    def __init__(self, numbers: ArrayLike, target: float) -> None:
        self.numbers, wanted = real_array(numbers, "numbers"), real_array(target, "target")
        if self.numbers.ndim != 1 or not self.numbers.any() or wanted.size != 1:
            raise InputError("give a list of numbers that are not all zero, and one target")
        check_size(self.size, MAX_NUMBERS, "subset sum", "give fewer numbers")
        self.target = float(wanted.item())
        if abs(self.target) > 100 * (total := np.abs(self.numbers).sum()):
            raise InputError(f"the target {self.target:g} is far beyond all the numbers together, {total:g}; check it")

    @property
    def size(self) -> int:
        return len(self.numbers)

    @property
    def rounding(self) -> float:
        return 1e-14 * float(np.abs(self.numbers).sum())

    def setup(self, anneal: bool = True) -> Setup:
        """Whatever `anneal` says, there is no ramp: the minima have no common shape, and restarts find more."""
        unit = np.abs(self.numbers).max()
        numbers, target = self.numbers / unit, self.target / unit
        column = numbers.astype(np.float32)[:, None]
        gain = 8 / max(float(np.abs(numbers[numbers != 0]).min()), FINEST) ** 2
        latch = 4 * LATCH / gain  # so that a number decides even if it is tiny, or as good in as out
        own = column**2 + np.float32(latch)

        def field(outputs: Columns) -> Columns:
            return own * (outputs - 0.5) + column * (float(target) - column.T @ outputs)

        return Setup(
            self,
            lambda: sum_network(numbers, target, latch),
            gain=gain,
            activation="tanh",
            rest=8.0,
            spread=0.5,
            dynamics=Dynamics(field, 0.0, "tanh", float(numbers @ numbers), stride=30.0),
            circuit={"two_resistors": True},
        )

    def costs(self, outputs: Floats) -> Floats:
        misses = np.abs((outputs > 0.5) @ self.numbers - self.target)
        return np.where(undecided(outputs, 0).any(axis=1), np.inf, np.where(misses > self.rounding, misses, 0.0))

    def decode(self, outputs: Floats) -> Subset:
        outputs = real_vector(outputs, "outputs", self.size)
        if fault := undecided_fault(outputs, 0):
            return Subset(None, None, None, fault=fault)
        state = (outputs > 0.5).astype(np.float64)
        total = float(state @ self.numbers)
        return Subset(state, total, total - self.target if self.costs(state[None])[0] else 0.0)

    def instance(self) -> dict[str, Any]:
        return {"numbers": self.numbers, "target": self.target}

    def __str__(self) -> str:
        return f"{counted(self.size, 'number')} and the target {self.target:.10g}"
