"""The front panel: for each neuron an LED that shows its output, and a slide switch in place of its cue header.

A transistor lights the LED from rail to rail. So the LED is never reversed, its current stays out of the signal ground,
and the output feeds only a divider. The panel is fitted to a finished board, and changes none of the network's parts.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hopnet.hardware import headers
from hopnet.hardware.catalog import GENERAL_NPN
from hopnet.hardware.devices import Diode, Resistor
from hopnet.hardware.fittings import Slide
from hopnet.hardware.parts import Block, Layout, Part
from hopnet.hardware.series import PRECISE_SERIES, PRECISE_TOLERANCE, SERIES_TOLERANCE, Series
from hopnet.inputs import Floats

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

LED = Diode("LED", saturation_current=6e-19, ideality=2.0, package="led", capacitance=25e-12)
"""A low-current red one, with 1.85 V at 2 mA."""
LED_AMPS = 2e-3
LIT_VOLTS = 1.95
"""Across a lit LED and its transistor."""
GLOW_AMPS = 20e-6
"""The LED's current while the output is midway between its levels."""
FULLY_LIT = 0.6
"""The share of the way from there to the high level at which a typical transistor saturates."""
SWITCH = "SWC#"

LAYOUT: Layout = {
    "v#": (0, 17, "left"),
    "RLA#": (4, 17, "right"),
    "RLB#": (9, 22, "down"),
    "QDL#": (16, 17, "right"),
    "DL#": (17, 11, "down"),
    "RDL#": (17, 5, "down"),
    SWITCH: (31, 17, "left"),
    "cue#": (37, 17, "right"),
}


def with_panel(board: Board, wanted: bool | None) -> Board:
    """The board with its `panel` option set, and with or without those parts. One of ideal parts never has any."""
    changed = board if wanted == board.options.panel else replace(board, options=replace(board.options, panel=wanted))
    if board.options.ideal or bool(wanted) == board.has_panel:
        return changed
    parts = []
    for part in board.listed_parts:
        if part.role == headers.CUE:
            parts.append(Part(SWITCH, Slide(), part.nets, "sets the cue", part.neuron, Block.PANEL))
        elif part.role == SWITCH:
            parts.append(headers.cue_header(part.nets[0], part.nets[2]).numbered(part.neuron or 0))
        elif part.block != Block.PANEL:
            parts.append(part)
    lamp = list(_lamp(board)) if wanted else []
    parts += [part.numbered(i) for i in range(board.network.size) for part in lamp]
    return replace(changed, listed_parts=tuple(parts))


def _knee(board: Board) -> float:
    return float(GENERAL_NPN.base_volts(np.array(GLOW_AMPS), np.array(board.options.temperature)))


def glow_volts(board: Board) -> Floats:
    """The volts from GND on each output at which its LED begins to glow, with the present parts and conditions."""
    ratio = np.ravel(board.values["RLA#"] / board.values["RLB#"])
    return board.supplies.get("VEE", 0.0) + _knee(board) * (1 + ratio)


def _lamp(board: Board) -> Iterator[Part]:
    """One neuron's LED and its driver. The divider brings the transistor to its knee at the signal ground."""
    nets, (low, high) = board.supply_nets, board.headroom.rails
    knee = _knee(board)
    upper = FULLY_LIT * board.swing_volts * GENERAL_NPN.current_gain / LED_AMPS
    series, precise = Series(PRECISE_SERIES), SERIES_TOLERANCE[board.options.series] > PRECISE_TOLERANCE
    upper, lower = series.with_ratio(upper, knee / (-low - knee))
    feed = series.nearest((high - low - LIT_VOLTS) / LED_AMPS)
    for role, device, pins, purpose in (
        ("RLA#", Resistor(upper, precise), ("v#", "lamp#"), "LED driver, upper"),
        ("RLB#", Resistor(lower, precise), ("lamp#", nets.negative), "LED driver, lower"),
        ("QDL#", GENERAL_NPN, ("ledk#", "lamp#", nets.negative), "lights the LED"),
        ("RDL#", Resistor(feed, precise), (nets.positive, "leda#"), "sets the current of the LED"),
        ("DL#", LED, ("leda#", "ledk#"), "lit while the output is high"),
    ):
        yield Part(role, device, pins, purpose, block=Block.PANEL)


def lit_amps(board: Board) -> dict[Part, float]:
    """The current in each LED's series resistor while it is fully lit, on the board's present supply."""
    feeds = [part for part in board.listed_parts if part.role == "RDL#"]
    volts = board.supplies.get("VCC", 0.0) - board.supplies.get("VEE", 0.0) - LIT_VOLTS
    return {part: max(volts, 0.0) / part.device.ohms for part in feeds if isinstance(part.device, Resistor)}
