"""The ways of summing and integrating a neuron's inputs. A new one is a module here and a row in `TOPOLOGIES`.

Weight resistors meet on the net `bus#`. A topology adds the leak, the capacitor and the LOAD/RUN switches, takes its
cue from `cue#`, and leaves the potential on `u#`.
"""

from typing import Protocol

from hopnet.hardware.kit import Kit, Part
from hopnet.hardware.topologies import integrator, passive
from hopnet.inputs import Floats


class Topology(Protocol):
    SIGN: int
    """-1 if the stage inverts, so that positive weights and the cue must arrive inverted."""
    BUFFERED: bool
    """Whether `u#` can drive a load."""

    def peak_volts(self, kit: Kit, swing: float) -> float:
        """The voltage on `u#` that the largest possible field may produce."""

    def resistors(self, kit: Kit, node_ohms: float, ratios: Floats) -> tuple[Floats, Floats]:
        """Each neuron's input resistors and its leak, such that the capacitor sees `node_ohms`.

        `ratios[i, k]` is the wanted gain from input k to `u#` of neuron i, in volts per volt, and is never negative.
        """

    def parts(self, kit: Kit, leak_ohms: float, farads: float) -> list[Part]:
        """One neuron's stage."""


TOPOLOGIES: dict[str, Topology] = {"integrator": integrator, "passive": passive}
