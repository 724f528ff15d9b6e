"""A board's parts in their packages, with the headers and capacitors that a built board also needs.

The schematic, the netlist and the bill of materials all read this.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from hopnet.export.packages import Package, ceramic, dielectric, header, package_of, part_number
from hopnet.hardware.board import Board
from hopnet.hardware.devices import Capacitor, OpAmp, Resistor, Source
from hopnet.hardware.kit import Part
from hopnet.hardware.series import CAPACITOR_TOLERANCE, SERIES_TOLERANCE
from hopnet.schematic.symbols import Item, item_of, value_text

LETTERS = "ABCDE"
LOAD_PULL_DOWN = Resistor(10e3)
DECOUPLING, RESERVOIR = Capacitor(100e-9), Capacitor(10e-6)


@dataclass(frozen=True)
class Component:
    """One thing to buy and solder. `items` has one entry for each unit of its package."""

    reference: str
    package: Package
    items: tuple[Item, ...]
    neuron: int | None
    part_number: str = ""
    tolerance: float | None = None
    dielectric: str = ""

    @property
    def value(self) -> str:
        return self.items[0].value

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
        grouped: dict[str, list[Part]] = defaultdict(list)
        for part in self.board.parts():
            if not isinstance(part.device, Source):
                grouped[part.reference.rstrip(LETTERS)].append(part)
        packed = [self._packed(reference, parts) for reference, parts in grouped.items()]
        return (*self._headers(), *packed, *self._decoupling(packed))

    @cached_property
    def rails(self) -> tuple[str, ...]:
        return ("vcc", "vee") if self.board.kit.supply.split else ("vcc",)

    def _packed(self, reference: str, parts: list[Part]) -> Component:
        device = parts[0].device
        package, given = package_of(device, self.surface), {part.reference: item_of(part) for part in parts}
        names = (
            [reference + letter for letter in LETTERS[: len(package.units)]] if reference not in given else [reference]
        )
        items = [
            given.get(name) or Item(name, value_text(device), unit.symbol, *self._tied(name, package, k, parts[0]))
            for k, (name, unit) in enumerate(zip(names, package.units, strict=True))
        ]
        tolerances = {Resistor: SERIES_TOLERANCE[self.board.options.series], Capacitor: CAPACITOR_TOLERANCE}
        return Component(
            reference,
            package,
            tuple(items),
            parts[0].neuron,
            part_number(device, self.surface),
            tolerances.get(type(device)),
            dielectric(device, self.surface) if isinstance(device, Capacitor) else "",
        )

    def _tied(self, name: str, package: Package, unit: int, sibling: Part) -> tuple[tuple[str, ...], str]:
        """The nets and the purpose of a unit that the simulated circuit does not have."""
        kit = self.board.kit
        if unit == len(package.units) - 1:
            nets = {"GND": "0", "INH": "0", "V-": kit.negative_rail, "VEE": kit.negative_rail}
            return tuple(nets.get(pin, "vcc") for pin in package.supplies), "supplies"
        if isinstance(sibling.device, OpAmp):
            return (kit.ground, name.lower(), name.lower()), "spare, a follower of the signal ground"
        return ("0",) * 4, "spare"

    def _headers(self) -> Iterator[Component]:
        board = self.board

        def connector(reference: str, value: str, pins: dict[str, str], neuron: int | None = None) -> Component:
            package = header(f"{value}_Header", *pins)
            item = Item(reference, value, package.units[0].symbol, tuple(pins.values()), f"{value.lower()} header")
            return Component(reference, package, (item,), neuron)

        yield connector("JPWR1", "Power", {"V+": "vcc", "GND": "0"} | ({"V-": "vee"} if "vee" in self.rails else {}))
        yield connector("JLOAD1", "Load", {"V+": "vcc", "LOAD": "load", "GND": "0"})
        yield self._packed("RLOAD1", [Part("RLOAD1", LOAD_PULL_DOWN, ("load", "0"), "holds LOAD low")])
        yield connector("JREF1", "Test", {net.upper(): net for net in board.test_nets} | {"GND": "0"})
        high, low = ("refp", "refn") if board.scale.cue_volts_per_unit > 0 else ("refn", "refp")
        for k in range(board.network.size):
            yield connector(f"JC{k + 1}", "Cue", {"HIGH": high, "CUE": f"cue{k + 1}", "LOW": low}, k)
            yield connector(f"JP{k + 1}", "Probe", {"V": f"v{k + 1}", "U": f"u{k + 1}", "GND": "0"}, k)

    def _decoupling(self, packed: list[Component]) -> Iterator[Component]:
        package = ceramic(self.surface)
        places = [("JPWR1", RESERVOIR, None)] + [
            (c.reference, DECOUPLING, c.neuron) for c in packed if c.package.supplies
        ]
        for beside, device, neuron in places:
            for k, rail in enumerate(self.rails):
                item = item_of(Part(f"C{beside}_{k + 1}", device, (rail, "0"), f"decouples {beside}"))
                yield Component(item.reference, package, (item,), neuron, tolerance=0.2, dielectric="X7R")
