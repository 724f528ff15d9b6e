"""What every problem provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from hopnet.continuous.annealer import Dynamics
from hopnet.continuous.noisy_annealer import SparseDynamics
from hopnet.continuous.ramp import Ramp
from hopnet.continuous.transient import UNDECIDED_BAND
from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, Seed, generator, positive, set_fields
from hopnet.network import Network
from hopnet.units import counted

MAX_EFFORT = 1000
LATCH = 1.25
"""The loop gain of a self-weight that makes a neuron choose a level even where its inputs cancel."""


def plain(value: Any) -> Any:
    """A value as JSON and TOML take it, with whole numbers as integers."""
    if isinstance(value, np.ndarray | tuple | list):
        return [plain(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def name_list(names: Any) -> tuple[str, ...]:
    """Names as text, from any list of them."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(f"names must be a list of names, not {names!r}")
    return tuple(map(str, names))


@dataclass(frozen=True, eq=False)
class Answer:
    """What one end state stands for. As text it completes "the network gives ..."."""

    fault: str | None = field(default=None, kw_only=True)
    """Why the state is no valid answer, or None if it is one."""

    @property
    def valid(self) -> bool:
        return self.fault is None

    @property
    def acceptable(self) -> bool:
        """Whether the answer is valid, and not known to be beaten by another."""
        return self.valid

    def to_dict(self) -> dict[str, Any]:
        """The answer's fields, with the `fault` if it has one."""
        figures = {each.name: plain(getattr(self, each.name)) for each in fields(self)}
        fault = figures.pop("fault")
        return figures | ({"fault": fault} if fault else {})


def undecided(outputs: Floats, low: float) -> Flags:
    """Which outputs lie too near the middle between the levels `low` and 1 to stand for either."""
    return ~(np.abs(outputs - (1 + low) / 2) >= UNDECIDED_BAND * (1 - low) / 2)


def undecided_fault(outputs: Floats, low: float) -> str | None:
    """The fault of a state that has undecided neurons."""
    count = undecided(outputs, low).sum()
    return f"undecided neurons: {count:,}" if count else None


class Problem(ABC):
    """The base of all optimisation problems, whose best answer is the state of least energy of `setup().network`.

    `hopnet.solve` takes any subclass.
    """

    KIND: ClassVar[str]
    RUNS: ClassVar[int] = 100
    """The usual number of restarts."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of neurons."""

    @abstractmethod
    def setup(self, anneal: bool = True) -> "Setup":
        """The network and how to run it: under a ramp if `anneal`, or else as a board without annealing would."""

    def noisy_setup(self) -> "Setup":
        """The network and the ramp that anneal it with noise, for the kinds of problem that have them."""
        raise InputError("noisy is for max-cut, QUBO, Ising and the default preset of tours; leave it out")

    def noise_helps(self, effort: float = 1.0) -> bool:
        """Whether, at this `effort`, `noisy_setup` beats `setup` by enough to be worth loading compiled code."""
        return False

    def chosen_setup(self, anneal: bool, noisy: bool, effort: float) -> "Setup":
        """`noisy_setup` if `noisy`, or else `setup` with `anneal`. Any ramp is `effort` times as long."""
        if noisy and not anneal:
            raise InputError("noisy is a way of annealing, and annealing is off; turn it on, or leave out noisy")
        return (self.noisy_setup() if noisy else self.setup(anneal)).slowed(effort)

    @abstractmethod
    def costs(self, outputs: Floats) -> Floats:
        """For each row of `outputs`, how bad its answer is: less is better, and an invalid one is infinite.

        Where the neurons stand for choices, an answer is valid only if all of them have decided.
        """

    @abstractmethod
    def decode(self, outputs: Floats) -> Answer:
        """The answer that the `outputs` of one state stand for, exactly as they are."""

    @abstractmethod
    def instance(self) -> dict[str, Any]:
        """The arguments that make this problem again."""

    @property
    def rounding(self) -> float:
        """How far rounding alone may part the costs of two equally good answers."""
        return 0.0

    @property
    def usual_runs(self) -> int:
        """The number of restarts that suits this instance."""
        return self.RUNS

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the answer should know."""
        return ()

    def penalty_sums(self) -> Floats | None:
        """A row of ones and zeros for each sum of outputs that the energy squares, the widest first.

        Factored synapses give each an overlap amplifier. With None they look for factors in the weights.
        """
        return None

    def matches(self, outputs: Floats, reference: Floats) -> Floats:
        """For each row of `outputs`, above zero if its answer is valid and as good as that of the state `reference`."""
        costs, least = self.costs(outputs), self.costs(reference[None])[0]
        return np.where(np.isfinite(costs) & (costs <= least + 1e-12 * abs(least) + self.rounding), 1.0, -1.0)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}, {counted(self.size, 'neuron')}>"

    @abstractmethod
    def __str__(self) -> str:
        """The instance in a few words."""


@dataclass(frozen=True, eq=False, init=False, repr=False)
class ProblemNetwork(Network):
    """A Network that knows the `problem` that it stands for."""

    problem: Problem

    def __init__(self, network: Network, problem: Problem) -> None:
        set_fields(self, weights=network.weights, thresholds=network.thresholds, levels=network.levels, problem=problem)


@dataclass(frozen=True, eq=False)
class Setup:
    """A problem's network, and the constants of a run.

    A run lasts for its `ramp`, if it has one, and then for `rest` time constants. It starts at potentials within
    `spread` of `level`. `circuit` holds the arguments of `hopnet.design` that suit it, beside the gain. Without
    `dynamics` the `ode` engine uses its tight solver, and keeps the waveforms.
    """

    problem: Problem
    build: Callable[[], Network] = field(repr=False)
    gain: float
    activation: str
    rest: float
    spread: float
    level: float = 0.0
    ramp: Ramp | None = None
    dynamics: Dynamics | SparseDynamics | None = field(default=None, repr=False)
    circuit: Mapping[str, Any] = field(default_factory=dict)
    spread_shares: tuple[float, ...] = (1.0,)
    """The shares of `spread` that the runs take in turn."""

    @cached_property
    def network(self) -> ProblemNetwork:
        """The network with all its weights, which is built only for those who need it."""
        return ProblemNetwork(self.build(), self.problem)

    @property
    def duration(self) -> float:
        return self.rest + (self.ramp.duration if self.ramp else 0.0)

    @property
    def noisy(self) -> bool:
        return self.ramp is not None and self.ramp.noisy

    def slowed(self, effort: float) -> "Setup":
        """The same, with any ramp `effort` times as long."""
        effort = positive(effort, "effort", MAX_EFFORT)
        return replace(self, ramp=self.ramp.stretched(effort)) if self.ramp else self

    def starts(self, runs: int, seed: Seed = 0) -> Floats:
        """Random starting potentials, a row for each run. More runs from one seed begin with the same ones."""
        spreads = self.spread * np.resize(self.spread_shares, (runs, 1))
        return self.level + spreads * generator(seed).uniform(-1, 1, (runs, self.problem.size))
