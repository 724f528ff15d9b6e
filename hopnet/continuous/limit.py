"""Why a run that has come to rest is not at a corner.

With symmetric weights, a zero diagonal and no zero field, the stable states tend to fixed points of the discrete
network as the gain rises. Each cause here is one of those conditions failing.
"""

import numpy as np

from hopnet.continuous.chnn import MAX_GAIN
from hopnet.continuous.equilibria import Equilibrium, newton
from hopnet.continuous.transient import SETTLED, Transient
from hopnet.inputs import Floats

HIGH_LOOP_GAIN = 1e6
"""The gain, times the largest field, that stands for the limit."""
ZERO_FIELD = 2e-5
"""The share of the largest field below which a field in the limit is zero."""


def obstacles(run: Transient) -> dict[str, list[int]]:
    """The neurons that each cause keeps from a corner, at the end of an ideal run. It is empty for a run not at rest.

    `"saddle"`: the state is unstable, and the run stays only because it is exactly balanced.
    `"negative diagonal"`: the neuron's own inhibition outweighs its other inputs, at any gain.
    `"zero field"`: the neuron's inputs cancel, at any gain.
    `"low gain"`: none of these; more gain moves the state or makes it unstable.
    """
    network = run.chnn.network
    short = np.abs(run.final - run.corner) > SETTLED * network.half_span
    if not run.settled or not short.any() or not run.chnn.activation.bounded:
        return {}
    saddle = run.on_saddle
    limit = _high_gain_limit(run)
    held = np.zeros_like(short) if limit is None else (np.abs(limit) < ZERO_FIELD * network.reach) & ~saddle
    inhibited = np.diag(network.weights) < -network.field_noise
    if saddle.any():  # a neuron that only listens to the saddle's neurons has no trouble of its own
        held &= inhibited | ~network.weights[:, saddle].any(axis=1)
    causes = {
        "saddle": saddle,
        "negative diagonal": held & inhibited,
        "zero field": held & ~inhibited,
        "low gain": short & ~held & ~saddle.any(),
    }
    return {cause: np.flatnonzero(flags).tolist() for cause, flags in causes.items() if flags.any()}


def _high_gain_limit(run: Transient) -> Floats | None:
    """The potentials to which the resting state tends as the gain rises; None if it vanishes or turns unstable."""
    chnn, u = run.chnn, run.potentials[-1:]
    top = float(np.clip(HIGH_LOOP_GAIN / chnn.network.reach, chnn.gain, MAX_GAIN))
    for gain in np.geomspace(chnn.gain, top, 2 + int(np.log2(top / chnn.gain))).tolist():
        chnn = chnn.changed(gain=gain)
        u, converged = newton(chnn, u)
        if not converged[0]:
            return None
    return u[0] if run.on_saddle.any() or Equilibrium(chnn, u[0]).stable else None
