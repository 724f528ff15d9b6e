"""Edge lists and square matrices, for max-cut, QUBO and Ising."""

import re
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats, Indices, choice, flag
from hopnet.network import check_size
from hopnet.problems.ising import Ising
from hopnet.problems.maxcut import MaxCut
from hopnet.problems.qubo import QUBO
from hopnet.problems.spins import off_diagonal
from hopnet.readers.problems.graph_formats import Heading, take_heading
from hopnet.readers.problems.sources import Source, place_of
from hopnet.readers.tables.grid import Table
from hopnet.units import counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WEIGHT = re.compile(r"w|weights?|values?|costs?|q|coupling|coefficient|bias|权重|权值", re.IGNORECASE)
_STOP = re.compile(r"j|v|to|target|dst|col(umn)?|(node|vertex)[ _]?[2b]|终点", re.IGNORECASE)
_START = re.compile(r"i|u|from|source|src|row|(node|vertex)[ _]?[1a]|起点", re.IGNORECASE)


def read_maxcut(source: Source, layout: str | None = None) -> MaxCut:
    matrix = _matrix(source, _heading(source, layout), loops=False)
    if loops := np.count_nonzero(matrix.diagonal()):
        source.set_aside(f"the edges from a vertex to itself ({loops:,}), which no cut holds")
    return MaxCut(matrix)


def read_ising(source: Source, layout: str | None = None) -> Ising:
    return Ising(_matrix(source, _heading(source, layout)))


def read_qubo(
    source: Source,
    layout: str | None = None,
    maximise: bool | None = None,
    mirror: bool | None = None,
    number: int | None = None,
) -> QUBO:
    """`mirror` says whether the file holds one triangle of a symmetric Q. It and `maximise` follow the format."""
    heading = _heading(source, layout, number)
    matrix = _matrix(source, heading)
    links = off_diagonal(matrix)
    one_way = not links.multiply(links.T.astype(bool)).count_nonzero()
    if mirror is None:
        mirror = heading.triangle and one_way and bool(links.nnz)
        if mirror:
            source.tell(
                "it is read as Biq Mac and OR-Library write Q: as one triangle of a symmetric matrix, so each entry "
                "off the diagonal counts twice. To count it once, give --no-mirror"
            )
    if flag(mirror, "mirror") and not one_way:
        raise InputError("it gives some pairs both ways, so it is more than a triangle; leave out --mirror")
    if maximise is None and heading.maximise:
        source.tell("OR-Library's problems ask for the greatest value. For the least, give --minimise")
    return QUBO(matrix + links.T if mirror else matrix, maximise=heading.maximise if maximise is None else maximise)


def _heading(source: Source, layout: str | None, number: int | None = None) -> Heading:
    """`layout`, `"matrix"` or `"list"`, settles a small table that could be either."""
    layout = None if layout is None else choice(layout, "layout", ("matrix", "list"))
    heading = take_heading(source, number, counts=layout != "matrix")
    check_size(heading.size or 0)
    return replace(heading, layout=heading.layout or layout)


def _matrix(source: Source, heading: Heading, loops: bool = True) -> "csr_array":
    """The matrix of a square table, or of a list with a row `i j` or `i j value` for each entry.

    `loops` says whether the problem has a use for the diagonal.
    """
    from scipy.sparse import csr_array

    if heading.layout == "columns":
        return _by_columns(source.table(lambda values: values.shape[1] == 1), heading)
    headers = "|".join(word.pattern for word in (_START, _STOP, _WEIGHT))
    table = source.table(
        lambda values: values.shape[0] == values.shape[1] or _is_list(values), headers, pairs=_name_columns
    )
    if columns := _name_columns(table):
        return _listed(table, heading, *_named_ends(source, table, columns))
    if heading.layout != "list":
        listed = _is_list(table.values) and heading.layout is None
        for each in (table,) if listed else (table, *table.without_counters()):
            size = each.values.shape[1]
            if len(each.values) == size == (heading.size or size) and not (listed and _prefers_list(table, loops)):
                check_size(size)
                source.set_aside(*each.aside[len(table.aside) :])
                return csr_array(each.square())
        if heading.layout:
            rows, columns = table.values.shape
            wanted = f"the {heading.size} by {heading.size} that line 1 announces" if heading.size else "square"
            raise InputError(
                f"it has {counted(rows, 'row')} of {counted(columns, 'number')}, which is not {wanted}; "
                "check that it is whole"
            )
    return _listed(table, heading, *_numbered_ends(source, table, heading))


def _listed(table: Table, heading: Heading, ends: Indices, weights: Floats) -> "csr_array":
    from scipy.sparse import csr_array

    own = ends[:, 0] == ends[:, 1]
    for what, announced, found in (("entries", heading.count, len(ends)), ("nodes", heading.diagonal, own.sum())):
        if announced not in (None, found):
            aside = "".join(f", besides {phrase}" for phrase in table.aside)
            raise InputError(
                f"its heading announces {announced:,} {what}, and the file has {found:,}{aside}; check that it is whole"
            )
    size = heading.size or int(ends.max()) + 1
    keys = (np.sort(ends) if heading.mirror else ends) @ [size, 1]
    _, first, repeats = np.unique(keys, return_index=True, return_counts=True)
    if len(first) < len(ends):
        once, again = np.flatnonzero(keys == keys[first[repeats > 1].min()])[:2]
        raise InputError(
            f"the pair on {place_of(table, once)} comes again on {place_of(table, again)}; give each pair once, "
            "with its total"
        )
    if heading.mirror:
        ends, weights = np.vstack([ends, ends[~own, ::-1]]), np.append(weights, heading.mirror * weights[~own])
    return csr_array((weights, (ends[:, 0], ends[:, 1])), shape=(size, size))


