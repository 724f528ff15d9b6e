"""What all neurons share: the supplies, the two references and, on a single supply, the signal ground."""

from hopnet.hardware.devices import Capacitor, Source
from hopnet.hardware.equations import Values
from hopnet.hardware.kit import Kit, Layout, Part
from hopnet.inputs import Floats

REFERENCE_AMPS = 1e-3
_NEGATIVE = ("UR1B", "RNI1", "RNF1")

REFERENCE_LAYOUT: Layout = {
    "RREF1": (0, 6, "down"),
    "DREF1": (0, 15, "down"),
    "UR1A": (11, 11, "flipped"),
    "refp": (17, 7, "up"),
    "RNI1": (22, 11, "right"),
    "RNF1": (30, 6, "right"),
    "UR1B": (30, 12, "right"),
    "refn": (37, 12, "right"),
}
MID_RAIL_LAYOUT: Layout = {
    "RMA1": (0, 6, "down"),
    "RMB1": (0, 15, "down"),
    "CM1": (7, 15, "down"),
    "UR1D": (17, 11, "flipped"),
    "mid": (24, 11, "right"),
}


def parts(kit: Kit) -> list[Part]:
    volts = kit.reference.volts
    if kit.ideal:
        return [
            Part("VREFP", Source(volts), ("refp", "0"), "positive reference"),
            Part("VREFN", Source(-volts), ("refn", "0"), "negative reference"),
        ]
    return [
        Part("VCC", Source(kit.supply.volts), ("vcc", "0"), "positive supply"),
        *([Part("VEE", Source(-kit.supply.volts), ("vee", "0"), "negative supply")] if kit.supply.split else _mid(kit)),
        kit.resistor("RREF1", (kit.rails[1] - volts) / REFERENCE_AMPS, "vcc", "shunt", "feeds the reference"),
        Part("DREF1", kit.reference, ("shunt", kit.ground), "voltage reference"),
        kit.amplifier("UR1A", "shunt", "refp", "refp", "positive reference"),
        *kit.inverting(_NEGATIVE, ("refp", "refsum", "refn"), 22e3, 1.0, "negative reference"),
    ]


def _mid(kit: Kit) -> list[Part]:
    upper, lower = kit.mid_rail_divider
    return [
        kit.resistor("RMA1", upper, "vcc", "half", "mid-rail divider"),
        kit.resistor("RMB1", lower, "half", "0", "mid-rail divider"),
        Part("CM1", Capacitor(100e-9), ("half", "0"), "quiets the mid-rail"),
        kit.amplifier("UR1D", "half", "mid", "mid", "signal ground"),
    ]


def references(values: Values) -> tuple[Floats, Floats]:
    """The voltages on `refp` and `refn`."""
    if "VREFP" in values:
        return values["VREFP"], values["VREFN"]
    positive = values.amplifier("UR1A", 1.0, 1.0).at_rest(values["DREF1"])
    return positive, values.inverting(_NEGATIVE).at_rest(positive)
