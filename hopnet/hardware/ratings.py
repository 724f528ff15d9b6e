"""The design checks that hold parts to their ratings: recommended supplies, absolute maxima, currents and heat."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from hopnet.hardware import logic, panel, power
from hopnet.hardware.devices import OpAmp, Resistor, Switch
from hopnet.hardware.findings import Finding, advised, finding
from hopnet.hardware.fittings import Mosfet, Schmitt
from hopnet.hardware.maxima import SWITCH_RATINGS, limits_of, opamp_supplies, stresses
from hopnet.hardware.packages import package_of
from hopnet.hardware.parts import Part
from hopnet.hardware.supply import Supply
from hopnet.units import readable

if TYPE_CHECKING:
    from hopnet.hardware.board import Board

MAX_JUNCTION = 150.0
RESISTOR_WATTS = 0.125
"""That of an 0805, the smaller of the two mountings."""
SHUNT_AMPS = (100e-6, 12e-3)
"""The range that all the references work in."""
QUAD_HEATING, SMALL_HEATING = 100.0, 160.0
"""Kelvin for each watt in a 14-pin and an 8-pin package: estimates for surface mounting, which runs the hotter."""
MOSFET_HEATING = {"power-mosfet": 62.0, "small-mosfet": 125.0}
MOST_DROP = 0.02
"""The share of a rail that its MOSFET may drop before the engines, which leave it out, are wrong."""

_FRUGAL = "Choose an op-amp that draws less, such as the LM324, or fewer neurons."


def rating_findings(board: Board) -> Iterator[Finding]:
    """Of each kind of rating, the first that the board exceeds."""
    for kind in (_recommended, _absolute, _drive, _heat):
        yield from islice(kind(board), 1)


def steady_volts(board: Board) -> dict[str, float]:
    """The volts from GND on the nets that the supplies and references fix, in LOAD."""
    ground, nets = board.scale.ground, board.supply_nets
    rails = {name.lower(): volts for name, volts in board.supplies.items()}
    volts = {"0": 0.0, nets.ground: ground, nets.logic: board.logic_volts, "load": board.logic_volts} | rails
    volts |= {power.INLETS[rail]: level for rail, level in rails.items()}
    for k, (rail, level) in enumerate(rails.items(), 1):
        if f"RGS{k}" in board.support:
            upper, lower = (_ohms(board.support[f"{role}{k}"]) for role in ("RGS", "RGG"))
            volts[power.gate_net(rail)] = level * lower / (upper + lower)
    reference = board.reference_volts
    return volts | {"shunt": ground + reference, "refp": ground + reference, "refn": ground - reference}


def _ohms(part: Part) -> float:
    return part.device.ohms if isinstance(part.device, Resistor) else np.inf


def _recommended(board: Board) -> Iterator[Finding]:
    opamp, switch = board.headroom.opamp, board.values.device("S#A", Switch)
    high, split = board.supplies["VCC"], board.supply_nets.split
    total, recommended = high - board.supplies.get("VEE", 0.0), opamp_supplies(opamp)[0]
    ranges = [(board.reference_of("U#A"), opamp.name, total / (1 + split), 0.0, recommended / (1 + split))]
    if rating := SWITCH_RATINGS.get(switch.name):
        most = rating.most_split if split else rating.most_single
        ranges.append((board.reference_of("S#A"), switch.name, high, rating.least, most))
    if isinstance(gate := board.support["UL1B"].device, Schmitt):
        ranges.append(("UL1B", gate.name, board.logic_volts, gate.min_supply, gate.max_supply))
    for reference, name, volts, least, most in ranges:
        if not least <= volts <= most:
            now, limit = Supply(volts, split), Supply(most if volts > most else least, split)
            problem = f"the {name} is recommended {'up to' if volts > most else 'from'} {limit}, and gets {now}."
            option = str(limit).removesuffix(" V")
            yield Finding("recommended supply", reference, problem, {"supply": option}, f"Use --supply={option}.")


def _absolute(board: Board) -> Iterator[Finding]:
    parts = chain(board.support.values(), board.shared, board.neurons[0])
    for stress in stresses(limits_of(parts, board.supply_nets), steady_volts(board)):
        if stress.margin < 0:
            yield finding("absolute maximum", stress.limit.reference, f"{stress}.")


def _drive(board: Board) -> Iterator[Finding]:
    """Shunt references get a current that they work at, and MOSFETs enough drive to drop next to nothing."""
    volts, parts = steady_volts(board), {part.role: part for part in board.shared} | board.support
    for shunt, feed, taken in (("DREF1", "RREF1", 0.0), ("DLOG1", "RLOG1", logic.LOGIC_AMPS)):
        if shunt in parts:
            amps = (volts["vcc"] - volts[parts[shunt].nets[0]]) / _ohms(parts[feed])
            least, most = SHUNT_AMPS[0] + taken, SHUNT_AMPS[1]
            if not least <= amps <= most:
                needs = f"{readable(least, 'A')} to {readable(most, 'A')}"
                problem = f"{feed} feeds it {readable(max(amps, 0.0), 'A')}, and it needs {needs}."
                yield finding("part current", shunt, problem)
    amps = supply_amps(board)
    if amps > power.CONNECTOR_AMPS:
        problem = f"the board draws about {readable(amps, 'A')}, and its contacts take {power.CONNECTOR_AMPS:g} A."
        yield advised("part current", "JPWR1", problem, _FRUGAL)
    for part in board.support.values():
        if isinstance(mosfet := part.device, Mosfet):
            drive, rail = abs(volts[part.nets[1]] - volts[part.nets[2]]), abs(volts[part.nets[2]])
            if drive < mosfet.least_drive:
                problem = f"its gate gets {drive:.3g} V, and needs {mosfet.least_drive:g} V to carry the supply."
                yield finding("part current", part.reference, problem)
            elif (drop := amps * mosfet.ohms_at(drive)) > MOST_DROP * rail:
                problem = f"it drops about {readable(drop, 'V')} of the supply."
                yield advised("part current", part.reference, problem, _FRUGAL)


def _idle_amps(opamp: OpAmp) -> float:
    """A maker's model is no guide to this: TI's TL074 draws ten times its datasheet's current."""
    return 0.0 if opamp.model else opamp.supply_current


