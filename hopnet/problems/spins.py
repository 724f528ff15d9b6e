"""What max-cut, QUBO and Ising share: the least of `s.J.s / 2 + h.s` over spins of -1 and 1."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from hopnet.continuous.annealer import Columns, Dynamics
from hopnet.continuous.noisy_annealer import SparseDynamics
from hopnet.continuous.ramp import Ramp, Waypoint
from hopnet.errors import InputError
from hopnet.inputs import Floats, real_array, real_vector
from hopnet.network import MAX_MAGNITUDE, Network, check_size
from hopnet.problems.base import LATCH, Answer, Problem, Setup, undecided, undecided_fault
from hopnet.problems.large_entries import Energy, on_one_scale, usual_size
from hopnet.units import rounded

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DENSE_UP_TO = 400
SPARSE_BELOW = 0.04
"""The share of non-zero weights below which a sparse product is the quicker."""
QUIET_UP_TO = 64
NOISY_BELOW = 0.25
"""Noise is the default beyond `QUIET_UP_TO` spins, if the share of non-zero weights is below this."""
NOISY_WORK = 1e9
"""The weights times the time constants, beyond which a noisy ramp is cut short."""
MAX_WRITTEN = 64
STEADY_GAIN = 4.0
ANNEALING_GAIN = 3.0
WIDEST_RANGE = 100
"""The ratio of the largest coupling to a neuron's usual field beyond which annealing is no longer reliable."""
PRECISION = 1e13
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
    if not (links - links.T).count_nonzero():
        return links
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
    """A level for each variable, and the `value` that they give. An invalid state has only a `fault`."""

    state: Floats | None
    value: float | None

    def __str__(self) -> str:
        if self.state is None or self.value is None:
            return f"no valid answer ({self.fault})"
        marks = "-+" if self.state.min() < 0 else "01"
        written = "".join(marks[int(x > 0)] for x in self.state[:MAX_WRITTEN])
        return f"the value {rounded(self.value)}, with the state {written}{'...' * (len(self.state) > MAX_WRITTEN)}"


