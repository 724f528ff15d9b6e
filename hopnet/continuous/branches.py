"""Equilibria followed across gain: the data of a bifurcation diagram."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hopnet.activations import Activation
from hopnet.continuous.chnn import CHNN, MAX_GAIN, as_chnn
from hopnet.continuous.equilibria import SAME, Equilibrium, equilibria, newton
from hopnet.continuous.products import refuse_products
from hopnet.continuous.special import LARGEST_MOVE, SpecialPoint, distinct, met_along
from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, positive, whole
from hopnet.network import Network
from hopnet.progress import progress

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

STATIONS = 49
"""The number of gains, evenly spaced in their logarithm, at which every branch has a point."""
SEARCH_EVERY = 12
FINEST_STEP = 2e-4


@dataclass(frozen=True, eq=False, repr=False)
class Branch:
    """One equilibrium at rising gains, between the ends of the range or the bifurcations where it begins and ends."""

    points: tuple[Equilibrium, ...]

    @cached_property
    def gains(self) -> Floats:
        return np.array([point.chnn.gain for point in self.points])

    @cached_property
    def outputs(self) -> Floats:
        """A row for each gain."""
        return np.array([point.outputs for point in self.points])

    @cached_property
    def stable(self) -> Flags:
        return np.array([point.stable for point in self.points])

    def __repr__(self) -> str:
        return f"<Branch: gains {self.gains[0]:.4g} to {self.gains[-1]:.4g}, ending {self.points[-1].kind}>"


@dataclass(frozen=True, eq=False)
class Bifurcations:
    """Equilibria followed across a range of gains. `hopnet.bifurcations` makes one.

    Attributes
    ----------
    branches : tuple of Branch
        Each with its `gains`, its `outputs` there, and where it is `stable`.
    left_out : bool
        Whether more were found than were asked for.
    """

    branches: tuple[Branch, ...]
    left_out: bool

    @cached_property
    def special_points(self) -> tuple[SpecialPoint, ...]:
        """The fold, pitchfork and Hopf points on the branches, by rising gain. Each has its `kind` and its `value`."""
        ends = [branch.gains[[0, -1]] for branch in self.branches]
        low, high, found = np.min(ends, initial=np.inf), np.max(ends, initial=0.0), []
        for points in (branch.points for branch in self.branches):
            ways = [(a, b.chnn.gain) for a, b in pairwise(points) if a.growing_modes != b.growing_modes]
            # A branch that ends within the range does so just short of where it meets another.
            beyond = 1 + 10 * FINEST_STEP
            ways += [
                (points[0], max(points[0].chnn.gain / beyond, low)),
                (points[-1], min(points[-1].chnn.gain * beyond, high)),
            ]
            for point, gain in ways:
                if gain != point.chnn.gain:
                    found += list(met_along(partial(_at_gain, point.chnn), point, [point.chnn.gain, gain]))
        return distinct(found)

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None, neuron: int = 0) -> "Figure":
        """Draw the output of one `neuron`, counted from 0, against gain on the axes `ax`, on `figure`, or on a new
        figure.
        """
        from hopnet.plots.continuous import branch_views

        return branch_views(neuron).draw(self, figure, ax)


def _at_gain(chnn: CHNN, gain: float) -> CHNN:
    return chnn.changed(gain=gain)


def bifurcations(
    network: Network | CHNN,
    low: float,
    high: float,
    *,
    activation: str | Activation | None = None,
    near: ArrayLike | None = None,
    most: int = 100,
) -> Bifurcations:
    """Follow the equilibria as the gain changes, the stable ones first. They are sought at five gains.

    Parameters
    ----------
    network : Network or CHNN
        The weights and thresholds; or an equation, which brings its own gain and activation.
    low, high : float
        The range of gains.
    activation : str or Activation, optional
        The function `g`. By default the equation's own, or else tanh.
    near : array, optional
        Potentials to search from, as in `equilibria`.
    most : int
        The most branches to follow.

    Returns
    -------
    Bifurcations
        Its `plot()` draws the bifurcation diagram.

    Examples
    --------
    >>> import hopnet
    >>> found = hopnet.bifurcations([[0, 1], [1, 0]], 0.5, 2)
    >>> [(point.kind, round(point.value, 3)) for point in found.special_points]
    [('pitchfork', 1.0)]
    """
    chnn, most = as_chnn(network, None, activation), whole(most, "most")
    refuse_products(chnn.products, "the search for bifurcations")
    if positive(low, "the low gain") >= positive(high, "the high gain", MAX_GAIN):
        raise InputError(f"the low gain, {low:g}, must be below the high gain, {high:g}")
    stations = np.geomspace(low, high, STATIONS).tolist()
    visited: dict[float, list[Floats]] = {gain: [] for gain in stations}

    def first_visit(point: Equilibrium) -> bool:
        others = visited.get(point.chnn.gain, [])
        if others and np.abs(np.array(others) - point.outputs).max(axis=1).min() < SAME:
            return False
        others.append(point.outputs)
        return True

    def leg(point: Equilibrium, gains: list[float]) -> list[Equilibrium]:
        steps, alone = [], 0
        for step in follow(point, gains):
            steps.append(step)
            if not first_visit(step):  # it has joined another branch, where an eigenvalue passed through zero
                joint = min(range(alone, len(steps)), key=lambda k: np.abs(steps[k].eigenvalues).min())
                return steps[: joint + 1]
            if step.chnn.gain in visited:
                alone = len(steps) - 1
        return steps

    # Every other branch is born from the one of the lowest gain, so that goes first and is drawn in one piece.
    order = [0, *range(STATIONS - 1, 0, -SEARCH_EVERY)]
    seeds = [(k, point) for k in order for point in equilibria(chnn, gain=stations[k], near=near)]
    branches: list[Branch] = []
    with progress("branches") as advance:
        for done, (k, point) in enumerate(sorted(seeds, key=lambda seed: seed[1].growing_modes)):
            if first_visit(point):
                if len(branches) == most:
                    return Bifurcations(tuple(branches), left_out=True)
                below, above = leg(point, stations[:k][::-1]), leg(point, stations[k + 1 :])
                branches.append(Branch((*below[::-1], point, *above)))
            advance(max(done / len(seeds), len(branches) / most))
    return Bifurcations(tuple(branches), left_out=False)


def follow(point: Equilibrium, gains: list[float]) -> Iterator[Equilibrium]:
    """The same equilibrium at each of `gains` in turn, and between them where it moves fast or changes its stability.

    It stops early at a fold, where the equilibrium meets another and both vanish.
    """
    for target in gains:
        pending = [target]
        while pending:
            chnn = point.chnn.changed(gain=pending[-1])
            u, converged = newton(chnn, point.potentials[None], iterations=12)
            step = Equilibrium(chnn, u[0])
            allowed = LARGEST_MOVE * max(chnn.network.half_span, np.abs(point.outputs - chnn.network.middle).max())
            close = converged[0] and np.abs(step.outputs - point.outputs).max() < allowed
            finest = abs(np.log(chnn.gain / point.chnn.gain)) < FINEST_STEP
            if close and (finest or step.stable == point.stable):
                point = step
                pending.pop()
                yield point
            elif finest:
                return
            else:
                pending.append(float(np.sqrt(chnn.gain * point.chnn.gain)))
