"""Whether the continuous network holds the patterns that the discrete one does, and the gain at which it begins to."""

from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from hopnet.activations import Activation, find_activation
from hopnet.continuous.chnn import CHNN, DEFAULT_GAIN
from hopnet.inputs import Floats, frozen
from hopnet.memory.store import Memory

Factors: TypeAlias = tuple[float, ...] | None
"""A factor for each neuron, as the options `leaks` and `gain_factors` hold them."""
GAINS = (DEFAULT_GAIN, 6.0, 10.0, 15.0, 20.0, 30.0, 50.0, 100.0, 200.0, 500.0, 1000.0)
FIRM = 0.5
"""The least output, as a share of a level, at which a pattern counts as well held."""
MOST_TRIED = 64
STEP, STEPS = 0.25, 80
_SIMULATED: WeakKeyDictionary[Memory, dict[tuple[object, ...], tuple[Activation, list[str], Floats]]] = (
    WeakKeyDictionary()
)
"""Choosing a board's gain and checking it ask the same question. The answer is kept for as long as the memory is."""


def least_outputs(
    memory: Memory, gain: float, activation: str | Activation, leaks: Factors = None, gains: Factors = None
) -> tuple[list[str], Floats]:
    """The most weakly held of the stable patterns; and for each, cued with itself, its weakest output towards it."""
    known, function = _SIMULATED.setdefault(memory, {}), find_activation(activation)
    key = gain, leaks, gains, id(function)  # a user's functions may have no hash; the entry keeps them alive
    if key not in known:
        known[key] = function, *_simulate(memory, CHNN(memory, gain, function, leaks=leaks, gains=gains))
    return known[key][1:]


def _simulate(memory: Memory, chnn: CHNN) -> tuple[list[str], Floats]:
    weakest = [k for k in np.argsort(memory.margins, kind="stable") if memory.margins[k] > 0][:MOST_TRIED]
    signs = np.sign(memory.patterns[weakest] - memory.middle)
    potentials = chnn.cue_levels * signs
    for _ in range(STEPS):
        potentials = potentials + STEP * (memory.field(chnn.outputs(potentials)) / chnn.leaks - potentials)
    outputs = (chnn.outputs(potentials) - memory.middle) / memory.half_span
    return [memory.names[k] for k in weakest], frozen((signs * outputs).min(axis=1))


def holding_gain(
    memory: Memory,
    activation: str | Activation,
    least: float = DEFAULT_GAIN,
    leaks: Factors = None,
    gains: Factors = None,
) -> float | None:
    """The lowest round gain from `least` up that holds every stable pattern well; None if there is none."""
    tried = (gain for gain in GAINS if gain >= least)
    return next((g for g in tried if (least_outputs(memory, g, activation, leaks, gains)[1] >= FIRM).all()), None)
