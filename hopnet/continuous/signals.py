"""The signals that drive a network's inputs. Times are in time constants from the release."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Floats, frozen, positive, real_array, set_fields
from hopnet.units import counted

MAX_CORNERS = 1_000_000
JUMP = 1e-4
"""The time over which a table's jump is made."""


class Signal(ABC):
    """Straight lines between corners, plus at most one sine. Before the release it stands at its value at time 0."""

    @abstractmethod
    def corners(self, end: float) -> tuple[Floats, Floats]:
        """The rising times and the values of its corners, at least up to `end`. It is level outside them."""

    @property
    def wave(self) -> tuple[float, float, float]:
        """Its sine: the amplitude, the radians in a time constant, and the radians at the release."""
        return 0.0, 0.0, 0.0

    @property
    def repeats(self) -> float | None:
        """Its period, if it goes on for ever."""
        return None

    @property
    def regular_from(self) -> float:
        """The time from which it is steady, or repeats."""
        return 0.0

    @property
    def peak(self) -> float:
        """The largest size that it reaches."""
        return float(np.abs(self.corners(self.regular_from)[1]).max() + abs(self.wave[0]))

    def at(self, time: ArrayLike) -> Floats:
        """Its value at one `time` or at many."""
        time = np.maximum(time, 0.0)
        amplitude, speed, phase = self.wave
        return np.interp(time, *self.corners(float(time.max()))) + amplitude * np.sin(speed * time + phase)


