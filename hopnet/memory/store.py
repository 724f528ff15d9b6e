"""From patterns to a network that holds them."""

import inspect
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np

from hopnet.discrete.rule import UpdateRule
from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, choice, frozen, set_fields, suggestion
from hopnet.memory import diagnosis
from hopnet.memory.patterns import Patterns, PatternsLike, as_patterns, looks_like_a_picture
from hopnet.memory.rules import INCREMENTAL, RULES
from hopnet.network import Network
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DEFAULT_RULE = "pseudo-inverse"


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Memory(Network):
    """A Network that knows the patterns that it is meant to hold. `hopnet.store` and `hopnet.associate` make one.

    Parameters
    ----------
    network : Network
        Gives the weights, the thresholds and the levels.
    patterns : Patterns
        The checked patterns. The attribute is an array of levels, with a row for each pattern.
    rule : str, optional
        The storage rule that made the weights.
    settings : dict, optional
        That rule's settings.

    Attributes
    ----------
    names : tuple of str
        The patterns' names.
    shape : (int, int) or None
        The rows and columns of their picture, if they have one.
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
                f"the patterns have {counted(patterns.high.shape[1], 'entry')} but the weights "
                f"{counted(network.size, 'neuron')}"
            )
        set_fields(
            self,
            weights=network.weights,
            thresholds=network.thresholds,
            levels=network.levels,
            patterns=frozen(np.where(patterns.high, 1.0, network.low)),
            names=patterns.names,
            shape=patterns.shape,
            rule=rule,
            settings={name: value for name, value in (settings or {}).items() if value is not None},
        )

    @cached_property
    def stable(self) -> Flags:
        """Which patterns are fixed points of the discrete network."""
        return frozen(~UpdateRule(self).unstable(self.patterns).any(axis=1))

    @cached_property
    def aligned_fields(self) -> Floats:
        """For each pattern and neuron, the field towards the pattern's side. A negative one turns the neuron over."""
        fields = self.field(self.patterns) * np.sign(self.patterns - self.middle)
        return frozen(np.where(np.abs(fields) <= self.field_noise, 0.0, fields))

    @cached_property
    def margins(self) -> Floats:
        """For each pattern, the least of its `aligned_fields`."""
        return frozen(self.aligned_fields.min(axis=1))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Why patterns are not stable, or would not be mended, and what to do about it."""
        return diagnosis.notes(self)

    def identify(self, state: Floats) -> str | None:
        """The name of the pattern that `state` equals, if there is one."""
        found = np.flatnonzero((self.patterns == np.ravel(state)).all(axis=1))
        return self.names[found[0]] if found.size else None

    def describe(self, state: Floats) -> str:
        """What a `state` is: `"pattern A"`, `"inverse of A"` or `"spurious"`."""
        if (name := self.identify(state)) is not None:
            return f"pattern {name}"
        return "spurious" if (name := self.identify(1 + self.low - state)) is None else f"inverse of {name}"

    def add(self, patterns: PatternsLike) -> "Memory":
        """A new Memory with `patterns` as well as these.

        Hebb's and Storkey's rules go on from the present weights. The others learn all the patterns again.
        """
        if self.rule is None:
            raise InputError("these weights came from no storage rule, so none can add to them; store all the patterns")
        new = as_patterns(patterns)
        if not isinstance(patterns, Mapping) and new.shape is None and new.high.shape == self.shape:  # one picture
            new = as_patterns(patterns, shape=self.shape)
        if new.high.shape[1] != self.size:
            raise InputError(
                f"the new patterns have {counted(new.high.shape[1], 'entry')} but the memory "
                f"{counted(self.size, 'neuron')}"
            )
        numbers = (name for k in itertools.count(len(self.names) + 1) if (name := str(k)) not in self.names)
        names = new.names if isinstance(patterns, Mapping) else tuple(next(numbers) for _ in new.names)
        if taken := set(names) & set(self.names):
            raise InputError(f"there is a pattern named {min(taken)} already; give the new one another name")
        high = frozen(np.vstack([self.patterns > self.middle, new.high]))
        joined = Patterns(high, self.levels, self.names + names, self.shape)
        if self.rule not in INCREMENTAL:
            return learn(joined, self.rule, self.settings)
        present = self.with_levels("bipolar")
        grown = Network(INCREMENTAL[self.rule](present.weights, new.bipolar), present.thresholds)
        return Memory(grown.with_levels(self.levels), joined, self.rule, self.settings)

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the patterns, the weights and the margins, on `figure` or on a new one.

        The axes `ax` get the margins alone.
        """
        from hopnet.plots.memory import VIEWS

        return VIEWS.draw(self, figure, ax)

    def __repr__(self) -> str:
        by = f" by {self.rule}" if self.rule else ""
        return (
            f"<Memory: {counted(len(self.names), 'pattern')} in {counted(self.size, self.levels + ' neuron')}{by}, "
            f"{self.stable.sum()} stable>"
        )


