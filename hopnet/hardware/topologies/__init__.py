"""The ways of summing and integrating a neuron's inputs. A new one is a module here and a row in `TOPOLOGIES`.

Weight resistors meet on the net `bus#`. A topology adds the leak, the capacitor and the LOAD/RUN switches, takes its
cue from `cue#`, and drives the potential onto `u#`.
"""

from typing import Protocol

from hopnet.hardware.equations import Node, Values
from hopnet.hardware.kit import Kit, Layout, Part
from hopnet.hardware.topologies import integrator, passive
from hopnet.inputs import Floats


class Topology(Protocol):
    SIGN: int
    """-1 if the stage inverts, so that positive weights and the cue must arrive inverted."""
    MAX_GAIN: float
    """The most that the gains from a neuron's inputs to its potential can add up to."""
    SENSES: bool
    """Whether the potential stands on an amplifier's input, and so meets its common-mode range."""
    LAYOUT: Layout

    def resistors(self, kit: Kit, node_ohms: float, ratios: Floats) -> tuple[Floats, Floats]:
        """Each neuron's input resistances and its leak, such that the capacitor sees `node_ohms`.

        `ratios[i, k]` is the wanted gain from input k to `u#` of neuron i, in volts per volt, and is never negative.
        """

    def parts(self, kit: Kit, leak_ohms: float, farads: float, cue_ohms: float, cue_gain: float) -> list[Part]:
        """One neuron's stage. Its cue input has about `cue_ohms`, and loads about `cue_gain` of its voltage."""

    def equations(self, values: Values, inputs: Floats) -> Node:
        """The stage's equation, where the input resistors' conductances add up to `inputs`."""


TOPOLOGIES: dict[str, Topology] = {"integrator": integrator, "passive": passive}
