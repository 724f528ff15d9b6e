"""Parts, and the stock from which the blocks of a neuron draw them."""

from dataclasses import dataclass

from hopnet.hardware.devices import Device, IdealOpAmp, OpAmp, Resistor, Switch
from hopnet.hardware.values import Series

GROUND = "0"
SUPPLY_VOLTS = 15.0
REFERENCE_VOLTS = 10.0
LOGIC_VOLTS = 5.0


@dataclass(frozen=True)
class Part:
    """A device, the nets on its pins (in the order that the device's class gives), and what it is there for.

    Blocks are written once for all neurons, with `#` in place of the neuron's number.
    """

    reference: str
    device: Device
    nets: tuple[str, ...]
    purpose: str

    def numbered(self, neuron: int) -> "Part":
        """This part in the neuron at index `neuron`. References and nets count from 1."""
        number = str(neuron + 1)
        nets = tuple(net.replace("#", number) for net in self.nets)
        return Part(self.reference.replace("#", number), self.device, nets, self.purpose)


@dataclass(frozen=True)
class Kit:
    """The op-amp, the switch and the resistor series that a board is built from."""

    opamp: OpAmp | IdealOpAmp
    switch: Switch
    series: Series

    @property
    def ideal(self) -> bool:
        return isinstance(self.opamp, IdealOpAmp)

    def resistor(self, reference: str, ohms: float, first: str, second: str, purpose: str) -> Part:
        return Part(reference, Resistor(self.series.nearest(ohms)), (first, second), purpose)

    def amplifier(self, reference: str, plus: str, minus: str, out: str, purpose: str) -> Part:
        supplies = () if self.ideal else ("vcc", "vee")
        return Part(reference, self.opamp, (plus, minus, *supplies, out), purpose)

    def changeover(self, reference: str, common: str, in_load: str, in_run: str, purpose: str) -> Part:
        return Part(reference, self.switch, (common, in_load, in_run, "load"), purpose)
