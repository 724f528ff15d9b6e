"""One resistor for each weight and each threshold, or two in parallel, with attenuators and buffers where needed."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, groupby, product
from typing import Self

import numpy as np

from hopnet.errors import InputError
from hopnet.hardware.devices import Device, Resistor
from hopnet.hardware.equations import PartValues
from hopnet.hardware.parts import Block, Part
from hopnet.hardware.picker import PartPicker
from hopnet.hardware.synapses.attenuators import Attenuators, keys_of
from hopnet.hardware.synapses.balancing import balancing_rows, with_right_sums, with_stock_thresholds
from hopnet.hardware.synapses.buffers import Buffers
from hopnet.hardware.synapses.protocol import Conductances, Crossbar, Crossing, Synapses, Wanted
from hopnet.inputs import Flags, Floats, frozen, real_array
from hopnet.network import Network
from hopnet.units import counted

_PREFIXES = (("RW", "RT"), ("RX", "RTX"))
"""How the references of weights and thresholds begin, for first and for second resistors."""


@dataclass(frozen=True, eq=False)
class Bank:
    """An array of places for resistors. Each is `fitted` or not, and is fed from a signal or from its inverse."""

    ohms: Floats
    fitted: Flags
    inverted: Flags

    @classmethod
    def of(cls, ohms: Floats, fitted: Flags, inverted: Flags) -> "Bank":
        """The bank with read-only arrays, and with a value that can be divided by in each empty place."""
        return cls(frozen(np.where(fitted, ohms, 1.0)), frozen(fitted), frozen(inverted & fitted))

    @property
    def signs(self) -> np.ndarray:
        return self.fitted.view(np.int8) - 2 * self.inverted.view(np.int8)

    @property
    def extreme_rows(self) -> tuple[int, int]:
        """The rows of the largest resistor and of the smallest."""
        ohms, fitted = self.ohms.reshape(len(self.ohms), -1), self.fitted.reshape(len(self.ohms), -1)
        largest, smallest = ohms.max(axis=1, where=fitted, initial=0), ohms.min(axis=1, where=fitted, initial=np.inf)
        return int(largest.argmax()), int(smallest.argmin())


@dataclass(frozen=True, eq=False)
class Layer:
    """A resistor for each weight `[i, j]`, which carries neuron j to neuron i, and for each threshold."""

    weights: Bank
    thresholds: Bank


@dataclass(frozen=True, eq=False)
class Matrix(Synapses):
    """The first layer holds the resistors `RW` and `RT`. A second, if any, holds `RX` and `RTX` in parallel."""

    layers: tuple[Layer, ...]
    attenuators: Attenuators
    buffers: Buffers

    NAMING = "RW<i>_<j> carries neuron j to neuron i, from v<j> or from its inverse vn<j>, and RT<i> sets its threshold"

    @classmethod
    def sized(cls, picker: PartPicker, wanted: Wanted) -> tuple[Self, list[Part]]:
        def banks(siemens: Floats, gains: Floats) -> list[Bank]:
            with np.errstate(divide="ignore"):
                values = picker.input_resistors(1 / siemens)
            return [Bank.of(ohms, np.isfinite(ohms), gains < 0) for ohms in values]

        rows = balancing_rows(picker, wanted)
        weak, siemens = Attenuators.sized(picker, with_stock_thresholds(picker, wanted, rows))
        if rows.any():  # the sum on a weak line is set by its attenuator
            direct = rows[:, None] & (weak.lines[:, :-1] == 0)
            siemens[:, :-1][direct] = with_right_sums(picker, (siemens[:, :-1] * direct)[rows])[direct[rows]]
        layers = tuple(map(Layer, banks(siemens[:, :-1], wanted.weights), banks(siemens[:, -1], wanted.thresholds)))
        buffers = Buffers.sized(picker, wanted.swing, _plain(layers))
        return cls(layers, weak, buffers), list(buffers.parts(picker))

    @property
    def _size(self) -> int:
        return len(self.layers[0].thresholds.fitted)

    def _row(self, network: Network, neuron: int) -> Iterator[tuple[int, int | None, bool, Part]]:
        """Each resistor into one neuron, after its layer, its column (None for the threshold) and its `inverted`."""
        i, weights = neuron + 1, network.weights[neuron].tolist()
        banks, lines = [layer.weights for layer in self.layers], self.attenuators.lines[neuron].tolist()
        ends, source = [self.attenuators.net(neuron, line) for line in range(max(lines) + 1)], self.buffers.source
        ohms, inverted = [bank.ohms[neuron].tolist() for bank in banks], [b.inverted[neuron].tolist() for b in banks]
        for j, k in np.argwhere(np.column_stack([bank.fitted[neuron] for bank in banks])).tolist():
            nets, purpose = (source(neuron, j, inverted[k][j]), ends[lines[j]]), f"W[{i},{j + 1}] = {weights[j]:.6g}"
            part = Part(_reference(k, neuron, j), Resistor(ohms[k][j]), nets, purpose, neuron, Block.SYNAPSES)
            yield k, j, inverted[k][j], part
        purpose = f"threshold {network.thresholds[neuron]:.6g}" + ", less half the row's sum" * bool(network.middle)
        for k, bank in enumerate(layer.thresholds for layer in self.layers):
            if bank.fitted[neuron]:
                device, negative = Resistor(float(bank.ohms[neuron])), bool(bank.inverted[neuron])
                nets = source(neuron, self._size, negative), ends[lines[-1]]
                yield (
                    k,
                    None,
                    negative,
                    Part(_reference(k, neuron, None), device, nets, purpose, neuron, Block.SYNAPSES),
                )

    def resistors(self, network: Network, neuron: int) -> Iterator[Part]:
        return chain((entry[-1] for entry in self._row(network, neuron)), self.attenuators.resistors(neuron))

    def wires(self) -> list[str]:
        return [self.attenuators.net(neuron, k + 1) for neuron, k in np.argwhere(self.attenuators.fitted).tolist()]

    def by_source(self, network: Network, neuron: int) -> dict[int | None, list[Part]]:
        found: dict[int | None, list[Part]] = {}
        for _, column, _, part in self._row(network, neuron):
            found.setdefault(column, []).append(part)
        return found

    def count(self, network: Network) -> int:
        own = sum(layer.weights.fitted.sum() + layer.thresholds.fitted.sum() for layer in self.layers)
        return int(own + 2 * self.attenuators.fitted.sum())

    def distinct(self, network: Network) -> set[Device]:
        banks = (bank for layer in self.layers for bank in (layer.weights, layer.thresholds))
        return distinct_resistors(banks, self.attenuators)

    def extremes(self, network: Network) -> list[Part]:
        rows = {row for layer in self.layers for row in layer.weights.extreme_rows + layer.thresholds.extreme_rows}
        weak = (part for neuron in range(self._size) for part in self.attenuators.resistors(neuron))
        return [*(entry[-1] for neuron in sorted(rows) for entry in self._row(network, neuron)), *weak]

    def with_ohms(self, resistor: Part, ohms: float) -> Self:
        i, layers = resistor.neuron or 0, list(self.layers)
        if resistor in self.attenuators.resistors(i):
            return replace(self, attenuators=self.attenuators.with_ohms(resistor, ohms))
        places = product(range(len(layers)), (*range(self._size), None))
        k, j = next((k, j) for k, j in places if _reference(k, i, j) == resistor.reference)
        bank = layers[k].thresholds if j is None else layers[k].weights
        values = bank.ohms.copy()
        values[i if j is None else (i, j)] = ohms
        bank = replace(bank, ohms=frozen(values))
        layers[k] = replace(layers[k], thresholds=bank) if j is None else replace(layers[k], weights=bank)
        return replace(self, layers=tuple(layers))

    def conductances(self, values: PartValues) -> Conductances:
        return self.buffers.applied(*self._conductances, values)

    @cached_property
    def _conductances(self) -> tuple[Conductances, Conductances]:
        """With the attenuators, and without."""
        plain = _plain(self.layers)
        return self.attenuators.applied(plain), plain

    @property
    def _deviate_shape(self) -> tuple[int, int, int]:
        """Deviates are drawn layer by layer and neuron by neuron: those of its weights, then that of its threshold.

        The attenuators' follow.
        """
        return len(self.layers), self._size, self._size + 1

    @property
    def deviate_count(self) -> int:
        return math.prod(self._deviate_shape) + self.attenuators.ohms.size

    def scattered(self, deviates: Floats, tolerance: float) -> Self:
        factors, weak = np.split(1 + tolerance / math.sqrt(3) * deviates, [math.prod(self._deviate_shape)], axis=-1)
        factors, ohms = factors.reshape(*deviates.shape[:-1], *self._deviate_shape), self.attenuators.ohms
        attenuating = self.attenuators.scattered(ohms * weak.reshape(*deviates.shape[:-1], *ohms.shape))
        layers = (
            Layer(
                replace(layer.weights, ohms=layer.weights.ohms * factors[..., k, :, :-1]),
                replace(layer.thresholds, ohms=layer.thresholds.ohms * factors[..., k, :, -1]),
            )
            for k, layer in enumerate(self.layers)
        )
        return replace(self, layers=tuple(layers), attenuators=attenuating)

    def scattered_part(self, deviate: int) -> str | None:
        if (beyond := deviate - math.prod(self._deviate_shape)) >= 0:
            return self.attenuators.scattered_part(beyond)
        k, i, j = map(int, np.unravel_index(deviate, self._deviate_shape))
        if j == self._size:
            return _reference(k, i, None) if self.layers[k].thresholds.fitted[i] else None
        return _reference(k, i, j) if self.layers[k].weights.fitted[i, j] else None

    def arrays(self) -> dict[str, Floats]:
        """Ohms under each prefix of the references, in short: 0 is no resistor, and a minus marks an inverted feed."""
        own = {
            prefix: bank.signs * bank.ohms
            for prefixes, layer in zip(_PREFIXES, self.layers, strict=False)
            for prefix, bank in zip(prefixes, (layer.weights, layer.thresholds), strict=True)
        }
        return own | self.attenuators.arrays() | self.buffers.arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        arrays = dict(arrays)
        weak, cuts = {key: arrays.pop(key) for key in keys_of() if key in arrays}, arrays.pop("buffers", None)
        used = _PREFIXES[: len(arrays) // 2]
        if not used or set(arrays) != {prefix for prefixes in used for prefix in prefixes}:
            raise InputError(f"a matrix has the resistors RW and RT, and may have RX and RTX, not: {', '.join(arrays)}")
        size = len(real_array(arrays["RT"], "RT"))

        def bank(prefix: str, *shape: int) -> Bank:
            ohms = real_array(arrays[prefix], prefix)
            if ohms.shape != shape:
                raise InputError(
                    f"{prefix} must have {' x '.join(map(str, shape))} values, for {counted(size, 'neuron')}"
                )
            return Bank.of(np.abs(ohms), ohms != 0, ohms < 0)

        layers = tuple(Layer(bank(weights, size, size), bank(thresholds, size)) for weights, thresholds in used)
        first, last = layers[0], layers[-1]
        for own, other in ((first.weights, last.weights), (first.thresholds, last.thresholds)):
            if (own.signs * other.signs < 0).any():
                raise InputError(
                    "two resistors in parallel are fed from one signal; give RX and RTX the signs of RW and RT"
                )
        return cls(layers, Attenuators.from_arrays(weak, size, size), Buffers.from_array(cuts, size))

    def crossbars(self, network: Network, most: int) -> Iterator[Crossbar]:
        """A row for each bus and a column for each source, with the references last.

        Second resistors and weak lines get a row too. Where a buffer takes over a column, a new grid begins.
        """
        size, rows = self._size, []
        for neuron in range(size):
            own: dict[tuple[str, int], list[tuple[int | None, bool, Part]]] = {}
            for k, column, inverted, part in self._row(network, neuron):
                own.setdefault((part.nets[1], k), []).append((column, inverted, part))
            rows += [(neuron, own[key]) for key in sorted(own)]
        firsts = self.buffers.first_rows
        bands = [list(band) for _, band in groupby(rows, lambda row: sum(row[0] >= first for first in firsts))]
        for some_rows in (band[top : top + most] for band in bands for top in range(0, len(band), most)):
            tiles: dict[int, list[Crossing]] = {}
            for y, (_, row) in enumerate(some_rows):
                for column, inverted, part in row:
                    tile, x = divmod(size if column is None else column, most)
                    tiles.setdefault(tile * most, []).append(Crossing(x, y, int(inverted), part))
            for left, crossings in sorted(tiles.items()):
                sources = [f"from neurons {left + 1} to {min(left + most, size)}"] * (left < size)
                sources += ["thresholds"] * (size < left + most)
                into = f"Into neurons {some_rows[0][0] + 1} to {some_rows[-1][0] + 1}"
                yield Crossbar(f"{into}: {', and '.join(sources)}", crossings)


def distinct_resistors(banks: Iterable[Bank], attenuators: Attenuators) -> set[Device]:
    """One of each kind that some banks and their attenuators hold."""
    ohms = [*(bank.ohms[bank.fitted] for bank in banks), attenuators.ohms[:, attenuators.fitted].ravel()]
    return set(map(Resistor, np.unique(np.concatenate(ohms)).tolist()))


def _plain(layers: tuple[Layer, ...]) -> Conductances:
    """The conductances that the resistors would have if each ran from its source to its bus."""
    first, *others = layers
    weights, thresholds = (bank.signs / bank.ohms for bank in (first.weights, first.thresholds))
    for layer in others:
        weights += layer.weights.signs / layer.weights.ohms
        thresholds += layer.thresholds.signs / layer.thresholds.ohms
    return Conductances.of_resistors(weights, thresholds)


def _reference(layer: int, neuron: int, column: int | None) -> str:
    weight, threshold = _PREFIXES[layer]
    return f"{threshold}{neuron + 1}" if column is None else f"{weight}{neuron + 1}_{column + 1}"
