"""The discrete network's transition graph. A state's number is its bits, with neuron 0 the highest."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopnet.discrete.rule import UpdateRule
from hopnet.discrete.schedule import Schedule
from hopnet.discrete.sweep import sweep
from hopnet.inputs import Floats, Indices
from hopnet.network import check_size
from hopnet.progress import progress

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_NEURONS = 22
CHUNK = 2**13


@dataclass(frozen=True, eq=False)
class TransitionGraph:
    """Every state, and where it goes.

    With random updates a step updates one neuron, each as likely as any other. With a set order a step is a sweep.
    """

    rule: UpdateRule
    schedule: Schedule

    def __post_init__(self) -> None:
        check_size(self.size, MAX_NEURONS, "an exhaustive search", "sample the states instead")

    @property
    def size(self) -> int:
        return self.rule.network.size

    @property
    def random(self) -> bool:
        return self.schedule.order is None

    @cached_property
    def bits(self) -> NDArray[np.int32]:
        """What each neuron adds to a state's number when it is high."""
        return 1 << np.arange(self.size - 1, -1, -1, dtype=np.int32)

    def states(self, numbers: ArrayLike) -> Floats:
        """The states with these numbers."""
        return np.where(np.asarray(numbers)[..., None] & self.bits, 1.0, self.rule.network.low)

    @cached_property
    def changes(self) -> NDArray[np.int32]:
        """For each state, the bits of the neurons that may change in a random step, or that do in a sweep."""
        changes = np.arange(2**self.size, dtype=np.int32)
        with progress("states") as advance:
            for first in range(0, len(changes), CHUNK):
                chunk = changes[first : first + CHUNK]
                chunk[:] = self._changing(self.states(chunk)) @ self.bits.astype(float)
                advance(first / len(changes))
        return changes

    def _changing(self, states: Floats) -> NDArray[np.bool_]:
        if self.schedule.order is None:
            return self.rule.unstable(states)
        after = states.copy()
        sweep(self.rule, self.schedule.order, self.schedule.together, after, self.rule.network.field(states))
        return after != states

    def successors(self, numbers: ArrayLike) -> Indices:
        """For each state, the equally likely ends of a step: one for each neuron, or the one end of a sweep."""
        here = np.asarray(numbers)[..., None]
        return here ^ (self.changes[here] & self.bits if self.random else self.changes[here])

    def transitions(self) -> list[tuple[int, int, float]]:
        """Every step as (from, to, probability), with those that stay."""
        after = self.successors(np.arange(len(self.changes))).tolist()
        return [(k, end, ends.count(end) / len(ends)) for k, ends in enumerate(after) for end in sorted(set(ends))]

    @cached_property
    def moves(self) -> "csr_array[np.float64]":
        """Entry (a, b) is the probability that b is the next other state after a. A fixed point's row is empty."""
        from scipy.sparse import csr_array

        count = len(self.changes)
        exits = np.bitwise_count(self.changes) if self.random else self.changes != 0
        ends = []
        for first in range(0, count, CHUNK):
            here = np.arange(first, min(first + CHUNK, count), dtype=np.int32)
            after = self.successors(here)
            ends.append(after[after != here[:, None]])
        firsts = np.append(0, np.cumsum(exits)).astype(np.int32)
        chances = np.repeat(1 / np.maximum(exits, 1.0, dtype=float), exits)
        return csr_array((chances, np.concatenate(ends), firsts), shape=(count, count))
