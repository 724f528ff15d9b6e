"""Patterns as callers give them: rows or pictures, written with -1 and 1 or with 0 and 1."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, choice, frozen, place, real_array, whole
from hopnet.network import LOW_LEVEL, check_size

PatternsLike: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
MAX_PATTERNS = 10_000


@dataclass(frozen=True, eq=False)
class Patterns:
    """`high[k, i]` says whether neuron i is on in pattern k. `shape` is the rows and columns of their picture."""

    high: Flags
    levels: str
    names: tuple[str, ...]
    shape: tuple[int, int] | None

    @property
    def bipolar(self) -> Floats:
        return np.where(self.high, 1.0, -1.0)

    @property
    def named(self) -> dict[str, Floats]:
        """Each bipolar pattern, by name."""
        return dict(zip(self.names, self.bipolar, strict=True))


def as_patterns(given: PatternsLike, levels: str | None = None, shape: Sequence[int] | None = None) -> Patterns:
    """Check patterns. Without `levels`, those written with 0 are binary and others bipolar."""
    names = [str(name) for name in given] if isinstance(given, Mapping) else None
    listed: Any = list(given.values()) if isinstance(given, Mapping) else given
    if names is not None and len(set(names)) < len(names):
        raise InputError("two patterns have the same name; give each its own")
    array = np.atleast_2d(real_array(listed, "patterns"))
    if not array.size or array.ndim > 3:
        raise InputError("patterns must be one or more rows, or one or more pictures of the same size")
    if names is not None and len(names) != len(array):
        raise InputError("each name needs a whole pattern, not a single number")
    rows = array.reshape(len(array), -1)
    size = rows.shape[1]
    check_size(size)
    if len(rows) > MAX_PATTERNS:
        raise InputError(f"{len(rows):,} patterns are more than the limit of {MAX_PATTERNS:,}; store fewer")
    if (odd := (rows != 0) & (np.abs(rows) != 1)).any():
        raise InputError(f"patterns: {place(odd)} is {rows[odd][0]:g}; write each with -1 and 1, or with 0 and 1")
    has_zero = bool((rows == 0).any())
    if has_zero and rows.min() < 0:
        raise InputError(
            f"patterns hold both -1 ({place(rows < 0)}) and 0 ({place(rows == 0)}); use one of them for off"
        )
    if shape is None and array.ndim == 3:
        shape = array.shape[1:]
    picture = None
    if shape is not None:
        if np.shape(shape) != (2,) or whole(shape[0], "shape") * whole(shape[1], "shape") != size:
            raise InputError(f"shape must be the rows and columns of a picture of {size} pixels, not {shape}")
        picture = (int(shape[0]), int(shape[1]))
    return Patterns(
        frozen(rows > 0),
        ("binary" if has_zero else "bipolar") if levels is None else choice(levels, "levels", LOW_LEVEL),
        tuple(names or (str(k + 1) for k in range(len(rows)))),
        picture,
    )


def one_bit_apart(bipolar: Floats) -> int | None:
    """The only neuron at which some two patterns differ, if there is one. Only self-feedback can hold both."""
    pairs = np.argwhere(bipolar @ bipolar.T == bipolar.shape[1] - 2)
    return int(np.argmax(bipolar[pairs[0, 0]] != bipolar[pairs[0, 1]])) if len(pairs) else None


def why_impossible(bipolar: Floats) -> str:
    """The message for patterns that no symmetric weights with a zero diagonal can hold."""
    neuron = one_bit_apart(bipolar)
    cause = "they are too many or too alike" if neuron is None else f"two of them differ only at neuron {neuron + 1}"
    return (
        f"these wells are impossible with symmetric weights and no self-feedback: {cause}. "
        "Store fewer patterns, add neurons, or use the pseudo-inverse rule"
    )
