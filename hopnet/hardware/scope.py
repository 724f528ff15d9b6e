"""Which boards the blocks' equations describe. Edits and conditions can take a board outside them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hopnet.hardware import common, inverter
from hopnet.hardware.devices import VARYING, Capacitor, Module, Resistor
from hopnet.hardware.parts import Block
from hopnet.hardware.synapses import multipliers

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

SHARPEST = 0.2
"""The share of its sigmoid's width that a potential may cross within the amplifiers' lag."""


class Fault(NamedTuple):
    """A part's reference, and why the equations do not hold for it."""

    reference: str
    reason: str


def out_of_range(board: Board) -> Iterator[Fault]:
    """Each part that works outside the range that its block is built for."""
    given = board.conductances
    values = common.with_loaded_references(board.values, board.sigmoid, given.on_references)
    for role, holds, reason in chain(
        common.assumptions(values),
        board.topology.assumptions(values),
        board.sigmoid.assumptions(values),
        inverter.assumptions(values, given.output_load, given.inverse_load),
        board.synapses.assumptions(values, given),
        multipliers.assumptions(board),
    ):
        if not np.asarray(holds).all():
            yield Fault(board.reference_of(role, int(np.argmin(holds))), reason)
    yield from _overdriven(board)


def _overdriven(board: Board) -> Iterator[Fault]:
    """A neuron whose edited inputs throw it across its sigmoid within a few lags, where one pole is too few."""
    given, scale = board.conductances, board.scale
    weights = given.weights if given.direct is None else given.weights + given.direct
    amps = np.abs(weights).sum(axis=-1) * board.swing_volts
    amps = amps + np.abs(given.thresholds) * board.reference_volts
    potentials = np.ravel(amps) * scale.node_ohms / scale.volts_per_unit
    if (beyond := potentials > 2 * scale.max_potential).any():
        lag = sum(amplifier_lags(board).values()) / board.options.tau
        crossed = beyond * potentials * board.chnn.each_steepness * lag
        if crossed.max() > SHARPEST:
            reason = "its inputs switch it faster than the amplifiers can follow"
            yield Fault(board.reference_of("C#", int(crossed.argmax())), reason)


def amplifier_lags(board: Board) -> dict[str, float]:
    """Each amplifier's lag in seconds, by its role. Of the synapses' own, those on the slowest path count."""
    limiter = board.sigmoid.equations(board.values, 0.0)
    stages = {"U#A": board.node.amplifier, "U#B": limiter.front, "U#C": limiter.back}
    stages["U#D"] = inverter.equations(board.values, 0.0)
    lags = {part: float(np.max(stage.lag)) for part, stage in stages.items()}
    if relays := board.conductances.relays:
        lags |= relays.slowest_chain()
    lead = min(lags["U#B"], 0.0)  # it counts against the lag of the next stage
    return lags | {"U#B": lags["U#B"] - lead, "U#C": max(lags["U#C"] + lead, 0.0)}


def unmodelled(board: Board) -> Iterator[Fault]:
    """Each part that the equations would pass over. They read only one figure from each neuron's own device."""
    for part in board.simulated_parts:
        first, device = board.values.parts[part.role], part.device
        if isinstance(device, Module):
            yield Fault(part.reference, f"the sigmoid {device} is a SPICE subcircuit")
        if part.block == Block.OTHER:
            yield Fault(part.reference, "it belongs to no block that has equations")
        if device is first.device or (type(device) is type(first.device) and isinstance(device, Resistor | Capacitor)):
            continue
        if type(device) is type(first.device) and (name := VARYING.get(type(device))):
            device = replace(device, **{name: getattr(first.device, name)})
        if device != first.device:
            yield Fault(part.reference, f"it is another kind of device than {first.reference}")
