"""A board's parts, gathered into the components that are bought and soldered, for one kind of mounting.

The schematic, the netlist and the bill of materials all read this.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from hopnet.export.order_codes import order_code
from hopnet.export.packages import LibrarySymbol, library_symbol, pinout_of
from hopnet.export.passive_codes import CERAMIC_VOLTS, LEAST_PERCENT_FARADS, capacitor_code, resistor_code
from hopnet.hardware.board import Board
from hopnet.hardware.devices import Capacitor, Device, OpAmp, Reference, Resistor, Source
from hopnet.hardware.fittings import Electrolytic
from hopnet.hardware.opamp_parts import ASSUMED_PACKAGE
from hopnet.hardware.packages import package_of
from hopnet.hardware.parts import Block, Part, Section
from hopnet.hardware.power import DEAD_RAIL_AMPS
from hopnet.hardware.ratings import supply_amps
from hopnet.hardware.series import CAPACITOR_TOLERANCE, PRECISE_TOLERANCE, SERIES_TOLERANCE, Series
from hopnet.schematic.symbols import Item, item_of
from hopnet.units import quantity, readable

DECOUPLING_TOLERANCE = 0.2
CAPACITOR_VOLTS = (6.3, 10, 16, 25, 35, 50, 63, 100, 160)
VOLTAGE_MARGIN = 1.5
_ORDER = {Block.POWER: -2, Block.HEADERS: -1, Block.DECOUPLING: 1}


@dataclass(frozen=True)
class Component:
    """One thing to buy and solder. `items` has one entry for each unit of its package.

    `neuron` is the owner of its first unit. The other units of a package may serve that neuron's neighbours.
    """

    reference: str
    package: LibrarySymbol
    items: tuple[Item, ...]
    neuron: int | None
    part_number: str = ""
    tolerance: float | None = None
    dielectric: str = ""

    @property
    def value(self) -> str:
        return self.items[0].value

    @property
    def grade(self) -> str:
        """Its tolerance as it is sold. That of a small ceramic capacitor is in picofarads."""
        if self.tolerance is None:
            return ""
        if self.dielectric and (farads := quantity(self.value, "value")) < 0.999 * LEAST_PERCENT_FARADS:
            return f"{0.25 if farads < 5e-12 else 0.5:g} pF"
        return f"{100 * self.tolerance:g}%"

    def pins(self) -> Iterator[tuple[str, str]]:
        """The number and the net of each connected pin."""
        for unit, item in zip(self.package.units, self.items, strict=True):
            for (numbers, _), net in zip(unit.each_pin(), item.nets, strict=True):
                yield from ((number, net) for number in numbers)


@dataclass(frozen=True, eq=False)
class Assembly:
    board: Board
    surface: bool

    @cached_property
    def components(self) -> tuple[Component, ...]:
        """The power input and the headers first, and the decoupling capacitors last."""
        grouped: dict[str, list[Part]] = defaultdict(list)
        for part in sorted(self.board.parts(), key=lambda part: _ORDER.get(part.block, 0)):
            if not isinstance(part.device, Source):
                grouped[part.component].append(part)
        return tuple(self._component(reference, parts) for reference, parts in grouped.items())

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What to settle before ordering and powering the board, as sentences."""
        devices = dict.fromkeys(part.device for part in self.board.listed_parts)
        notes = [
            f"The package of the op-amp {device.name[:40]!r} is not known, so it is drawn as a 14-pin quad. Check its "
            'datasheet, and give package = "single", "dual" or "quad" in the design file\'s [opamp] table.'
            for device in devices
            if isinstance(device, OpAmp) and device.package == ASSUMED_PACKAGE
        ]
        coded = [device for device in devices if isinstance(device, OpAmp | Reference)]
        if names := dict.fromkeys(each.name[:40] for each in coded if not order_code(each, self.surface)):
            notes.append(f"bom.csv has no confirmed order code for {', '.join(names)}. Choose by value and footprint.")
        if self.board.supply_nets.split and supply_amps(self.board) > DEAD_RAIL_AMPS:
            notes.append("Switch both rails on together. A board this large is not protected against one rail alone.")
        return tuple(dict.fromkeys(notes + self._odd_values()))

    def _odd_values(self) -> list[str]:
        """Of resistors that were edited to, or designed with, a value that is in no series."""
        resistors = {part.device: part for part in self.board.parts() if isinstance(part.device, Resistor)}
        sold = Series("E24"), Series("E192")
        odd = [
            f"{part.reference} ({readable(device.ohms, 'ohm')})"
            for device, part in resistors.items()
            if isinstance(device, Resistor) and not any(series.holds(device.ohms) for series in sold)
        ]
        names = ", ".join(odd[:3]) + ", ..." * (len(odd) > 3)
        note = f"No standard series has the value of {names}. Choose a stock one, and run the board again."
        return [note] if odd else []

    @cached_property
    def capacitor_volts(self) -> float:
        """The least rating that every capacitor should have."""
        highest = max(map(abs, self.board.supplies.values()))
        return next(volts for volts in CAPACITOR_VOLTS if volts >= VOLTAGE_MARGIN * highest)

    def _order_code(self, device: Device) -> str:
        if isinstance(device, Resistor):
            return resistor_code(device.ohms, self._tolerance(device) or 0.0, self.surface)
        if isinstance(device, Capacitor):
            return capacitor_code(device, self.surface) if self.capacitor_volts <= CERAMIC_VOLTS else ""
        return order_code(device, self.surface)

    def _component(self, reference: str, parts: list[Part]) -> Component:
        device, package = parts[0].device, package_of(parts[0].device)
        parts.sort(key=lambda part: part.section or ())
        items = [item_of(part) for part in parts]
        symbol = library_symbol(device, items[0].symbol, self.surface)
        if package.supplies:
            name = Section(reference, package.sections).reference
            tied = tuple(self.board.supply_nets.tied_to(pin.rail) for pin in package.supplies)
            items.append(Item(name, items[0].value, symbol.units[-1].symbol, tied, "supplies", Block.SUPPLIES))
        dielectric = pinout_of(package, self.surface).dielectric
        if isinstance(device, Electrolytic):
            dielectric += f", ESR at most {device.max_resistance:.2g} ohm at 100 kHz"
        return Component(
            reference,
            symbol,
            tuple(items),
            parts[0].neuron,
            self._order_code(device),
            self._tolerance(device),
            dielectric,
        )

    def _tolerance(self, device: Device) -> float | None:
        if isinstance(device, Electrolytic):
            return DECOUPLING_TOLERANCE
        if isinstance(device, Capacitor):
            return DECOUPLING_TOLERANCE if device.decoupling else CAPACITOR_TOLERANCE
        if isinstance(device, Resistor):
            return PRECISE_TOLERANCE if device.precise else SERIES_TOLERANCE[self.board.options.series]
        return None
