"""What a continuous run is asked to do. Every engine takes this one description."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.drive import Drive, Inputs, as_drive
from hopnet.continuous.noise import CAVEAT, NoisePath, noise_path, noise_size, noise_times
from hopnet.continuous.products import refuse_products
from hopnet.continuous.ramp import Ramp
from hopnet.continuous.start import starting_potentials
from hopnet.errors import InputError
from hopnet.inputs import Floats, Seed, generator, instance, positive, whole
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.units import counted

SETTLE_CAP = 50.0
"""The time constants that a run is given to come to rest, once nothing varies in time."""
MAX_DURATION = 10_000.0
LEAST_PERIODS = 4
"""The periods for which a run lasts at least, if its inputs repeat."""


@dataclass(frozen=True, eq=False)
class Run:
    """The start of a run, its length, and what varies in time. Public calls build it from their keywords.

    Attributes
    ----------
    u0 : array
        The starting potentials; for a batch of runs, a row for each.
    duration : float or None
        In time constants. None runs until the outputs rest, or until `longest`.
    ramp : Ramp or None
        The annealing, if there is any.
    timeout : float
        The seconds after which ngspice is stopped.
    cued : bool
        Whether the caller gave the start. If not, it was drawn at random.
    inputs : Drive or None
        The signal on each input. Without any, inputs are zero, as on a board with nothing plugged in.
    noise : float
        The sigma of white noise on each neuron's field, which lasts for the whole run. A ramp's noise adds to it.
    seed : int
        Of the noise.
    metered : bool
        Whether ngspice also records the supply currents.
    """

    u0: Floats = field(repr=False)
    duration: float | None = None
    ramp: Ramp | None = None
    timeout: float = DEFAULT_TIMEOUT
    cued: bool = True
    inputs: Drive | None = None
    noise: float = 0.0
    seed: int = 0
    metered: bool = False

    def __post_init__(self) -> None:
        noise_size(self.noise)
        if self.ramp is not None:
            instance(self.ramp, Ramp, "ramp", "make one with hopnet.Ramp(duration, gain_share=0.1)")
        if self.inputs and self.duration is None and self.longest > MAX_DURATION:
            raise InputError(
                f"these inputs need a run of {self.longest:g} time constants, above the limit of {MAX_DURATION:g}; "
                "give their times in time constants, or give a shorter duration"
            )
        positive(self.longest, "duration", MAX_DURATION)
        positive(self.timeout, "timeout")

    @classmethod
    def of(
        cls,
        chnn: CHNN,
        start: ArrayLike | None = None,
        *,
        u0: ArrayLike | None = None,
        v0: ArrayLike | None = None,
        seed: Seed = 0,
        duration: float | None = None,
        ramp: Ramp | None = None,
        inputs: "Inputs | None" = None,
        noise: float | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        metered: bool = False,
    ) -> "Run":
        """The run from a cue, from potentials or from outputs. With none of them, `seed` draws the start.

        It also draws any noise.
        """
        cued = any(each is not None for each in (start, u0, v0))
        refuse_products(ramp and chnn.products, "annealing")
        if (drive := as_drive(inputs)) and len(drive.signals) != chnn.input_count:
            count, remedy = len(drive.signals), "give a signal for each column of input_weights"
            if not chnn.input_count:
                remedy = "give it input_weights, with a row for each neuron and a column for each input"
            raise InputError(
                f"inputs has {counted(count, 'signal')}, and the network takes {chnn.input_count or 'none'}; {remedy}"
            )
        sigma = 0.0 if noise is None else noise_size(noise)
        potentials = starting_potentials(chnn, start, u0, v0, seed)
        run = cls(potentials, duration, ramp, timeout, cued, drive, sigma, metered=metered)
        if not run.noisy:
            return run
        drawn = isinstance(seed, np.random.Generator)
        return replace(run, seed=int(generator(seed).integers(2**32)) if drawn else whole(seed, "seed", least=0))

    @property
    def steady_from(self) -> float:
        """The time from which nothing varies. It is infinite if noise lasts, or an input repeats for ever."""
        ramped, driven = self.ramp.duration if self.ramp else 0.0, self.inputs.steady_from if self.inputs else 0.0
        return max(ramped, driven, self.noisy_until)

    @property
    def noisy_until(self) -> float:
        """The time from which there is no noise, which may be zero or infinite."""
        return math.inf if self.noise else self.ramp.duration if self.ramp and self.ramp.noisy else 0.0

    @property
    def noisy(self) -> bool:
        """Whether there is noise at any time."""
        return self.noisy_until > 0

    @property
    def loudest(self) -> float:
        """The noise's largest sigma."""
        return self.noise + (self.ramp.loudest if self.ramp else 0.0)

    def noise_path(self, chnn: CHNN) -> NoisePath | None:
        """The noise on the fields of `chnn`, which is the same for every engine."""
        if not self.noisy:
            return None
        times = noise_times(chnn, min(self.longest, self.noisy_until))
        sigmas = self.noise + (self.ramp.noise_at(times) if self.ramp else np.zeros(len(times)))
        return noise_path(times, sigmas, chnn.network.size, self.seed)

    @property
    def driven(self) -> bool:
        """Whether an input varies during the run."""
        return self.inputs is not None and self.inputs.steady_from > 0

    @property
    def longest(self) -> float:
        """The time at which the run ends at the latest."""
        if self.duration is not None:
            return self.duration
        if self.inputs is None:
            return (self.ramp.duration if self.ramp else 0.0) + SETTLE_CAP
        regular = max(self.ramp.duration if self.ramp else 0.0, self.inputs.regular_from)
        return regular + max(SETTLE_CAP, LEAST_PERIODS * (self.inputs.period or max(self.inputs.periods, default=0.0)))

    @property
    def notes(self) -> tuple[str, ...]:
        """What the run has that a built board lacks."""
        return (*([self.ramp.caveat] if self.ramp else []), *[CAVEAT] * bool(self.noise))

    def lasting(self, duration: float | None) -> "Run":
        """The same run with another length."""
        return replace(self, duration=duration)

    def each(self) -> Iterator["Run"]:
        """The runs of a batch, one by one. Each has noise of its own, from the next seed."""
        return (replace(self, u0=u0, seed=self.seed + k) for k, u0 in enumerate(self.u0))

    def starting_at(self, u0: Floats) -> "Run":
        """The same run from other potentials."""
        return replace(self, u0=u0)
