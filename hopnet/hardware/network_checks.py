"""The design checks that a board builds the network that was asked for, and holds its patterns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from hopnet.continuous.chnn import cue_level
from hopnet.continuous.transient import UNDECIDED_BAND
from hopnet.discrete.rule import UpdateRule
from hopnet.hardware.findings import Finding, finding
from hopnet.hardware.limits import SIGNAL_SHARE
from hopnet.hardware.series import SERIES
from hopnet.hardware.synapses import multipliers
from hopnet.memory.holding import holding_gain, least_outputs
from hopnet.memory.store import Memory

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

WRONG_RATIO = 1.4
"""No rounding moves a weight by this factor."""


def _wrong_weight(board: Board) -> tuple[int, str] | None:
    """The neuron and the words for the weight or threshold that lies farthest from the network's, beyond rounding."""
    wanted, built = (
        each.with_levels("bipolar") if each.middle else each for each in (board.network, board.implemented)
    )
    worst, found, signals = SIGNAL_SHARE, None, cue_level(board.chnn.signal_ranges) * board.chnn.leaks
    most = board.chnn.max_inputs
    pairs = {
        "the weight from neuron {}": (wanted.weights, built.weights),
        "its threshold": (wanted.thresholds, built.thresholds),
        "the weight from input {}": (board.chnn.input_weights * most, board.implemented_inputs * most),
    }
    for source, (asked, got) in pairs.items():
        gaps = (np.abs(got - asked).T / signals).T
        suspects = np.nonzero(gaps > worst)
        asked, got, gaps = asked[suspects], got[suspects], gaps[suspects]
        wrong = np.abs(got - asked) > (1 - 1 / WRONG_RATIO) * np.maximum(np.abs(asked), np.abs(got))
        if wrong.any():
            k = int((gaps * wrong).argmax())
            i, *j = (int(axis[k]) for axis in suspects)
            name = source.format(*(column + 1 for column in j))
            words = f"is {got[k] / asked[k]:.2g} times the network's" if asked[k] else "is not zero, as it should be"
            worst, found = gaps[k], (i, f"as built, {name} {words}.")
    return found


def weight_findings(board: Board) -> Iterator[Finding]:
    """A weight, a threshold or a product that is built with the wrong value."""
    if wrong := _wrong_weight(board):
        yield finding("wrong weight", f"neuron {wrong[0] + 1}", wrong[1])
    for k, (asked, built) in enumerate(zip(board.chnn.products, multipliers.implemented(board), strict=True), 1):
        if not 1 / WRONG_RATIO < (ratio := built.factor / asked.factor) < WRONG_RATIO:
            problem = f"as built, its product is {ratio:.2g} times the equation's."
            yield finding("wrong weight", multipliers.roles(k)[0], problem)


def pattern_findings(board: Board) -> Iterator[Finding]:
    """A stored pattern that the network holds, and the weights as built do not."""
    memory, options = board.network, board.options
    if not isinstance(memory, Memory):
        return
    # A field of exactly zero holds nothing in a circuit, whatever the rounding.
    turned = UpdateRule(board.implemented).unstable(memory.patterns) & (memory.margins > 0)[:, None]
    if not turned.any():
        return
    pattern, neuron = np.argwhere(turned)[0]
    if _wrong_weight(board):
        yield finding("pattern lost", f"neuron {neuron + 1}", f"it no longer holds pattern {memory.names[pattern]}.")
    else:
        problem = (
            f"rounded to {options.series}, its weights no longer hold pattern {memory.names[pattern]}, whose margin is "
            f"{memory.margins[pattern]:.2g}."
        )
        finer = max(SERIES.index(options.series) + options.two_resistors, SERIES.index("E96"))
        yield finding("pattern lost", f"neuron {neuron + 1}", problem, series=SERIES[min(finer, 4)], two_resistors=True)


def gain_findings(board: Board) -> Iterator[Finding]:
    """A stored pattern that the equation does not hold at this gain."""
    memory, options = board.network, board.options
    if not isinstance(memory, Memory):
        return
    factors = options.leaks, options.gain_factors
    names, outputs = least_outputs(memory, options.gain, options.activation, *factors)
    if (outputs < UNDECIDED_BAND).any() and (gain := holding_gain(memory, options.activation, options.gain, *factors)):
        problem = f"at a gain of {options.gain:g} even the ideal equation leaves it, when cued with the pattern itself."
        yield finding("low gain", f"pattern {names[int(outputs.argmin())]}", problem, gain=gain)
