"""Weak weights, built from stock resistors by passing on only a share of their current.

A neuron's weights that would need too large a resistor meet on a line of their own, `weak#`. One resistor leads from
there to the bus, and one to the signal ground. Weights that are weaker still get further lines.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hopnet.errors import InputError
from hopnet.hardware.devices import Resistor
from hopnet.hardware.parts import Block, Part
from hopnet.hardware.picker import PartPicker
from hopnet.hardware.synapses.protocol import Conductances, Wanted
from hopnet.inputs import Flags, Floats, Indices, frozen, real_array
from hopnet.units import counted

LEAST_ERROR = 1e-5
"""The share of the swing that counts as a board's own error, however small its op-amps' offset."""
LINE_SPAN = (10.0, 1000.0)
"""The limits of the factor between one line's largest and smallest resistor."""


def keys_of(mark: str = "") -> tuple[str, str, str, str]:
    """The names of their arrays: the resistors to the bus, those to the net 0, those to `mid`, and the lines."""
    return f"RK{mark}", f"RK{mark}G", f"RK{mark}M", f"{mark.lower()}lines"


def _suffix(neuron: int, line: int) -> str:
    return f"{neuron + 1}" if line == 1 else f"{neuron + 1}_{line}"


@dataclass(frozen=True, eq=False)
class Attenuators:
    """`lines[i, j]` is the line that neuron i's weight from j ends on, and the last column is for its threshold.

    `ohms[0, i, k]` joins neuron i's line k + 1 to its bus, and `ohms[1, i, k]` to `ground`, where that is `fitted`.
    A `mark` in their names sets a second family apart.
    """

    lines: np.ndarray
    ohms: Floats
    fitted: Flags
    ground: str = "0"
    mark: str = ""

    @classmethod
    def none(cls, size: int, columns: int) -> Self:
        return cls(np.zeros((size, columns + 1), np.uint8), np.ones((2, size, 0)), np.zeros((size, 0), bool))

    @classmethod
    def sized(cls, picker: PartPicker, wanted: Wanted, mark: str = "") -> tuple[Self, Floats]:
        """The attenuators, and the conductance that each weight and threshold then needs, in the shape of `lines`."""
        gains, least = np.abs(np.column_stack([wanted.weights, wanted.thresholds])), 1 / picker.max_ohms
        siemens = gains / wanted.ohms[:, None]
        left = (siemens > 0) & (siemens < least)
        if not left.any():
            return cls.none(*wanted.weights.shape), siemens
        volts = max(wanted.swing, picker.reference.volts)
        needless = _smallest_within(gains * left, max(abs(picker.opamp.offset) / volts, LEAST_ERROR))
        siemens[left & needless], left = 0.0, left & ~needless

        def at_least(conductance: Floats) -> Floats:
            return 1 / picker.series.nearest_each(1 / (conductance * picker.series.worst_ratio))

        # A line's strongest weights get small resistors. The span keeps a whole column of those from loading an output.
        span = np.clip(picker.max_ohms * picker.load_amps(wanted.swing) / (3 * len(gains) * volts), *LINE_SPAN)
        lines, ohms, fitted = np.zeros(gains.shape, np.uint8), [], []
        while left.any():
            own = left & (siemens >= siemens.max(axis=1, where=left, initial=0, keepdims=True) / span)
            share = siemens.min(axis=1, where=own, initial=0.5 * least) / least
            total = siemens.sum(axis=1, where=own)
            # The line passes on `series / (series + shunt + its inputs)`, and its inputs are `total / share`.
            series = at_least(np.maximum(1.1 * (total + share * least) / (1 - share), least))
            shunt = at_least((series - total) / share - series)
            np.divide(siemens, ((series - total) / (series + shunt))[:, None], out=siemens, where=own)
            ohms.append([1 / series, 1 / shunt])
            fitted.append(own.any(axis=1))
            lines[own], left = len(ohms), left & ~own
        if not ohms:
            return cls.none(*wanted.weights.shape), siemens
        values = frozen(np.stack(ohms, axis=-1))
        return cls(frozen(lines), values, np.column_stack(fitted), picker.ground, mark), siemens

    def net(self, neuron: int, line: int) -> str:
        """The net of a neuron's line. Line 0 is its bus."""
        return f"weak{self.mark.lower()}{_suffix(neuron, line)}" if line else f"bus{neuron + 1}"

    def _prefix(self, shunt: int) -> str:
        return keys_of(self.mark)[shunt and 1 + (self.ground != "0")]

    def scattered_part(self, deviate: int) -> str | None:
        """The reference of the resistor at a place in the flattened `ohms`, if it is fitted."""
        shunt, neuron, k = map(int, np.unravel_index(deviate, self.ohms.shape))
        return self.reference(shunt, neuron, k) if self.fitted[neuron, k] else None

    def reference(self, shunt: int, neuron: int, k: int) -> str:
        """The reference of the resistor at `ohms[shunt, neuron, k]`."""
        return self._prefix(shunt) + _suffix(neuron, k + 1)

    def resistors(self, neuron: int) -> Iterator[Part]:
        ends = ((self.net(neuron, 0), "passes on a share of the weak weights"), (self.ground, "takes the rest"))
        for k in np.flatnonzero(self.fitted[neuron]).tolist():
            for shunt, (end, purpose) in enumerate(ends):
                device, nets = Resistor(float(self.ohms[shunt, neuron, k])), (self.net(neuron, k + 1), end)
                yield Part(self.reference(shunt, neuron, k), device, nets, purpose, neuron, Block.SYNAPSES)

    def with_ohms(self, resistor: Part, ohms: float) -> Self:
        i, values = resistor.neuron or 0, self.ohms.copy()
        for shunt, k in np.ndindex(2, self.fitted.shape[1]):
            if self.reference(shunt, i, k) == resistor.reference:
                values[shunt, i, k] = ohms
        return replace(self, ohms=frozen(values))

    def scattered(self, ohms: Floats) -> Self:
        """The same lines with other `ohms`, which may have a leading axis for many boards."""
        other = replace(self, ohms=ohms)
        vars(other)["_places"] = self._places
        return other

    @cached_property
    def _places(self) -> tuple[Indices, Indices, Indices, Indices, Indices]:
        """The attenuated rows and columns, line by line; each line's first and its count; and its place in `fitted`."""
        rows, columns = np.nonzero(self.lines)
        places = rows * self.fitted.shape[1] + self.lines[rows, columns] - 1
        order = np.argsort(places, kind="stable")
        used, firsts, counts = np.unique(places[order], return_index=True, return_counts=True)
        return rows[order], columns[order], firsts, counts, used

    def applied(self, plain: Conductances) -> Conductances:
        """The conductances of resistors that end on these lines, from those that they would have on the bus."""
        rows, columns, firsts, counts, used = self._places
        if not len(rows):
            return plain
        inputs = np.concatenate([plain.weights, plain.thresholds[..., None]], axis=-1)
        weak, sums = inputs[..., rows, columns], np.zeros((*inputs.shape[:-2], self.fitted.size))
        sums[..., used] = np.add.reduceat(np.abs(weak), firsts, axis=-1)
        sums = sums.reshape(*sums.shape[:-1], *self.fitted.shape)
        series, shunt = np.moveaxis(1 / self.ohms, -3, 0)
        shares = series / (series + shunt + sums)
        inputs[..., rows, columns] = weak * shares.reshape(*shares.shape[:-2], -1)[..., used].repeat(counts, axis=-1)
        bus_load = plain.bus_load + (self.fitted * series * (1 - shares) - sums).sum(axis=-1)
        return replace(plain, weights=inputs[..., :-1], thresholds=inputs[..., -1], bus_load=bus_load)

    def arrays(self) -> dict[str, Floats]:
        """Ohms under each prefix of the references, with 0 for no resistor, and the `lines`."""
        series, shunts = self.ohms * self.fitted
        named = {self._prefix(0): series, self._prefix(1): shunts, keys_of(self.mark)[-1]: self.lines}
        return named if self.fitted.any() else {}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], size: int, columns: int, mark: str = "") -> Self:
        if not arrays:
            return cls.none(size, columns)
        first, to_common, to_mid, last = keys_of(mark)
        ground, shunt = ("mid", to_mid) if to_mid in arrays else ("0", to_common)
        series, shunts, lines = (real_array(arrays[key], key) for key in (first, shunt, last))
        if series.ndim != 2 or series.shape != shunts.shape or (len(series), *lines.shape) != (size, size, columns + 1):
            raise InputError(f"{first}, {shunt} and {last} must have a row for each of the {counted(size, 'neuron')}")
        fitted = np.minimum(series, shunts) > 0
        usable = np.column_stack([np.ones(size, bool), fitted])
        whole = np.isin(lines, range(usable.shape[1])).all()
        if not (whole and np.take_along_axis(usable, lines.astype(int), axis=1).all()):
            raise InputError(f"a weight ends on a line that lacks its {first} or its {shunt}")
        return cls(lines.astype(np.uint8), np.where(fitted, [series, shunts], 1.0), fitted, ground, mark)


def _smallest_within(sizes: Floats, allowed: float) -> Flags:
    """In each row the smallest entries that together stay within what is `allowed`. Equal ones go or stay together."""
    rising = np.sort(sizes, axis=1)
    return sizes < rising.min(axis=1, where=rising.cumsum(axis=1) > allowed, initial=np.inf, keepdims=True)
