"""How much there is to buy and solder."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hopnet.hardware.devices import VARYING, Capacitor, Resistor
from hopnet.hardware.fittings import Electrolytic
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.hardware.board import Board


@dataclass(frozen=True)
class PartCount:
    """The size of a board's bill of materials.

    Attributes
    ----------
    parts : int
        All that is soldered. A package counts once, however many sections it has.
    packages : int
        Those of the parts that are op-amps, switches, logic or matched pairs.
    values : int
        The distinct values of the resistors, and those of the capacitors.
    """

    parts: int
    packages: int
    values: int

    def __str__(self) -> str:
        return (
            f"{counted(self.parts, 'part')}, {counted(self.packages, 'package')}, "
            f"{counted(self.values, 'distinct value')}"
        )


def count_parts(board: Board) -> PartCount:
    """Sources and ideal devices cannot be bought, and do not count."""
    bought = [part for part in board.listed_parts if part.device.package]
    devices = {part.device for part in bought} | board.synapses.distinct(board.network)
    values = {
        (figure := VARYING[type(device)], f"{getattr(device, figure):.9g}")
        for device in devices
        if isinstance(device, Resistor | Capacitor | Electrolytic)
    }
    return PartCount(
        parts=len({part.component for part in bought}) + board.synapses.count(board.network),
        packages=len({part.component for part in bought if part.section}),
        values=len(values),
    )
