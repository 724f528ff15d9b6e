"""The packages that parts come in: pin numbers from the datasheets, and footprints from KiCad's standard libraries."""

from dataclasses import dataclass

from hopnet.hardware.devices import Capacitor, Device, Diode, Npn, OpAmp, Reference, Resistor, Switch
from hopnet.schematic.symbols import SYMBOLS, Symbol, box

MOUNTINGS = ("through-hole", "surface")
LARGEST_C0G = 100e-9


@dataclass(frozen=True)
class Unit:
    """One symbol of a package. `pins` has a word for each pin of the symbol: its number, or `1+3` for two joined."""

    symbol: Symbol
    pins: str
    kinds: tuple[str, ...] = ()
    """Each pin's electrical type in KiCad, where they are not all passive."""

    def each_pin(self) -> list[tuple[list[str], str]]:
        """The numbers and the electrical type of each pin of the symbol."""
        words = self.pins.split()
        return [
            (word.split("+"), kind) for word, kind in zip(words, self.kinds or ["passive"] * len(words), strict=True)
        ]


@dataclass(frozen=True)
class Package:
    """`name` is that of its symbol. `supplies` names the pins of a last unit that powers the others."""

    name: str
    footprint: str
    units: tuple[Unit, ...]
    supplies: tuple[str, ...] = ()
    unconnected: str = ""


def _dual_in_line(pins: int, surface: bool) -> str:
    length = {8: 4.9, 14: 8.7, 16: 9.9}[pins]
    return f"Package_SO:SOIC-{pins}_3.9x{length}mm_P1.27mm" if surface else f"Package_DIP:DIP-{pins}_W7.62mm"


def _three_legs(surface: bool) -> str:
    return "Package_TO_SOT_SMD:SOT-23" if surface else "Package_TO_SOT_THT:TO-92_Inline_Wide"


def _powered(name: str, footprint: str, units: list[Unit], supplies: dict[str, int], unconnected: str = "") -> Package:
    kinds = tuple("input" if pin == "INH" else "power_in" for pin in supplies)
    power = Unit(box(*supplies), " ".join(map(str, supplies.values())), kinds)
    return Package(name, footprint, (*units, power), tuple(supplies), unconnected)


def _single(name: str, footprint: str, kind: type, pins: str, unconnected: str = "") -> Package:
    return Package(name, footprint, (Unit(SYMBOLS[kind], pins),), unconnected=unconnected)


def _opamp(device: OpAmp, surface: bool) -> Package:
    units = [
        Unit(SYMBOLS[OpAmp], pins, ("input", "input", "output")) for pins in ("3 2 1", "5 6 7", "10 9 8", "12 13 14")
    ]
    return _powered("Quad_OpAmp", _dual_in_line(14, surface), units, {"V+": 4, "V-": 11})


_TRIPLE = (("14 13 12 11", "15 1 2 10", "4 3 5 9"), {"VCC": 16, "INH": 6, "GND": 8, "VEE": 7}, "")
_SWITCHES = {
    # Each half of a DG403 is two switches, one closed while the control is high and one while it is low.
    "DG403": (("1+3 16 4 15", "8+6 9 5 10"), {"V+": 11, "VL": 12, "GND": 13, "V-": 14}, "2 7"),
    "74HC4053": _TRIPLE,
    "CD4053B": _TRIPLE,
}


def _switch(device: Switch, surface: bool) -> Package:
    halves, supplies, unconnected = _SWITCHES[device.name]
    units = [Unit(SYMBOLS[Switch], pins, ("passive", "passive", "passive", "input")) for pins in halves]
    return _powered(device.name, _dual_in_line(16, surface), units, supplies, unconnected)


def _npn(device: Npn, surface: bool) -> Package:
    if device.name == "SSM2212":  # made for surface mounting only
        units = Unit(SYMBOLS[Npn], "1 2 3"), Unit(SYMBOLS[Npn], "8 7 6")
        return Package("Matched_NPN", _dual_in_line(8, True), units, unconnected="4 5")
    return _single("NPN", _three_legs(surface), Npn, "3 1 2" if surface else "3 2 1")


def _reference(device: Reference, surface: bool) -> Package:
    return _single("Shunt_Reference", _three_legs(surface), Reference, *(("1 2", "3") if surface else ("2 3", "1")))


def _diode(device: Diode, surface: bool) -> Package:
    footprint = "Diode_SMD:D_SOD-123" if surface else "Diode_THT:D_DO-35_SOD27_P7.62mm_Horizontal"
    return _single("Diode", footprint, Diode, "2 1")


def _resistor(device: Resistor, surface: bool) -> Package:
    axial = "Resistor_THT:R_Axial_DIN0207_L6.3mm_D2.5mm_P10.16mm_Horizontal"
    return _single("Resistor", "Resistor_SMD:R_0805_2012Metric" if surface else axial, Resistor, "1 2")


def _capacitor(device: Capacitor, surface: bool) -> Package:
    """A capacitor that keeps time: C0G where it is made so large, otherwise film."""
    if dielectric(device, surface) == "C0G":
        return ceramic(surface)
    width = 4.5 if device.farads <= 470e-9 else 7.2 if device.farads <= 2.2e-6 else 11.0
    footprint = f"Capacitor_THT:C_Rect_L7.2mm_W{width}mm_P5.00mm_FKS2_FKP2_MKS2_MKP2"
    return _single("Capacitor", footprint, Capacitor, "1 2")


def dielectric(device: Capacitor, surface: bool) -> str:
    return "C0G" if device.farads <= (LARGEST_C0G if surface else LARGEST_C0G / 100) * 1.001 else "film"


def ceramic(surface: bool) -> Package:
    footprint = "Capacitor_SMD:C_1206_3216Metric" if surface else "Capacitor_THT:C_Disc_D5.0mm_W2.5mm_P5.00mm"
    return _single("Capacitor", footprint, Capacitor, "1 2")


def header(name: str, *pins: str) -> Package:
    footprint = f"Connector_PinHeader_2.54mm:PinHeader_1x{len(pins):02}_P2.54mm_Vertical"
    return Package(name, footprint, (Unit(box(*pins), " ".join(str(k + 1) for k in range(len(pins)))),))


_PACKAGES = {
    OpAmp: _opamp,
    Switch: _switch,
    Npn: _npn,
    Reference: _reference,
    Diode: _diode,
    Resistor: _resistor,
    Capacitor: _capacitor,
}


def package_of(device: Device, surface: bool) -> Package:
    return _PACKAGES[type(device)](device, surface)  # type: ignore[operator]


_ORDER_CODES = {
    "TL074": ("TL074CN", "TL074CD"),
    "LM324": ("LM324N", "LM324D"),
    "MCP6004": ("MCP6004-I/P", "MCP6004-I/SL"),
    "OPA4277": ("OPA4277PA", "OPA4277UA"),
    "DG403": ("DG403DJ", "DG403DY"),
    "74HC4053": ("CD74HC4053E", "CD74HC4053M"),
    "CD4053B": ("CD4053BE", "CD4053BM"),
    "SSM2212": ("SSM2212RZ", "SSM2212RZ"),
    "2N3904": ("2N3904", "MMBT3904"),
    "1N4148": ("1N4148", "1N4148W"),
}


def part_number(device: Device, surface: bool) -> str:
    """What to order, for a semiconductor. A user's own op-amp goes by its name."""
    if isinstance(device, Reference):  # grade A, which is within 0.1%
        return device.name.replace("-", "AIM3-" if surface else "AIZ-")
    name = getattr(device, "name", "")
    return _ORDER_CODES.get(name, (name, name))[surface]
