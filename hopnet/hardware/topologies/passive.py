"""Hopfield's 1984 node: the inputs, a leak and a capacitor meet with no amplifier, so every input loads the node."""

import numpy as np

from hopnet.hardware.devices import Capacitor
from hopnet.hardware.kit import GROUND, Kit, Part
from hopnet.inputs import Floats

SIGN = 1
BUFFERED = False


def peak_volts(kit: Kit, swing: float) -> float:
    # A resistor network cannot amplify. The margin leaves the busiest node some leak however its inputs round.
    return swing / (1.08 * kit.series.worst_ratio)


def resistors(kit: Kit, node_ohms: float, ratios: Floats) -> tuple[Floats, Floats]:
    bus_ohms = node_ohms - kit.switch.on_resistance
    with np.errstate(divide="ignore"):
        inputs = kit.series.nearest_each(bus_ohms / ratios)
    return inputs, kit.series.nearest_each(1 / (1 / bus_ohms - loading(inputs)))


def loading(inputs: Floats) -> Floats:
    """The conductance that each node's rounded weight and threshold resistors already put on it."""
    return (1 / inputs).sum(axis=1)


def parts(kit: Kit, leak_ohms: float, farads: float) -> list[Part]:
    return [
        kit.resistor("RL#", leak_ohms, "bus#", GROUND, "leak"),
        # The capacitor leaves the bus in LOAD, so no input current crosses the switch to disturb the cue.
        kit.changeover("S#A", "u#", "cue#", "bus#", "holds the capacitor at the cue in LOAD"),
        Part("C#", Capacitor(farads), ("u#", GROUND), "time constant"),
    ]