def supply_amps(board: Board) -> float:
    """About the most that a rail delivers: each amplifier's own current, each LED's, and each weight's in full."""
    idle = sum(_idle_amps(part.device) for part in board.listed_parts if isinstance(part.device, OpAmp))
    idle += sum(panel.lit_amps(board).values())
    return idle + float(board.conductances.bus_load.sum()) * board.swing_volts


def _heat(board: Board) -> Iterator[Finding]:
    volts, celsius = steady_volts(board), board.options.temperature
    swing = board.swing_volts
    fixed = (part for part in (*board.shared, *board.support.values()) if volts.keys() >= set(part.nets))
    across = [(part, volts[part.nets[0]] - volts[part.nets[1]]) for part in fixed]
    across += [(part, amps * _ohms(part)) for part, amps in panel.lit_amps(board).items()]
    for part, level in (*across, *((part, swing) for part in board.synapses.extremes(board.network))):
        if (watts := level**2 / _ohms(part)) > RESISTOR_WATTS:
            problem = f"it dissipates up to {readable(watts, 'W')}, and takes {readable(RESISTOR_WATTS, 'W')}."
            yield advised("dissipation", part.reference, problem, "Raise its value, or --impedance for a weight.")
    for reference, watts, heating in (_hottest_opamp(board, swing), *_mosfet_heat(board, volts)):
        if (junction := celsius + watts * heating) > MAX_JUNCTION:
            problem = f"{readable(watts, 'W')} heats its junction to about {junction:.0f} C, beyond {MAX_JUNCTION:g} C."
            yield advised("dissipation", reference, problem, "Lower the supply or the temperature.")


def _hottest_opamp(board: Board, swing: float) -> tuple[str, float, float]:
    """The busiest section of the hottest package, that package's watts, and its kelvin for each watt."""
    opamp, given = board.headroom.opamp, board.conductances
    sections, (low, high) = package_of(opamp).sections, board.headroom.rails
    rail = max(high, -low)
    level = min(swing, rail / 2)  # an output stage is hottest halfway to its rail
    loads = {"U#C": np.ravel(given.output_load), "U#D": np.ravel(given.inverse_load)}
    packages: dict[str, dict[str, float]] = defaultdict(dict)
    for part in board.simulated_parts:
        if part.role in loads:
            amps = min(level * float(loads[part.role][part.neuron or 0]), opamp.output_current)
            packages[part.component][part.reference] = amps * (rail - level)
    hottest = max(packages.values(), key=lambda driven: sum(driven.values()))
    watts = sections * _idle_amps(opamp) * (high - low) + sum(hottest.values())
    return (
        max(hottest, key=lambda reference: hottest[reference]),
        watts,
        QUAD_HEATING if sections > 2 else SMALL_HEATING,
    )


def _mosfet_heat(board: Board, volts: dict[str, float]) -> Iterator[tuple[str, float, float]]:
    for part in board.support.values():
        if isinstance(mosfet := part.device, Mosfet):
            drive = max(abs(volts[part.nets[1]] - volts[part.nets[2]]), mosfet.least_drive)
            yield part.reference, supply_amps(board) ** 2 * mosfet.ohms_at(drive), MOSFET_HEATING[mosfet.package]
