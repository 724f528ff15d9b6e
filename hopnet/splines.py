"""A rising curve in cubic pieces, made from a function or from measurements. It can be saved, and written in SPICE."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Floats, real_array
from hopnet.units import counted

MAX_KNOTS = 256
"""More would make a card too long for a deck."""
MAX_ROWS = 1_000_000
TOLERANCE = 1e-6
MAX_SCATTER = 0.05
"""The share of their range by which measurements may lie off a rising curve."""
_BINS = 400
_WITHIN = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_REACH = 4.0 ** np.arange(11)


@dataclass(frozen=True)
class Spline:
    """The cubic through each pair of neighbouring knots that has their `slopes`. Beyond the knots it is flat."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    slopes: tuple[float, ...]

    @classmethod
    def through(cls, x: Floats, y: Floats, slopes: Floats) -> "Spline":
        """With the slopes held to what never lets a piece fall: three times its own rise (Fritsch and Carlson)."""
        rises = np.pad(np.maximum(np.diff(y), 0) / np.diff(x), 1, mode="edge")
        slopes = np.clip(slopes, 0, 3 * np.minimum(rises[:-1], rises[1:]))
        return cls(*(tuple((each + 0.0).tolist()) for each in (x, y, slopes)))

    @cached_property
    def _pieces(self) -> Any:
        from scipy.interpolate import CubicHermiteSpline

        return CubicHermiteSpline(self.x, self.y, self.slopes)

    def _inside(self, x: Floats | float) -> Floats:
        return np.clip(x, self.x[0], self.x[-1])

    def value(self, x: Floats) -> Floats:
        return self._pieces(self._inside(x))

    def slope(self, x: Floats) -> Floats:
        inside = self._inside(x)
        return np.where(inside == x, self._pieces(inside, 1), 0.0)

    def inverse_integral(self, x: Floats) -> Floats:
        """By parts: `x g(x)`, less the integral of `g`, from 0."""
        ends = np.append(self._inside(x), self._inside(0.0))
        terms = ends * self._pieces(ends) - self._pieces.antiderivative()(ends)
        return (terms[:-1] - terms[-1]).reshape(np.shape(x))

    def inverse(self, v: Floats) -> Floats:
        """By bisection. It is NaN for a value that the curve never takes."""
        piece = np.searchsorted(self.y, v).clip(1, len(self.x) - 1)
        low, high = np.take(self.x, piece - 1), np.take(self.x, piece)
        for _ in range(52):
            middle = (low + high) / 2
            below = self._pieces(middle) < v
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        return np.where((self.y[0] <= v) & (v <= self.y[-1]), high, np.nan)

    @property
    def probes(self) -> Floats:
        """The knots, and a few places between each two."""
        return np.append(self.x, _between(np.array(self.x)))

    @cached_property
    def formula(self) -> str:
        """As an ngspice expression in `{x}`: a tree of conditions, so that one piece alone is evaluated."""
        texts = [f"({self.y[0]:.12g})"]
        for start, (cubic, square, linear, constant) in zip(self.x, self._pieces.c.T.tolist(), strict=False):
            past = f"({{x}}{-start:+.12g})"
            texts.append(f"({constant:.12g}+{past}*({linear:.10g}+{past}*({square:.9g}{cubic:+.9g}*{past})))")
        texts.append(f"({self.y[-1]:.12g})")

        def among(first: int, last: int) -> str:
            if first == last:
                return texts[first]
            k = (first + last) // 2
            return f"({{x}}<({self.x[k]:.12g}) ? {among(first, k)} : {among(k + 1, last)})"

        return among(0, len(texts) - 1)


def _between(knots: Floats) -> Floats:
    return knots[:-1, None] + np.diff(knots)[:, None] * _WITHIN


def _refined(function: Callable[[Floats], Floats], knots: Floats, tolerance: float) -> Spline | None:
    """Pieces are halved until they follow a function within `tolerance`. None if that takes too many."""
    while len(knots) <= MAX_KNOTS:
        gaps = np.pad(np.diff(knots), 1, mode="edge")
        step = 1e-4 * np.minimum(gaps[:-1], gaps[1:])
        if step.min() < 1e-13 * max(1.0, np.abs(knots[step.argmin()])):
            break
        above, below = np.minimum(knots + step, knots[-1]), np.maximum(knots - step, knots[0])
        values, places = function(knots), _between(knots)
        spline = Spline.through(knots, values, (function(above) - function(below)) / (above - below))
        missed = np.abs(spline.value(places) - function(places.ravel()).reshape(places.shape)).max(axis=1) > tolerance
        if not missed.any():
            return spline
        if np.array_equal(knots, -knots[::-1]) and np.allclose(values, -values[::-1], rtol=0, atol=1e-12):
            missed |= missed[::-1]  # an odd function stays odd
        knots = np.union1d(knots, (knots[:-1] + knots[1:])[missed] / 2)
    return None


