"""From patterns to a network that holds them."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hopnet.discrete.rule import UpdateRule
from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, choice, frozen, suggestion
from hopnet.memory.patterns import Patterns, PatternsLike, as_patterns
from hopnet.memory.rules import RULES
from hopnet.network import Network

DEFAULT_RULE = "pseudo-inverse"


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Memory(Network):
    """A Network that knows the `patterns` it is meant to hold, one a row, and the `rule` that stored them.

    `names` names the patterns, and `shape` gives the rows and columns of their picture if they have one.
    """

    patterns: Floats
    names: tuple[str, ...]
    shape: tuple[int, int] | None
    rule: str | None
    settings: dict[str, float]

    def __init__(
        self, network: Network, patterns: Patterns, rule: str | None = None, settings: Mapping[str, float] | None = None
    ) -> None:
        if patterns.high.shape[1] != network.size:
            raise InputError(
                f"the patterns have {patterns.high.shape[1]} entries but the weights {network.size} neurons"
            )
        vars(self).update(
            weights=network.weights,
            thresholds=network.thresholds,
            levels=network.levels,
            patterns=frozen(np.where(patterns.high, 1.0, network.low)),
            names=patterns.names,
            shape=patterns.shape,
            rule=rule,
            settings=dict(settings or {}),
        )

    @cached_property
    def stable(self) -> Flags:
        """Which patterns are fixed points of the discrete network."""
        return frozen(~UpdateRule(self).unstable(self.patterns).any(axis=1))

    @cached_property
    def margins(self) -> Floats:
        """For each pattern, the least field that holds a neuron on its side. A negative one turns a neuron over."""
        holds = self.field(self.patterns) * np.sign(self.patterns - self.middle)
        return frozen(np.where(np.abs(holds) <= self.field_noise, 0.0, holds).min(axis=1))

    def identify(self, state: Floats) -> str | None:
        """The name of the pattern that `state` equals, if there is one."""
        found = np.flatnonzero((self.patterns == state).all(axis=1))
        return self.names[found[0]] if found.size else None

    def __repr__(self) -> str:
        by = f" by {self.rule}" if self.rule else ""
        return (
            f"<Memory: {len(self.names)} patterns in {self.size} {self.levels} neurons{by}, {self.stable.sum()} stable>"
        )


def store(
    patterns: PatternsLike | Patterns,
    rule: str = DEFAULT_RULE,
    *,
    levels: str | None = None,
    shape: Sequence[int] | None = None,
    **settings: float,
) -> Memory:
    """A network that holds `patterns`: rows, pictures, or a mapping from names to either.

    Patterns written with 0 and 1 give a binary network, and those with -1 and 1 a bipolar one, unless `levels` says
    otherwise. `settings` go to the rule.
    """
    checked = patterns if isinstance(patterns, Patterns) else as_patterns(patterns, levels, shape)
    rule = choice(rule, "rule", RULES)
    known = list(inspect.signature(RULES[rule]).parameters)[2:]
    for name in settings:
        if name not in known:
            takes = ", ".join(known) or "none"
            raise InputError(f"the {rule} rule has no setting {name!r}. {suggestion(name, known)}It takes: {takes}")
    return Memory(RULES[rule](checked.bipolar, checked.levels, **settings), checked, rule, settings)
