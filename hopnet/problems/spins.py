"""What max-cut, QUBO and Ising share: the least of `s.J.s / 2 + h.s` over spins of -1 and 1."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from hopnet.continuous.annealer import Columns, Dynamics
from hopnet.continuous.ramp import Ramp, Waypoint
from hopnet.errors import InputError
from hopnet.inputs import Floats, real_array
from hopnet.network import MAX_MAGNITUDE, Network, check_size
from hopnet.problems.base import Answer, Problem, Setup

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DENSE_UP_TO = 400
SPARSE_BELOW = 0.04
"""The share of non-zero weights below which a sparse product is the quicker."""
MAX_WRITTEN = 64
STEADY_GAIN = 4.0
ANNEALING_GAIN = 3.0
CIRCUIT = {"sigmoid": "rail"}


def square(values: Any, name: str) -> "csr_array":
    """A square matrix of finite numbers, given dense or as a SciPy sparse one."""
    from scipy.sparse import csr_array, issparse

    given: Any = values if issparse(values) else real_array(values, name)
    if given.ndim != 2 or given.shape[0] != given.shape[1] or not given.shape[0]:
        raise InputError(f"{name} must be a square matrix, not {' x '.join(map(str, given.shape))}")
    check_size(given.shape[0])
    matrix = csr_array(given, copy=True)
    matrix.data = np.array(real_array(matrix.data, name))
    if np.abs(matrix.data).max(initial=0) > MAX_MAGNITUDE:
        raise InputError(f"{name}: values above {MAX_MAGNITUDE:g} overflow; scale them down")
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def off_diagonal(matrix: "csr_array") -> "csr_array":
    from scipy.sparse import diags_array

    return (matrix - diags_array(matrix.diagonal())).tocsr()


def undirected(matrix: "csr_array", name: str) -> "csr_array":
    """The symmetric matrix, with no diagonal, of one that gives each pair once, or both ways with one value."""
    links = off_diagonal(matrix)
    both = links.multiply(links.T.astype(bool)).tocsr()
    clash = abs(both - both.T) > 1e-9 * abs(both)
    if clash.nnz:
        i, j = (int(each[0]) for each in clash.nonzero())
        raise InputError(
            f"{name}: row {i + 1}, column {j + 1} is {links[i, j]:g}, but the way back is {links[j, i]:g}; "
            "give each pair one value"
        )
    return (links + links.T - (both + both.T) / 2).tocsr()


@dataclass(frozen=True, eq=False)
class Assignment(Answer):
    """A level for each variable, and the `value` that they give."""

    state: Floats
    value: float

    def __str__(self) -> str:
        marks = "-+" if self.state.min() < 0 else "01"
        written = "".join(marks[int(x > 0)] for x in self.state[:MAX_WRITTEN])
        return f"the value {self.value:.10g}, from {written}{'...' * (len(self.state) > MAX_WRITTEN)}"


class Spins(Problem):
    """A problem with one bipolar neuron for each variable. Its cost is `s.J.s / 2 + h.s + offset`."""

    OFF: ClassVar[float] = 0.0
    """How an answer writes a spin of -1."""

    def __init__(self, couplings: "csr_array", fields: Floats, offset: float = 0.0) -> None:
        self._couplings, self._fields, self._offset = couplings, fields, offset
        size = len(fields)
        dense = size <= DENSE_UP_TO or couplings.nnz > SPARSE_BELOW * size**2
        self._product: Any = couplings.toarray() if dense else couplings

    @property
    def size(self) -> int:
        return len(self._fields)

    @cached_property
    def _spectrum(self) -> tuple[float, float]:
        """The least and the greatest eigenvalue of `-J`."""
        if self.size <= DENSE_UP_TO:
            values = np.linalg.eigvalsh(-self._product)
        elif not self._couplings.nnz:
            values = np.zeros(1)
        else:
            from scipy.sparse.linalg import eigsh

            start, unit = np.random.default_rng(0).random(self.size), abs(self._couplings).max()
            values = unit * eigsh(-self._product / unit, 2, which="BE", v0=start, tol=1e-3, return_eigenvectors=False)
        return float(values.min()), float(values.max())

    def setup(self, anneal: bool = True) -> Setup:
        least, greatest = self._spectrum
        # In this unit the first mode grows at a gain of 1.
        unit = max(greatest, 0.1 * float(np.abs(self._fields).mean())) or 1.0
        weights, thresholds = (self._product / -unit).astype(np.float32), (self._fields / unit).astype(np.float32)
        biased = bool(thresholds.any())

        def field(outputs: Columns) -> Columns:
            fields = weights @ outputs
            if biased:
                fields -= thresholds[:, None]
            return fields

        def build() -> Network:
            return Network(self._couplings.toarray() / -unit + 0.0, self._fields / unit)

        dynamics = Dynamics(field, -1.0, "linear-clip", -least / unit, stride=1.0)
        steady = Setup(self, build, STEADY_GAIN, "linear-clip", 20.0, 0.1, dynamics=dynamics, circuit=CIRCUIT)
        if not anneal:
            return steady
        # At a low gain, a rising self-feedback lets the modes grow one by one. Then the gain rises, until even the
        # most weakly coupled neuron decides. Fields would send every run the same way, so they call for more dither.
        strengths = np.sqrt((self._couplings / unit).power(2).sum(axis=1) + thresholds**2)
        gain = float(np.clip(4 / strengths.min(initial=1, where=strengths > 0), 12, 300))
        share, turn = ANNEALING_GAIN / gain, 10 * math.sqrt(self.size)
        ramp = Ramp(turn + math.sqrt(gain), share, -0.6, 0.05 if biased else 0.003, (Waypoint(turn, share, 0.3),))
        return replace(steady, gain=gain, rest=2.0, ramp=ramp, dynamics=replace(dynamics, stride=5.0))

    def costs(self, outputs: Floats) -> Floats:
        spins = np.where(outputs > 0, 1.0, -1.0)
        return (spins * ((self._product @ spins.T).T / 2 + self._fields)).sum(axis=1) + self._offset

    def decode(self, outputs: Floats) -> Assignment:
        state = np.where(outputs > 0, 1.0, self.OFF)
        return Assignment(state, self.value(state))

    @abstractmethod
    def value(self, state: Floats) -> float:
        """The value of a state as an answer writes it, from the problem's own definition."""
