"""The discrete network's state space: its attractors and their basins, over every state or over a sample."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.discrete.basins import WORD, Basins
from hopnet.discrete.graph import MAX_NEURONS, TransitionGraph
from hopnet.discrete.recall import recall
from hopnet.discrete.rule import UpdateRule
from hopnet.discrete.schedule import schedule
from hopnet.errors import InputError
from hopnet.inputs import Floats, Indices, Seed, generator, whole
from hopnet.memory.store import Memory
from hopnet.network import Network, as_network
from hopnet.progress import progress
from hopnet.units import counted
from hopnet.wholeness import OF_DISCRETE, check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DEFAULT_SAMPLES = 1000
MAX_SAMPLED_ENTRIES = 100_000_000
MAX_ATTRACTORS = 2**16
MAX_LISTED_NEURONS = 10
MAX_LISTED_CYCLE = 1024
WEAK_WORK = 2**24
"""The states times the words of attractors for which weak basins are counted."""
PROBES_AN_ORDER = 50


@dataclass(frozen=True, eq=False)
class Attractor:
    """A fixed point or a cycle, and the `share` of runs from random states that end there.

    `states` has a row for each of its `length` states, up to 1,024, and `energy` is the least of theirs. For a Memory,
    `kind` says whether it is a pattern, an inverse or spurious. `weak` counts the states from which some order leads
    here, and `strong` those from which every fair order does; each is None where it was not counted.
    """

    states: Floats
    length: int
    energy: float
    kind: str
    share: float
    weak: int | None = None
    strong: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class StateSpace:
    """The attractors of a discrete network, and their basins. `hopnet.states` makes one.

    Attributes
    ----------
    network : Network
        The network that was studied.
    attractors : tuple of Attractor
        The fixed points and the cycles, the likeliest first.
    samples : int or None
        The number of random starts; None if every state was followed.
    """

    network: Network
    attractors: tuple[Attractor, ...]
    samples: int | None = None
    _basins: Basins | None = None
    _numbers: tuple[int, ...] = ()

    @cached_property
    def fixed_points(self) -> Floats:
        """The attractors of one state, a row each."""
        return np.array([each.states[0] for each in self.attractors if each.length == 1]).reshape(-1, self.network.size)

    @property
    def spurious(self) -> tuple[Attractor, ...]:
        """The attractors of a Memory that are not its patterns, with the patterns' inverses."""
        stored = isinstance(self.network, Memory)
        return tuple(each for each in self.attractors if stored and not each.kind.startswith("pattern "))

    @property
    def unsettled(self) -> float:
        """The share of sampled runs that reached no attractor."""
        return round(1 - sum(each.share for each in self.attractors), 12) + 0.0 if self.samples else 0.0

    @property
    def basins(self) -> Basins:
        if self._basins is None:
            raise InputError("a sample gives no graph and no basins; leave out the number of samples")
        return self._basins

    @property
    def graph(self) -> TransitionGraph:
        return self.basins.graph

    def weak_basin(self, k: int) -> Floats:
        """The states from which some order of updates leads to attractor number `k`, one in each row."""
        return self.graph.states(np.flatnonzero(self.basins.weak(self._numbers[k])))

    def strong_basin(self, k: int) -> Floats:
        """The states from which every fair order of updates leads to attractor number `k`, one in each row."""
        return self.graph.states(np.flatnonzero(self.basins.certain == self._numbers[k]))

    @property
    def destinations(self) -> Indices:
        """For each state by number, the place in `attractors` of the one it is strongly attracted to, or -1."""
        return np.append(np.argsort(self._numbers), -1)[self.basins.certain]

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw a small network's transition graph, or a larger one's attractors, on `figure` or on a new one.

        The axes `ax` get the graph, or the likeliest attractors.
        """
        from hopnet.plots.states import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet states --json` prints."""
        figures = {
            "attractors": self.fixed_points.tolist(),
            "cycles": [each.states.tolist() for each in self.attractors if each.length > 1],
            "basins": [vars(each) | {"states": each.states.tolist()} for each in self.attractors],
            "samples": self.samples,
            "unsettled": self.unsettled,
        }
        if self.samples is None and self.network.size <= MAX_LISTED_NEURONS:
            every = self.graph.states(np.arange(2**self.network.size))
            figures |= {"states": every.tolist(), "energies": self.network.energy(every).tolist()}
            figures["transitions"] = self.graph.transitions()
        return figures

    def __repr__(self) -> str:
        over = counted(self.samples, "sample") if self.samples else f"all {counted(2**self.network.size, 'state')}"
        cycles = len(self.attractors) - len(self.fixed_points)
        return (
            f"<StateSpace: {counted(len(self.fixed_points), 'fixed point')} and {counted(cycles, 'cycle')} in {over}>"
        )


