"""Which stable state each of many starts reaches."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.chnn import CHNN, as_chnn
from hopnet.continuous.equilibria import SAME, Equilibrium, equilibria
from hopnet.errors import InputError
from hopnet.inputs import Floats, Indices, real_array
from hopnet.network import Network, check_size
from hopnet.progress import progress

MAX_BASIN_NEURONS = 256
LONGEST = 60
"""The number of time constants after which a start that has reached no stable state is given up."""
STEPS = (5, 25)
"""The least and the most steps in a time constant."""
FINE_STEPS = 400
CAUGHT = 0.08
"""How near a run comes to a stable state to count as caught, as a share of the range of outputs and of potentials."""
NEW_SEEDS = 24


@dataclass(frozen=True, eq=False)
class Basins:
    """`reached[k]` is the index in `attractors` of the state that start k reaches, or -1 if it comes to no rest."""

    attractors: tuple[Equilibrium, ...]
    reached: Indices


def basins(
    network: Network | CHNN, u0: ArrayLike, *, gain: float | None = None, activation: str | None = None
) -> Basins:
    """Run from each row of the potentials `u0`, all at once.

    The steps are coarse, for a map of thousands of starts: one very near a basin's edge may land on the wrong side.
    """
    chnn, u = as_chnn(network, gain, activation), real_array(u0, "u0")
    network = chnn.network
    check_size(network.size, MAX_BASIN_NEURONS, "a map of basins")
    if u.shape[1:] != (network.size,):
        raise InputError(f"u0 must have a row of {network.size} potentials for each start")
    if not chnn.activation.bounded:
        raise InputError("a linear network has one basin or none; hopnet.equilibria says which")
    attractors: list[Equilibrium] = []
    wanted = 2 * chnn.steepness * network.reach
    steps = np.clip(wanted, *STEPS)
    reached = _reached(chnn, u, attractors, steps, LONGEST)
    # Coarse steps can trap a start on the edge between two basins. With symmetric weights nothing else keeps it.
    if network.symmetric and wanted > steps and (trapped := reached < 0).any():
        reached[trapped] = _reached(chnn, u[trapped], attractors, min(wanted, FINE_STEPS), LONGEST // 6)
    return Basins(tuple(attractors), reached)


def _reached(chnn: CHNN, u: Floats, attractors: list[Equilibrium], steps: float, duration: int) -> Indices:
    """The attractor of each start. New ones are added to `attractors`."""
    network, reached, going = chnn.network, np.full(len(u), -1), np.arange(len(u))
    with progress("basins") as advance:
        for time in range(duration):
            if not going.size:
                break
            before = u
            u, outputs = _one_time_constant(chnn, u, steps)
            slow = np.flatnonzero(np.abs(u - before).max(axis=1) < 2 * CAUGHT * network.reach)
            # One seed from each group of runs that look alike is enough to find the state that they approach.
            looks = (2 * (outputs[slow] - network.middle) / network.half_span).round() @ np.cos(np.arange(network.size))
            seeds = u[slow[np.unique(looks.round(9), return_index=True)[1][:NEW_SEEDS]]]
            for point in equilibria(chnn, near=seeds):
                if not point.growing_modes and all(_apart(point, known) for known in attractors):
                    attractors.append(point)
            if attractors:
                misses = np.array([_miss(point, u, outputs) for point in attractors])
                caught = misses.min(axis=0) < CAUGHT
                reached[going[caught]] = misses.argmin(axis=0)[caught]
                u, going = u[~caught], going[~caught]
            advance(time / duration)
    return reached


def _apart(point: Equilibrium, other: Equilibrium) -> bool:
    return bool(np.abs(point.outputs - other.outputs).max() > 100 * SAME)


def _miss(point: Equilibrium, u: Floats, outputs: Floats) -> Floats:
    network = point.chnn.network
    shares = np.abs(outputs - point.outputs) / network.half_span, np.abs(u - point.potentials) / network.reach
    return np.maximum(*shares).max(axis=1)


def _one_time_constant(chnn: CHNN, u: Floats, steps: float) -> tuple[Floats, Floats]:
    """The potentials after Heun's steps, and the mean outputs on the way.

    At high gain a neuron that rests between the levels makes such steps chatter, but its mean output is still right.
    """
    network = chnn.network
    count = int(steps * (chnn.leaks / chnn.capacitances).max())
    step, total = 1 / (count * chnn.capacitances), np.zeros_like(u)
    for _ in range(count):
        ahead = u
        for _ in range(2):
            outputs = chnn.outputs(ahead)
            ahead = ahead + step * (network.field(outputs) - chnn.leaks * ahead)
            total += outputs
        u = (u + ahead) / 2
    return u, total / (2 * count)
