"""How a board's volts stand for the network's numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from hopnet.inputs import Floats, frozen
from hopnet.units import plural

_COMMON = ("zero", "swing", "ground", "input_volts")


@dataclass(frozen=True, eq=False)
class Scale:
    """How a board's volts stand for the network's numbers. The arrays have a value for each neuron.

    Attributes
    ----------
    zero, swing : float
        On the nets `v#`, `output = (volts - zero) / swing`.
    ground : float
        The signal ground's voltage.
    volts_per_unit : array
        On the nets `u#`, `potential = (volts - ground) / volts_per_unit`.
    cue_volts_per_unit : array
        The volts on a cue input, from the signal ground, that load a potential of 1.
    max_potential : array
        The largest potential that fits, in the network's units.
    node_ohms : array
        The resistance that the capacitor sees.
    input_volts : float
        The volts on `in#`, from the signal ground, that stand for an input's largest value. 0 if there is no input.
    """

    zero: float
    swing: float
    ground: float
    volts_per_unit: Floats
    cue_volts_per_unit: Floats
    max_potential: Floats
    node_ohms: Floats
    input_volts: float = 0.0

    @property
    def peak_volts(self) -> Floats:
        """Each neuron's largest potential, in volts from the signal ground."""
        return self.max_potential * self.volts_per_unit

    def loaded_by(self, volts: float) -> Floats:
        """The size of the potential that each neuron loads with so many volts on its cue input."""
        return np.minimum(volts / np.abs(self.cue_volts_per_unit), self.max_potential)

    def output_volts(self, outputs: Floats) -> Floats:
        """The volts on `v#` that stand for these outputs."""
        return self.zero + self.swing * outputs

    def potential_volts(self, potentials: Floats, neuron: int | None = None) -> Floats:
        """The volts on `u#` that stand for potentials: a column for each neuron, or else all of one `neuron`."""
        return self.ground + self.volts_per_unit[slice(None) if neuron is None else neuron] * potentials

    def keys(self) -> dict[str, Any]:
        """The scale as plain data, with one number where all neurons agree."""
        values = {each.name: np.ravel(getattr(self, each.name)).tolist() for each in fields(self)}
        if not self.input_volts:
            del values["input_volts"]
        return {name: each[0] if len(set(each)) == 1 else each for name, each in values.items()}

    @classmethod
    def from_keys(cls, keys: Mapping[str, Any], size: int) -> "Scale":
        """The scale of `size` neurons that has these `keys`."""
        each: dict[str, Any] = {
            name: float(value) if name in _COMMON else frozen(np.full(size, value, dtype=float))
            for name, value in keys.items()
        }
        return cls(**each)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scale) and self.keys() == other.keys()

    def __repr__(self) -> str:
        return f"Scale({', '.join(f'{name}={value}' for name, value in self.keys().items())})"


def by_neuron(values: Iterable[float], unit: str = "", digits: int = 4, owner: str = "neuron") -> str:
    """A figure in words: one number, or each number with the neurons that have it."""
    kinds: dict[str, list[str]] = {}
    for neuron, value in enumerate(values, 1):
        kinds.setdefault(f"{value:.{digits}g} {unit}".strip(), []).append(str(neuron))
    if len(kinds) == 1:
        return next(iter(kinds))
    return "; ".join(f"{text} for {plural(owner, len(own))} {', '.join(own)}" for text, own in kinds.items())