def states(
    network: Network,
    *,
    update: str | None = None,
    order: ArrayLike | None = None,
    block: int | None = None,
    tie: str | None = None,
    samples: int | None = None,
    seed: Seed = 0,
) -> StateSpace:
    """Find the discrete network's attractors: its fixed points and its cycles.

    Parameters
    ----------
    network : Network or square matrix
        The weights and thresholds.
    update : {"random", "cyclic", "synchronous", "block"}, optional
        One neuron at a time in a new order each sweep (the default); one at a time along `order`; all at once; or
        `block` neurons at a time.
    order : array of int, optional
        The neurons in the order of their updates, counted from 0.
    block : int, optional
        How many neurons update together.
    tie : {"keep", "low", "high"}, optional
        What a neuron does on a zero field. By default a bipolar one keeps its state, and a binary one goes low.
    samples : int, optional
        The number of random starts. By default every state is followed up to 22 neurons, and 1,000 are drawn beyond.
    seed : int or Generator
        For the samples and their update orders.

    Returns
    -------
    StateSpace

    Examples
    --------
    >>> import hopnet
    >>> hopnet.states([[0, 1], [1, 0]])
    <StateSpace: 2 fixed points and 0 cycles in all 4 states>
    """
    network = as_network(network, "states")
    check_whole(network, "states", OF_DISCRETE)
    graph_parts = UpdateRule(network, tie), schedule(network.size, update, order, block)
    if samples is None and network.size <= MAX_NEURONS:
        return _exhaustive(Basins(TransitionGraph(*graph_parts)))
    most = min(1_000_000, MAX_SAMPLED_ENTRIES // network.size)
    count = whole(DEFAULT_SAMPLES if samples is None else samples, "samples", most=most)
    return _sampled(network, count, generator(seed), {"update": update, "order": order, "block": block, "tie": tie})


def _attractor(network: Network, members: Floats, length: int, share: float, *sizes: int | None) -> Attractor:
    kind = "cycle" if length > 1 else network.describe(members[0]) if isinstance(network, Memory) else "fixed point"
    return Attractor(members, length, float(network.energy(members).min()), kind, float(share), *sizes)


def _exhaustive(basins: Basins) -> StateSpace:
    graph, network = basins.graph, basins.graph.rule.network
    if (count := int(basins.attractor_of.max()) + 1) > MAX_ATTRACTORS:
        raise InputError(f"the network has {count:,} attractors, above the limit of {MAX_ATTRACTORS:,}; sample instead")
    ranked = np.argsort(-basins.shares.round(9), kind="stable")
    counted = ranked[: WORD * (WEAK_WORK >> network.size)] if graph.random else ranked
    weak = dict(zip(counted.tolist(), basins.weak_sizes(counted).tolist(), strict=True))
    attractors = []
    for k in ranked.tolist():
        members, sizes = basins.members[k], (weak.get(k), int(basins.strong_sizes[k]))
        listed = graph.states(members[:MAX_LISTED_CYCLE])
        attractors.append(_attractor(network, listed, len(members), basins.shares[k], *sizes))
    return StateSpace(network, tuple(attractors), None, basins, tuple(ranked.tolist()))


def _sampled(network: Network, samples: int, random: np.random.Generator, updates: dict[str, Any]) -> StateSpace:
    ends: dict[frozenset[bytes], Floats] = {}
    counts: Counter[frozenset[bytes]] = Counter()
    with progress("sampling") as advance:
        for first in range(0, samples, PROBES_AN_ORDER):  # the probes of one call share its random orders
            starts = random.choice([network.low, 1.0], (min(PROBES_AN_ORDER, samples - first), network.size))
            runs = recall(network, starts, seed=random, **updates)
            for k in np.flatnonzero(runs.period).tolist():
                members = runs.state[k : k + 1] if runs.period[k] == 1 else runs[k].cycle
                key = frozenset(np.packbits(state > network.middle).tobytes() for state in members)
                ends.setdefault(key, members)
                counts[key] += 1
            advance(first / samples)
    found = [_attractor(network, ends[key], len(key), count / samples) for key, count in counts.most_common()]
    return StateSpace(network, tuple(found), samples)
