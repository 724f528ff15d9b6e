"""A memristor array as a board's synapses: one module, between the outputs and the buses.

The module's drivers put each output, scaled to the read voltage, on one word line and its inverse on the next. Its
sense amplifiers hold the bit lines still, and pass their currents on to the buses, each with a gain of its own. Both
are flawless but for the sense amplifiers' offsets, and neither loads the board. Thresholds stay ordinary resistors.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from hopnet.errors import InputError
from hopnet.hardware.devices import Device
from hopnet.hardware.equations import PartValues
from hopnet.hardware.parts import Part
from hopnet.hardware.picker import PartPicker
from hopnet.hardware.synapses.driven import Driven
from hopnet.hardware.synapses.matrix import Matrix
from hopnet.hardware.synapses.memristor.figures import FIGURES, Memristor
from hopnet.hardware.synapses.memristor.planning import differences, plan
from hopnet.hardware.synapses.memristor.programming import Array, draw_count, programmed
from hopnet.hardware.synapses.protocol import Conductances, Crossbar, Synapses, Wanted
from hopnet.inputs import Floats, frozen, real_array
from hopnet.network import Network, check_size
from hopnet.units import counted

MAX_ARRAY_NEURONS = 512
READ_VOLTAGE = "read voltage"
"""The cause that the sense amplifiers' offsets are, since they count against the little that a word line may carry."""
_LISTS = ("stuck_off_cells", "stuck_on_cells")
_NUMBERS = tuple(name for name in FIGURES if name not in _LISTS)
_OF_CELLS = ("planned", "stuck", "asked", "written", "cells")


