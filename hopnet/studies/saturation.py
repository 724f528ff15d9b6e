"""Whether noise or annealing takes a potential beyond what its amplifier can deliver."""

import numpy as np

from hopnet.continuous.transient import Transient
from hopnet.hardware.board import Board

NOTICEABLE = 1.1
"""The factor by which a peak must exceed its amplifier's limit to be worth a note."""


def saturation_notes(board: Board, ode: Transient) -> tuple[str, ...]:
    """A sentence if the equation's run `ode` goes where the board's amplifiers saturate.

    The outputs hardly show it, since the sigmoid is flat there. The design checks cover all other runs.
    """
    if board.options.ideal or not (ode.run.noisy or ode.run.ramp):
        return ()
    stage, volts = board.node.amplifier, ode.potentials * board.scale.volts_per_unit
    shares = np.maximum(volts.max(axis=0) / np.ravel(stage.high), volts.min(axis=0) / np.ravel(stage.low))
    if shares[worst := int(shares.argmax())] <= NOTICEABLE:
        return ()
    peaks = np.abs(ode.potentials).max(axis=0)
    return (
        f"In this run the equation takes the potential of neuron {worst + 1} to {peaks[worst]:.3g}, and its amplifier "
        f"saturates at about {peaks[worst] / shares[worst]:.3g}, so the circuit's peaks are clipped. Design the board "
        f"with max_u0={1.05 * peaks.max():.3g}.",
    )
