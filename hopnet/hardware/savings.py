"""Whether another kind of synapses would build a board from far fewer parts. This counts, and sizes nothing."""

import numpy as np

from hopnet.hardware.board import Board
from hopnet.hardware.parts import Block
from hopnet.hardware.synapses.factoring import find_factors
from hopnet.units import counted

MOST_RANK = 64
"""The highest rank that is looked for in a bare matrix. That keeps the search to milliseconds where it fails."""
OVERLAP_PARTS = 5
"""An overlap's share of packages and capacitors, beside its resistors."""


def savings(board: Board) -> tuple[str, ...]:
    """A note that factored synapses would halve the board's parts, if they would."""
    network = board.network
    if board.options.ideal or board.options.synapses != "matrix" or board.options.products:
        return ()
    # An op-amp is a quarter of a package, and as much of its capacitors.
    inverters = sum(0.75 if part.section else 1 for part in board.listed_parts if part.block == Block.INVERTER)
    total = board.count.parts
    fixed = total - np.count_nonzero(board.conductances.weights)
    if 2 * (fixed - inverters) > total or not (found := find_factors(network, min(MOST_RANK, network.size // 4))):
        return ()
    still_inverted = (board.topology.SIGN * found.rest < 0).any(axis=0).mean()
    parts = fixed - inverters * (1 - still_inverted) + found.resistors + OVERLAP_PARTS * len(found.gather)
    if 2 * parts > total:
        return ()
    about = int(float(f"{parts:.2g}"))
    return (f"With --synapses factored this board would take about {counted(about, 'part')}, not {total:,}.",)