@dataclass(frozen=True, eq=False, repr=False)
class Memristive(Synapses):
    """`board.array`: the programmed array, and what joins it to the neurons.

    Attributes
    ----------
    array : Array
        Its cells.
    wanted : array (n, n)
        The amperes that each volt of output j should send into bus i.
    drive : float
        The volts on a word line for each volt of its output.
    gains : array (n,)
        The amperes into each bus for an ampere from its bit line.
    thresholds : Matrix
        The resistors of the thresholds.
    in_full : bool
        Whether decks hold every cell and wire, in place of the effective matrix.
    stand_in : pair of arrays, or None
        The `currents` to use in place of the array's own, with which a study tries one flaw at a time.
    """

    array: Array
    wanted: Floats
    drive: float
    gains: Floats
    thresholds: Matrix
    in_full: bool = False
    stand_in: tuple[Floats, Floats] | None = None

    NAMING = "A memristor array carries each output v<j> to the nets bus<i>, and RT<i> sets a threshold"

    @classmethod
    def bus_inputs(cls, network: Network) -> Floats:
        check_size(network.size, MAX_ARRAY_NEURONS, "a memristor array", "the other kinds of synapses take more")
        return np.zeros_like(network.weights)

    @classmethod
    def sized(cls, picker: PartPicker, wanted: Wanted) -> tuple[Self, list[Part]]:
        figures, siemens = wanted.memristor or Memristor(), wanted.weights / wanted.ohms[:, None]
        largest = np.abs(siemens).max(axis=1)
        planned, scales, _ = plan(siemens / np.where(largest > 0, largest, 1.0)[:, None], figures)
        # No output can pass a rail, so none can disturb a cell.
        drive = figures.read_volts / max(*map(abs, picker.headroom.rails), wanted.swing)
        thresholds, parts = Matrix.sized(picker, replace(wanted, weights=np.zeros_like(siemens)))
        array, gains = _own_array(planned.tobytes(), len(planned), figures), largest / (scales * drive)
        return cls(array, frozen(siemens), drive, frozen(gains), thresholds), parts

    def _through(self, transfer: Floats) -> Floats:
        return differences(transfer) * (self.drive * self.gains)[:, None]

    @cached_property
    def currents(self) -> tuple[Floats, Floats]:
        """The amperes into each bus for a volt of each output, and those that the sense amplifiers' offsets add."""
        if self.stand_in:
            return self.stand_in
        transfer, admittance = self.array.reduced
        return self._through(transfer), -self.gains * (admittance @ self.array.offsets[..., None])[..., 0]

    @property
    def weight_error(self) -> Floats:
        """The root mean square of the weights' errors over that of the weights, with each row at its own scale."""
        largest = np.abs(self.wanted).max(axis=1, keepdims=True)
        scale = np.divide(1, largest, out=np.zeros_like(largest), where=largest > 0)
        errors = np.linalg.norm((self.currents[0] - self.wanted) * scale, axis=(-2, -1))
        return errors / (np.linalg.norm(self.wanted * scale) or 1.0)

    def flaws(self) -> dict[str, tuple[Floats, Floats]]:
        """What each flaw adds to the `currents`, by its name. With `wanted` they add up to the whole."""
        found, before, none = {}, self.wanted, np.zeros_like(self.gains)
        for name, cells in self.array.stages().items():
            reached = self._through(self.array.reduce(cells).transfer)
            found[name], before = (reached - before, none), reached
        return found | {READ_VOLTAGE: (np.zeros_like(self.wanted), self.currents[1])}

    def flawless(self, weights: Floats | float = 0.0, steady: Floats | float = 0.0) -> Self:
        """With exactly the wanted weights in place of the array's, plus one of some `flaws`."""
        return replace(self, in_full=False, stand_in=(self.wanted + weights, np.zeros_like(self.gains) + steady))

    def conductances(self, values: PartValues) -> Conductances:
        own, (direct, steady) = self.thresholds.conductances(values), self.currents
        return replace(own, direct=direct, steady=own.steady + steady)

    def resistors(self, network: Network, neuron: int) -> Iterator[Part]:
        return self.thresholds.resistors(network, neuron)

    def with_ohms(self, resistor: Part, ohms: float) -> Self:
        return replace(self, thresholds=self.thresholds.with_ohms(resistor, ohms))

    def wires(self) -> list[str]:
        return self.thresholds.wires()

    def by_source(self, network: Network, neuron: int) -> dict[int | None, list[Part]]:
        return self.thresholds.by_source(network, neuron)

    def count(self, network: Network) -> int:
        return self.thresholds.count(network)

    def distinct(self, network: Network) -> set[Device]:
        return self.thresholds.distinct(network)

    def extremes(self, network: Network) -> list[Part]:
        return self.thresholds.extremes(network)

    def crossbars(self, network: Network, most: int) -> Iterator[Crossbar]:
        return self.thresholds.crossbars(network, most)

    @property
    def deviate_count(self) -> int:
        return draw_count(len(self.gains)) + self.thresholds.deviate_count

    def scattered(self, deviates: Floats, tolerance: float) -> Self:
        """Each board has a new array, which is programmed for its own stuck cells. `tolerance` is the thresholds'."""
        own, others = np.split(deviates, [draw_count(len(self.gains))], axis=-1)
        array = programmed(self.array.planned, self.array.figures, (own / math.sqrt(3) + 1) / 2)
        return replace(self, array=array, thresholds=self.thresholds.scattered(others, tolerance))

    def scattered_part(self, deviate: int) -> str | None:
        size = len(self.gains)
        if deviate >= draw_count(size):
            return self.thresholds.scattered_part(deviate - draw_count(size))
        if (bit := deviate - draw_count(size) + size) >= 0:
            return f"VBL{bit + 1}"
        return cell_reference(*divmod(deviate % (2 * size**2), 2 * size))

    def arrays(self) -> dict[str, Floats]:
        """The thresholds' resistors, the `figures` in the order of their table, and the cells in siemens."""
        figures = self.array.figures
        own = {name: values for name, values in self.thresholds.arrays().items() if name not in ("RW", "RX")}
        own["figures"] = np.array([getattr(figures, name) for name in _NUMBERS], float)
        own |= {name: np.array(listed, float) for name in _LISTS if (listed := getattr(figures, name))}
        own |= {"drive": np.array([self.drive]), "gains": self.gains, "wanted": self.wanted}
        return own | {name: getattr(self.array, name) for name in ("offsets", *_OF_CELLS)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        rest, size = dict(arrays), len(arrays["RT"])

        def taken(name: str, *shape: int) -> Floats:
            if (values := real_array(rest.pop(name), name)).shape != shape:
                raise InputError(
                    f"{name} must have {' x '.join(map(str, shape))} values, for {counted(size, 'neuron')}"
                )
            return frozen(values)

        numbers: dict[str, Any] = dict(zip(_NUMBERS, taken("figures", len(_NUMBERS)).tolist(), strict=True))
        numbers |= {name: rest.pop(name).astype(int).tolist() for name in _LISTS if name in rest}
        numbers["compensate"] = bool(numbers["compensate"])
        figures = Memristor(**numbers)
        cells = {name: taken(name, size, 2 * size) for name in _OF_CELLS}
        for name, values in cells.items():
            if name != "stuck" and not ((values > 0) & (values <= 2 * figures.g_on)).all():
                raise InputError(f"{name} must hold conductances in siemens, above 0 and up to twice g_on")
        array = Array(figures, offsets=taken("offsets", size), **cells)
        wanted, drive, gains = taken("wanted", size, size), taken("drive", 1).item(), taken("gains", size)
        no_weights = dict.fromkeys(("RW", "RX")[: 1 + ("RTX" in rest)], np.zeros((size, size)))
        return cls(array, wanted, drive, gains, Matrix.from_arrays(rest | no_weights))

    def __repr__(self) -> str:
        return f"<Memristive: {len(self.gains)} by {2 * len(self.gains)} cells of {self.array.figures}>"


@lru_cache(maxsize=2)
def _own_array(planned: bytes, size: int, figures: Memristor) -> Array:
    """The array of the figures' seed. It is kept, with its reduction, since one board is sized many times."""
    return programmed(np.frombuffer(planned).reshape(size, -1), figures)


def cell_reference(bit: int, word: int) -> str:
    """The name of the cell between two lines, which count from 0: `RP3_7` adds to weight [3, 7] and `RN3_7` takes."""
    return f"R{'PN'[word % 2]}{bit + 1}_{word // 2 + 1}"


def array_in(synapses: Synapses) -> Memristive | None:
    """The array among a board's synapses, if it has one."""
    own = synapses.own if isinstance(synapses, Driven) else synapses
    return own if isinstance(own, Memristive) else None


def with_array(synapses: Synapses, array: Memristive) -> Synapses:
    """The same synapses with another array."""
    return replace(synapses, own=array) if isinstance(synapses, Driven) else array
