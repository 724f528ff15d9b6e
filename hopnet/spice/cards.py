"""How each device is written in SPICE: the card of one part, and the model that its kind shares."""

import math
import re

from hopnet.hardware.devices import (
    Capacitor,
    Device,
    Diode,
    IdealOpAmp,
    IdealSigmoid,
    Npn,
    OpAmp,
    Resistor,
    Source,
    Switch,
)
from hopnet.hardware.kit import LOGIC_VOLTS, Part

# SPICE reads M as milli and ignores a Greek mu, so these are the only suffixes written.
_SUFFIXES = {-12: "p", -9: "n", -6: "u", -3: "m", 0: "", 3: "k", 6: "Meg", 9: "G"}


def number(value: float) -> str:
    """A value to eleven digits, in a form that no SPICE misreads."""
    rounded = float(f"{value:.11g}")
    exponent = 3 * math.floor(math.log10(abs(rounded)) / 3) if rounded else 0
    if exponent not in _SUFFIXES or 0.1 <= abs(rounded) < 1:
        return f"{rounded:.11g}"
    return f"{rounded / 10.0**exponent:.11g}{_SUFFIXES[exponent]}"


def card(part: Part) -> str:
    """The line that places a part. Its name is the part's reference, with SPICE's X in front for a subcircuit."""
    prefix = ""
    match part.device:
        case Resistor(value) | Capacitor(value) | Source(value):
            last = number(value)
        case Npn() | Diode():
            last = _name(part.device)
        case _:
            prefix, last = "X", _name(part.device)
    return f"{prefix}{part.reference} {' '.join(part.nets)} {last}".ljust(44) + f" ; {part.purpose}"


def model(device: Device) -> list[str]:
    """The lines that define a device's model, if it has one."""
    match device:
        case OpAmp():
            return _opamp(device)
        case IdealOpAmp():
            return _subcircuit(device, "inp inn out", ["E1 out 0 inp inn 1e9"])
        case IdealSigmoid():
            curve = device.formula.format(x=f"v(in)/{device.width:.11g}")
            return _subcircuit(device, "in out", [f"B1 out 0 V={device.swing:.11g}*{curve}"])
        case Switch():
            ohms = f"ron={number(device.on_resistance)} roff=1e12"
            lines = [
                "S1 common load_side control 0 when_high",
                "S2 common run_side 0 control when_low",
                f".model when_high sw vt={LOGIC_VOLTS / 2} {ohms}",
                f".model when_low sw vt={-LOGIC_VOLTS / 2} {ohms}",
            ]
            return _subcircuit(device, "common load_side run_side control", lines)
        case Npn():
            return [
                f".model {_name(device)} npn is={device.saturation_current:g} bf={device.current_gain:g} "
                f"rb={device.base_resistance:g} re={device.emitter_resistance:g}"
            ]
        case Diode():
            return [f".model {_name(device)} d is={device.saturation_current:g} n={device.ideality:g}"]
    return []


def _name(device: OpAmp | IdealOpAmp | IdealSigmoid | Switch | Npn | Diode) -> str:
    kind = type(device).__name__.removeprefix("Ideal")
    return re.sub(r"[^a-z0-9]", "_", f"{kind}_{device.name}".lower())


def _subcircuit(device: OpAmp | IdealOpAmp | IdealSigmoid | Switch, pins: str, lines: list[str]) -> list[str]:
    return [f".subckt {_name(device)} {pins}", *lines, ".ends"]


def _opamp(opamp: OpAmp) -> list[str]:
    """One pole, with a single internal node: 1 mS of input stage into the capacitor that sets the bandwidth."""
    transconductance = 1e-3
    radians = 2 * math.pi * opamp.gain_bandwidth
    slew_volts = opamp.slew_rate / radians
    # min and max, because limit() changes its meaning with ngspice's compatibility mode.
    drive = f"max({-slew_volts:.6g}, min({slew_volts:.6g}, v(inp,inn)+{opamp.offset:g}))"
    excess = f"max(0, v(pole,vp)+{opamp.headroom:g}) + min(0, v(pole,vn)-{opamp.headroom:g})"
    lines = [
        "* Bias currents; then an input stage with offset, whose current limit is the slew rate",
        f"IBP inp 0 {number(opamp.bias_current)}",
        f"IBN inn 0 {number(opamp.bias_current)}",
        f"BIN 0 pole I={transconductance:g}*{drive}",
        "* Open-loop gain and the dominant pole, clamped at the rails so that it cannot wind up",
        f"RP pole 0 {number(opamp.open_loop_gain / transconductance)}",
        f"CP pole 0 {transconductance / radians:.6g}",
        f"BRAIL pole 0 I={excess}",
        "* The pole's voltage behind the output resistance, in Norton form",
        f"GO 0 out pole 0 {1 / opamp.output_resistance:.11g}",
        f"RO out 0 {number(opamp.output_resistance)}",
    ]
    return _subcircuit(opamp, "inp inn vp vn out", lines)
