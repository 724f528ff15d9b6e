"""Between the user's values and the units' own: scaled numbers, and classes as on and off."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, place, real_vector
from hopnet.units import counted

MAX_CLASSES = 1000
MAX_CODED_ENTRIES = 100_000_000


@dataclass(frozen=True, eq=False)
class Scale:
    """A unit sees `(value - centre) / span`, column by column."""

    centre: Floats
    span: Floats

    @staticmethod
    def of(rows: Floats, wanted: bool) -> "Scale":
        """The scale that takes each column of `rows` to -1..1; or, if none is `wanted`, that which changes nothing."""
        if not wanted:
            return Scale(np.zeros(rows.shape[1]), np.ones(rows.shape[1]))
        low, high = rows.min(axis=0), rows.max(axis=0)
        # A constant column takes the widest span, so that other values there later are not magnified.
        return Scale((low + high) / 2, np.where(high > low, high - low, (high - low).max() or 2.0) / 2)

    @staticmethod
    def restored(saved: dict[str, Any], size: int) -> "Scale":
        centre, span = (real_vector(saved[name], name, size) for name in ("centre", "span"))
        if span.min() <= 0:
            raise InputError("a span is not above zero")
        return Scale(centre, span)

    @property
    def active(self) -> bool:
        return bool(self.centre.any() or (self.span != 1).any())

    def to_dict(self) -> dict[str, list[float]]:
        return {"centre": self.centre.tolist(), "span": self.span.tolist()}

    def __call__(self, rows: Floats) -> Floats:
        return (rows - self.centre) / self.span if self.active else rows

    def undo(self, rows: Floats) -> Floats:
        return rows * self.span + self.centre


def labels(y: ArrayLike) -> np.ndarray:
    """A checked copy of class labels: a vector, or a table of on and off."""
    try:
        given = np.atleast_1d(np.array(y))
        given = np.array(given.tolist()) if given.dtype == object and len(set(map(type, given.flat))) == 1 else given
    except ValueError:
        raise InputError("y: the rows differ in length; give one class for each sample") from None
    if given.dtype.kind not in "biufU" or given.ndim > 2 or not given.size:
        raise InputError("y must hold one class for each sample, as words or as whole numbers, with no gaps")
    if given.dtype.kind == "f" and (odd := ~np.isfinite(given) | (given != given.round())).any():
        raise InputError(f"y: {place(odd)} is {given[odd][0]:g}, which names no class; use a regressor for quantities")
    return given[:, 0] if given.shape[1:] == (1,) else given


def classes_in(given: np.ndarray) -> np.ndarray:
    classes = np.unique(given)
    if len(classes) < 2:
        raise InputError(f"every sample is of class {classes[0]}; give samples of at least two classes")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"there are {len(classes):,} classes, above the limit of {MAX_CLASSES:,}; use a regressor for quantities"
        )
    return classes


def is_one_hot(on: Flags) -> bool:
    """Whether a table of flags has several columns, and exactly one on in each row."""
    return on.shape[1] > 1 and bool((on.sum(axis=1) == 1).all())


def switched_on(given: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Which units should be on for each sample. Two classes need one unit a column, and more need one each."""
    if (new := ~np.isin(given, classes)).any():
        raise InputError(
            f"class {given[new][0]} is new to this model; fit afresh, or list all classes in the first partial_fit"
        )
    if len(classes) == 2:
        return (given == classes[1]).reshape(len(given), -1)
    if given.ndim > 1:
        raise InputError("several target columns must hold only two values, for on and off; or give one of classes")
    if len(given) * len(classes) > MAX_CODED_ENTRIES:
        raise InputError(
            f"{counted(len(classes), 'class')} allow {MAX_CODED_ENTRIES // len(classes):,} samples; give fewer"
        )
    return given[:, None] == classes