def spline_of_function(function: Callable[[Any], Any], name: str) -> Spline:
    """One that stays within `TOLERANCE` of a function, which may take arrays or single numbers."""

    def values(x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            try:
                return np.array(function(x.copy()), dtype=float).reshape(x.shape)
            except (TypeError, ValueError):
                return np.array([_at(function, each, name) for each in x.tolist()])

    knots = np.concatenate([-_REACH[::-1], [0.0], _REACH])
    found = values(knots)
    # Formulas with exp() overflow far out, where the curve has long been flat.
    usable = np.isfinite(found) | (np.abs(knots) < 100)
    knots, found = knots[usable], found[usable]
    first = max(int((np.abs(found - found[0]) < TOLERANCE / 10).cumprod().sum()) - 1, 0)
    last = len(knots) - int((np.abs(found - found[-1]) < TOLERANCE / 10)[::-1].cumprod().sum())
    knots = knots[first : last + 1] if first < last else knots
    places = np.sort(np.append(knots, _between(np.sort(np.append(knots, _between(knots))))))
    outputs = values(places)
    if (bad := ~np.isfinite(outputs)).any():
        raise InputError(f"{name} gives {outputs[bad][0]} at {places[bad][0]:g}; it needs a finite value everywhere")
    if np.abs(outputs).max() > 1 + 1e-9 or np.diff(outputs).min() < -1e-9 or not np.ptp(outputs):
        raise InputError(f"{name} must rise, stay within -1 to 1 and never fall; scale or clip it")
    if (spline := _refined(values, knots, TOLERANCE)) is None:
        raise InputError(
            f"{name} jumps, or has more corners than {MAX_KNOTS} cubic pieces can follow; smooth it, or give a table"
        )
    return spline


def _at(function: Callable[[float], float], x: float, name: str) -> float:
    try:
        return float(function(x))
    except OverflowError:
        return np.nan
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must take one number and give one, but at {x:g} it fails: {error}") from error


def spline_of_table(x: ArrayLike, y: ArrayLike, name: str, tolerance: float) -> Spline:
    """One through rows that never fall; or a smooth one among noisy rows. The rows may come in any order.

    More than `MAX_KNOTS` rows are followed within `tolerance` of their range, or as closely as that many knots can.
    """
    from scipy.interpolate import PchipInterpolator

    inputs, outputs = real_array(x, f"{name}: x").ravel(), real_array(y, f"{name}: y").ravel()
    if len(inputs) != len(outputs) or not 2 <= len(np.unique(inputs)) <= len(inputs) <= MAX_ROWS:
        raise InputError(
            f"{name} has {counted(len(inputs), 'input')} and {counted(len(outputs), 'output')}; "
            f"give one output for each of 2 to {MAX_ROWS:,} different inputs"
        )
    knots, row, counts = np.unique(inputs, return_inverse=True, return_counts=True)
    levels, span = np.bincount(row, outputs) / counts, np.ptp(outputs)
    if levels[-1] <= levels[0]:
        raise InputError(f"{name} does not rise; for a curve that falls, change the sign of its outputs")
    if np.diff(levels).min() < -1e-7 * span:
        knots, levels = _smoothed(knots, levels)
    levels = np.maximum.accumulate(levels.clip(outputs.min(), outputs.max()))
    curve = PchipInterpolator(knots, levels)
    spline = Spline.through(knots, levels, curve(knots, 1)) if len(knots) <= MAX_KNOTS else None
    while spline is None:
        spline, tolerance = _refined(curve, knots[[0, -1]], tolerance * span), 3 * tolerance
    gaps = np.abs(spline.value(inputs) - outputs)
    if gaps.max() > MAX_SCATTER * span:
        raise InputError(
            f"{name} is no single rising curve: at {inputs[gaps.argmax()]:g} it lies {gaps.max() / span:.0%} of its "
            "range off the nearest. Correct that row, or give one direction of a sweep that has hysteresis"
        )
    return spline


def _smoothed(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Noisy rows, averaged in bins, smoothed as far as cross-validation advises, and made never to fall."""
    from scipy.interpolate import make_smoothing_spline
    from scipy.optimize import isotonic_regression

    bins = np.arange(len(x)) // -(-len(x) // _BINS)
    x, y = (np.bincount(bins, each) / np.bincount(bins) for each in (x, y))
    if len(x) >= 20:
        places = (x - x[0]) / np.median(np.diff(x))
        y = make_smoothing_spline(places, y)(places)
    return x, isotonic_regression(y).x
