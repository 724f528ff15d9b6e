"""The inverted copy `vn#` of an output, from which weights of one sign are fed."""

from hopnet.hardware.equations import Amplifier, Values
from hopnet.hardware.kit import Kit, Layout, Part
from hopnet.inputs import Floats

OHMS = 22e3
_ROLES = ("U#D", "RI#", "RIF#")

LAYOUT: Layout = {
    "v#": (0, 11, "left"),
    "RI#": (4, 11, "right"),
    "RIF#": (12, 6, "right"),
    "U#D": (12, 12, "right"),
    "vn#": (18, 12, "right"),
}


def parts(kit: Kit) -> list[Part]:
    return kit.inverting(_ROLES, ("v#", "inv#", "vn#"), OHMS, 1.0, "inverter")


def equations(values: Values, load: Floats | float) -> Amplifier:
    return values.inverting(_ROLES, load) if _ROLES[0] in values else Amplifier(gain=-1.0)
