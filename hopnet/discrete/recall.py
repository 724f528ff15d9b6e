"""The `discrete` engine: the DHNN, run from one probe or from many at once."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopnet.discrete.coarse import coarse
from hopnet.discrete.rule import UpdateRule
from hopnet.discrete.schedule import Schedule, schedule
from hopnet.discrete.sweep import sweep
from hopnet.errors import InputError
from hopnet.inputs import Floats, Indices, Seed, generator, real_array, real_vector, whole
from hopnet.network import Network, as_network
from hopnet.progress import progress
from hopnet.units import counted
from hopnet.wholeness import OF_DISCRETE, check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIXED_POINT, CYCLE, UNSETTLED = "fixed point", "cycle", "unsettled"
MAX_SWEEPS = 1000
MAX_ENTRIES = 50_000_000
"""The most neuron states in a batch of probes, or in a path."""
REFRESH_SWEEPS = 16
CYCLE_SWEEPS = 8
"""How often a run with random updates is tested for a cycle that no order leaves."""


@dataclass(frozen=True, eq=False)
class _Sweep:
    """One sweep: its order, the probes that took part, and their states after it, one bit a neuron."""

    order: Indices
    probes: Indices
    bits: NDArray[np.uint8]


@dataclass(frozen=True, eq=False, repr=False)
class Recall:
    """A run of the discrete network. `hopnet.recall` makes one.

    With many probes, `start`, `state`, `sweeps` and `period` have an entry for each, and `result[k]` is the run of
    probe k alone.

    Attributes
    ----------
    rule : UpdateRule
        The network, and what a neuron does on a zero field.
    start, state : array
        The first and the last state, in levels.
    sweeps : int
        The number of sweeps that changed something.
    period : int
        1 at a fixed point, the number of states on a cycle, and 0 if the run reached its limit first.
    """

    engine = "discrete"
    rule: UpdateRule
    start: Floats
    state: Floats
    sweeps: Indices
    period: Indices
    _schedule: Schedule
    _history: tuple[_Sweep, ...]
    _probe: int = 0

    @property
    def outcome(self) -> str | list[str]:
        """`"fixed point"`, `"cycle"` or `"unsettled"`."""
        return np.array([UNSETTLED, FIXED_POINT, CYCLE])[np.minimum(self.period, 2)].tolist()

    @property
    def ending(self) -> str:
        """How one probe's run ended, in words."""
        outcome = f"cycle of {self.period}" if self.period > 1 else self.outcome
        return f"{outcome} after {counted(self.sweeps, 'sweep')}"

    def __getitem__(self, probe: int) -> "Recall":
        if self.period.ndim == 0:
            raise TypeError("this run has one probe, so it has no parts")
        k = range(len(self.state))[probe]
        return replace(
            self, start=self.start[k], state=self.state[k], sweeps=self.sweeps[k], period=self.period[k], _probe=k
        )

    @cached_property
    def _after_sweeps(self) -> Floats:
        if self.period.ndim > 0:
            raise InputError("this run has many probes; choose one first, as in result[0]")
        bits = [done.bits[done.probes.searchsorted(self._probe)] for done in self._history[: self.sweeps]]
        network = self.rule.network
        return np.vstack(
            [self.start.ravel(), *(np.where(np.unpackbits(b)[: network.size], 1.0, network.low) for b in bits)]
        )

    @cached_property
    def _changes(self) -> list[tuple[int, Indices, Floats]]:
        """Each update that changed something: its number, the neurons that changed, and their new levels."""
        changes = []
        for k, (before, after) in enumerate(zip(self._after_sweeps, self._after_sweeps[1:], strict=False)):
            order = self._history[k].order
            places = np.flatnonzero((before != after)[order])
            updates, firsts = np.unique(places // self._schedule.together, return_index=True)
            for update, neurons in zip(updates, np.split(order[places], firsts[1:]), strict=True):
                changes.append((k * self._schedule.updates + int(update) + 1, neurons, after[neurons]))
        return changes

    @property
    def steps(self) -> Indices:
        """The number of updates made by each row of `path`."""
        return np.array([0, *(step for step, _, _ in self._changes)])

    @property
    def time(self) -> Floats:
        """`steps`, in sweeps."""
        return self.steps / self._schedule.updates

    @property
    def path_fits_in_memory(self) -> bool:
        """Whether `path` is small enough to hold."""
        flips = int(np.count_nonzero(np.diff(self._after_sweeps, axis=0)))
        return min(flips, int(self.sweeps) * self._schedule.updates) * self.rule.network.size <= MAX_ENTRIES

    @cached_property
    def path(self) -> Floats:
        """The start, and the state after each update that changed it."""
        if not self.path_fits_in_memory:
            raise InputError(f"this run's path has more than {MAX_ENTRIES:,} entries; allow it fewer sweeps")
        path = np.tile(self.start.ravel(), (len(self._changes) + 1, 1))
        for k, (_, neurons, levels) in enumerate(self._changes):
            path[k + 1] = path[k]
            path[k + 1, neurons] = levels
        return path

    @property
    def energy(self) -> Floats:
        """The energy along `path`."""
        return self.rule.network.energy(self.path)

    @property
    def cycle(self) -> Floats:
        """The states that repeat: one at a fixed point, none if the run is unsettled.

        With a set order they are the states between sweeps; with a random one, after each change.
        """
        if self.period > 1 and self._schedule.order is None:
            return _forced_cycle(self.rule, self.state.ravel())
        return self._after_sweeps[len(self._after_sweeps) - self.period :]

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw one probe's states and its energy, on `figure` or on a new one.

        The axes `ax` get the energy alone.
        """
        from hopnet.plots.recall import VIEWS

        return VIEWS.draw(self, figure, ax)

    def __repr__(self) -> str:
        if self.period.ndim > 0:
            return f"<Recall: {counted(len(self.state), 'probe')}, {(self.period == 1).sum()} at a fixed point>"
        return f"<Recall: {self.ending}>"


def recall(
    network: Network,
    start: ArrayLike,
    *,
    update: str | None = None,
    order: ArrayLike | None = None,
    block: int | None = None,
    tie: str | None = None,
    max_sweeps: int = MAX_SWEEPS,
    seed: Seed = 0,
) -> Recall:
    """Run the discrete network from a probe, or from many, to a fixed point or a cycle.

    Parameters
    ----------
    network : Network or square matrix
        The weights and thresholds.
    start : array
        The probe, or a row for each of many. An entry halfway between the levels is unknown, and others go to the
        nearest level. A probe that is a picture comes back in its shape.
    update : {"random", "cyclic", "synchronous", "block"}, optional
        One neuron at a time in a new order each sweep (the default); one at a time along `order`; all at once; or
        `block` neurons at a time.
    order : array of int, optional
        The neurons in the order of their updates, counted from 0.
    block : int, optional
        How many neurons update together.
    tie : {"keep", "low", "high"}, optional
        What a neuron does on a zero field. By default a bipolar one keeps its state, and a binary one goes low.
    max_sweeps : int
        The run is given up after this many passes over the neurons.
    seed : int or Generator
        For the random orders. All probes share them, so a probe ends the same alone as in a batch.

    Returns
    -------
    Recall

    Examples
    --------
    >>> import hopnet
    >>> memory = hopnet.store({"A": [1, 1, 1, -1, -1, -1], "B": [1, -1, 1, -1, 1, -1]})
    >>> memory.describe(hopnet.recall(memory, [1, 1, 1, -1, -1, 0]).state)
    'pattern A'
    """
    network = as_network(network, "recall")
    check_whole(network, "recall", OF_DISCRETE)
    rule, plan = UpdateRule(network, tie), schedule(network.size, update, order, block)
    probes = probes_of(network, start)
    states, sweeps, periods, history = _run(
        rule, plan, np.array(probes, ndmin=2), whole(max_sweeps, "max_sweeps", most=1_000_000), generator(seed)
    )
    picture = np.shape(start)[-2:]
    shape = (-1, *picture) if min(picture, default=0) > 1 and math.prod(picture) == network.size else states.shape
    result = Recall(rule, probes.reshape(shape), states.reshape(shape), sweeps, periods, plan, history)
    return result[0] if probes.ndim == 1 else result


def probes_of(network: Network, start: ArrayLike) -> Floats:
    """One probe or a row for each of many, at the nearest levels; an unknown entry stays in the middle."""
    given = real_array(start, "start")
    if given.ndim > 1 and len(given) and given[0].size == network.size:
        given = given.reshape(len(given), network.size)
    elif given.ndim == 2 and len(given) == network.size and given.shape[1] > 1:
        raise InputError(
            f"start has {counted(network.size, 'row')} of {given.shape[1]}; transpose it, so that each row is a probe"
        )
    else:
        given = real_vector(given, "start", network.size)
    if given.size > MAX_ENTRIES:
        raise InputError(f"start has {len(given):,} probes; recall at most {MAX_ENTRIES // network.size:,} at a time")
    network.check_outputs(given, "start")
    return network.middle + network.half_span * np.sign(given - network.middle)


def _run(
    rule: UpdateRule, plan: Schedule, ends: Floats, max_sweeps: int, random: np.random.Generator
) -> tuple[Floats, Indices, Indices, tuple[_Sweep, ...]]:
    network, rounded = rule.network, coarse(rule.network, len(ends))
    sweeps, periods = np.zeros((2, len(ends)), dtype=np.intp)
    history: list[_Sweep] = []
    seen: dict[tuple[int, bytes], int] = {}
    probes, states = np.arange(len(ends)), ends.copy()
    with progress("recall") as advance:
        for done in range(max_sweeps + 1):
            if done % REFRESH_SWEEPS == 0:  # in between, fields are only adjusted, and gather rounding noise
                fields: NDArray[Any] = (rounded or network).field(states)
            if plan.order is not None:
                on_levels = (states != network.middle).all(axis=1)
                for probe, bits in zip(probes[on_levels].tolist(), _pack(network, states[on_levels]), strict=True):
                    periods[probe] = done - seen.setdefault((probe, bits.tobytes()), done)
            resting = (rule.decide(fields, states) == states).all(axis=1)
            if rounded and (unsure := rounded.doubtful(fields)).size:
                resting[unsure] = ~rule.unstable(states[unsure]).any(axis=1)
            periods[probes[resting]] = 1
            if plan.order is None and (done == max_sweeps or (done and done % CYCLE_SWEEPS == 0)):
                alone = ~resting & ((rule.decide(fields, states) != states).sum(axis=1) == 1)
                periods[probes[alone]] = [len(_forced_cycle(rule, state)) for state in states[alone]]
            going = (periods[probes] == 0) & (done < max_sweeps)
            if not going.all():
                ends[probes[~going]], sweeps[probes[~going]] = states[~going], done
                probes, states, fields = probes[going], states[going], fields[going]
            if not probes.size:
                break
            order = plan.next_order(random)
            sweep(rule, order, plan.together, states, fields, rounded)
            history.append(_Sweep(order, probes, _pack(network, states)))
            advance(done / max_sweeps)
    return ends, sweeps, periods, tuple(history)


def _pack(network: Network, states: Floats) -> NDArray[np.uint8]:
    return np.packbits(states > network.middle, axis=1)


def _forced_cycle(rule: UpdateRule, state: Floats) -> Floats:
    """The cycle through `state` on which only one neuron is ever free, so that no order leaves it; or no states."""
    network, path = rule.network, [state]
    while len(path) <= 4 * network.size and (free := rule.unstable(path[-1])).sum() == 1:
        path.append(np.where(free, 1 + network.low - path[-1], path[-1]))
        if np.array_equal(path[-1], state):
            return np.array(path[1:])
    return np.empty((0, network.size))