def _by_columns(table: Table, heading: Heading) -> "csr_array":
    """Matrix Market's arrays go down each column in turn; a symmetric one from the diagonal, a skew one from below."""
    size = heading.size or 0
    count = size * (size + heading.mirror) // 2 if heading.mirror else size**2
    if table.values.shape != (count, 1):
        raise InputError(
            f"its heading announces {counted(count, 'value')}, one to a line, and the file has {table.values.size:,}"
        )
    columns, rows = np.triu_indices(size, {0: -size, 1: 0, -1: 1}[heading.mirror])
    return _listed(table, heading, np.column_stack([rows, columns]), table.values[:, 0])


def _is_list(values: Floats) -> bool:
    return values.shape[1] in (2, 3) and bool(((values[:, :2] >= 0) & (values[:, :2] % 1 == 0)).all())


def _prefers_list(table: Table, loops: bool) -> bool:
    """Whether a square table that could be a list is one."""
    values = table.values
    if table.headers and (_START.fullmatch(table.headers[0]) or _WEIGHT.fullmatch(table.headers[-1])):
        return True
    if table.labels or len(np.unique(values[:, :2], axis=0)) < len(values):
        return False
    if not loops:
        return bool(values.diagonal().any())
    raise InputError(
        f"its {counted(len(values), 'row')} could be a matrix, or a list of entries; say which, "
        "with --layout matrix or list"
    )


def _name_columns(table: Table) -> list[int] | None:
    """Which two columns of words name the ends of weighted edges, if any do."""
    width = table.values.shape[1]
    ends = [k for word in (_START, _STOP) for k, (header, _) in enumerate(table.labels) if word.fullmatch(header)]
    if len(ends) == 2 and (width == 1 or any(map(_WEIGHT.fullmatch, table.headers))):
        return ends
    return [0, 1] if len(table.labels) == 2 and width == 1 else None


def _named_ends(source: Source, table: Table, columns: list[int]) -> tuple[Indices, Floats]:
    """Vertices with names are numbered in the order in which they first appear."""
    written = list(chain.from_iterable(zip(*(table.labels[k][1] for k in columns), strict=True)))
    numbers: dict[str, int] = {}
    known = {name: numbers.setdefault(normalize("NFKC", name), len(numbers)) for name in dict.fromkeys(written)}
    check_size(len(numbers))
    alike: dict[str, str] = {}
    for name in numbers:
        if (other := alike.setdefault(name.casefold().strip("."), name)) != name:
            source.tell(f"{other!r} and {name!r} are taken as two vertices. If they are one, spell them alike")
            break
    lines = (source.text or "").split("\n")
    for line in np.setdiff1d(np.arange(1, len(lines) + 1), table.lines, assume_unique=True):
        cells = re.findall(r"[^\s,;\"]+", lines[line - 1])
        remark = not 2 <= len(cells) <= 3 or cells[0] in ("#", "%", "//") or _START.fullmatch(cells[0])
        if not remark and known.keys() & cells[:2]:
            raise InputError(f"line {line} names a vertex, but has no weight; give it one, or start the line with #")
    weights = next((k for k, header in enumerate(table.headers) if _WEIGHT.fullmatch(header)), 0)
    source.set_aside_columns(table, [weights])
    source.set_aside(*(f"the column {header!r}" for k, (header, _) in enumerate(table.labels) if k not in columns))
    return np.array([known[name] for name in written]).reshape(-1, 2), table.values[:, weights]


def _numbered_ends(source: Source, table: Table, heading: Heading) -> tuple[Indices, Floats]:
    values = table.values
    starts, stops, weights = (
        [k for k, name in enumerate(table.headers) if word.fullmatch(name)] for word in (_START, _STOP, _WEIGHT)
    )
    if len(starts) == len(stops) == 1:
        # A column of any other name is the weight, unless it is the first and only counts the rows.
        others = [k for k in range(values.shape[1]) if k not in starts + stops]
        others = [k for k in others if k or (np.diff(values[:, 0]) != 1).any()]
        used = starts + stops + (weights or others)
        values = values[:, used]
        source.set_aside_columns(table, used)
    if values.shape[1] not in (2, 3):
        raise InputError(
            f"it has {counted(len(values), 'row')} of {counted(values.shape[1], 'number')}; give a square matrix, "
            "or a row 'i j value' for each entry"
        )
    if table.names:
        source.set_aside(f"the column of words that starts with {table.names[0][:20]!r}")
    first = int(values[:, :2].min() > 0) if heading.first is None else heading.first
    ends = values[:, :2] - first
    for row, column in np.argwhere((ends < 0) | (ends % 1 != 0) | (ends >= (heading.size or np.inf)))[:1]:
        span = (
            f"from {first} to {first + heading.size - 1}, as its heading announces" if heading.size else "from 0 or 1"
        )
        raise InputError(
            f"{place_of(table, row)} names number {values[row, column]:g}; the variables are whole numbers {span}"
        )
    check_size(int(ends.max()) + 1, remedy="number the variables from 0 or 1, without gaps")
    return ends.astype(np.intp), values[:, 2] if values.shape[1] == 3 else np.ones(len(values))
