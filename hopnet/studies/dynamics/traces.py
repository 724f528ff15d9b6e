"""The lasting part of a run at even times, and what can be compared between two runs whose paths have parted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hopnet.continuous.drive import Drive
from hopnet.continuous.entrainment import CLOSE
from hopnet.continuous.fate import Fate
from hopnet.continuous.many.fleet import Log
from hopnet.continuous.many.systems import System
from hopnet.continuous.signals import Sine
from hopnet.continuous.transient import Transient
from hopnet.inputs import Floats, Indices
from hopnet.units import counted

STEP = 0.05
"""Between samples, in paces."""
MOST_SAMPLES, MOST_VALUES = 100_000, 4_000_000
APPROACH, MOST_APPROACH = 0.25, 200.0
"""The share of a run that is left out as its approach to the attractor, and the most paces."""
SHARES = np.linspace(0.005, 0.995, 100)
STILL = 0.02
"""A neuron that moves by less than this share of the liveliest's motion is left out of comparisons."""


@dataclass(frozen=True, eq=False)
class Trace:
    """The `potentials` at evenly spaced times, in time constants, with a column for each neuron."""

    time: Floats
    potentials: Floats

    @classmethod
    def of_fate(cls, fate: Fate, longest: float = np.inf) -> "Trace":
        """The end of the last stage that was followed."""
        log = fate.log
        first = log.time[0] if fate.period is None else (log.time[0] + log.time[-1]) / 2
        return cls._sampled(log, fate.system, max(first, log.time[-1] - longest))

    @classmethod
    def of_run(cls, run: Transient, period: float | None) -> "Trace":
        """A run without its approach. Of one that ends on a cycle of some `period` only the last third counts."""
        system, time, end = System.of(run.chnn, run.run.inputs), run.time, run.time[-1]
        z = run.potentials * system.steepness
        first = min(APPROACH * end, MOST_APPROACH * system.pace)
        first = end - max(end / 3, min(1.1 * period, end)) if period else 0.99 * end if run.settled else first
        return cls._sampled(Log(time, time[:, None], np.gradient(z, time, axis=0), z, time), system, first)

    @classmethod
    def _sampled(cls, log: Log, system: System, first: float) -> "Trace":
        end, periods = log.time[-1], system.inputs.periods if system.inputs else []
        # Quick turns need closer samples than the time constants suggest.
        extent = np.ptp(log.z, axis=0)
        speed = float((np.abs(log.slope).mean(axis=0) / np.where(extent > STILL * extent.max(), extent, np.inf)).max())
        step = min(STEP * system.pace, 0.02 / (speed or 1e-9), (end - first) / 8, *(each / 40 for each in periods))
        count = min(int((end - first) / step), MOST_SAMPLES, MOST_VALUES // system.size)
        time = end - step * np.arange(count, -1, -1)
        return cls(time, log.at(time) / system.steepness)

    @cached_property
    def extents(self) -> Floats:
        """Each neuron's highest potential less its lowest."""
        return np.ptp(self.potentials, axis=0)

    @cached_property
    def quantiles(self) -> Floats:
        """The potential below which each neuron spends each of `SHARES` of the time."""
        return np.quantile(self.potentials, SHARES, axis=0)

    def peaks(self, neuron: int) -> Floats:
        """A neuron's local maxima in turn, from the parabola through each highest sample and its neighbours."""
        u, k = self.potentials[:, neuron], self._highest(neuron)
        return u[k] + (u[k + 1] - u[k - 1]) ** 2 / (8 * (2 * u[k] - u[k - 1] - u[k + 1]))

    def _highest(self, neuron: int) -> Indices:
        u = self.potentials[:, neuron]
        return np.flatnonzero((u[1:-1] > u[:-2]) & (u[1:-1] >= u[2:])) + 1

    def crossings(self, neuron: int, level: float) -> Floats:
        """A Poincare section: the times at which a neuron rises through a `level`."""
        u = self.potentials[:, neuron] - level
        k = np.flatnonzero((u[:-1] < 0) & (u[1:] >= 0))
        return self.time[k] + (self.time[k + 1] - self.time[k]) * u[k] / (u[k] - u[k + 1])

    def at(self, times: Floats) -> Floats:
        """The potentials at other times within the trace."""
        u = self.potentials
        return Log(self.time, u, np.gradient(u, self.time, axis=0), u, self.time).at(times)

    def power(self, neuron: int) -> tuple[Floats, Floats]:
        """Frequencies, in turns for a time constant, and a neuron's power density at each, by Welch's method."""
        u, step = self.potentials[:, neuron], self.time[1] - self.time[0]
        length = min(len(u), max(4096, len(u) // 16))
        pieces = np.lib.stride_tricks.sliding_window_view(u, length)[:: length // 2]
        window = np.hanning(length)
        squares = np.abs(np.fft.rfft((pieces - pieces.mean(axis=1, keepdims=True)) * window)) ** 2
        return np.fft.rfftfreq(length, step)[1:], 2 * step / (window @ window) * squares.mean(axis=0)[1:]

    def mean_period(self, neuron: int) -> float | None:
        """The mean time from one of a neuron's peaks to the next."""
        times = self.time[self._highest(neuron)]
        return float(np.diff(times).mean()) if len(times) > 2 else None

    def liveliest(self, steepness: Floats | float, count: int) -> list[int]:
        """The `count` neurons whose sigmoids' inputs move most, in their own order."""
        return np.sort(np.argsort(-self.extents * steepness, kind="stable")[:count]).tolist()


def _turns_over(inputs: Drive | None) -> bool:
    """Whether the inputs are their own negatives at some other time: none at all, or one sine about zero."""
    signals = inputs.signals if inputs else ()
    return len(signals) < 2 and all(isinstance(each, Sine) and not each.offset for each in signals)


@dataclass(frozen=True, eq=False)
class Likeness:
    """A circuit's lasting motion beside the equation's.

    Attributes
    ----------
    together : float or None
        The time constants for which every output stays within 0.15 of the equation's; None if they never part.
    circuit, ode : Trace
        The two motions.
    moving : array of int
        The neurons that are compared.
    symmetric : bool
        Whether the equation is the same for `-u`, so that each attractor has a mirror image.
    """

    together: float | None
    circuit: Trace
    ode: Trace
    moving: Indices
    symmetric: bool

    @classmethod
    def of(cls, circuit: Transient, ode: Transient, lasting: Trace | None = None) -> "Likeness":
        """`ode` is at the circuit's times, or the first of them. A longer `lasting` trace may stand for its motion."""
        chnn, lasting = ode.chnn, lasting or Trace.of_run(ode, ode.period)
        gaps = np.abs(circuit.outputs[: len(ode.time)] - ode.outputs).max(axis=1)
        apart = np.flatnonzero(gaps > CLOSE * chnn.network.half_span)
        motion = lasting.extents * chnn.each_steepness
        level = not chnn.network.with_levels("bipolar").thresholds.any() and _turns_over(ode.run.inputs)
        level = level and all(product.f == "square" for product in chnn.products)  # the others are odd
        together = float(ode.time[apart[0]]) if apart.size else None
        moving = np.flatnonzero(motion >= STILL * motion.max())
        return cls(together, Trace.of_run(circuit, circuit.period), lasting, moving, level and chnn.activation.odd)

    @cached_property
    def ode_extents(self) -> Floats:
        """The equation's, typically, in as long a time as the circuit had. Chaos reaches its extremes only rarely."""
        count = max(int(np.ptp(self.ode.time) / np.ptp(self.circuit.time)), 1)
        return np.median([np.ptp(each, axis=0) for each in np.array_split(self.ode.potentials, count)], axis=0)

    @property
    def extent_gap(self) -> float:
        """The largest difference in a neuron's extent, as a share of the equation's."""
        return float(np.abs(self.circuit.extents[self.moving] / self._extents - 1).max())

    @property
    def _extents(self) -> Floats:
        return np.maximum(self.ode_extents[self.moving], 1e-12)

    def _distance(self, quantiles: Floats) -> float:
        return float((np.abs(quantiles - self.ode.quantiles).mean(axis=0)[self.moving] / self._extents).max())

    @property
    def mirrored(self) -> bool:
        """Whether the circuit has settled on the mirror image of the equation's attractor."""
        direct = self._distance(self.circuit.quantiles)
        return self.symmetric and direct > 0.1 and self._distance(-self.circuit.quantiles[::-1]) < direct / 4

    @property
    def distribution_gap(self) -> float:
        """The largest Wasserstein distance between a neuron's two distributions, as a share of its extent."""
        return self._distance(-self.circuit.quantiles[::-1] if self.mirrored else self.circuit.quantiles)

    @property
    def mean_periods(self) -> tuple[float | None, float | None]:
        """The circuit's and the equation's mean time between the peaks of the neuron that moves most."""
        neuron = int(self.moving[self._extents.argmax()])
        return self.circuit.mean_period(neuron), self.ode.mean_period(neuron)

    def to_dict(self, engine: str) -> dict[str, Any]:
        return {
            "together": self.together,
            "extents": {engine: self.circuit.extents.tolist(), "ode": self.ode_extents.tolist()},
            "extent_gap": self.extent_gap,
            "distribution_gap": self.distribution_gap,
            "mean_period": dict(zip((engine, "ode"), self.mean_periods, strict=True)),
            "mirrored": self.mirrored,
        }

    def sentences(self) -> list[str]:
        together = "throughout" if self.together is None else f"for {counted(self.together, 'time constant', '.3g')}"
        ours, theirs = self.mean_periods
        periods = (
            f" Peaks come every {counted(ours, 'time constant', '.3g')} in the circuit, "
            f"and {theirs:.3g} in the equation."
            if ours and theirs
            else ""
        )
        return [
            "The circuit's traces stay on the equation's "
            f"{together}{', and then drift off' * (self.together is not None)}.",
            f"Each potential's extent, from its least to its greatest value, is within {self.extent_gap:.1%} of the "
            f"equation's, and its distribution within {self.distribution_gap:.1%} of that extent.{periods}",
            *["The circuit is on the mirror image of the equation's attractor, and is compared as such."]
            * self.mirrored,
        ]
