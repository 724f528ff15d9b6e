"""How quick a board may be: what its amplifiers' lag and slew, and its switches' charge, ask of the time constant."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from hopnet.continuous.chnn import cue_level
from hopnet.hardware.devices import Switch
from hopnet.hardware.limits import SIGNAL_SHARE, TIME_SHARE
from hopnet.hardware.ringing import spiral_rests, upset
from hopnet.hardware.scope import amplifier_lags
from hopnet.inputs import Floats

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

SAFE_LAG_SHARE = 0.0025


def signal_volts(board: Board) -> Floats:
    """Each neuron's usual cue in volts, against which its errors count."""
    return cue_level(board.chnn.signal_ranges) * board.scale.volts_per_unit


def least_farads(board: Board) -> Floats:
    """The smallest timing capacitors that the switches' charge, and the strays that join them, leave almost unmoved."""
    charge = board.values.device("S#A", Switch).charge
    return np.maximum(charge / signal_volts(board), board.node.joining) / SIGNAL_SHARE


def loop_gain(board: Board) -> float:
    """The gain around the most inhibitory mode, with every neuron at its steepest."""
    chnn = board.chnn
    weights = board.network.weights * chnn.each_steepness / chnn.leaks[:, None]
    steepest = board.network.half_span * chnn.activation.max_slope
    return float(steepest * -np.linalg.eigvalsh((weights + weights.T) / 2)[0])


def oscillates(board: Board, lags: dict[str, float], tau: float, margin: float = 1.0) -> bool:
    """Whether negative feedback through tau and the lags still has gain where its phase has turned half a circle."""
    # Only a stage that does not invert takes its inhibition through the inverter.
    constants = np.array([tau, *(lag for part, lag in lags.items() if part != "U#D" or board.topology.SIGN > 0)])
    radians = np.geomspace(1 / constants.max(), 1e12, 600)[:, None]
    turned = np.arctan(radians * constants).sum(axis=1) >= np.pi
    if not turned.any():
        return False
    limit = np.hypot(1, radians[turned.argmax()] * constants).prod() / margin
    return board.chnn.steepness * board.chnn.ranges.max() > limit and loop_gain(board) > limit


def rings(board: Board, lags: dict[str, float]) -> bool:
    """Whether the lags, were they half as long again, would upset a rest that the equation spirals into."""
    lag = 1.5 * sum(lags.values()) / board.options.tau
    return upset(board.chnn, spiral_rests(board.chnn, lag), lag)


def slew_seconds(board: Board) -> float:
    return board.swing_volts / board.headroom.opamp.slew_rate


def safe_tau(board: Board) -> float:
    """The shortest round time constant against which lag and strays hardly show, and no oscillation can start."""
    lags = amplifier_lags(board)
    needed = max(sum(lags.values()) / SAFE_LAG_SHARE, slew_seconds(board) / (5 * TIME_SHARE))
    shares = board.chnn.capacitances / board.chnn.leaks  # of tau, in each neuron's own time constant
    needed = float((np.maximum(needed, 1.5 * least_farads(board) * board.scale.node_ohms) / shares).max())
    rounds = np.outer(10.0 ** np.arange(-9, 3), [1, 2, 5]).ravel()
    rounds, lag = rounds[rounds >= needed], 3 * sum(lags.values())
    rests = spiral_rests(board.chnn, lag / rounds.min(initial=1e3))
    damped = (tau for tau in rounds if not upset(board.chnn, rests, lag / tau))
    return float(f"{next((tau for tau in damped if not oscillates(board, lags, tau * shares.min(), 2.0)), 1e3):g}")
