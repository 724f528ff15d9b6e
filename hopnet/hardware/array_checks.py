"""The design checks of a memristor array. The other checks see the board as if its array had no flaw."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from hopnet.discrete.rule import UpdateRule
from hopnet.hardware.findings import Finding, advised, finding
from hopnet.hardware.synapses.memristor.module import Memristive
from hopnet.memory.store import Memory
from hopnet.units import readable

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

PART = "the array"
MOST_WEIGHT_ERROR = 0.25
_STUDY = "hopnet array shows which of its figures matter; give better ones with --memristor."


def array_findings(board: Board, module: Memristive) -> Iterator[Finding]:
    """What a board's array, the `module`, does wrong."""
    figures, error = module.array.figures, float(module.weight_error)
    problem = f"its weights are {error:.0%} off the network's (root mean square)"
    lost = _lost_pattern(board, module)
    if lost is not None or error > MOST_WEIGHT_ERROR:
        problem += "." if lost is None else f", and no longer hold pattern {lost}."
        yield advised("array", PART, problem, _STUDY)
    peaks = np.outer([-1, 1], np.minimum(board.scale.peak_volts, 1e3))
    outputs = board.sigmoid.equations(board.values, 0.0).at_rest(peaks)
    if (volts := float(np.abs(outputs).max()) * module.drive) > 1.001 * figures.read_volts:
        problem = (
            f"its word lines can reach {readable(volts, 'V')}, and above {readable(figures.read_volts, 'V')} reading "
            "may change the cells, which no engine models."
        )
        yield finding("read voltage", PART, problem)


def _lost_pattern(board: Board, module: Memristive) -> str | None:
    """The name of a pattern that the board would hold with a flawless array, and does not with its own."""
    if not isinstance(memory := board.network, Memory):
        return None
    turned, anyway = (
        UpdateRule(each.implemented).unstable(memory.patterns).any(axis=1)
        for each in (board, board.with_array(module.flawless()))
    )
    return next((memory.names[k] for k in np.flatnonzero(turned & ~anyway & (memory.margins > 0))), None)
