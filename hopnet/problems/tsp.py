"""The travelling salesman. Neuron `n x + i` is on when city x is visited i-th."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, choice, frozen, real_array, real_vector
from hopnet.problems import tsp_noisy
from hopnet.problems.base import Answer, Problem, Setup, name_list, undecided
from hopnet.problems.roads import could_hold_tour, forbidden_roads, forced_roads
from hopnet.problems.tsp_presets import PRESETS
from hopnet.units import counted, rounded

MAX_CITIES = 100


def check_cities(count: int) -> None:
    """Refuse a number of cities past the limits, before their distances are worked out."""
    if count < 3:
        raise InputError(f"a tour needs at least 3 cities, and this has {count}; give one city a row")
    if count > MAX_CITIES:
        raise InputError(
            f"{count:,} cities need {count**2:,} neurons, and the limit is {MAX_CITIES} cities; use fewer of them"
        )


def _distance_matrix(distances: ArrayLike) -> Floats:
    """Finite numbers, and infinity for a forbidden road."""
    try:
        given = np.asarray(distances)
    except ValueError:
        return real_array(distances, "distances")
    if given.dtype.kind != "f":
        return real_array(given, "distances")
    return np.where(given == np.inf, np.inf, real_array(np.where(given == np.inf, 0, given), "distances"))


@dataclass(frozen=True, eq=False)
class Tour(Answer):
    """The cities in the order of their visits, from city 0, and the `length`. An invalid state has only a `fault`.

    `names` holds the cities' names in the same order, if they have any. As text, cities without names count from 1.
    """

    tour: list[int] | None
    length: float | None
    names: list[str] | None = None

    def to_dict(self) -> dict[str, Any]:
        figures = super().to_dict() | {"fault": self.fault}
        return {key: value for key, value in figures.items() if key != "names" or value}

    def __str__(self) -> str:
        if self.tour is None or self.length is None:
            return f"no valid tour ({self.fault})"
        stops = " -> ".join(self.names or [str(city + 1) for city in self.tour])
        return f"a tour of length {rounded(self.length)}: {stops}"


class TSP(Problem):
    """The travelling salesman problem: the shortest round trip through some cities.

    Parameters
    ----------
    points : array, optional
        Two or three coordinates for each city. If distances are given too, the points are only drawn.
    distances : square matrix, optional
        `distances[x, y]` leads from x to y, and may differ from the way back. It is `inf` for a forbidden road.
    names : sequence of str, optional
        One for each city.
    preset : {"default", "classic"}
        "classic" takes Hopfield and Tank's energy and constants.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.solve(hopnet.TSP([[0, 0], [1, 1], [0, 1], [1, 0]])).best.length
    4.0
    """

    KIND = "tsp"
    RUNS = 20

    def __init__(
        self,
        points: ArrayLike | None = None,
        *,
        distances: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        preset: str = "default",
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
        matrix = _distance_matrix(distances)
        self.cities = len(matrix if self.points is None else self.points)
        if matrix.shape != (self.cities, self.cities):
            shape = " x ".join(map(str, matrix.shape))
            raise InputError(
                f"distances must have a row and a column for each of {counted(self.cities, 'city')}, not {shape}"
            )
        check_cities(self.cities)
        self.distances: Floats = frozen(np.where(np.eye(self.cities), 0.0, matrix))
        self.names = None if names is None else name_list(names)
        if self.names is not None and len(self.names) != self.cities:
            raise InputError(
                f"you gave {counted(len(self.names), 'name')} for {counted(self.cities, 'city')}; give one for each"
            )

    @property
    def size(self) -> int:
        return self.cities**2

    @property
    def usual_runs(self) -> int:
        """Forbidden and forced roads make the runs less sure. Where runs are cheap, more of them make up for that."""
        bent = (forbidden_roads(self.distances) | forced_roads(self.distances)).any()
        return self.RUNS * (5 if bent and self.cities <= 15 else 1)

    @property
    def notes(self) -> tuple[str, ...]:
        if not could_hold_tour(np.isfinite(self.distances)):
            return ("The forbidden roads leave no round trip: a city has fewer than two neighbours, or is cut off.",)
        notes = []
        if (long := self.distances[forbidden_roads(self.distances) & np.isfinite(self.distances)]).size:
            notes.append(
                f"Roads of {long.min():.10g} or more are far longer than the rest, so the network avoids them all "
                "alike. Write inf to make a tour that uses one invalid."
            )
        if self.preset == "default" and (short := self.distances[forced_roads(self.distances)]).size:
            notes.append(
                f"Roads of {short.max():.10g} or less are far below the rest, so the network seeks them all alike."
            )
        return tuple(notes)

    def setup(self, anneal: bool = True) -> Setup:
        return PRESETS[self.preset](self, self.distances, anneal)

    def noisy_setup(self) -> Setup:
        return tsp_noisy.noisy(self, self.distances) if self.preset == "default" else super().noisy_setup()

    def noise_helps(self, effort: float = 1.0) -> bool:
        return self.preset == "default" and tsp_noisy.helps(self.distances)

    def penalty_sums(self) -> Floats:
        same, every = np.eye(self.cities), np.ones(self.cities)
        return np.vstack([np.ones(self.size), np.kron(same, every), np.kron(every, same)])

    def _visits(self, outputs: Floats) -> Flags:
        return outputs.reshape(-1, self.cities, self.cities) > 0.5

    def costs(self, outputs: Floats) -> Floats:
        visits = self._visits(outputs)
        valid = ((visits.sum(axis=1) == 1) & (visits.sum(axis=2) == 1)).all(axis=1)
        valid &= ~undecided(outputs, 0).reshape(len(visits), -1).any(axis=1)
        order = visits.argmax(axis=1)
        # Sorting makes the sum the same wherever a tour starts, and whichever way it goes.
        return np.where(valid, np.sort(self.distances[order, np.roll(order, -1, axis=1)]).sum(axis=1), np.inf)

    def decode(self, outputs: Floats) -> Tour:
        outputs = real_vector(outputs, "outputs", self.size)
        visits, length = self._visits(outputs)[0], float(self.costs(outputs)[0])
        order = np.roll(visits.argmax(axis=0), -visits[0].argmax())
        if np.isfinite(length):
            return Tour(order.tolist(), length, [self.names[city] for city in order] if self.names else None)
        faults = {
            "cities left out": visits.sum(axis=1) == 0,
            "cities visited again": visits.sum(axis=1) > 1,
            "empty stops": visits.sum(axis=0) == 0,
            "shared stops": visits.sum(axis=0) > 1,
            "undecided neurons": undecided(outputs, 0),
        }
        fault = ", ".join(f"{name}: {flags.sum()}" for name, flags in faults.items() if flags.any())
        blocked = np.isinf(self.distances[order, np.roll(order, -1)]).sum()
        return Tour(None, None, fault=fault or f"forbidden roads: {blocked}")

    def instance(self) -> dict[str, Any]:
        distances = None if self._measured else self.distances
        return {"points": self.points, "distances": distances, "names": self.names, "preset": self.preset}

    def __str__(self) -> str:
        return counted(self.cities, "city") + ("" if self.preset == "default" else f", {self.preset} preset")
