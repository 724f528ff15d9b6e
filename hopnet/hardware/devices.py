"""What a part can be. Figures are in SI units."""

import math
from dataclasses import dataclass, field
from typing import TypeAlias

from hopnet.activations import Activation
from hopnet.inputs import Floats

MODEL_CELSIUS = 27.0
"""The temperature at which SPICE takes a model's figures to hold."""
ZERO_CELSIUS = 273.15
VOLTS_PER_KELVIN = 1.380649e-23 / 1.602176634e-19


def thermal_voltage(celsius: Floats | float) -> Floats:
    return VOLTS_PER_KELVIN * (celsius + ZERO_CELSIUS)  # type: ignore[return-value]


@dataclass(frozen=True)
class Resistor:
    ohms: float


@dataclass(frozen=True)
class Capacitor:
    farads: float


@dataclass(frozen=True)
class Source:
    """A supply, or an ideal reference. Pins: plus, minus."""

    volts: float


@dataclass(frozen=True)
class Reference:
    """A shunt voltage reference. Pins: cathode, anode."""

    name: str
    volts: float


@dataclass(frozen=True)
class Subcircuit:
    """A maker's op-amp model: its cards, its name among them, and the role of each of its pins in order.

    A `pspice` model runs only in ngspice's compatibility mode.
    """

    name: str
    pins: tuple[str, ...]
    cards: tuple[str, ...] = field(repr=False)
    pspice: bool = False


@dataclass(frozen=True)
class OpAmp:
    """One amplifier of a quad. Pins: in+, in-, V+, V-, out.

    `output_high` and `output_low` are the gaps between the supplies and the unloaded output's limits, and `input_high`
    and `input_low` those of the common-mode range. `bias_current` flows into the inputs. `supply_current` is for one
    amplifier, `min_supply` and `max_supply` are totals, and `supply` is the one that a board gets by default.
    """

    name: str
    open_loop_gain: float
    gain_bandwidth: float
    slew_rate: float
    output_high: float
    output_low: float
    output_resistance: float
    output_current: float
    input_high: float
    input_low: float
    offset: float
    bias_current: float
    supply_current: float
    min_supply: float
    max_supply: float
    supply: str
    model: Subcircuit | None = None

    @property
    def lag(self) -> float:
        """The time constant of a follower."""
        return 1 / (2 * math.pi * self.gain_bandwidth)


@dataclass(frozen=True)
class IdealOpAmp(OpAmp):
    """Pins: in+, in-, out."""


@dataclass(frozen=True)
class IdealSigmoid:
    """`out = swing g(in / width)`. Pins: in, out."""

    activation: Activation
    swing: float
    width: float

    @property
    def name(self) -> str:
        return self.activation.name


@dataclass(frozen=True)
class Switch:
    """A changeover switch, in LOAD while its control is high. Pins: common, LOAD side, RUN side, control."""

    name: str
    on_resistance: float


@dataclass(frozen=True)
class Npn:
    """Pins: collector, base, emitter. `offset` is how much less base voltage it needs than a typical one."""

    name: str
    saturation_current: float
    current_gain: float
    base_resistance: float = 0.0
    emitter_resistance: float = 0.0
    offset: float = 0.0

    @property
    def alpha(self) -> float:
        """The share of the emitter current that reaches the collector."""
        return self.current_gain / (1 + self.current_gain)


@dataclass(frozen=True)
class Diode:
    """Pins: anode, cathode."""

    name: str
    saturation_current: float
    ideality: float

    def saturation_at(self, celsius: Floats) -> Floats:
        """The saturation current by SPICE's law for silicon: a band gap of 1.11 eV and a temperature exponent of 3."""
        ratio = (celsius + ZERO_CELSIUS) / (MODEL_CELSIUS + ZERO_CELSIUS)
        growth = math.e ** ((ratio - 1) * 1.11 / thermal_voltage(celsius)) * ratio**3
        return self.saturation_current * growth ** (1 / self.ideality)


Device: TypeAlias = Resistor | Capacitor | Source | Reference | OpAmp | IdealSigmoid | Switch | Npn | Diode

VARYING = {Resistor: "ohms", Capacitor: "farads", Source: "volts", Reference: "volts", OpAmp: "offset", Npn: "offset"}
"""For each kind of device, the figure that differs from one specimen to the next."""