def store(
    patterns: PatternsLike | Patterns | Memory,
    rule: str = DEFAULT_RULE,
    *,
    levels: str | None = None,
    shape: Sequence[int] | None = None,
    threshold: float | None = None,
    **settings: float,
) -> Memory:
    """Make an associative memory: a network whose stable states are some patterns.

    Parameters
    ----------
    patterns : table, sequence or mapping
        Rows, pictures or Pillow's images, or a mapping from names to any of them. A table has a pattern in each row.
        One picture is passed as `[picture]`, or with its `shape`.
    rule : str
        The storage rule: "pseudo-inverse", "hebb", "storkey", "delta", "orthogonal" or "margin".
    levels : {"bipolar", "binary"}, optional
        By default binary for patterns of 0 and 1, and bipolar for those of -1 and 1.
    shape : (int, int), optional
        The rows and columns of a pattern's picture. Images are scaled to it, and their dark pixels are on.
    threshold : float, optional
        Grey values in an array are on above this.
    **settings
        The rule's own, such as `row_sum` for "margin".

    Returns
    -------
    Memory
        Its `stable` says which patterns are held, and its `notes` why any is not.

    Examples
    --------
    >>> import hopnet
    >>> memory = hopnet.store({"A": [1, 1, 1, -1, -1, -1], "B": [1, -1, 1, -1, 1, -1]})
    >>> memory
    <Memory: 2 patterns in 6 bipolar neurons by pseudo-inverse, 2 stable>
    """
    checked = patterns_of(patterns, levels, shape, threshold)
    if (
        checked.shape is None
        and not isinstance(patterns, Mapping | Patterns | Memory)
        and looks_like_a_picture(checked.high)
    ):
        rows, columns = checked.high.shape
        raise InputError(
            f"these {counted(rows, 'row')} of {columns} look like one picture. If they are, "
            f"pass it as [picture] or with shape=({rows}, {columns}); "
            f"if each row is a pattern, give shape=(1, {columns})"
        )
    return learn(checked, rule, settings)


def patterns_of(
    given: PatternsLike | Patterns | Memory,
    levels: str | None = None,
    shape: Sequence[int] | None = None,
    threshold: float | None = None,
) -> Patterns:
    """`as_patterns`, which also takes those that are checked already, and those that a Memory or its design holds."""
    if isinstance(given, Patterns):
        return given
    memory = getattr(given, "network", given)
    if isinstance(memory, Memory):
        named = dict(zip(memory.names, memory.patterns, strict=True))
        return as_patterns(named, levels or memory.levels, memory.shape if shape is None else shape)
    return as_patterns(cast(PatternsLike, given), levels, shape, threshold)


def learn(patterns: Patterns, rule: str, settings: Mapping[str, float]) -> Memory:
    """`store`, for patterns that are checked already."""
    rule = choice(rule, "rule", RULES)
    known = list(inspect.signature(RULES[rule]).parameters)[2:]
    for name in settings:
        if name not in known:
            takes = ", ".join(known) or "none"
            raise InputError(f"the {rule} rule has no setting {name!r}. {suggestion(name, known)}It takes: {takes}")
    return Memory(RULES[rule](patterns.bipolar, patterns.levels, **settings), patterns, rule, settings)
