"""Pairs of patterns, recalled both ways."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.discrete.recall import Recall, recall
from hopnet.errors import InputError
from hopnet.inputs import choice, real_array
from hopnet.memory.patterns import Patterns, PatternsLike
from hopnet.memory.store import Memory, patterns_of, store
from hopnet.network import Network, as_network
from hopnet.units import counted


def associate(x: PatternsLike | Patterns, y: PatternsLike | Patterns, *, levels: str | None = None) -> Memory:
    """Make a bidirectional associative memory: two layers that link each pattern of `x` with one of `y`.

    Parameters
    ----------
    x, y : patterns
        As `store` takes them, and equally many. Those in the same place make a pair.
    levels : {"bipolar", "binary"}, optional
        By default those in which the patterns are written.

    Returns
    -------
    Memory
        With the neurons of x first. `recall_pair` runs it.
    """
    first, second = patterns_of(x, levels), patterns_of(y, levels)
    if len(first.names) != len(second.names):
        raise InputError(
            f"x has {counted(len(first.names), 'pattern')} but y has {len(second.names)}; give one y for each x"
        )
    joined = dict(zip(first.names, np.hstack([first.bipolar, second.bipolar]), strict=True))
    levels = "binary" if "binary" in (first.levels, second.levels) else "bipolar"
    return store(joined, "hetero", levels=levels, inputs=first.high.shape[1])


def layers(memory: Network, given: str) -> tuple[slice, slice]:
    """The neurons of the `given` layer, `"x"` or `"y"`, and those of the other."""
    if not isinstance(memory, Memory) or "inputs" not in memory.settings:
        raise InputError("this network holds no pairs; store them with associate, or with hopnet store --pairs")
    split = int(memory.settings["inputs"])
    x, y = slice(0, split), slice(split, memory.size)
    return (x, y) if choice(given, "layer", ("x", "y")) == "x" else (y, x)


def recall_pair(memory: Network, cue: ArrayLike, given: str = "x", **options: Any) -> Recall:
    """Recall a stored pair from a cue for one of its layers. The layers update in turn, the other one first.

    Parameters
    ----------
    memory : Memory
        From `associate`.
    cue : array
        A level for each neuron of the given layer; or a row for each of many cues.
    given : {"x", "y"}
        The layer that the cue is for.
    **options
        `tie` and `max_sweeps`, as in `recall`.

    Returns
    -------
    Recall
        Its `state` holds x and then y.

    Examples
    --------
    >>> import hopnet
    >>> pairs = hopnet.associate([[1, 1, -1, -1], [1, -1, 1, -1]], [[1, 1], [1, -1]])
    >>> hopnet.recall_pair(pairs, [1, -1, 1, -1]).state[4:]
    array([ 1., -1.])
    """
    memory = as_network(memory, "recall_pair")
    known, other = (np.arange(memory.size)[layer] for layer in layers(memory, given))
    cues = real_array(cue, "cue")
    many = cues.ndim > 1 and cues[0].size == len(known) and len(cues) > 0
    if not many and cues.size != len(known):
        raise InputError(
            f"the cue has {counted(cues.size, 'value')} but layer {given} has {len(known)}; give one for each neuron"
        )
    cues = cues.reshape(-1, len(known))
    memory.check_outputs(cues, "cue")
    start = np.full((len(cues), memory.size), memory.low)
    start[:, known] = cues
    # No weight joins two neurons of one layer, so one at a time is the same as all at once.
    return recall(memory, start if many else start[0], order=np.r_[other, known], **options)
