"""The leaky integrator: inputs sum at a virtual ground, so no weight loads another."""

import numpy as np

from hopnet.hardware.devices import Capacitor
from hopnet.hardware.kit import GROUND, Kit, Part
from hopnet.inputs import Floats

SIGN = -1
BUFFERED = True
RESET_OHMS = 10e3


def peak_volts(kit: Kit, swing: float) -> float:
    # As large as a TL074's input range on +-15 V allows, because the offsets count against it.
    return 11.0


def resistors(kit: Kit, node_ohms: float, ratios: Floats) -> tuple[Floats, Floats]:
    # The leak's current passes through the RUN switch together with the inputs', so the switch moves no equilibrium.
    # It only lengthens the time constant, and a slightly smaller leak takes that back.
    leaks = kit.series.nearest_each(node_ohms - kit.switch.on_resistance * (1 + ratios.sum(axis=1)))
    with np.errstate(divide="ignore"):
        return kit.series.nearest_each(leaks[:, None] / ratios), leaks


def parts(kit: Kit, leak_ohms: float, farads: float) -> list[Part]:
    return [
        kit.amplifier("U#A", GROUND, "sum#", "u#", "integrator"),
        Part("C#", Capacitor(farads), ("sum#", "u#"), "time constant"),
        kit.resistor("RL#", leak_ohms, "bus#", "u#", "leak"),
        kit.changeover("S#A", "bus#", GROUND, "sum#", "grounds the inputs in LOAD"),
        kit.changeover("S#B", "set#", "sum#", GROUND, "applies the cue in LOAD"),
        kit.resistor("RCUE#", RESET_OHMS, "cue#", "set#", "cue input"),
        kit.resistor("RSET#", RESET_OHMS, "set#", "u#", "cue feedback"),
    ]
