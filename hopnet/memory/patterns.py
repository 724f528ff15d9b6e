"""Patterns as callers give them: rows or pictures, written with -1 and 1 or with 0 and 1."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, choice, frozen, kind_of, place, real_array, whole
from hopnet.memory.images import dark_pixels, grey_pixels
from hopnet.network import LOW_LEVEL, MAX_NEURONS, check_size
from hopnet.units import counted

PatternsLike: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
Shape: TypeAlias = tuple[int, int]
MAX_PATTERNS = 10_000


@dataclass(frozen=True, eq=False)
class Patterns:
    """`high[k, i]` says whether neuron i is on in pattern k. `shape` is the rows and columns of their picture."""

    high: Flags
    levels: str
    names: tuple[str, ...]
    shape: Shape | None

    @property
    def bipolar(self) -> Floats:
        return np.where(self.high, 1.0, -1.0)

    @property
    def named(self) -> dict[str, Floats]:
        """Each bipolar pattern, by name."""
        return dict(zip(self.names, self.bipolar, strict=True))


def as_shape(shape: object) -> Shape | None:
    """The rows and columns of a picture, given as two numbers or as text such as `5x7`."""
    if shape is None:
        return None
    sides: Any = shape
    if isinstance(shape, str) and (
        found := re.fullmatch(r"\W*(\d{1,9})\s*[,xX\N{MULTIPLICATION SIGN}* ]\s*(\d{1,9})\W*", shape)
    ):
        sides = [int(side) for side in found.groups()]
    if not isinstance(sides, list | tuple | np.ndarray) or len(sides) != 2:
        raise InputError(f"shape must be the rows and columns of a picture, as in 7x5, not {shape!r}")
    return whole(sides[0], "shape"), whole(sides[1], "shape")


def check_count(count: int) -> None:
    if count > MAX_PATTERNS:
        raise InputError(f"{count:,} patterns are more than the limit of {MAX_PATTERNS:,}; store fewer")


def cut(values: Floats, shape: Shape | None) -> Floats:
    """Pictures of this `shape`: one from each row, or from rows stacked on one another, or from one long row."""
    if shape is None:
        return values
    pixels = shape[0] * shape[1]
    if values.ndim == 3 and values.shape[:2] == shape != values.shape[1:]:  # MATLAB stacks along the last axis
        return np.moveaxis(values, 2, 0)
    stacked = values.ndim == 2 and (values.shape[1] == shape[1] or len(values) == 1)
    if values[0].size == pixels or (stacked and not values.size % pixels):
        return values.reshape(-1, *shape)
    remedy = "if each column is a pattern, transpose them" if len(values) == pixels else "check the shape"
    raise InputError(
        f"a picture of {shape[0]} x {shape[1]} has {counted(pixels, 'pixel')}, and these are {len(values):,} "
        f"of {counted(values[0].size, 'pixel')}; {remedy}"
    )


def _pixels(given: Any, shape: Shape | None, threshold: float | None) -> Any:
    """Images as pictures, dark being on; and grey values as on where they are above the `threshold`."""
    if _is_image(given):
        return dark_pixels(grey_pixels(given, shape), threshold)[np.newaxis]
    if isinstance(given, list | tuple) and any(map(_is_image, given)):
        return [_pixels(each, shape, threshold)[0] if _is_image(each) else each for each in given]
    if isinstance(given, str) or not (isinstance(given, Sequence | Real) or hasattr(given, "__array__")):
        remedy = "give rows or pictures of -1 and 1, or a dict of named ones"
        if isinstance(given, str | Path):
            remedy = "for a file, use hopnet store, or name it under patterns in a design file"
        raise InputError(f"patterns cannot be {kind_of(given)}; {remedy}")
    if threshold is None:
        return given
    return np.where(real_array(given, "patterns") > real_array(threshold, "threshold")[0], 1.0, -1.0)


def _is_image(value: object) -> bool:
    return hasattr(value, "getbands")


def as_patterns(
    given: PatternsLike, levels: str | None = None, shape: Sequence[int] | None = None, threshold: float | None = None
) -> Patterns:
    """Check patterns. Without `levels`, those written with 0 are binary and others bipolar."""
    names = [str(name) for name in given] if isinstance(given, Mapping) else None
    if names is not None and len(set(names)) < len(names):
        raise InputError("two patterns have the same name; give each its own")
    picture = as_shape(shape)
    listed = _pixels(list(given.values()) if isinstance(given, Mapping) else given, picture, threshold)
    array = np.atleast_2d(real_array(listed, "patterns"))
    if not array.size or array.ndim > 3:
        raise InputError("patterns must be one or more rows, or one or more pictures of the same size")
    array = cut(array, picture)
    if names is not None and len(names) != len(array):
        raise InputError("each name needs one whole pattern")
    rows = array.reshape(len(array), -1)
    check_size(rows.shape[1])
    check_count(len(rows))
    if (odd := (rows != 0) & (np.abs(rows) != 1)).any():
        raise InputError(
            f"patterns: {place(odd)} is {rows[odd][0]:g}; write each with -1 and 1, or with 0 and 1. "
            "For grey pixels, give the threshold above which they are on"
        )
    has_zero = bool((rows == 0).any())
    if has_zero and rows.min() < 0:
        raise InputError(
            f"patterns hold both -1 ({place(rows < 0)}) and 0 ({place(rows == 0)}); use one of them for off"
        )
    return Patterns(
        frozen(rows > 0),
        ("binary" if has_zero else "bipolar") if levels is None else choice(levels, "levels", LOW_LEVEL),
        tuple(names or (str(k + 1) for k in range(len(rows)))),
        (array.shape[1], array.shape[2]) if array.ndim == 3 else None,
    )


def looks_like_a_picture(high: Flags) -> bool:
    """Whether rows in a picture's proportions, too many to be held, repeat their neighbours as chance seldom does."""
    count, size = high.shape
    repeats = int((high[1:] == high[:-1]).all(axis=1).sum())
    chance = math.log(math.comb(count - 1, repeats)) - repeats * size * math.log(2)
    return 3 < size <= count <= 2 * size and high.size <= MAX_NEURONS and repeats > 1 and chance < math.log(0.01)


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
