"""The real limiters that turn the potential on `u#` into the output on `v#`.

A new one is a module here and a row in `SIGMOIDS`.
"""

from typing import Protocol

from hopnet.hardware.kit import Kit, Part
from hopnet.hardware.sigmoids import pair


class Sigmoid(Protocol):
    IMITATES: str
    """The activation that it comes closest to."""
    SHARED: tuple[Part, ...]
    """The parts that a board needs once."""

    def swing(self, kit: Kit) -> float:
        """The volts on `v#` in saturation, with the values that the kit can supply."""

    def parts(self, kit: Kit, width: float, buffered: bool) -> list[Part]:
        """One neuron's limiter, for `v# = swing g(u# / width)`. Unless `u#` is `buffered`, it must draw no current."""


SIGMOIDS: dict[str, Sigmoid] = {"pair": pair}
