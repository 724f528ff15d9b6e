"""The discrete network at a temperature: Glauber's dynamics."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.discrete.recall import MAX_ENTRIES, probes_of
from hopnet.discrete.rule import UpdateRule
from hopnet.discrete.schedule import schedule
from hopnet.discrete.sweep import sweep
from hopnet.errors import InputError
from hopnet.inputs import Floats, Seed, frozen, generator, real_array, whole
from hopnet.network import Network, as_network
from hopnet.progress import progress
from hopnet.units import counted
from hopnet.wholeness import OF_DISCRETE, check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SWEEPS = 1000
MAX_SWEEPS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Samples:
    """The states of the discrete network at a temperature. `hopnet.sample` makes one.

    Attributes
    ----------
    network : Network
        What ran.
    start : array
        The probe, or a row for each of many.
    states : array
        The state after each sweep, in levels, indexed by sweep, by probe if there are many, and by neuron.
    temperatures : array
        That of each sweep.
    notes : tuple of str
        Why the states do not follow Boltzmann's distribution, if they cannot.
    """

    engine = "discrete"
    network: Network
    start: Floats
    states: Floats
    temperatures: Floats
    notes: tuple[str, ...]

    @property
    def state(self) -> Floats:
        """The last state."""
        return self.states[-1]

    @cached_property
    def energy(self) -> Floats:
        """The energy of each of `states`."""
        return self.network.energy(self.states.reshape(-1, self.network.size)).reshape(self.states.shape[:-1])

    @property
    def mean(self) -> Floats:
        """Each neuron's mean level over the second half of the run, by when the start may be forgotten."""
        return self.states[len(self.states) // 2 :].mean(axis=0)

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the first probe's states and its energy, on `figure` or on a new one.

        The axes `ax` get the energy alone.
        """
        from hopnet.plots.recall import SAMPLE_VIEWS

        return SAMPLE_VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet recall --temperature T --json` prints."""
        arrays = {"start": self.start, "state": self.state, "energy": self.energy[-1], "mean": self.mean}
        figures = {key: np.asarray(array).tolist() for key, array in arrays.items()}
        figures |= {"outcome": "sampled", "sweeps": len(self.states), "engine": self.engine}
        return figures | {"temperature": self.temperatures[[0, -1]].tolist(), "notes": list(self.notes)}

    def __repr__(self) -> str:
        return f"<Samples: {counted(len(self.states), 'sweep')} of {counted(self.network.size, 'neuron')}>"


def sample(
    network: Network,
    start: ArrayLike | None = None,
    *,
    temperature: ArrayLike,
    sweeps: int | None = None,
    update: str | None = None,
    order: ArrayLike | None = None,
    block: int | None = None,
    tie: str | None = None,
    seed: Seed = 0,
) -> Samples:
    """Run the discrete network at a temperature `T`, where a neuron goes high with chance `1 / (1 + exp(-dE / T))`.

    `dE` is the energy that it saves by being high and not low. With symmetric weights, and one neuron updated at a
    time, the states come to follow Boltzmann's distribution, `exp(-E / T)`.

    Parameters
    ----------
    network : Network or square matrix
        The weights and thresholds. A self-weight acts only through the energy, which it leaves alone if bipolar.
    start : array, optional
        The probe, or a row for each of many, which then run independently. By default a random state.
    temperature : float or array
        In the units of the energy. Several, such as `[2, 0]`, are spread evenly over the run and joined by straight
        lines, which anneals it.
    sweeps : int, optional
        The passes over the neurons: 1,000 by default.
    update, order, block, tie : optional
        As in `recall`. There are ties only at a temperature of zero.
    seed : int or Generator
        For the start, the orders and the chances.

    Returns
    -------
    Samples

    Examples
    --------
    >>> import hopnet
    >>> run = hopnet.sample([[0, 1], [1, 0]], temperature=[2, 0.1], sweeps=50)
    >>> run.states.shape, float(run.energy[-1])
    ((50, 2), -1.0)
    """
    network, random = as_network(network, "sample"), generator(seed)
    check_whole(network, "sample", OF_DISCRETE)
    count = whole(SWEEPS if sweeps is None else sweeps, "sweeps", most=MAX_SWEEPS)
    given = real_array(temperature, "temperature")
    if given.ndim > 1 or not given.size or given.min() < 0:
        raise InputError("temperature must be a number, or a list of them, and none below zero")
    temperatures = np.interp(np.linspace(0, given.size - 1, count), np.arange(given.size), given.ravel())
    probes = random.choice([network.low, 1.0], network.size) if start is None else probes_of(network, start)
    if count * probes.size > MAX_ENTRIES:
        most = MAX_ENTRIES // probes.size
        raise InputError(f"{count:,} sweeps are too many to hold; take at most {most:,}, or fewer probes")

    # The field is then dE over the distance between the levels, whatever the neuron's present state.
    own = network.weights.diagonal()
    gaps = Network(network.weights - np.diag(own), network.thresholds - own * network.middle, levels=network.levels)
    rule, plan = UpdateRule(gaps, tie), schedule(network.size, update, order, block)
    now, states = np.array(probes, ndmin=2), np.empty((count, *probes.shape))
    with progress("sample") as advance:
        for done, warmth in enumerate(temperatures):
            # A threshold with logistic noise on it is a logistic chance.
            fields = gaps.field(now) + random.logistic(0, warmth / (1 - network.low), now.shape)
            sweep(rule, plan.next_order(random), plan.together, now, fields)
            states[done] = now.reshape(probes.shape)
            advance(done / count)
    faults = {"the weights are not symmetric": not network.symmetric, "neurons update together": plan.together > 1}
    notes = tuple(f"The states need not follow Boltzmann's distribution: {why}." for why, on in faults.items() if on)
    return Samples(network, probes, frozen(states), frozen(temperatures), notes)
