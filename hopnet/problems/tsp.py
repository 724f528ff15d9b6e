"""The travelling salesman. Neuron `n x + i` is on when city x is visited i-th."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, choice, frozen, real_array
from hopnet.problems.base import Answer, Problem, Setup
from hopnet.problems.tsp_presets import PRESETS

MAX_CITIES = 100


def check_cities(count: int) -> None:
    """Refuse a number of cities past the limits, before their distances are worked out."""
    if count < 3:
        raise InputError(f"a tour needs at least 3 cities, and this has {count}; give one city a row")
    if count > MAX_CITIES:
        raise InputError(
            f"{count:,} cities need {count**2:,} neurons, and the limit is {MAX_CITIES} cities; use fewer of them"
        )


@dataclass(frozen=True, eq=False)
class Tour(Answer):
    """The cities in the order of their visits, from city 0, and the `length`. An invalid state has only a `fault`."""

    tour: list[int] | None
    length: float | None
    fault: str | None = None

    def __str__(self) -> str:
        if self.tour is None:
            return f"no valid tour ({self.fault})"
        return f"a tour of length {self.length:.10g}: {' '.join(map(str, self.tour))}"


class TSP(Problem):
    """The shortest round trip through `points`, a row for each city, or under a matrix of `distances`.

    `distances[x, y]` leads from x to y, and may differ from the way back. Given both, the points are only drawn.
    `preset` is `"default"`, or `"classic"` for Hopfield and Tank's energy and constants.
    """

    KIND = "tsp"
    RUNS = 20

    def __init__(
        self, points: ArrayLike | None = None, *, distances: ArrayLike | None = None, preset: str = "default"
    ) -> None:
        self.preset = choice(preset, "preset", PRESETS)
        self.points = None if points is None else real_array(points, "points")
        self._measured = distances is None
        if self.points is not None:
            if self.points.ndim != 2 or self.points.shape[1] not in (2, 3):
                raise InputError("points need 2 or 3 coordinates a row; give a matrix as distances=...")
            check_cities(len(self.points))
            if distances is None:
                distances = np.hypot.reduce(self.points[:, None] - self.points, axis=2)
        if distances is None:
            raise InputError("give the cities' points, or their distances")
        matrix = real_array(distances, "distances")
        self.cities = len(matrix if self.points is None else self.points)
        if matrix.shape != (self.cities, self.cities):
            shape = " x ".join(map(str, matrix.shape))
            raise InputError(f"distances must have a row and a column for each of {self.cities} cities, not {shape}")
        check_cities(self.cities)
        self.distances: Floats = frozen(np.where(np.eye(self.cities), 0.0, matrix))

    @property
    def size(self) -> int:
        return self.cities**2

    def setup(self, anneal: bool = True) -> Setup:
        return PRESETS[self.preset](self, self.distances, anneal)

    def _visits(self, outputs: Floats) -> Flags:
        return outputs.reshape(-1, self.cities, self.cities) > 0.5

    def costs(self, outputs: Floats) -> Floats:
        visits = self._visits(outputs)
        valid = ((visits.sum(axis=1) == 1) & (visits.sum(axis=2) == 1)).all(axis=1)
        order = visits.argmax(axis=1)
        # Sorting makes the sum the same wherever a tour starts, and whichever way it goes.
        return np.where(valid, np.sort(self.distances[order, np.roll(order, -1, axis=1)]).sum(axis=1), np.inf)

    def decode(self, outputs: Floats) -> Tour:
        visits, length = self._visits(outputs)[0], float(self.costs(outputs)[0])
        if np.isfinite(length):
            return Tour(np.roll(visits.argmax(axis=0), -visits[0].argmax()).tolist(), length)
        faults = {
            "cities left out": visits.sum(axis=1) == 0,
            "cities visited again": visits.sum(axis=1) > 1,
            "empty stops": visits.sum(axis=0) == 0,
            "shared stops": visits.sum(axis=0) > 1,
        }
        return Tour(None, None, ", ".join(f"{name}: {flags.sum()}" for name, flags in faults.items() if flags.any()))

    def instance(self) -> dict[str, Any]:
        return {"points": self.points, "distances": None if self._measured else self.distances, "preset": self.preset}

    def __str__(self) -> str:
        return f"{self.cities} cities" + ("" if self.preset == "default" else f", {self.preset} preset")
