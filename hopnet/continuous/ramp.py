"""Annealing: controls that change during a run."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hopnet.continuous.noise import noise_size
from hopnet.errors import InputError
from hopnet.inputs import Floats, frozen, positive


class Waypoint(NamedTuple):
    """Where a ramp's controls stand at one time.

    Parameters
    ----------
    time : float
        In time constants from the release.
    gain_share, feedback, dither, noise : float
        The four controls, as in `Ramp`.

    Examples
    --------
    >>> import hopnet
    >>> ramp = hopnet.Ramp(10, gain_share=0.1, via=(hopnet.Waypoint(8, gain_share=0.1),))
    >>> round(float(ramp.at(4)[0]), 3)  # the gain stays low until the waypoint
    0.1
    """

    time: float
    gain_share: float = 1.0
    feedback: float = 0.0
    dither: float = 0.0
    noise: float = 0.0


@dataclass(frozen=True)
class Ramp:
    """An annealing schedule: four controls that move after the release, until the network is its own.

    Parameters
    ----------
    duration : float
        How long they move, in time constants.
    gain_share : float
        The gain rises geometrically from this share of its final value.
    feedback : float
        Adds `feedback (v - middle)` to each neuron's own field, and moves in a straight line to zero.
    dither : float
        The size of a bias that differs from run to run, and fades in the same way. Each neuron's share of it follows
        from its starting potential.
    via : tuple of Waypoint
        Points that the controls pass on their way, in order of time.
    noise : float
        The sigma of white noise on each neuron's field, which fades in the same way. It adds to the run's own `noise`.

    Examples
    --------
    >>> import hopnet
    >>> share, feedback, dither = hopnet.Ramp(10, gain_share=0.01).at(5)
    >>> round(float(share), 3)
    0.1
    """

    duration: float
    gain_share: float = 1.0
    feedback: float = 0.0
    dither: float = 0.0
    via: tuple[Waypoint, ...] = ()
    noise: float = 0.0

    def __post_init__(self) -> None:
        positive(self.duration, "a ramp's duration")
        for point in self._waypoints:
            positive(point.gain_share, "a ramp's gain_share", most=1.0)
            noise_size(point.noise, "a ramp's noise")
            for name in ("feedback", "dither"):
                if not math.isfinite(getattr(point, name)):
                    raise InputError(f"a ramp's {name} must be a finite number, not {getattr(point, name)!r}")
        if not (np.diff(self.knots[0]) > 0).all():
            raise InputError("a ramp's waypoints must come in order of time, after zero and before its duration")

    @property
    def _waypoints(self) -> list[Waypoint]:
        first = Waypoint(0.0, self.gain_share, self.feedback, self.dither, self.noise)
        return [first, *(Waypoint(*point) for point in self.via), Waypoint(self.duration)]

    @cached_property
    def knots(self) -> Floats:
        """Four rows that are straight between their columns: time, the log of the gain's share, feedback and dither."""
        knots = np.array(self._waypoints, dtype=np.float64).T[:4].copy()
        knots[1] = np.log(knots[1])
        return frozen(knots)

    def at(self, time: Floats | float) -> tuple[Floats, Floats, Floats]:
        """The gain's share, the self-feedback and the dither at one `time` or at many, in time constants."""
        share, feedback, dither = (np.interp(time, self.knots[0], row) for row in self.knots[1:])
        return np.exp(share), feedback, dither

    def noise_at(self, time: Floats | float) -> Floats:
        """The noise's sigma at one `time` or at many."""
        return np.asarray(np.interp(time, self.knots[0], [point.noise for point in self._waypoints]))

    @property
    def noisy(self) -> bool:
        """Whether it has noise at any time."""
        return self.loudest > 0

    @cached_property
    def loudest(self) -> float:
        """The noise's largest sigma."""
        return max(point.noise for point in self._waypoints)

    def stretched(self, factor: float) -> "Ramp":
        """The same ramp, taking `factor` times as long."""
        via = tuple(point._replace(time=factor * point.time) for point in self._waypoints[1:-1])
        return replace(self, duration=factor * self.duration, via=via)

    @property
    def controls(self) -> list[str]:
        """What a circuit needs for this ramp, which a board as designed and exported does not have."""
        needs = (
            "a voltage-controlled amplifier in front of each sigmoid",
            "a multiplier from each neuron's output back to its own input",
            "a fading bias current into each neuron",
            "a fading noise current into each neuron",
        )
        used = (*(row.any() for row in self.knots[1:]), self.noisy)
        return [control for control, needed in zip(needs, used, strict=True) if needed]

    @property
    def caveat(self) -> str:
        """The same as a note."""
        return (
            f"Annealing needs {', and '.join(self.controls)}. Simulations have ideal ones, and the exported board has "
            "none. To run the board as it is built, turn annealing off."
        )


def dither_pattern(u0: Floats) -> Floats:
    """Each neuron's share of the dither: its starting potential, less the mean of all, over their deviation.

    So a random start brings its own dither, and a run is fixed by its start alone. `u0` may have a row for each run.
    """
    centred = u0 - u0.mean(axis=-1, keepdims=True)
    deviation = centred.std(axis=-1, keepdims=True)
    return centred / np.where(deviation > 1e-12 * np.abs(u0).max(), deviation, np.inf)
