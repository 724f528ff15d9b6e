"""Preferred values (IEC 60063)."""

from dataclasses import dataclass
from functools import cached_property

import eseries
import numpy as np
from numpy.typing import ArrayLike

from hopnet.inputs import Floats

SERIES = ("E12", "E24", "E48", "E96", "E192", "exact")


@dataclass(frozen=True)
class Series:
    """One E series, or `"exact"` for no rounding."""

    name: str

    @cached_property
    def _decade(self) -> Floats:
        """One decade's values, from 100 to 1000 inclusive."""
        values = np.array(eseries.series(eseries.ESeries[self.name]), dtype=np.float64)
        return np.append(values * (100 / values[0]), 1000.0)

    @property
    def worst_ratio(self) -> float:
        """The largest factor by which rounding can move a value."""
        return 1.0 if self.name == "exact" else float(np.sqrt((self._decade[1:] / self._decade[:-1]).max()))

    def nearest_each(self, wanted: ArrayLike) -> Floats:
        """The nearest values by ratio. Infinity, which stands for no part, stays."""
        values = np.array(wanted, dtype=np.float64, ndmin=1)
        if self.name != "exact":
            finite = np.isfinite(values)
            scale = 10.0 ** (np.floor(np.log10(values[finite])) - 2)
            boundaries = np.sqrt(self._decade[1:] * self._decade[:-1])
            values[finite] = self._decade[np.searchsorted(boundaries, values[finite] / scale)] * scale
        return values

    def nearest(self, wanted: float) -> float:
        return float(self.nearest_each(wanted)[0])

    def around(self, value: float, factor: float) -> Floats:
        """The values within about `factor` of `value`, nearest first."""
        if self.name == "exact":
            return np.array([value])
        values = np.unique(self.nearest_each(value * np.geomspace(1 / factor, factor, 400)))
        return values[np.argsort(np.abs(np.log(values / value)), kind="stable")]

    def best(self, wanted: Floats) -> int:
        """Which of several wanted values rounds best; the first, of those that are as good as the best."""
        error = np.abs(np.log(self.nearest_each(wanted) / wanted))
        return int(np.argmax(error <= error.min() + 2e-4))
