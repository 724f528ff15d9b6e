"""The result of a continuous run, whichever engine made it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.inputs import Flags, Floats

# Each is a share of the distance from the middle to a level.
SETTLED = 1e-3
SETTLING_BAND = 0.01
UNDECIDED_BAND = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Transient:
    """Potentials `u` and outputs `v` in the network's own units, with a row for each time.

    `time` counts time constants from the release. `chnn` is the equation that the engine was asked to follow.
    """

    engine: str
    chnn: CHNN
    time: Floats
    potentials: Floats
    outputs: Floats

    @property
    def final(self) -> Floats:
        """The outputs at the end."""
        return self.outputs[-1]

    @cached_property
    def energy(self) -> Floats:
        """The CHNN's energy at each time. It never rises in an ideal run with symmetric weights."""
        return self.chnn.network.energy(self.outputs) + self.chnn.integral_term(self.potentials)

    @cached_property
    def unrest(self) -> float:
        """How far any output moved in the last time constant, or will move as its potential goes on relaxing.

        The second part catches a saturated neuron whose output is still, but whose potential is on its way across.
        """
        first = max(int(np.searchsorted(self.time, self.time[-1] - 1, side="right")) - 1, 0)
        moved = np.abs(self.outputs[first:] - self.final).max()
        last = self.potentials[-1]
        destination = last + (last - self.potentials[first]) / np.expm1(min(self.time[-1] - self.time[first], 50))
        to_come = np.abs(self.chnn.outputs(destination) - self.chnn.outputs(last)).max()
        return float(max(moved, to_come)) / self.chnn.network.half_span

    @property
    def settled(self) -> bool:
        """Whether the outputs had come to rest by the end."""
        return self.unrest < SETTLED

    @property
    def outcome(self) -> str:
        """`"fixed point"` or `"unsettled"`."""
        return "fixed point" if self.settled else "unsettled"

    @property
    def settling_time(self) -> float | None:
        """The time after which every output stays within 1% of its end value; None if the run did not settle."""
        if not self.settled:
            return None
        excess = np.abs(self.outputs - self.final).max(axis=1) - SETTLING_BAND * self.chnn.network.half_span
        outside = np.flatnonzero(excess > 0)
        if not outside.size:
            return 0.0
        k = outside[-1]
        return float(np.interp(0, excess[[k + 1, k]], self.time[[k + 1, k]]))

    @cached_property
    def on_saddle(self) -> Flags:
        """The neurons that take part in a growing mode of the state at which the run came to rest."""
        flags = np.zeros(self.chnn.network.size, dtype=bool)
        slopes = self.chnn.slopes(self.potentials[-1])
        # Saturated neurons pass no disturbance on, so leaving them out keeps the eigenproblem small.
        live = np.flatnonzero(slopes * self.chnn.network.reach > 1e-6)
        if self.settled and live.size:
            growth, modes = np.linalg.eig(slopes[live, None] * self.chnn.network.weights[np.ix_(live, live)])
            share = np.abs(modes[:, growth.real > 1 + SETTLED])
            flags[live] = (share > 0.1 * share.max(axis=0)).any(axis=1)
        return flags

    @property
    def undecided(self) -> Flags:
        """The neurons whose end sign means nothing: on a saddle, or within 5% of the middle."""
        network = self.chnn.network
        return self.on_saddle | (np.abs(self.final - network.middle) < UNDECIDED_BAND * network.half_span)

    @property
    def state(self) -> Floats:
        """The level nearest to each end output, with NaN for an undecided neuron."""
        network = self.chnn.network
        return np.where(self.undecided, np.nan, np.where(self.final > network.middle, 1.0, network.low))

    def __repr__(self) -> str:
        ending = f"settled after {self.settling_time:.3g}" if self.settled else "not settled"
        return f"<Transient ({self.engine}): {len(self.final)} neurons, {self.time[-1]:g} time constants, {ending}>"
