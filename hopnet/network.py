"""The mathematics that every engine shares: weights, thresholds and levels."""

from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Floats, choice, frozen, kind_of, place, real_array, real_vector, set_fields
from hopnet.units import counted

MAX_NEURONS = 10_000
MAX_MAGNITUDE = 1e100
LOW_LEVEL = {"bipolar": -1.0, "binary": 0.0}


def check_size(
    size: int, limit: int = MAX_NEURONS, user: str = "hopnet", remedy: str = "use fewer", what: str = "neurons"
) -> None:
    """Refuse a network past a stated limit, before anything large is allocated."""
    if size > limit:
        raise InputError(f"{size:,} {what} are more than the {limit:,} that {user} takes; {remedy}")


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Network:
    """An immutable Hopfield network, with the local field `h = W x - thresholds`.

    Parameters
    ----------
    weights : square matrix
        `weights[i, j]` carries neuron j to neuron i. Any real matrix is kept exactly as given, up to 10,000 neurons.
    thresholds : array, optional
        Subtracted from each neuron's field. Zero by default.
    bias : array, optional
        Added to each neuron's field, in place of thresholds.
    levels : {"bipolar", "binary"}
        Whether outputs lie in -1..1 or in 0..1.

    Examples
    --------
    >>> import hopnet
    >>> pair = hopnet.Network([[0, 1], [1, 0]])
    >>> pair.energy([[1, 1], [1, -1]])
    array([-1.,  1.])
    """

    weights: Floats
    thresholds: Floats
    levels: str
    left_out: ClassVar[tuple[str, ...]] = ()
    """What else the design or the equation has that this network came from, such as "products" or "inputs"."""

    def __init__(
        self,
        weights: ArrayLike,
        thresholds: ArrayLike | None = None,
        *,
        bias: ArrayLike | None = None,
        levels: str = "bipolar",
    ) -> None:
        if isinstance(weights, np.ndarray) and weights.ndim == 2:
            check_size(min(weights.shape))
        matrix = real_array(weights, "weights")
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
            shape = " x ".join(map(str, matrix.shape))
            raise InputError(f"weights must be a square matrix, with a row and a column for each neuron, not {shape}")
        size = len(matrix)
        if thresholds is not None and bias is not None:
            raise InputError("give thresholds or bias, not both: a bias is a threshold with the opposite sign")
        if bias is not None:
            theta = 0.0 - real_vector(bias, "bias", size)
        else:
            theta = np.zeros(size) if thresholds is None else real_vector(thresholds, "thresholds", size)
        if max(matrix.max(), -matrix.min(), np.abs(theta).max()) > MAX_MAGNITUDE:
            raise InputError(f"weights and thresholds above {MAX_MAGNITUDE:g} overflow; scale them down")
        set_fields(self, weights=matrix, thresholds=frozen(theta), levels=choice(levels, "levels", LOW_LEVEL))

    @property
    def size(self) -> int:
        """The number of neurons."""
        return len(self.thresholds)

    @property
    def low(self) -> float:
        """The low level, -1 or 0. The high level is always 1."""
        return LOW_LEVEL[self.levels]

    @property
    def middle(self) -> float:
        """The output halfway between the levels."""
        return (1 + self.low) / 2

    @property
    def half_span(self) -> float:
        """The distance from `middle` to either level."""
        return (1 - self.low) / 2

    @cached_property
    def symmetric(self) -> bool:
        """Whether W equals its transpose, apart from rounding noise."""
        return bool(np.abs(self.weights - self.weights.T).max() <= 1e-12 * np.abs(self.weights).max())

    @cached_property
    def max_fields(self) -> Floats:
        """For each neuron, the largest field that any state can produce."""
        at_middle = self.field(np.full(self.size, self.middle))
        return frozen(self.half_span * np.abs(self.weights).sum(axis=1) + np.abs(at_middle))

    @cached_property
    def max_field(self) -> float:
        """The largest of the `max_fields`; 1 for a network that produces none."""
        return float(self.max_fields.max()) or 1.0

    @cached_property
    def field_noise(self) -> Floats:
        """For each neuron, the size of field that rounding alone can produce."""
        return frozen(1e-13 * (np.abs(self.weights).sum(axis=1) + np.abs(self.thresholds)))

    @cached_property
    def outgoing_weights(self) -> Floats:
        """W transposed, laid out so that reading one neuron's outgoing weights is quick."""
        transposed = self.weights.T
        return self.weights if np.array_equal(self.weights, transposed) else frozen(np.ascontiguousarray(transposed))

    def field(self, states: Floats) -> Floats:
        """`W x - theta` for one state, or for each row of `states`."""
        return states @ self.weights.T - self.thresholds

    def energy(self, states: ArrayLike) -> Floats:
        """The discrete energy `-x.W.x / 2 + theta.x` of one state, or of each row of `states`."""
        x = np.asarray(states, dtype=np.float64)
        return np.sum(x * (self.thresholds - x @ self.weights.T / 2), axis=-1) + 0.0

    def with_levels(self, levels: str) -> "Network":
        """The network that gives the same fields from the same states, written in `levels`: "bipolar" or "binary"."""
        target = Network([[0]], levels=levels)
        weights = self.weights * (self.half_span / target.half_span)
        shift = weights.sum(axis=1) * target.middle - self.weights.sum(axis=1) * self.middle
        return Network(weights, self.thresholds + shift, levels=levels).lacking(self.left_out)

    def lacking(self, left_out: tuple[str, ...]) -> Self:
        """This network as one part of a system that also has what `left_out` names. Calls that need that refuse it."""
        if left_out == self.left_out:
            return self
        object.__setattr__(part := copy(self), "left_out", left_out)
        return part

    def alone(self) -> Self:
        """These weights and thresholds as a system of their own, whatever else their design has."""
        return self.lacking(())

    def check_outputs(self, outputs: Floats, name: str) -> None:
        """Refuse `outputs` that lie outside the levels, or look written for the other levels. Messages say `name`."""
        if (outside := (outputs < self.low) | (outputs > 1)).any():
            value = outputs[outside][0]
            remedy = "write 0 for off, or choose bipolar levels" if value == -1 else "give outputs in that range"
            raise InputError(
                f"{name}: {place(outside)} is {value:g}, but {self.levels} outputs lie in {self.low:g}..1; {remedy}"
            )
        if self.levels == "bipolar" and outputs.min() == 0 and outputs.max() == 1 and not (outputs % 1).any():
            raise InputError(
                f"{name} holds only 0 and 1, but the network is bipolar; write -1 for off, or choose binary levels. "
                "If 0 does mean unknown, write 0.9 for 1"
            )

    def __repr__(self) -> str:
        symmetry = "symmetric" if self.symmetric else "asymmetric"
        return f"<{type(self).__name__}: {counted(self.size, self.levels + ' neuron')}, {symmetry} weights>"


def as_network(value: object, user: str) -> Network:
    """A Network as it is, or the one that a square matrix of weights makes. `user` names the caller, for messages."""
    if isinstance(value, Network):
        return value
    if isinstance(value, list | tuple) or hasattr(value, "__array__"):
        return Network(value)
    remedy = "make one with hopnet.Network(weights), hopnet.store(patterns) or hopnet.load(file).network"
    if isinstance(getattr(value, "network", None), Network):
        remedy = "for its weights and thresholds alone, pass its .network"
    raise InputError(f"{user} needs a Network, and was given {kind_of(value)}; {remedy}")