class Spins(Problem):
    """A problem with one bipolar neuron for each variable, whose cost is `s.J.s / 2 + h.s` and a constant.

    `singles` are the parts of the fields that the user wrote as entries of their own, if not the whole of them.
    """

    OFF: ClassVar[float] = 0.0
    """How an answer writes a spin of -1."""
    maximise = False
    """Whether the cost is the negative of the value."""

    def __init__(self, couplings: "csr_array", fields: Floats, singles: Floats | None = None) -> None:
        self._given, self._singles = Energy(couplings, fields), fields if singles is None else singles

    @cached_property
    def _usual(self) -> float:
        return usual_size(self._given.couplings.data, self._singles)

    @property
    def rounding(self) -> float:
        return 1e-12 * self._usual * self.size

    @property
    def size(self) -> int:
        return len(self._given.fields)

    @cached_property
    def _energy(self) -> Energy:
        return on_one_scale(self._given, self._usual)

    @property
    def usual_runs(self) -> int:
        """Penalties make the runs less sure. Where runs are cheap, more of them make up for that."""
        return self.RUNS * (5 if self._energy.detail < np.inf and self.size <= 100 else 1)

    @property
    def notes(self) -> tuple[str, ...]:
        notes, strengths = [], self._energy.strengths
        if self._energy is not self._given:
            notes.append(
                "Some entries are large enough to act as constraints, so the network got smaller ones that have the "
                "same best answers. Values come from the entries as given."
            )
        weak = np.quantile(strengths[strengths > 0], 0.25) if strengths.any() else np.inf
        if np.abs(self._energy.couplings.data).max(initial=0) > WIDEST_RANGE * min(weak, self._energy.detail) or (
            self._given.largest > PRECISION * self._usual
        ):
            notes.append(
                "The entries span too wide a range for the network to feel the small ones, so the answer may be far "
                "from the best in them. Use the smallest penalties that enforce the constraints."
            )
        return tuple(notes)

    def _for_products(self, matrix: "csr_array") -> Any:
        """The matrix in the form that multiplies faster."""
        return matrix.toarray() if self.size <= DENSE_UP_TO or matrix.nnz > SPARSE_BELOW * self.size**2 else matrix

    @cached_property
    def _spectrum(self) -> tuple[float, float]:
        """The least and the greatest eigenvalue of `-J`."""
        couplings = self._energy.couplings
        if self.size <= DENSE_UP_TO:
            values = np.linalg.eigvalsh(-couplings.toarray())
        elif not couplings.nnz:
            values = np.zeros(1)
        else:
            from scipy.sparse.linalg import eigsh

            start, scaled = np.random.default_rng(0).random(self.size), couplings / -abs(couplings).max()
            values = eigsh(self._for_products(scaled), 2, which="BE", v0=start, tol=1e-3, return_eigenvectors=False)
            values *= abs(couplings).max()
        return float(values.min()), float(values.max())

    def _inputs_can_cancel(self) -> bool:
        """False if each neuron has an odd number of inputs, all of one size."""
        couplings, fields, *_ = self._energy
        sizes = np.abs(np.append(couplings.data, fields[fields != 0]))
        return not ((np.diff(couplings.indptr) + (fields != 0)) % 2).all() or bool(np.ptp(sizes))

    def setup(self, anneal: bool = True) -> Setup:
        from scipy.sparse import eye_array

        (couplings, fields, detail, rugged), (least, greatest) = self._energy, self._spectrum
        # In this unit the first mode grows at a gain of 1.
        unit = max(greatest, 0.1 * float(np.abs(fields).mean())) or 1.0
        # The final gain makes even the most weakly coupled neuron decide.
        strengths = self._energy.strengths / unit
        sharp = float(np.clip(4 / strengths.min(initial=1, where=strengths > 0), 12, 300))
        fields = np.where(strengths > 0, fields, unit)  # a variable that no entry names is held off
        gain = sharp if anneal else STEADY_GAIN
        # A self-weight adds the same energy to every corner. It settles a neuron that is as good on as off.
        latch = (2 if anneal else 1) * LATCH / gain if self._inputs_can_cancel() else 0.0
        matrix = (couplings / -unit + latch * eye_array(self.size)).tocsr()
        weights, thresholds = self._for_products(matrix).astype(np.float32), (fields / unit).astype(np.float32)
        biased = bool(thresholds.any())

        def field(outputs: Columns) -> Columns:
            fields = weights @ outputs
            if biased:
                fields -= thresholds[:, None]
            return fields

        def build() -> Network:
            return Network(matrix.toarray() + 0.0, fields / unit)

        dynamics = Dynamics(field, -1.0, "linear-clip", -least / unit, stride=1.0)
        steady = Setup(self, build, gain, "linear-clip", 20.0, 0.1, dynamics=dynamics, circuit=CIRCUIT)
        if not anneal:
            # A start near the middle lets the strongest modes win, and one far from it makes the runs differ.
            return replace(steady, rest=24.0, spread_shares=(1, 1e-2, 0.1, 1e-3, 1e-5)) if latch else steady
        # At a low gain, a rising self-feedback lets the modes grow one by one. Then the gain rises. Fields would send
        # every run the same way, and so would a small problem's few modes, so both call for more dither. What is left
        # of it at the turn tips the neurons whose inputs cancel.
        share, turn = ANNEALING_GAIN / gain, 10 * math.sqrt(self.size)
        small = min(1, (16 / self.size) ** 3)
        dithers = np.maximum([0.05 if self._energy.fields.any() else 0.003, 0.003], [0.12 * small, 0.03 * small])
        if detail < np.inf and not rugged:
            # The states that meet a penalty differ by little, which takes calm and time to feel.
            dithers, turn = dithers * min(1, 2 * detail / unit), 3 * turn
        via = (Waypoint(turn, share, 0.3 - latch, float(dithers[1])),)
        ramp = Ramp(turn + math.sqrt(gain), share, -0.6 - latch, float(dithers[0]), via)
        return replace(steady, rest=3.0, ramp=ramp, dynamics=replace(dynamics, stride=5.0))

    def noise_helps(self, effort: float = 1.0) -> bool:
        """Without noise, more `effort` only brings all runs to one answer. Dense networks do well without it."""
        if self.size <= QUIET_UP_TO:
            return effort > 1 and self._energy.detail == np.inf
        return effort > 1 or self._energy.couplings.nnz < NOISY_BELOW * self.size**2

    def noisy_setup(self) -> Setup:
        from scipy.sparse import eye_array

        couplings, fields, *_ = self._energy
        strengths = self._energy.strengths
        # In this unit the couplings give a usual neuron a field of about 1.
        unit = math.sqrt(couplings.power(2).sum() / (np.count_nonzero(np.diff(couplings.indptr)) or 1))
        unit = unit or float(strengths.max()) or 1.0
        gain = float(np.clip(4 * unit / strengths.min(initial=unit, where=strengths > 0), 50, 300))
        thresholds, latch = np.where(strengths > 0, fields / unit, 1.0), 2 * LATCH / gain
        weights = (couplings / -unit).tocsr()

        def build() -> Network:
            return Network((weights + latch * eye_array(self.size)).toarray() + 0.0, thresholds)

        # A negative self-feedback keeps the neurons that their inputs hardly hold moving, while the noise falls.
        # With few neighbours, order spreads slowly and a step is cheap, so the ramp is longer.
        links, share = max(weights.nnz, self.size), 9 / gain
        turn = min(150 * math.sqrt(self.size) * max(1, 10 * self.size / links), 9000, max(NOISY_WORK / links, 500))
        # On a lattice of equal weights a field is zero or at least two of them, so it freezes in louder noise.
        sizes = np.abs(weights.data)
        lattice = sizes.size and not (fields.any() or np.ptp(sizes) or (np.diff(weights.indptr) % 2).any())
        last = float(np.clip(0.66 * sizes[0], 0.2, 0.33)) if lattice else 0.2
        via = (
            Waypoint(0.93 * turn, share, -0.05 - latch, noise=last),
            Waypoint(turn, math.sqrt(share), -latch, noise=0.03),
        )
        ramp = Ramp(turn + 10, share, -0.75 + 2.7 * (last - 0.2) - latch, via=via, noise=0.65)
        dynamics = SparseDynamics(weights, latch, -thresholds, -1.0, step=1.0)
        return Setup(self, build, gain, "linear-clip", 20.0, 0.1, ramp=ramp, dynamics=dynamics, circuit=CIRCUIT)

    def costs(self, outputs: Floats) -> Floats:
        values = self.values(np.where(outputs > 0, 1.0, self.OFF))
        return np.where(undecided(outputs, -1).any(axis=1), np.inf, -values if self.maximise else values) + 0.0

    def decode(self, outputs: Floats) -> Assignment:
        outputs = real_vector(outputs, "outputs", self.size)
        if fault := undecided_fault(outputs, -1):
            return Assignment(None, None, fault=fault)
        state = np.where(outputs > 0, 1.0, self.OFF)
        return Assignment(state, self.value(state))

    def value(self, state: Floats) -> float:
        """The value of one `state`, as an answer writes it."""
        return float(self.values(np.asarray(state)[None])[0])

    @abstractmethod
    def values(self, states: Floats) -> Floats:
        """The value of each row of `states`, from the problem's own definition and its entries as given."""
