"""Why a run that has come to rest is not at a corner.

With symmetric weights, a zero diagonal and no zero field, the stable states tend to fixed points of the discrete
network as the gain rises. Each cause here is one of those conditions failing.
"""

import numpy as np

from hopnet.continuous.chnn import MAX_GAIN
from hopnet.continuous.equilibria import Equilibrium, newton
from hopnet.continuous.products import refuse_products
from hopnet.continuous.transient import SETTLED, Transient
from hopnet.inputs import Flags, instance

HIGH_LOOP_GAIN = 1e6
"""The gain, times the largest field, that stands for the limit."""
FAR_OUT = 1e3
"""An input of the sigmoid which, at that gain, only a field that is not zero gives."""
CLOSING = 0.9
"""An output's gap to a level that shrinks below this share of itself, as the gain about doubles, tends to zero."""


def obstacles(run: Transient) -> dict[str, list[int]]:
    """Find why outputs end short of their levels.

    Parameters
    ----------
    run : Transient
        A run of the ideal equation.

    Returns
    -------
    dict
        The indices of the neurons that each cause holds back; empty for a run that is not at rest.

        - `"saddle"`: the state is unstable, and the run stays only because it is exactly balanced.
        - `"negative diagonal"`: the neuron's own inhibition outweighs its other inputs, at any gain.
        - `"zero field"`: the neuron's inputs cancel, at any gain.
        - `"short sigmoid"`: the neuron is driven to an end of the activation, and that end is short of the level.
        - `"low gain"`: none of these; more gain moves the state or makes it unstable.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.obstacles(hopnet.integrate([[0, 1], [1, 0]], [1, 1], gain=1.5))
    {'low gain': [0, 1]}
    """
    network = instance(run, Transient, "obstacles", "make one with hopnet.integrate").held.network
    refuse_products(run.chnn.products, "the search for obstacles")
    short = np.abs(run.final - run.corner) > SETTLED * network.half_span
    if not run.settled or not short.any() or not run.chnn.activation.bounded:
        return {}
    saddle = run.on_saddle
    held, topped = (flags & ~saddle for flags in _held_at_any_gain(run))
    inhibited = np.diag(network.weights) < -network.field_noise
    if saddle.any():  # a neuron that only listens to the saddle's neurons has no trouble of its own
        held &= inhibited | ~network.weights[:, saddle].any(axis=1)
    causes = {
        "saddle": saddle,
        "negative diagonal": held & inhibited,
        "zero field": held & ~inhibited,
        "short sigmoid": topped,
        "low gain": short & ~held & ~topped & ~saddle.any(),
    }
    return {cause: np.flatnonzero(flags).tolist() for cause, flags in causes.items() if flags.any()}


def _held_at_any_gain(run: Transient) -> tuple[Flags, Flags]:
    """The neurons that stay between the levels as the gain rises: on the sigmoid's slope, and at its ends.

    There are none if the state vanishes or turns unstable.
    """
    chnn, network, u = run.held, run.held.network, run.potentials[-1:]
    top, gaps = min(max(HIGH_LOOP_GAIN / network.max_field, 2 * chnn.gain), MAX_GAIN), []
    for gain in np.geomspace(chnn.gain, top, 2 + int(np.log2(top / chnn.gain))).tolist():
        # A saturated neuron keeps its potential as the gain rises, and any other its output.
        kept = np.where(chnn.slopes(u) * network.max_field > 1, u * chnn.gain / gain, u)
        chnn = chnn.changed(gain=gain)
        found, converged = newton(chnn, np.vstack([u, kept]))
        if not converged.any():
            return np.zeros(network.size, dtype=bool), np.zeros(network.size, dtype=bool)
        u = found[converged][:1]
        gaps.append(network.half_span - np.abs(chnn.outputs(u[0]) - network.middle))
    held = (gaps[-1] > CLOSING * gaps[-2] + 1e-9) & (run.on_saddle.any() or Equilibrium(chnn, u[0]).stable)
    driven = np.abs(chnn.each_steepness * u[0]) > FAR_OUT
    return held & ~driven, held & driven & (gaps[-1] > SETTLED * network.half_span)
