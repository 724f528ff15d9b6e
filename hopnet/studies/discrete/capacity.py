"""How many random patterns each storage rule holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.discrete.recall import recall
from hopnet.errors import InputError
from hopnet.inputs import Floats, Seed, choice, generator, positive, real_array, whole
from hopnet.memory.rules import RULES, margin
from hopnet.memory.store import store
from hopnet.progress import progress
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WRONG_BITS, RECALLED_SHARE = 0.05, 0.9
LOADS = (0.02, 0.05, 0.08, 0.1, 0.12, 0.13, 0.14, 0.15, 0.16, 0.18, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.8, 1)
DEFAULT_RULES = ("hebb", "storkey", "delta", "pseudo-inverse", "orthogonal")
MAX_NEURONS = 4000
MAX_PROBES = 200
MAX_SWEEPS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Capacity:
    """How many random patterns each storage rule can hold. `hopnet.capacity` makes one.

    A pattern is recalled if a run from its cue ends with at most 5% of its bits wrong.

    Attributes
    ----------
    size : int
        The number of neurons.
    noise : float
        The share of each cue's bits that were wrong.
    loads : array
        The numbers of patterns, over the number of neurons.
    recalled : dict
        For each rule, the share of patterns recalled at each load, up to the first at which it recalls nothing.
    """

    size: int
    noise: float
    loads: Floats
    recalled: dict[str, Floats]

    @property
    def capacity(self) -> dict[str, float | None]:
        """The load at which each rule's recall first falls below 90%; None if that is outside the loads tried."""
        return {rule: self._crossing(shares) for rule, shares in self.recalled.items()}

    def _crossing(self, shares: Floats) -> float | None:
        k = int(np.argmax(shares < RECALLED_SHARE))
        return float(np.interp(RECALLED_SHARE, shares[[k, k - 1]], self.loads[[k, k - 1]])) if k else None

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw recall against load on the axes `ax`, on `figure`, or on a new figure."""
        from hopnet.plots.memory import CAPACITY_VIEWS

        return CAPACITY_VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet capacity --json` prints."""
        recalled = {rule: shares.tolist() for rule, shares in self.recalled.items()}
        return vars(self) | {"loads": self.loads.tolist(), "recalled": recalled, "capacity": self.capacity}

    def __repr__(self) -> str:
        found = ", ".join(f"{rule} {'?' if load is None else f'{load:.3f}'}" for rule, load in self.capacity.items())
        return f"<Capacity of {counted(self.size, 'neuron')}: {found}>"


def capacity(
    size: int = 100,
    rules: str | Sequence[str] = DEFAULT_RULES,
    *,
    loads: ArrayLike = LOADS,
    noise: float = 0.1,
    trials: int = 5,
    seed: Seed = 0,
) -> Capacity:
    """Measure storage capacity: store random patterns, and recall them from noisy cues in the discrete network.

    Parameters
    ----------
    size : int
        The number of neurons, up to 4,000.
    rules : str or sequence of str
        Storage rules, as in `store`. Each gets the same patterns and cues.
    loads : array
        The numbers of patterns to try, over the number of neurons.
    noise : float
        The share of each cue's bits that are wrong. With 0 this tests only that the patterns stay put.
    trials : int
        The sets of patterns at each load.
    seed : int or Generator
        For the patterns, the cues and the update orders.

    Returns
    -------
    Capacity
        Its `capacity` is the load at which each rule's recall falls below 90%.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.capacity(100, "hebb", loads=[0.02, 0.6], trials=1).recalled["hebb"]
    array([1., 0.])
    """
    size, trials = whole(size, "neurons", 2, MAX_NEURONS), whole(trials, "trials", most=1000)
    wrong = round(size * positive(noise, "noise", most=0.5)) if noise != 0 else 0
    known = [rule for rule in RULES if rule != "hetero"]
    names = list(dict.fromkeys(choice(rule, "rule", known) for rule in ([rules] if isinstance(rules, str) else rules)))
    counts = sorted({max(round(size * positive(x, "load", 2)), 1) for x in real_array(loads, "loads").ravel().tolist()})
    if not names or not counts:
        raise InputError("give at least one rule and one load")
    if "margin" in names:  # its refusal of a large problem must not be counted as a failure to recall
        margin.check_problem(counts[-1], size)
    root = int(generator(seed).integers(2**63))
    recalled: dict[str, list[float]] = {rule: [] for rule in names}
    with progress("capacity") as advance:
        for k, count in enumerate(counts):
            for rule, shares in recalled.items():
                if 0 not in shares:
                    draws = (np.random.default_rng([root, count, trial]) for trial in range(trials))
                    shares.append(float(np.mean([_trial(rule, count, size, wrong, random) for random in draws])))
                advance(k / len(counts))
    return Capacity(size, wrong / size, np.array(counts) / size, {rule: np.array(x) for rule, x in recalled.items()})


def _trial(rule: str, count: int, size: int, wrong: int, random: np.random.Generator) -> float:
    patterns = random.choice([-1.0, 1.0], (count, size))
    try:
        memory = store(patterns, rule)
    except InputError:  # the rule finds no weights for this many
        return 0.0
    tried = random.permutation(patterns)[:MAX_PROBES]
    flips = random.permuted(np.broadcast_to(np.arange(size) < wrong, tried.shape), axis=1)
    ends = recall(memory, np.where(flips, -tried, tried), max_sweeps=MAX_SWEEPS, seed=random).state
    return float(np.mean((ends != tried).mean(axis=1) <= WRONG_BITS))
