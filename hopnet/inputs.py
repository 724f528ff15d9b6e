"""Checks on the values that callers pass, with messages that name the place. Places count from 1."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import FrozenInstanceError
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hopnet.errors import InputError
from hopnet.units import counted, plural

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = int | np.random.Generator
T = TypeVar("T")


def frozen(array: Any) -> NDArray[Any]:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array


def set_fields(new: object, **values: object) -> None:
    """Fill the fields of a frozen dataclass whose own `__init__` converts its arguments. None can be set twice."""
    for name, value in values.items():
        if name in vars(new):
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        object.__setattr__(new, name, value)


def place(flags: Flags) -> str:
    """Where the first set flag is, in words."""
    index = np.argwhere(flags)[0] + 1
    return f"row {index[0]}, column {index[1]}" if len(index) == 2 else f"entry {index[0]}"


def real_array(values: ArrayLike, name: str) -> Floats:
    """A read-only float64 copy, so that narrow integers cannot overflow and the caller's array is never changed."""
    try:
        given = np.atleast_1d(np.asarray(values))
    except ValueError:
        raise InputError(f"{name}: the rows differ in length; give every row the same number of values") from None
    if given.dtype.kind not in "biuf":
        kind = "complex numbers" if given.dtype.kind == "c" else "text or other objects"
        raise InputError(f"{name} must hold real numbers, not {kind}")
    array = given.astype(np.float64, order="C")
    if (bad := ~np.isfinite(array)).any():
        raise InputError(f"{name}: {place(bad)} is {array[bad][0]}; replace it with a finite number")
    return frozen(array)


def real_vector(values: ArrayLike, name: str, size: int) -> Floats:
    """One value for each of `size` neurons, given as a row, a column or a picture."""
    array = real_array(values, name)
    if array.size != size:
        count = " x ".join(map(str, array.shape))
        raise InputError(
            f"{name} has {count or 1} {plural('value', array.size)} but the network has {counted(size, 'neuron')}; "
            "give one for each neuron"
        )
    return array.reshape(size)


def positive(value: object, name: str, most: float = math.inf) -> float:
    """A finite number above zero and no more than `most`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a finite number above zero, not {value!r}")
    if float(value) > most:
        raise InputError(f"{name} is {float(value):g}, above the limit of {most:g}; use a smaller value")
    return float(value)


def whole(value: object, name: str, least: int = 1, most: float = math.inf) -> int:
    """A whole number from `least` to `most`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    if int(value) > most:
        raise InputError(f"{name} is {int(value):,}, above the limit of {most:,}; use a smaller value")
    return int(value)


def flag(value: object, name: str) -> bool:
    """True or false, and not text that only looks like one."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be true or false, without quotes, not {value!r}")
    return bool(value)


def kind_of(value: object) -> str:
    """What a value is, for a message: 'a Board', 'an array'."""
    name = {np.ndarray: "array", str: "string"}.get(type(value), type(value).__name__)
    return "None" if value is None else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def instance(value: object, kind: type[T], user: str, remedy: str) -> T:
    """`value`, if it is of this kind. `user` names the caller, and `remedy` says how to get one."""
    if not isinstance(value, kind):
        raise InputError(f"{user} needs a {kind.__name__}, and was given {kind_of(value)}; {remedy}")
    return value


def generator(seed: Seed) -> np.random.Generator:
    """The generator that a seed stands for."""
    return seed if isinstance(seed, np.random.Generator) else np.random.default_rng(whole(seed, "seed", least=0))


def suggestion(word: str, known: Iterable[str]) -> str:
    """'Did you mean ...? ' where a known word is close, otherwise nothing."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[close[0]]!r}? " if close else ""


def choice(word: object, name: str, known: Iterable[str]) -> str:
    """The known spelling of `word`, whatever its letter case and its choice of hyphen, underscore or space."""
    names = list(known)
    wanted = str(word).strip().casefold().replace("_", "-").replace(" ", "-")
    for candidate in names:
        if candidate.casefold() == wanted:
            return candidate
    raise InputError(f"unknown {name} {word!r}. {suggestion(str(word), names)}Choose from: {', '.join(names)}")


def lookup(word: object, name: str, table: Mapping[str, T]) -> T:
    """The entry of `table` that `word` names."""
    return table[choice(word, name, table)]


def inert(cell: object) -> object:
    """A cell that no spreadsheet takes for a formula. Numbers stay as they are."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@")) else cell


def positive_each(values: ArrayLike, name: str, size: int) -> Floats:
    """A value above zero for each of `size` neurons. One value serves them all."""
    array = real_array(values, name)
    array = np.full(size, array.item()) if array.size == 1 else real_vector(array, name, size)
    if (bad := array <= 0).any():
        raise InputError(f"{name}: {place(bad)} is {array[bad][0]:g}; give a value above zero")
    return frozen(array)
