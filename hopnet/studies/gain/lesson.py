"""All that the lesson shows of one network, at each of its gains."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.branches import Bifurcations, bifurcations
from hopnet.continuous.equilibria import Equilibrium, equilibria
from hopnet.continuous.plane import BasinMap, Landscape, basin_map, landscape
from hopnet.continuous.transient import UNDECIDED_BAND
from hopnet.discrete.recall import Recall, recall
from hopnet.errors import InputError
from hopnet.inputs import positive, real_array
from hopnet.memory.store import Memory
from hopnet.network import Network
from hopnet.studies.gain.sweep import GainPoint, Sweep
from hopnet.units import counted

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


MAX_LESSON_NEURONS = 64
MAX_LESSON_GAINS = 40
MAX_BRANCHES = 24
SEARCHED_NEURONS = 6
"""Up to this size every equilibrium is sought. Above it, only those near the runs' ends and the middle state."""
SAME_PLACE = 0.02
"""How near an equilibrium of the whole network must lie to one of a slice to be the same, as a share of the swing."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One position of the slider. `neurons` are the two that the planes show, or the only one."""

    point: GainPoint
    neurons: list[int]

    @cached_property
    def landscape(self) -> Landscape:
        return landscape(self.point.ode.chnn, self.neurons, self.point.ode.final)

    @cached_property
    def rests(self) -> list[tuple[Equilibrium, str | None]]:
        """The landscape's equilibria, each with its kind in the whole network, or None if it is none there."""
        run, found = self.point.ode, []
        for point in self.landscape.equilibria:
            u = run.potentials[-1].copy()
            u[self.neurons] = point.potentials
            limit = SAME_PLACE * run.chnn.network.half_span
            near = (
                one for one in equilibria(run.chnn, near=u) if np.abs(one.outputs - run.chnn.outputs(u)).max() < limit
            )
            found.append((point, next((one.kind for one in near), None)))
        return found

    @cached_property
    def basin_map(self) -> BasinMap:
        return basin_map(self.point.ode.chnn, self.neurons, self.point.ode.potentials[0])


@dataclass(frozen=True, eq=False, repr=False)
class Lesson:
    """A sweep of the gain, with the maps and the branches that explain it. `hopnet.teach` makes one.

    Each map is computed when it is first shown.

    Attributes
    ----------
    sweep : Sweep
        The runs at each gain.
    name, description : str
        The title, and the text under it.
    opening_gain : float
        The gain that is shown first.
    chosen_neurons : list of int or None
        The two neurons that were asked for in the planes, counted from 0.
    """

    sweep: Sweep
    name: str
    description: str
    opening_gain: float
    chosen_neurons: list[int] | None = None

    @cached_property
    def neurons(self) -> list[int]:
        """The neurons in the planes: those chosen, or else those that end farthest from a corner or move most."""
        run = self.sweep.points[-1].ode
        if self.chosen_neurons is not None or len(run.final) <= 2:
            return self.chosen_neurons or list(range(len(run.final)))
        short, moved = np.abs(run.final - run.corner), np.abs(run.final - run.outputs[0])
        return np.lexsort((-moved.round(1), -short.round(1)))[:2].tolist()

    @cached_property
    def frames(self) -> list[Frame]:
        return [Frame(point, self.neurons) for point in self.sweep.points]

    def frame(self, gain: float | None = None) -> Frame:
        """The maps and the runs at one `gain` of the sweep; by default the one nearest to the design's own."""
        gains = self.sweep.gains
        k = int(np.abs(np.log(gains / (self.opening_gain if gain is None else positive(gain, "gain")))).argmin())
        if gain is not None and not np.isclose(gains[k], gain, rtol=1e-3, atol=0):
            listed = ", ".join(f"{each:g}" for each in gains)
            raise InputError(f"the lesson has no gain {gain:g}; add it to its gains, or choose from: {listed}")
        return self.frames[k]

    @cached_property
    def order(self) -> list[int]:
        """The neurons in the order in which they cross the middle at the highest gain; the others come last."""
        run, middle = self.sweep.points[-1].ode, self.sweep.network.middle
        crossed = np.sign(run.outputs - middle) != np.sign(self.sweep.discrete.start - middle)
        crossed &= np.sign(run.outputs - middle) != 0
        return np.argsort(np.where(crossed.any(axis=0), crossed.argmax(axis=0), np.inf), kind="stable").tolist()

    @cached_property
    def discrete_runs(self) -> list[tuple[int, Recall]]:
        """Discrete runs from the cue, each with the neuron that it updates first.

        The first follows `order`. The reverse order is there too, if it ends elsewhere.
        """
        network, start = self.sweep.network, self.sweep.discrete.start
        ahead, back = (recall(network, start, update="cyclic", order=each) for each in (self.order, self.order[::-1]))
        differs = ahead.period == back.period == 1 and not np.array_equal(ahead.state, back.state)
        return [(self.order[0], ahead), (self.order[-1], back)][: 1 + int(differs)]

    @property
    def all_equilibria_sought(self) -> bool:
        """Whether every equilibrium was sought."""
        return self.sweep.network.size <= SEARCHED_NEURONS

    @cached_property
    def bifurcations(self) -> Bifurcations:
        runs, gains = [point.ode for point in self.sweep.points], self.sweep.gains
        ends = np.array([run.potentials[-1] for run in runs])
        near = None if self.all_equilibria_sought else np.vstack([0 * ends[0], ends, -ends])
        return bifurcations(runs[0].chnn, gains[0], gains[-1], near=near, most=MAX_BRANCHES)

    def pattern(self, point: Equilibrium) -> str | None:
        """What the equilibrium `point` of a memory clearly leans to: "pattern A", "inverse of A" or "spurious"."""
        network = self.sweep.network
        leaning = (point.outputs - network.middle) / network.half_span
        if not isinstance(network, Memory) or np.abs(leaning).min() < UNDECIDED_BAND:
            return None
        return network.describe(network.middle + network.half_span * np.sign(leaning))

    def plot(
        self,
        views: "str | Sequence[str] | Axes | None" = None,
        gain: float | None = None,
        figure: "Figure | Axes | None" = None,
        *,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draw one or several of the lesson's views, at one gain.

        Parameters
        ----------
        views : str or sequence of str, optional
            Of sigmoid, landscape, bifurcation, energy, traces, basins, descent, distance and settling. By default
            the first six; on axes, the traces.
        gain : float, optional
            One of the lesson's gains. By default the one nearest to the design's own.
        figure : Figure, optional
            Where to draw. By default a new figure.
        ax : Axes, optional
            Where to draw a single view. It may also be the only argument, as in `lesson.plot(ax)`.
        """
        from matplotlib.axes import Axes

        from hopnet.plots.lesson import views_at

        if isinstance(views, Axes):
            views, ax = None, views
        return views_at(self.frame(gain), views).draw(self, figure, ax)

    def __repr__(self) -> str:
        return (
            f"<Lesson {self.name!r}: {counted(self.sweep.network.size, 'neuron')}, {counted(len(self.frames), 'gain')}>"
        )


def shown_neurons(network: Network, neurons: ArrayLike | None, first: int = 0) -> list[int] | None:
    """The indices of two different neurons, which the caller counts from `first`."""
    if neurons is None:
        return None
    given = real_array(neurons, "neurons").ravel() - first
    if len(set(given)) != 2 or len(given) != 2 or not np.isin(given, range(network.size)).all():
        raise InputError(f"neurons must be two different whole numbers from {first} to {network.size - 1 + first}")
    return given.astype(int).tolist()
