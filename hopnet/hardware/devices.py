"""What a part can be. Real devices carry the typical figures of their datasheets, in SI units."""

import math
from dataclasses import dataclass
from typing import TypeAlias

from scipy.constants import Boltzmann, elementary_charge, zero_Celsius

CELSIUS = 27.0
THERMAL_VOLTAGE = Boltzmann * (zero_Celsius + CELSIUS) / elementary_charge


@dataclass(frozen=True)
class Resistor:
    ohms: float


@dataclass(frozen=True)
class Capacitor:
    farads: float


@dataclass(frozen=True)
class Source:
    """A supply or a reference. Pins: plus, minus."""

    volts: float


@dataclass(frozen=True)
class OpAmp:
    """Pins: in+, in-, V+, V-, out. `headroom` is the gap between a supply and the unloaded output's limit."""

    name: str
    open_loop_gain: float
    gain_bandwidth: float
    slew_rate: float
    headroom: float
    output_resistance: float
    offset: float
    bias_current: float


@dataclass(frozen=True)
class IdealOpAmp:
    """Pins: in+, in-, out."""

    name: str = "ideal"


@dataclass(frozen=True)
class IdealSigmoid:
    """`out = swing g(in / width)`, where `formula` is `g` as an expression in `{x}`. Pins: in, out."""

    name: str
    formula: str
    swing: float
    width: float


@dataclass(frozen=True)
class Switch:
    """A changeover switch, in LOAD while its control is high. Pins: common, LOAD side, RUN side, control."""

    name: str
    on_resistance: float


@dataclass(frozen=True)
class Npn:
    """Pins: collector, base, emitter."""

    name: str
    saturation_current: float
    current_gain: float
    base_resistance: float = 0.0
    emitter_resistance: float = 0.0

    @property
    def alpha(self) -> float:
        """The share of the emitter current that reaches the collector."""
        return self.current_gain / (1 + self.current_gain)

    def base_emitter_voltage(self, collector_current: float) -> float:
        return THERMAL_VOLTAGE * math.log(collector_current / self.saturation_current)


@dataclass(frozen=True)
class Diode:
    """Pins: anode, cathode."""

    name: str
    saturation_current: float
    ideality: float


Device: TypeAlias = Resistor | Capacitor | Source | OpAmp | IdealOpAmp | IdealSigmoid | Switch | Npn | Diode

# docs/circuits.md says where each figure comes from.
OPAMPS = {
    "TL074": OpAmp(
        "TL074",
        open_loop_gain=200e3,
        gain_bandwidth=3e6,
        slew_rate=13e6,
        headroom=1.25,
        output_resistance=190.0,
        offset=3e-3,
        bias_current=65e-12,
    ),
}
ANALOG_SWITCH = Switch("DG403", on_resistance=20.0)
IDEAL_SWITCH = Switch("ideal", on_resistance=1e-3)
MATCHED_NPN = Npn("SSM2212", saturation_current=1e-13, current_gain=600.0, base_resistance=28.0, emitter_resistance=0.3)
GENERAL_NPN = Npn("2N3904", saturation_current=1e-14, current_gain=150.0)
SIGNAL_DIODE = Diode("1N4148", saturation_current=3e-9, ideality=1.8)
