"""One sweep of the discrete network, for many probes at once."""

from functools import cache

import numpy as np

from hopnet.discrete.rule import UpdateRule
from hopnet.inputs import Flags, Floats, Indices

FEW_PROBES = 8
LONG_STRETCH, SHORT_STRETCH = 256, 64


def sweep(rule: UpdateRule, order: Indices, together: int, states: Floats, fields: Floats) -> None:
    """Update every neuron of every probe once, in place, with the result of doing so one update at a time.

    A neuron sees only the changes of those before it, so a stretch of the order is a triangular system. Guessing that
    nothing changes and correcting the guess solves it exactly, and mostly in two or three matrix products.
    """
    fan_out = rule.network.fan_out
    # Few probes cost calls, which long stretches save. Many cost arithmetic, which short ones save.
    stretch = max((LONG_STRETCH if len(states) <= FEW_PROBES else SHORT_STRETCH) // together, 1) * together
    for first in range(0, len(order), stretch):
        neurons = order[first : first + stretch]
        old, seen = states[:, neurons], fields[:, neurons]
        change = rule.decide(seen, old, neurons) - old
        while (moved := np.flatnonzero(change.any(axis=0))).size:
            guess, reach = change, fan_out[neurons[moved]]
            if len(neurons) > together:
                coupling = reach[:, neurons] * _earlier(len(neurons), together)[moved]
                change = rule.decide(seen + guess[:, moved] @ coupling, old, neurons) - old
            if np.array_equal(change, guess):
                states[:, neurons] = old + change
                fields += change[:, moved] @ reach
                break


@cache
def _earlier(count: int, together: int) -> Flags:
    """Whether place a of a stretch updates before place b."""
    turn = np.arange(count) // together
    return turn[:, None] < turn
