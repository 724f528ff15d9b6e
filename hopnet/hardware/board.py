"""A board: real parts with values and nets, and the scale between its volts and the network's numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.errors import InputError
from hopnet.hardware.devices import Resistor
from hopnet.hardware.kit import Part
from hopnet.inputs import Floats, place
from hopnet.network import Network


@dataclass(frozen=True)
class Options:
    """What a board was designed with, each as `hopnet.design` takes it."""

    gain: float
    tau: float
    topology: str
    sigmoid: str
    activation: str
    opamp: str
    series: str
    ideal: bool

    def __str__(self) -> str:
        parts = "ideal parts" if self.ideal else f"{self.opamp}, {self.sigmoid} sigmoid, {self.series} values"
        return f"{self.topology}, {parts}"


@dataclass(frozen=True)
class Scale:
    """`output = (volts - zero) / swing` on the nets `v#`, and `u = volts / volts_per_unit` on the nets `u#`.

    Cues load at `cue_volts_per_unit`, and fit the board up to `|u| = max_potential`.
    """

    zero: float
    swing: float
    volts_per_unit: float
    cue_volts_per_unit: float
    max_potential: float


@dataclass(frozen=True, eq=False, repr=False)
class Board:
    """An immutable circuit. Decks, schematics and reports read their values from here, and size nothing again.

    `input_ohms[i, j]` is the resistor that carries neuron j to neuron i, and its last column holds the thresholds'.
    A negative entry is a resistor fed from the inverted output or the negative reference; infinity is no part.
    `neurons` holds each neuron's other parts, `shared` the supplies and references, and `notes` what a builder should
    know.
    """

    chnn: CHNN
    options: Options
    scale: Scale
    input_ohms: Floats
    neurons: tuple[tuple[Part, ...], ...]
    shared: tuple[Part, ...]
    notes: tuple[str, ...]

    @property
    def network(self) -> Network:
        """The network that was asked for, before any rounding."""
        return self.chnn.network

    def nets(self, stem: str) -> list[str]:
        """Every neuron's net of one kind: `"v"` for outputs, `"u"` for potentials, `"cue"` for cues."""
        return [f"{stem}{i + 1}" for i in range(self.network.size)]

    def inputs(self, neuron: int) -> Iterator[Part]:
        """The weight and threshold resistors of the neuron at index `neuron`."""
        row, i = self.input_ohms[neuron], neuron + 1
        for column in np.flatnonzero(np.isfinite(row)).tolist():
            ohms, j = float(row[column]), column + 1
            if column < self.network.size:
                reference, source = f"RW{i}_{j}", f"v{j}" if ohms > 0 else f"vn{j}"
                purpose = f"W[{i},{j}] = {self.network.weights[neuron, column]:.6g}"
            else:
                reference, source = f"RT{i}", "refp" if ohms > 0 else "refn"
                purpose = f"threshold {self.network.thresholds[neuron]:.6g}"
                if self.network.middle:
                    purpose += ", less half the row's sum"
            yield Part(reference, Resistor(abs(ohms)), (source, f"bus{i}"), purpose)

    def parts(self) -> Iterator[Part]:
        """Every part on the board."""
        yield from self.shared
        for neuron, own in enumerate(self.neurons):
            yield from self.inputs(neuron)
            yield from own

    def cue_volts(self, u0: Floats) -> Floats:
        """The voltages on the cue inputs that load the potentials `u0`."""
        if (beyond := np.abs(u0) > self.scale.max_potential * (1 + 1e-9)).any():
            raise InputError(
                f"u0: {place(beyond)} is {u0[beyond][0]:g}, but this board holds potentials only up to "
                f"{self.scale.max_potential:.4g}; design it with max_u0={np.abs(u0).max():g}"
            )
        return u0 * self.scale.cue_volts_per_unit + 0.0

    def __repr__(self) -> str:
        return f"<Board: {self.network.size} neurons at gain {self.options.gain:g}, {self.options}>"
