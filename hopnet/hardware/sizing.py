"""From a network to a board: the scale, the impedance level and every value."""

import numpy as np

from hopnet.continuous.chnn import CHNN, DEFAULT_GAIN
from hopnet.errors import InputError
from hopnet.hardware.board import Board, Options, Scale
from hopnet.hardware.devices import ANALOG_SWITCH, IDEAL_SWITCH, OPAMPS, IdealOpAmp, IdealSigmoid, Source
from hopnet.hardware.kit import GROUND, REFERENCE_VOLTS, SUPPLY_VOLTS, Kit, Part
from hopnet.hardware.sigmoids import SIGMOIDS
from hopnet.hardware.topologies import TOPOLOGIES
from hopnet.hardware.values import SERIES, Series
from hopnet.inputs import Flags, Floats, choice, frozen, positive
from hopnet.network import Network, check_size
from hopnet.units import readable, seconds

MAX_BOARD_NEURONS = 2048
TAU_RANGE = (1e-9, 1e3)
NODE_OHMS_RANGE = (15e3, 100e3)
LARGEST_STOCK_OHMS = 10e6
MAX_OUTPUT_AMPS = 2e-3
INVERTER_OHMS = 22e3
NEGLIGIBLE = 1e-10
"""A weight below this share of the largest field is rounding noise, and gets no resistor."""

_SUPPLIES = (
    Part("VCC", Source(SUPPLY_VOLTS), ("vcc", GROUND), "positive supply"),
    Part("VEE", Source(-SUPPLY_VOLTS), ("vee", GROUND), "negative supply"),
)
_REFERENCES = (
    Part("VREFP", Source(REFERENCE_VOLTS), ("refp", GROUND), "positive reference"),
    Part("VREFN", Source(-REFERENCE_VOLTS), ("refn", GROUND), "negative reference"),
)


def design(
    network: Network,
    *,
    gain: float = DEFAULT_GAIN,
    tau: float | str = 1e-3,
    topology: str = "integrator",
    sigmoid: str = "pair",
    activation: str | None = None,
    opamp: str = "TL074",
    series: str = "E96",
    ideal: bool = False,
    max_u0: float = 0.0,
) -> Board:
    """Size the circuit that follows `tau du/dt = -u + W v - theta`, `v = g(gain u)`.

    `tau` is in seconds, or text such as `"1ms"`. `activation` is the ideal `g`: by default the one that the `sigmoid`
    imitates. `ideal` swaps in ideal amplifiers, switches and sigmoid, with exact values. The board holds every
    potential that the network can reach by itself; `max_u0` makes room for a larger start.
    """
    check_size(network.size, MAX_BOARD_NEURONS, "a board", "hopnet.integrate and hopnet.recall take more")
    sigmoid = choice(sigmoid, "sigmoid", SIGMOIDS)
    chnn = CHNN(network, gain, SIGMOIDS[sigmoid].IMITATES if activation is None else activation)
    options = Options(
        gain=chnn.gain,
        tau=positive(seconds(tau, "tau"), "tau"),
        topology=choice(topology, "topology", TOPOLOGIES),
        sigmoid=sigmoid,
        activation=chnn.activation.name,
        opamp=choice(opamp, "op-amp", OPAMPS),
        series=choice(series, "series", SERIES),
        ideal=bool(ideal),
    )
    if not TAU_RANGE[0] <= options.tau <= TAU_RANGE[1]:
        raise InputError(f"tau is {options.tau:g} s; choose a time constant from 1 ns to 1000 s")
    return _build(chnn, options, max_u0)


