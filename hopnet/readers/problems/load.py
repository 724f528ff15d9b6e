"""A problem from its file, or from the table that stands for it in a design file."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import choice, suggestion
from hopnet.problems import PROBLEMS
from hopnet.problems.base import Problem
from hopnet.problems.subset_sum import SubsetSum
from hopnet.readers.problems.cities import read_cities
from hopnet.readers.problems.graphs import read_ising, read_maxcut, read_qubo
from hopnet.readers.problems.records import read_record
from hopnet.readers.problems.sources import Source
from hopnet.readers.tables.cells import Notation
from hopnet.readers.tables.reader import Reader
from hopnet.units import counted


def _written_target(source: Source) -> str | None:
    """Take out the target: a line `target 42`, or a number alone above or below one row of numbers."""
    if found := source.take(r"^[#\" \t]*target[\" \t]*[ \t:=,;][\" \t]*([-+.\d].*)$"):
        return found[1]
    rows = [(re.findall(r"[^\s,;\"]+", line), line) for line in (source.text or "").strip().split("\n", 2)]
    if len(rows) != 2:
        return None
    (alone, _), (numbers, line) = sorted(rows, key=lambda row: len(row[0]))
    if len(alone) != 1 or len(numbers) < 3 or Notation().number(alone[0]) is None:
        return None
    source.text = line
    return None if alone[0] == str(len(numbers)) else alone[0]  # it may as well count them


def _read_subset_sum(source: Source, target: float | None = None) -> SubsetSum:
    written = _written_target(source)
    if target is not None and written is not None:
        source.set_aside(f"its own target, {written[:40]}")
    if target is None:
        if written is None:
            raise InputError("it gives no target; add a line such as 'target 42', or give --target")
        written = written.strip('",; \t')
        readings = {Notation(mark).number(written) for mark in ".,"} - {None}
        if (target := readings.pop() if readings else None) is None or re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", written):
            raise InputError(f"its target, {written[:40]!r}, is no clear number; write it as 1216.5, or give --target")
    source.text = source.text and re.sub(r"(?m)[,;]+$", "", source.text)  # the cells beside the target's are empty
    table = source.table(lambda values: 1 in values.shape)
    if "," in "".join(table.headers) and source.reader.decimal is None:  # then 1,3 is an item's number and its size
        source.reader = replace(source.reader, decimal="point")
        table = source.table(lambda values: 1 in values.shape)
    values = table.values
    if 1 not in values.shape:
        raise InputError(
            f"it has {counted(len(values), 'row')} of {counted(values.shape[1], 'number')}; give one row, or one column"
        )
    return SubsetSum(np.ravel(values), target)


READERS: dict[str, Callable[..., Problem]] = {
    "tsp": read_cities,
    "maxcut": read_maxcut,
    "qubo": read_qubo,
    "ising": read_ising,
    "subset-sum": _read_subset_sum,
    "identify": read_record,
}


def load_problem(
    kind: str, file: str | Path, *, decimal: str | None = None, encoding: str | None = None, **settings: Any
) -> Problem:
    """Read an optimisation problem from a file. What is set aside is named in a `FileNote` warning.

    Parameters
    ----------
    kind : {"tsp", "maxcut", "qubo", "ising", "subset-sum", "identify"}
        What the file holds.
    file : str or Path
        A table, or a file in one of that problem's usual formats.
    decimal : {"point", "comma"}, optional
        The decimal mark, for a file that could use either.
    encoding : str, optional
        Of a text file, such as "gbk". By default it is detected.
    **settings
        `preset` for tsp; `layout` for maxcut, qubo and ising; `maximise`, `mirror` and `number` for qubo; `target` for
        subset-sum; and `inputs`, `states`, `between` and `precondition` for identify.

    Returns
    -------
    Problem
        For `solve`.
    """
    return make_problem(kind, {"file": file, **settings}, Reader(decimal=decimal, encoding=encoding))


def make_problem(kind: object, instance: object, reader: Reader) -> Problem:
    """The problem that a design's `instance` describes: a file, a file with settings, or the problem's arguments."""
    kind = choice(kind, "problem", PROBLEMS)
    given = {"file": instance} if isinstance(instance, str | Path) else instance
    if not isinstance(given, Mapping):
        raise InputError('a problem needs its data: instance = "FILE", or a table headed [instance]')
    arguments = {key: value for key, value in given.items() if value is not None}
    if "file" not in arguments or kind not in READERS:
        return _call(PROBLEMS[kind], kind, arguments)
    source = Source(reader, str(arguments.pop("file")))
    try:
        return _call(READERS[kind], kind, arguments, source)
    except InputError as error:
        raise error if str(error).startswith(source.name) else InputError(f"{source.name}: {error}") from None


def _call(maker: Callable[..., Problem], kind: str, arguments: dict[str, Any], *first: Source) -> Problem:
    known = dict(list(inspect.signature(maker).parameters.items())[len(first) :])
    for key in arguments.keys() - known.keys():
        raise InputError(
            f"{kind} has no {key!r}. {suggestion(key, known)}It takes: {', '.join(known)}. "
            "In a design file, other keys stand above [instance]"
        )
    for key, parameter in known.items():
        if parameter.default is parameter.empty and key not in arguments:
            raise InputError(f"{kind} needs {key}; add it under [instance]")
    return maker(*first, **arguments)
