"""The order in which a discrete network's neurons update. One sweep updates every neuron once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Indices, choice, real_array, whole
from hopnet.units import counted

UPDATES = ("random", "cyclic", "synchronous", "block")


@dataclass(frozen=True, eq=False)
class Schedule:
    """Neurons update `together` at a time, along `order`; or along a new random order each sweep if that is None."""

    size: int
    order: Indices | None
    together: int

    @property
    def updates(self) -> int:
        """The number of updates in a sweep."""
        return -(-self.size // self.together)

    def next_order(self, random: np.random.Generator) -> Indices:
        return random.permutation(self.size) if self.order is None else self.order


def schedule(size: int, update: str | None, order: ArrayLike | None, block: int | None) -> Schedule:
    """The schedule that the arguments of `recall` describe."""
    if update is None:
        update = "block" if block is not None else "random" if order is None else "cyclic"
    update = choice(update, "update", UPDATES)
    if (update == "block") != (block is not None):
        raise InputError("block updates and a block size go together; give both, or the size alone")
    if order is not None and update in ("random", "synchronous"):
        raise InputError(f"{update} updates take no order; leave one of the two out")
    neurons = np.arange(size)
    if order is not None:
        given = real_array(order, "order").ravel()
        if not np.array_equal(np.sort(given), neurons):
            raise InputError(
                f"order must name each of the {counted(size, 'neuron')} once: from 0 in Python, "
                "from 1 on the command line"
            )
        neurons = given.astype(np.intp)
    together = size if update == "synchronous" else 1 if block is None else min(whole(block, "block"), size)
    return Schedule(size, None if update == "random" else neurons, together)
