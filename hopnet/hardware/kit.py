"""Parts, and the stock from which the blocks of a neuron draw them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from hopnet.activations import Activation
from hopnet.errors import InputError
from hopnet.hardware.catalog import IDEAL_SWITCH, LARGE_IDEAL_SWITCH, REFERENCES, SWITCHES
from hopnet.hardware.devices import Device, IdealOpAmp, OpAmp, Reference, Resistor, Switch
from hopnet.hardware.series import Series
from hopnet.hardware.supply import Supply
from hopnet.inputs import Floats

LARGE = 20
"""The number of neurons above which factoring the matrix takes most of ngspice's time."""
MID_RAIL_OHMS = 47e3
SHARED_AMPS = 3e-3
"""The most that one kind of load, summed over all neurons, may draw from a reference or the mid-rail."""

Layout: TypeAlias = dict[str, tuple[int, int, str]]
"""Where a block is drawn: for each part's role, and each net that leaves the block, x, y (down) and a direction."""


@dataclass(frozen=True)
class Part:
    """A device, the nets on its pins (in the order that the device's class gives), and what it is there for.

    Blocks are written once for all neurons: a `role` has `#` in place of the neuron's number.
    """

    role: str
    device: Device
    nets: tuple[str, ...]
    purpose: str
    neuron: int | None = None

    @property
    def reference(self) -> str:
        """The part's name in decks, schematics and messages. A last letter A to D is its unit in a package."""
        return self.role if self.neuron is None else self.role.replace("#", str(self.neuron + 1))

    def numbered(self, neuron: int) -> "Part":
        """This part in the neuron at index `neuron`. References and nets count from 1."""
        return replace(self, nets=tuple(net.replace("#", str(neuron + 1)) for net in self.nets), neuron=neuron)


@dataclass(frozen=True)
class Kit:
    """What a board of `size` neurons is built from. All its voltages count from the signal ground."""

    size: int
    opamp: OpAmp
    supply: Supply
    series: Series
    activation: Activation
    celsius: float
    two_resistors: bool
    max_ohms: float

    @property
    def ideal(self) -> bool:
        return isinstance(self.opamp, IdealOpAmp)

    @cached_property
    def switch(self) -> Switch:
        if self.ideal:
            return LARGE_IDEAL_SWITCH if self.size > LARGE else IDEAL_SWITCH
        for switch, most_positive, most_in_all in SWITCHES:
            if self.supply.volts <= most_positive and self.supply.total <= most_in_all:
                return switch
        raise InputError(
            f"no analog switch here takes a supply of {self.supply}; choose +-22 V or less, or 36 V single"
        )

    @property
    def ground(self) -> str:
        """The net of the signal ground."""
        return "0" if self.supply.split else "mid"

    @property
    def negative_rail(self) -> str:
        return "vee" if self.supply.split else "0"

    @cached_property
    def mid_rail_divider(self) -> tuple[float, float]:
        """The upper and lower resistors that put a single supply's signal ground in the middle of the output range."""
        centre = (self.supply.total - self.opamp.output_high + self.opamp.output_low) / 2
        lower = self.series.nearest(MID_RAIL_OHMS)
        return self.series.nearest(lower * (self.supply.total / centre - 1)), lower

    @property
    def ground_volts(self) -> float:
        """The signal ground's voltage above the supply's common."""
        return 0.0 if self.supply.split else self.supply.total * self.mid_rail_divider[1] / sum(self.mid_rail_divider)

    @property
    def rails(self) -> tuple[float, float]:
        high = self.supply.volts - self.ground_volts
        return high - self.supply.total, high

    def output_range(self, opamp: OpAmp | None = None) -> tuple[float, float]:
        opamp = opamp or self.opamp
        return self.rails[0] + opamp.output_low, self.rails[1] - opamp.output_high

    def input_range(self, opamp: OpAmp | None = None) -> tuple[float, float]:
        opamp = opamp or self.opamp
        return self.rails[0] + opamp.input_low, self.rails[1] - opamp.input_high

    @property
    def output_room(self) -> float:
        """How far an unloaded output reaches in both directions."""
        return min(-self.output_range()[0], self.output_range()[1])

    @property
    def input_room(self) -> float:
        return min(-self.input_range()[0], self.input_range()[1])

    @property
    def peak_volts(self) -> float:
        """The largest potential that amplifiers can both drive and sense. Offsets count against it, so it is large."""
        return min(0.9 * self.output_room, self.input_room, 11.0)

    @property
    def swing(self) -> float:
        """The output voltage to aim for, which leaves room for the drop in the output resistance."""
        return min(0.85 * self.output_room, 10.0)

    @cached_property
    def reference(self) -> Reference:
        most = min(0.92 * self.output_room, self.input_range()[1], self.rails[1] - 0.3)
        fitting = [reference for reference in REFERENCES if reference.volts <= most]
        if not fitting or self.input_room < 0.3:
            raise InputError(
                f"on {self.supply} the {self.opamp.name} has too little range for a {REFERENCES[0].volts} V reference; "
                "raise the supply, or choose an op-amp that reaches nearer its rails"
            )
        return fitting[-1]

    def input_values(self, wanted: Floats) -> Floats:
        """The resistances that weights and thresholds get. One above `max_ohms` gets no part, which is infinity."""
        values = np.where(wanted > self.max_ohms, np.inf, wanted)
        if not self.two_resistors:
            return self.series.nearest_each(values)
        with np.errstate(divide="ignore"):
            return 1 / (1 / self.series.nearest_pairs(values, self.max_ohms)).sum(axis=0)

    def resistor(self, role: str, ohms: float, first: str, second: str, purpose: str) -> Part:
        return Part(role, Resistor(self.series.nearest(ohms)), (first, second), purpose)

    def amplifier(self, role: str, plus: str, minus: str, out: str, purpose: str) -> Part:
        supplies = () if self.ideal else ("vcc", self.negative_rail)
        return Part(role, self.opamp, (plus, minus, *supplies, out), purpose)

    def inverting(
        self, roles: tuple[str, str, str], nets: tuple[str, str, str], ohms: float, gain: float, purpose: str
    ) -> list[Part]:
        """An inverting amplifier with `ohms` in its feedback.

        `roles` are the amplifier's, the input resistor's and the feedback's; `nets` the input, the sum and the output.
        """
        source, summing, out = nets
        return [
            self.amplifier(roles[0], self.ground, summing, out, purpose),
            self.resistor(roles[1], self.series.nearest(ohms) / gain, source, summing, f"{purpose}, input"),
            self.resistor(roles[2], ohms, summing, out, f"{purpose}, feedback"),
        ]

    def changeover(self, role: str, common: str, in_load: str, in_run: str, purpose: str) -> Part:
        return Part(role, self.switch, (common, in_load, in_run, "load"), purpose)