def _build(chnn: CHNN, options: Options, max_u0: float) -> Board:
    stage, limiter = TOPOLOGIES[options.topology], SIGMOIDS[options.sigmoid]
    if options.ideal:
        kit, swing = Kit(IdealOpAmp(), IDEAL_SWITCH, Series("exact")), REFERENCE_VOLTS
    else:
        kit = Kit(OPAMPS[options.opamp], ANALOG_SWITCH, Series(options.series))
        swing = limiter.swing(kit)

    # The circuit is always bipolar. Binary outputs are the same volts read against another zero.
    network = chnn.network
    bipolar = network.with_levels("bipolar")
    drive = np.column_stack([bipolar.weights / swing, -bipolar.thresholds / REFERENCE_VOLTS])
    negligible = np.abs(drive) * swing < NEGLIGIBLE * network.reach
    drive[negligible] = 0.0
    max_potential = max(network.reach, max_u0)
    volts_per_unit = stage.peak_volts(kit, min(swing, REFERENCE_VOLTS)) / max_potential

    ratios = np.abs(drive) * volts_per_unit
    farads = _capacitor(kit, options.tau, ratios, swing)
    input_ohms, leak_ohms = stage.resistors(kit, options.tau / farads, ratios)
    input_ohms[stage.SIGN * drive < 0] *= -1

    width = volts_per_unit / chnn.steepness
    if options.ideal:
        curve = IdealSigmoid(chnn.activation.name, chnn.activation.formula, swing, width)
        sigmoid_parts = [Part("A#", curve, ("u#", "v#"), "sigmoid")]
    else:
        sigmoid_parts = limiter.parts(kit, width, stage.BUFFERED)
    inverter, needs_inverter = _inverter(kit), (input_ohms < 0).any(axis=0)
    neurons = tuple(
        tuple(
            part.numbered(i)
            for part in stage.parts(kit, leak, farads) + sigmoid_parts + (inverter if needs_inverter[i] else [])
        )
        for i, leak in enumerate(leak_ohms)
    )
    scale = Scale(
        zero=0.0 - swing * network.middle / network.half_span,
        swing=swing / network.half_span,
        volts_per_unit=volts_per_unit,
        cue_volts_per_unit=stage.SIGN * volts_per_unit,
        max_potential=np.inf if options.ideal else max_potential,
    )
    shared = _REFERENCES if options.ideal else _SUPPLIES + _REFERENCES + limiter.SHARED
    notes = _notes(options, input_ohms, dropped=negligible[:, :-1] & (network.weights != 0))
    return Board(chnn, options, scale, frozen(input_ohms), neurons, shared, notes)


def _capacitor(kit: Kit, tau: float, ratios: Floats, swing: float) -> float:
    """A stock (E12) capacitor. It sets the impedance of the whole board, since each input is `tau / (C ratio)` ohms."""
    keeps_weights_in_stock = LARGEST_STOCK_OHMS * ratios.min(initial=1.0, where=ratios > 0) / 1.25
    keeps_outputs_in_range = swing * ratios[:, :-1].sum(axis=0).max() / MAX_OUTPUT_AMPS
    node_ohms = max(float(np.clip(keeps_weights_in_stock, *NODE_OHMS_RANGE)), keeps_outputs_in_range)
    candidates = Series("E12").around(tau / node_ohms, 1.25)
    return float(candidates[kit.series.best(tau / candidates)])


def _inverter(kit: Kit) -> list[Part]:
    return [
        kit.amplifier("U#D", GROUND, "inv#", "vn#", "inverter"),
        kit.resistor("RI#", INVERTER_OHMS, "v#", "inv#", "inverter input"),
        kit.resistor("RIF#", INVERTER_OHMS, "inv#", "vn#", "inverter feedback"),
    ]


def _notes(options: Options, input_ohms: Floats, dropped: Flags) -> tuple[str, ...]:
    notes = []
    if dropped.any():
        names = ", ".join(f"W[{i},{j}]" for i, j in np.argwhere(dropped)[:6] + 1)
        notes.append(
            f"Weights too small to build, below {NEGLIGIBLE:g} of the largest field, got no resistor: "
            f"{names}{', ...' if dropped.sum() > 6 else ''} ({dropped.sum()} in all)."
        )
    if options.ideal:
        return tuple(notes)
    sizes = np.abs(input_ohms[np.isfinite(input_ohms)])
    if count := int((sizes > LARGEST_STOCK_OHMS).sum()):
        notes.append(
            f"Input resistors above {readable(LARGEST_STOCK_OHMS, 'ohm')}, which are hard to buy: {count}, the largest "
            f"{readable(sizes.max(), 'ohm')}. They carry the smallest weights; set those to zero and compare again."
        )
    if options.activation != (imitated := SIGMOIDS[options.sigmoid].IMITATES):
        notes.append(
            f"The {options.sigmoid} sigmoid follows {imitated}, so its gap to the {options.activation} equation "
            f"includes the difference in shape. Ideal parts follow {options.activation} itself."
        )
    return tuple(notes)