@dataclass(frozen=True)
class _Named(Signal):
    """A signal that a few numbers describe. As text it is its own short form, such as `sine(0.5, period=6)`."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if (value := getattr(self, each.name)) is None and each.default is None:
                continue
            name = f"a {type(self).__name__.lower()}'s {each.name}"
            if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
                raise InputError(f"{name} must be a finite number, not {value!r}")
            timed = each.name in ("period", "width", "edge")
            object.__setattr__(self, each.name, positive(value, name) if timed else float(value))

    def __str__(self) -> str:
        given = {each.name: value for each in fields(self) if (value := getattr(self, each.name)) != each.default}
        words = [f"{name}=" * bool(k) + repr(value).removesuffix(".0") for k, (name, value) in enumerate(given.items())]
        return f"{type(self).__name__.lower()}({', '.join(words)})"


@dataclass(frozen=True)
class Constant(_Named):
    """An input that stands still. A plain number means the same.

    Parameters
    ----------
    value : float
        In the input's own units.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.Constant(0.5).at([0, 10])
    array([0.5, 0.5])
    """

    value: float

    def corners(self, end: float) -> tuple[Floats, Floats]:
        return np.zeros(1), np.array([self.value])


@dataclass(frozen=True)
class Sine(_Named):
    """The input `offset + amplitude sin(2 pi t / period + phase)`.

    Parameters
    ----------
    amplitude, offset : float
        In the input's own units.
    period : float
        In time constants. The default, 2 pi, gives `sin(t)`.
    phase : float
        In degrees, so 90 gives a cosine.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.Sine(0.5, period=4).at([1, 3])
    array([ 0.5, -0.5])
    """

    amplitude: float
    period: float = 2 * math.pi
    phase: float = 0.0
    offset: float = 0.0

    def corners(self, end: float) -> tuple[Floats, Floats]:
        return np.zeros(1), np.array([self.offset])

    @property
    def wave(self) -> tuple[float, float, float]:
        return self.amplitude, 2 * math.pi / self.period, math.radians(self.phase)

    @property
    def repeats(self) -> float | None:
        return self.period if self.amplitude else None


@dataclass(frozen=True)
class Pulse(_Named):
    """An input that rises from `offset` by `height` and falls back, once or again and again.

    Parameters
    ----------
    height, offset : float
        In the input's own units.
    start : float
        When it begins to rise, in time constants.
    width : float
        The time from there until it begins to fall. Its area is `height * width`.
    period : float, optional
        The time from one rise to the next. By default there is one pulse.
    edge : float, optional
        The time that each edge takes. By default 0.01, or a tenth of a narrower pulse or gap.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.Pulse(0.5, start=1, width=2).at([0, 2, 4])
    array([0. , 0.5, 0. ])
    """

    height: float
    start: float = 0.0
    width: float = 1.0
    period: float | None = None
    offset: float = 0.0
    edge: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.start < 0:
            raise InputError(f"a pulse's start is {self.start:g}, before the release; give 0 or more")
        if self.period is not None and self.period <= self.width:
            raise InputError(f"a pulse of width {self.width:g} needs a longer period than {self.period:g}")
        if self._edge >= self._shortest:
            raise InputError(f"a pulse's edge is {self._edge:g}, and its top or its gap is no longer; shorten the edge")

    @property
    def _shortest(self) -> float:
        return min(self.width, (self.period or math.inf) - self.width)

    @property
    def _edge(self) -> float:
        return self.edge or min(0.01, self._shortest / 10)

    def corners(self, end: float) -> tuple[Floats, Floats]:
        count = 1 + max(end - self.start, 0) // (self.period or math.inf)
        if 4 * count > MAX_CORNERS:
            raise InputError(
                f"the run holds {count:,.0f} pulses, above the limit of {MAX_CORNERS // 4:,}; shorten it, or lengthen "
                "their period"
            )
        one = self.start + np.array([0, self._edge, self.width, self.width + self._edge])
        times = np.arange(count)[:, None] * (self.period or 0.0) + one
        return times.ravel(), np.tile(self.offset + self.height * np.array([0.0, 1, 1, 0]), int(count))

    @property
    def repeats(self) -> float | None:
        return self.period if self.height else None

    @property
    def regular_from(self) -> float:
        return self.start if self.period else self.start + self.width + self._edge


@dataclass(frozen=True, eq=False, init=False)
class Tabulated(Signal):
    """An input given as points that are joined by straight lines. It is level before the first and after the last.

    Parameters
    ----------
    times : array
        In time constants from the release, and never falling. A time that stands twice makes a jump.
    values : array
        In the input's own units, one for each time.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.Tabulated([0, 2], [0, 1]).at([1, 5])
    array([0.5, 1. ])
    """

    times: Floats = field(repr=False)
    values: Floats = field(repr=False)

    def __init__(self, times: ArrayLike, values: ArrayLike) -> None:
        times, values = real_array(times, "an input's times"), real_array(values, "an input's values")
        if times.ndim != 1 or times.shape != values.shape or not times.size:
            raise InputError(
                f"a tabulated input has {times.size} times and {counted(values.size, 'value')}; give a list of each"
            )
        if len(times) > MAX_CORNERS:
            raise InputError(f"a table of {len(times):,} times is above the limit of {MAX_CORNERS:,}; thin it out")
        gaps = np.diff(times)
        if (gaps < 0).any():
            row = int((gaps < 0).argmax()) + 1
            raise InputError(
                f"an input's time {row + 1} is {times[row]:g}, after {times[row - 1]:g}; times come first, and rise"
            )
        if (thrice := (gaps[1:] == 0) & (gaps[:-1] == 0)).any():
            raise InputError(f"an input's time {times[1:-1][thrice][0]:g} stands three times; a jump needs it twice")
        set_fields(self, times=times, values=values)

    def corners(self, end: float) -> tuple[Floats, Floats]:
        gaps, times = np.diff(self.times, prepend=-np.inf, append=np.inf), self.times.copy()
        jumps = np.flatnonzero(gaps == 0)
        half = np.minimum(JUMP / 2, np.minimum(gaps[jumps - 1], gaps[jumps + 1]) / 3)
        times[jumps - 1] -= half
        times[jumps] += half * (times[jumps] != 0)
        return frozen(times), self.values

    @property
    def regular_from(self) -> float:
        moves = np.flatnonzero(np.diff(self.values))
        return max(float(self.corners(0.0)[0][moves[-1] + 1]), 0.0) if moves.size else 0.0

    def __str__(self) -> str:
        return f"a table of {len(self.times):,} times"
