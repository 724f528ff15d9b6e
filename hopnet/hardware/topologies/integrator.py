"""The leaky integrator: inputs sum at a virtual ground, so no weight loads another."""

from dataclasses import replace

import numpy as np

from hopnet.hardware.devices import Capacitor, OpAmp, Switch
from hopnet.hardware.equations import Node, Values
from hopnet.hardware.kit import Kit, Layout, Part
from hopnet.inputs import Floats

SIGN = -1
MAX_GAIN = np.inf
SENSES = False

LAYOUT: Layout = {
    "bus#": (0, 12, "left"),
    "S#A": (7, 12, "flipped"),
    "U#A": (24, 12, "right"),
    "C#": (24, 6, "right"),
    "RL#": (24, 2, "right"),
    "u#": (31, 12, "right"),
    "S#B": (13, 19, "right"),
    "cue#": (0, 25, "left"),
    "RCUE#": (5, 25, "right"),
    "RSET#": (24, 25, "right"),
}


def resistors(kit: Kit, node_ohms: float, ratios: Floats) -> tuple[Floats, Floats]:
    leak = kit.series.nearest(node_ohms)
    with np.errstate(divide="ignore"):
        return kit.input_values(leak / ratios), np.full(len(ratios), leak)


def parts(kit: Kit, leak_ohms: float, farads: float, cue_ohms: float, cue_gain: float) -> list[Part]:
    # The leak's current passes through the RUN switch together with the inputs', so the switch moves no equilibrium.
    cue_ohms, set_ohms = kit.series.with_ratio(cue_ohms, cue_gain)
    return [
        kit.amplifier("U#A", kit.ground, "sum#", "u#", "integrator"),
        Part("C#", Capacitor(farads), ("sum#", "u#"), "time constant"),
        kit.resistor("RL#", leak_ohms, "bus#", "u#", "leak"),
        kit.changeover("S#A", "bus#", kit.ground, "sum#", "grounds the inputs in LOAD"),
        kit.changeover("S#B", "set#", "sum#", kit.ground, "applies the cue in LOAD"),
        kit.resistor("RCUE#", cue_ohms, "cue#", "set#", "cue input"),
        kit.resistor("RSET#", set_ohms, "set#", "u#", "cue feedback"),
    ]


def equations(values: Values, inputs: Floats) -> Node:
    opamp, total = values.device("U#A", OpAmp), inputs + 1 / values["RL#"]
    through_switch = 1 + total * values.device("S#A", Switch).on_resistance
    loading = values.inverting(("U#A", "RCUE#", "RSET#"))
    return Node(
        capacitance=values["C#"] * through_switch + total * opamp.lag,
        leak=1 / values["RL#"] + total / opamp.open_loop_gain,
        windup=inputs,
        current=total * values["U#A"] + opamp.bias_current * through_switch,
        cue_gain=np.asarray(loading.gain),
        cue_offset=np.asarray(loading.offset),
        cue_windup=values["RCUE#"] / (values["RCUE#"] + values["RSET#"]),
        amplifier=replace(values.amplifier("U#A", 1.0, 1.0, load=1 / values["RL#"] + 1 / values["RSET#"]), offset=0.0),
    )
