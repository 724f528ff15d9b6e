"""The columns that a model learned from, and the one-hot coding of those that hold words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from hopnet.errors import InputError
from hopnet.feedforward.coding import MAX_CODED_ENTRIES
from hopnet.inputs import Floats, real_array, suggestion
from hopnet.units import counted

MAX_LISTED = 6


@dataclass(frozen=True)
class Columns:
    """The `names` of the columns of the table that a model learned from, and which were `inputs` and `targets`.

    `categories` lists the words of each input that is one-hot encoded: it takes one of the model's inputs for each
    word, which is 1 where a sample has that word and 0 elsewhere.
    """

    names: tuple[str, ...]
    inputs: tuple[str, ...]
    targets: tuple[str, ...] = ()
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def coded_names(self) -> list[str]:
        """A name for each of the model's inputs, such as `weight` or `colour=red`."""
        each = {name: [f"{name}={word}" for word in words] for name, words in self.categories.items()}
        return [coded for name in self.inputs for coded in each.get(name, [name])]

    def coded(self, columns: Sequence[np.ndarray]) -> Floats:
        """The rows that the model takes, from an array for each of the `inputs`."""
        if self.categories and (width := len(self.coded_names)) * len(columns[0]) > MAX_CODED_ENTRIES:
            widest = max(self.categories, key=lambda name: len(self.categories[name]))
            raise InputError(
                f"one-hot encoding gives {counted(width, 'input')}, "
                f"which allow {MAX_CODED_ENTRIES // width:,} samples; give fewer, or leave out {widest!r}"
            )
        parts = []
        for name, column in zip(self.inputs, columns, strict=True):
            if name not in self.categories:
                parts.append(column)
                continue
            flags = column[:, None] == np.array(self.categories[name])
            if not (known := flags.any(axis=1)).all():
                row = known.argmin()
                raise InputError(f"X: sample {row + 1}, {name!r} {self.unknown(name, str(column[row]))}")
            parts.append(flags)
        return np.column_stack(parts).astype(np.float64, copy=False)

    def unknown(self, name: str, word: str) -> str:
        """What to say of a word that the model has no input for."""
        words = self.categories[name]
        return (
            f"holds {word[:40]!r}, which the model has not learned. {suggestion(word, words)}Give one of "
            f"{some(words)}; or train on samples that have it"
        )


def some(names: Sequence[object]) -> str:
    """A comma list, with the middle of a long one left out."""
    return ", ".join(map(str, names if len(names) <= MAX_LISTED else [*names[:3], "...", names[-1]]))


def as_word(value: object) -> str:
    """A category's name. The numbers 2 and 2.0 are the same category."""
    return value if isinstance(value, str) else f"{value:.15g}"


def frame_names(X: object) -> tuple[str, ...]:
    """A data frame's headers, if they can tell its columns apart."""
    names = tuple(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) and len(set(names)) == len(names) else ()


def encoded(X: Any, known: Columns | None) -> tuple[Any, Columns | None]:
    """A data frame or rows with their words one-hot encoded, and its columns. Numbers alone come back as they are.

    The categories are those that are `known`, or else those in `X`.
    """
    names = frame_names(X)
    if known and names:
        if missing := [name for name in known.inputs if name not in names]:
            raise InputError(f"X has no column {missing[0]!r}; give those that the model learned from")
        X = X[list(known.inputs)]
    plain = known or (Columns(names, names) if names else None)
    if (known and not known.categories) or (hasattr(X, "__array__") and not known and _is_numeric(X)):
        return X, plain
    cells = np.array(X, dtype=object)
    if cells.ndim == 1:  # one sample, or one input
        cells = cells[None] if known and len(known.inputs) > 1 else cells[:, None]
    if cells.ndim != 2 or not cells.size:
        return X, plain
    if known and cells.shape[1] != len(known.inputs):
        if _is_numeric(X):  # encoded already
            return X, known
        raise InputError(
            f"X has {counted(cells.shape[1], 'value')} a sample; give the model's inputs: {some(known.inputs)}"
        )
    if not known and not any(isinstance(cell, str) for cell in cells.flat):
        return X, plain
    names = plain.inputs if plain else tuple(f"column {k + 1}" for k in range(cells.shape[1]))
    declared = {name for name, kind in zip(names, getattr(X, "dtypes", ()), strict=False) if str(kind) == "category"}
    wanted = set(known.categories) if known else declared
    columns = {name: _column(name, own, name in wanted, not known) for name, own in zip(names, cells.T, strict=True)}
    found = {name: tuple(np.unique(own).tolist()) for name, own in columns.items() if own.dtype.kind == "U"}
    known = known or Columns(names, names, categories=found)
    return known.coded(list(columns.values())), known


def _is_numeric(X: Any) -> bool:
    return np.asarray(X).dtype.kind in "biuf"


def _column(name: str, cells: np.ndarray, is_words: bool, may_be_words: bool) -> np.ndarray:
    """One input as numbers or as words. A slip among numbers is an error, and does not make categories of them."""
    for k, cell in enumerate(cells):
        if not isinstance(cell, str | Real | np.bool_) or cell != cell or cell in ("", "?"):
            raise InputError(f"X: sample {k + 1} has no value for {name!r}; fill the gap, or leave the sample out")
    words = [k for k, cell in enumerate(cells) if isinstance(cell, str) and not _is_number(cell)]
    if is_words or (may_be_words and 2 * len(words) > len(cells)):
        return np.array([as_word(cell) for cell in cells])
    if words:
        raise InputError(
            f"X: sample {words[0] + 1} has {cells[words[0]]!r} for {name!r}, which holds numbers; write it as a number"
            + ", or give that column pandas' type 'category'" * may_be_words
        )
    return real_array(cells.astype(np.float64), f"X: {name!r}")


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
