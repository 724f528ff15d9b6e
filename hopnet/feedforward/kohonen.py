"""Competitive learning, with Kohonen's neighbourhood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.feedforward.clusters import Clusterer
from hopnet.feedforward.estimator import EPOCH_LIMIT, non_negative
from hopnet.feedforward.layers import CHUNK_ENTRIES, check_sizes
from hopnet.inputs import Floats, Indices, Seed, positive, whole
from hopnet.progress import progress
from hopnet.units import counted

DEFAULT_UPDATES = 20_000
LAST_RATE = 0.02
"""The share of the rate that is left at the end."""
ORDERING_SHARE = 0.8
"""The part of the training over which the neighbourhood shrinks to the winner alone."""


@dataclass(eq=False)
class Kohonen(Clusterer):
    """Kohonen's self-organising map, a clusterer: the nearest unit and its neighbours move by `rate (x - w)`.

    Training that goes on stays at the last rate and radius, so that the map keeps its order. The curve is the mean
    distance from a sample to its winner.

    Parameters
    ----------
    units : int or (int, int)
        The length of a line of units, or the rows and columns of a grid.
    rate : float
        The first learning rate. It falls fiftyfold.
    radius : float, optional
        Neighbours lie within this many steps along each side: by default half the grid, and with 0 none. It shrinks to
        zero.
    epochs : int, optional
        The passes through the samples.
    seed : int or Generator
        For the starting weights and the order of the samples.
    warm_start : bool
        Let `fit` go on from what was learned before.
    """

    units: int | Sequence[int] = (5, 5)
    rate: float = 0.5
    radius: float | None = None
    seed: Seed = 0

    kind = "kohonen"

    @property
    def grid(self) -> tuple[int, int]:
        sides = list(self.units) if isinstance(self.units, list | tuple) else [self.units]
        if len(sides) not in (1, 2):
            raise InputError(f"units must be a number, or a grid's rows and columns, not {self.units!r}")
        return whole(sides[0], "units") if len(sides) == 2 else 1, whole(sides[-1], "units")

    def _train(self, inputs: Floats, epochs: int | None, fresh: bool) -> tuple[Floats, list[float], str]:
        (rows, columns), (count, width) = self.grid, inputs.shape
        check_sizes([width, rows * columns])
        rate, random = positive(self.rate, "rate", most=1), self._random(self.seed, fresh)
        radius = max(rows, columns) / 2 if self.radius is None else non_negative(self.radius, "radius")
        if fresh:
            distinct = np.unique(inputs, axis=0)
            weights = random.choice(distinct, rows * columns, replace=len(distinct) < rows * columns)
        else:
            self._check_grid()
            weights, radius = self.weights_.copy(), 0.0
        sheet, curve = weights.reshape(rows, columns, width), []
        epochs = epochs or min(max(DEFAULT_UPDATES // count, 2), 500)
        with progress("training") as advance:
            for epoch in range(epochs):
                total = 0.0
                for k, sample in enumerate(random.permutation(count)):
                    done = (epoch + k / count) / epochs
                    gaps = inputs[sample] - sheet
                    distances = np.einsum("ijk,ijk->ij", gaps, gaps)
                    row, column = divmod(int(distances.argmin()), columns)
                    reach = round(radius * max(1 - done / ORDERING_SHARE, 0))
                    near = np.s_[max(row - reach, 0) : row + reach + 1, max(column - reach, 0) : column + reach + 1]
                    sheet[near] += rate * LAST_RATE ** (done if fresh else 1) * gaps[near]
                    total += distances[row, column] ** 0.5
                    advance(done)
                curve.append(total / count)
        return weights, curve, EPOCH_LIMIT

    def predict(self, X: ArrayLike) -> Indices:
        inputs = self.inputs(X)
        parts = np.array_split(inputs, min(1 + len(inputs) * self.weights_.size // CHUNK_ENTRIES, len(inputs)))
        return np.concatenate([((part[:, None] - self.weights_) ** 2).sum(axis=2).argmin(axis=1) for part in parts])

    def _check_grid(self) -> None:
        if np.prod(self.grid) != len(self.weights_):
            raise InputError(
                f"the map has {counted(len(self.weights_), 'unit')}, not {self.units}; fit afresh to change them"
            )

    def restore(self, learned: Mapping[str, Any]) -> None:
        super().restore(learned)
        self._check_grid()
