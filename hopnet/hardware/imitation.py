"""The design check that a board's limiter has the shape of the activation in its equation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from hopnet.hardware.calibration import without_offsets
from hopnet.hardware.devices import Module
from hopnet.hardware.equations import PartValues
from hopnet.hardware.findings import Finding, Remedy, advised, as_options, finding
from hopnet.hardware.limits import SIGNAL_SHARE
from hopnet.hardware.sigmoids import SIGMOIDS

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

CLOSE = 0.01
"""The gap between a curve and an activation that is lost among 1% parts. An output runs from -1 to 1."""
FAR = 0.1
"""The gap at which the diode sigmoid, which keeps growing past its knee, no longer imitates its own activation."""
_SHARES = np.geomspace(1e-6, 1, 240)[:, None]


def curve_gap(board: Board) -> float:
    """How far the limiters' curves lie from the activation at most, over the potentials that the board holds."""
    scale, options = board.scale, board.options
    potentials = _SHARES * scale.max_potential
    limiter, volts = board.sigmoid.equations(board.values, 0.0), potentials * scale.volts_per_unit
    # The odd part leaves out the offsets, which have a check of their own.
    outputs = (limiter.at_rest(volts) - limiter.at_rest(-volts)) / (2 * board.swing_volts)
    return float(np.abs(outputs - options.activation.value(board.chnn.each_steepness * potentials)).max())


def _own_sigmoid(board: Board, module: Module) -> Iterator[Finding]:
    """A finding if the board drives a user's subcircuit to where it turns back, shifts it, or lacks its shape."""
    scale, options, reference = board.scale, board.options, board.reference_of("A#")
    # The shape is judged without the offsets, which are judged apart.
    values = PartValues.of(map(without_offsets, board.simulated_parts), options.temperature, board.network.size)
    limiter, potentials = board.sigmoid.equations(values, 0.0), np.vstack([-_SHARES, _SHARES]) * scale.max_potential
    volts = potentials * scale.volts_per_unit
    driven = module.centre + abs(module.width) * (limiter.scale * limiter.front.at_rest(volts) + limiter.shift)
    if driven.min() < module.lowest or driven.max() > module.highest:
        problem = (
            f"its input runs from {driven.min():.3g} to {driven.max():.3g} V, but its curve turns back outside "
            f"{module.lowest:.3g} to {module.highest:.3g} V."
        )
        yield advised("own sigmoid", reference, problem, "Lower the gain, or clamp the subcircuit's input.")
    real = board.sigmoid.equations(board.values, 0.0)
    moved = real.scale * real.front.offset + real.shift - limiter.scale * limiter.front.offset - limiter.shift
    if (share := np.abs(moved / board.chnn.each_steepness / board.chnn.cue_levels).max()) > SIGNAL_SHARE:
        problem = f"its curve is so narrow that the op-amps' offsets shift it by {share:.0%} of the cue."
        yield advised("own sigmoid", reference, problem, "Widen its curve, or choose an op-amp with less offset.")
    outputs = limiter.at_rest(volts) / board.swing_volts
    if (gap := np.abs(outputs - options.activation.value(board.chnn.each_steepness * potentials)).max()) > CLOSE:
        problem = f"on this board its curve lies up to {gap:.2g} from {options.activation}, which the equation has."
        advice = "Leave out --activation, so that the equation has the measured curve."
        if options.activation == module.activation:
            advice = "Let the subcircuit's curve flatten within the op-amps' output range, or use a finer --series."
        yield advised("own sigmoid", reference, problem, advice)


def activation_findings(board: Board) -> Iterator[Finding]:
    """A finding if the activation is not the one that the limiter imitates, and the difference shows."""
    if isinstance(board.options.sigmoid, Module):
        yield from _own_sigmoid(board, board.options.sigmoid)
        return
    sigmoid, activation, imitated = board.options.sigmoid, board.options.activation, board.sigmoid.IMITATES
    if activation.name == imitated and sigmoid == "diode" and (gap := curve_gap(board)) > FAR:
        problem = f"at this gain the diode sigmoid's curve lies up to {gap:.2g} from {imitated}."
        yield finding("activation", board.reference_of("U#C"), problem, sigmoid="pair")
    if activation.name == imitated or (gap := curve_gap(board)) <= CLOSE:
        return
    problem = (
        f"the {sigmoid} sigmoid imitates {imitated}, so its curve lies up to {gap:.2g} from {activation.name}, which "
        "the equation has."
    )
    own = (name for name, each in SIGMOIDS.items() if activation.name == each.IMITATES)
    if better := next(own, None):
        yield finding("activation", board.reference_of("U#C"), problem, sigmoid=better)
        return
    remedy: Remedy = {"activation": imitated}
    if sigmoid == "diode":  # its curve strays even from its own activation
        remedy["sigmoid"] = "pair"
    advice = (
        f"No sigmoid imitates that. Use {as_options(remedy)} to build that equation, or --ideal to simulate this one."
    )
    yield Finding("activation", board.reference_of("U#C"), problem, remedy, advice)
