"""Two neurons of a network in a plane: their energy and flow, and the basins of their starts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hopnet.continuous.basins import Basins, basins
from hopnet.continuous.chnn import CHNN
from hopnet.continuous.equilibria import Equilibrium, equilibria
from hopnet.continuous.ode import solve
from hopnet.continuous.run import Run
from hopnet.inputs import Floats
from hopnet.network import Network

GRID = 61
ARROWS = 9
PATHS = 8
PATH_DURATION = 12.0
PATH_TOLERANCE = 1e-5
CELLS = (48, 47)
"""Unequal, so that no start lies exactly on a diagonal, which is the edge of a basin in many small networks."""


@dataclass(frozen=True, eq=False)
class Landscape:
    """The energy and the motion of one or two neurons, in their outputs.

    `energy[j, i]` is at the outputs `(axis[i], axis[j])`. `directions` are unit vectors along `dv/dt` at `places`.
    `paths` are runs from two rings of starts.
    """

    axis: Floats
    energy: Floats
    places: Floats
    directions: Floats
    paths: list[Floats]
    equilibria: list[Equilibrium]


@dataclass(frozen=True, eq=False)
class BasinMap:
    """The basins of a grid of starting potentials, row by row. With one neuron, `y` has no meaning."""

    x: Floats
    y: Floats
    basins: Basins


def landscape(chnn: CHNN, neurons: list[int], held: Floats) -> Landscape:
    """The network that `neurons` form while all others are held at the outputs `held`."""
    network, others = chnn.network, held.copy()
    others[neurons] = 0
    weights, thresholds = network.weights[np.ix_(neurons, neurons)], -network.field(others)[neurons]

    def copies(count: int) -> CHNN:
        joined = Network(np.kron(np.eye(count), weights), np.tile(thresholds, count), levels=network.levels)
        factors: dict[str, Any] = {
            name: np.tile(np.take(each, neurons), count) for name, each in chnn.own_factors.items()
        }
        return CHNN(joined, chnn.gain, chnn.activation, **factors)

    def grid(shares: Floats) -> Floats:
        return np.stack(np.meshgrid(*[network.middle + network.half_span * shares] * len(neurons)), axis=-1)

    # The energy is steepest beside the levels, so the grid is closest there.
    pair, shares = copies(1), 0.999 * np.sin(np.linspace(-np.pi / 2, np.pi / 2, GRID))
    places = grid(np.linspace(-0.88, 0.88, ARROWS)).reshape(-1, len(neurons))
    flow = pair.slopes(u := pair.potentials(places)) * pair.velocity(u)
    speeds = np.linalg.norm(flow, axis=1)
    moving = speeds > 1e-9 * speeds.max()

    angles = 2 * np.pi * (np.arange(PATHS) + 0.35) / PATHS
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    radii = np.resize([0.9, 0.4], PATHS) / np.abs(ring).max(axis=1)
    starts = network.middle + network.half_span * radii[:, None] * ring
    paths = []
    if len(neurons) == 2:  # unconnected copies of the pair run in one go, at little more than the cost of one
        paths = np.hsplit(
            solve(copies(PATHS), Run(pair.potentials(starts).ravel(), PATH_DURATION), PATH_TOLERANCE).outputs, PATHS
        )
    return Landscape(
        axis=network.middle + network.half_span * shares,
        energy=pair.energy(pair.potentials(grid(shares))),
        places=places[moving],
        directions=flow[moving] / speeds[moving, None],
        paths=list(paths),
        equilibria=equilibria(pair),
    )


def basin_map(chnn: CHNN, neurons: list[int], u0: Floats) -> BasinMap:
    """Where the whole network ends as `neurons` start across a grid of potentials, and all others start at `u0`."""
    extent = max(chnn.ranges.max(), 1.2 * np.abs(u0[neurons]).max())
    x, y = (extent * ((2 * np.arange(count) + 1) / count - 1) for count in CELLS)
    y = y if len(neurons) == 2 else y[[0, -1]]
    starts = np.tile(u0, (x.size * y.size, 1))
    starts[:, neurons] = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)[:, : len(neurons)]
    return BasinMap(x, y, basins(chnn, starts))
