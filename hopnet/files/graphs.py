"""Edge lists and square matrices, for max-cut, QUBO and Ising."""

import re
from typing import TYPE_CHECKING

import numpy as np

from hopnet.errors import InputError
from hopnet.files.grid import Table
from hopnet.files.sources import Source
from hopnet.inputs import Floats, Indices, choice
from hopnet.network import check_size

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_GAP = r"[ \t,;\"]"
_FIRST_NUMBERS = re.compile(
    rf"^{_GAP}*(\d+){_GAP}+(\d+)(?:{_GAP}+[A-Za-z]\w*)?{_GAP}*$|^{_GAP}*[-+.\d].*", re.MULTILINE
)
_DATA_LINE = re.compile(rf"^{_GAP}*[-+.\d].*", re.MULTILINE)
_NETWORKX = re.compile(r"^(\w+ \w+ )\{(?:.*'weight': ([^,}]+))?.*\}$", re.MULTILINE)
_WEIGHT = re.compile(r"w|weights?|values?|costs?|q|coupling|coefficient|bias", re.IGNORECASE)
_STOP = re.compile(r"j|v|to|target|dst|col(umn)?|(node|vertex)[ _]?[2b]", re.IGNORECASE)
_START = re.compile(r"i|u|from|source|src|row|(node|vertex)[ _]?[1a]", re.IGNORECASE)


def read_matrix(source: Source, layout: str | None = None, loops: bool = True) -> "csr_array":
    """The matrix of a square table, or of a list with a row `i j` or `i j value` for each entry.

    `layout`, `"matrix"` or `"list"`, settles a small table that could be either. `loops` says whether the problem
    has a use for the diagonal.
    """
    from scipy.sparse import csr_array

    layout = layout and choice(layout, "layout", ("matrix", "list"))
    size, count, mirrored = (None, None, False) if layout == "matrix" else _heading(source)
    if size is not None:
        check_size(size)
    table = source.table(lambda values: values.shape[0] == values.shape[1] or _is_list(values))
    values, named = table.values, len(table.labels) == 2 and table.values.shape[1] == 1
    if size is None and not named and layout != "list":
        listed = _is_list(values) and layout is None
        for each in (table,) if listed else (table, *table.without_counters()):
            if len(each.values) == each.values.shape[1] and not (listed and _prefers_list(table, loops)):
                check_size(len(each.values))
                return csr_array(each.square())

    ends, weights = _named_ends(table) if named else _numbered_ends(table, size)
    if count is not None and count != len(ends):
        raise InputError(f"its heading announces {count:,} entries, and {len(ends):,} follow; check that it is whole")
    size = size or int(ends.max()) + 1
    _, first, repeats = np.unique(ends @ [size, 1], return_index=True, return_counts=True)
    if len(first) < len(ends):
        entry = first[repeats > 1].min() + 1
        raise InputError(f"the pair in entry {entry} comes again further down; give each pair once, with its total")
    if mirrored:
        apart = ends[:, 0] != ends[:, 1]
        ends, weights = np.vstack([ends, ends[apart, ::-1]]), np.append(weights, weights[apart])
    return csr_array((weights, (ends[:, 0], ends[:, 1])), shape=(size, size))


def _heading(source: Source) -> tuple[int | None, int | None, bool]:
    """Take out a heading that counts the variables and the entries. The flag says that each entry stands for two."""
    if source.text is None:
        return None, None, False
    source.text = _NETWORKX.sub(lambda found: found[1] + (found[2] or "1"), source.text)
    if market := re.match(r"\s*%%MatrixMarket\s+matrix\s+coordinate\s+\w+\s+(general|symmetric)", source.text, re.I):
        sizes = source.take(r"^\s*(\d+)[ \t]+\1[ \t]+(\d+)[ \t]*$")
        if sizes is None:
            raise InputError("its line of sizes is missing, or the matrix is not square")
        return int(sizes[1]), int(sizes[2]), market[1].lower() == "symmetric"
    if problem := source.take(
        r"^\s*p[ \t]+(?:qubo[ \t]+\w+[ \t]+(\d+)[ \t]+(\d+)|[a-z]+[ \t]+(\d+))[ \t]+(\d+)[ \t]*$"
    ):
        # DIMACS and qbsolv: c starts a comment, and e an edge.
        source.text = re.sub(r"(?m)^[ \t]*(c\b.*|[ea][ \t])", "", source.text)
        return int(problem[1] or problem[3]), int(problem[2] or 0) + int(problem[4]), False
    first = _FIRST_NUMBERS.search(source.text)
    if first is None or first[1] is None:
        return None, None, False
    size, count = int(first[1]), int(first[2])
    rest = _DATA_LINE.findall(source.text, first.end())
    rows = [re.findall(r"[^\s,;\"]+", line) for line in rest[:1000]]
    in_range = all(cell.isdecimal() and int(cell) <= size for row in rows for cell in row[:2])
    # Above a list without weights, two numbers are a heading only if both are right. Elsewhere one is enough.
    needed = all if all(len(row) == 2 for row in rows) else any
    if not rest or not needed([in_range, len(rest) == count]):
        return None, None, False
    source.blank(first)
    return size, count, False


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
        f"its {len(values)} rows could be a matrix, or a list of entries; say which, with --layout matrix or list"
    )


def _named_ends(table: Table) -> tuple[Indices, Floats]:
    """Vertices with names are numbered in the order in which they first appear."""
    numbers: dict[str, int] = {}
    pairs = zip(table.labels[0][1], table.labels[1][1], strict=True)
    ends = np.array([[numbers.setdefault(name, len(numbers)) for name in pair] for pair in pairs])
    check_size(len(numbers))
    return ends, table.values[:, 0]


def _numbered_ends(table: Table, size: int | None) -> tuple[Indices, Floats]:
    values = table.values
    starts, stops, weights = (
        [k for k, name in enumerate(table.headers) if word.fullmatch(name)] for word in (_START, _STOP, _WEIGHT)
    )
    if len(starts) == len(stops) == 1:
        # A column of any other name is the weight, unless it is the first and only counts the rows.
        others = [k for k in range(values.shape[1]) if k not in starts + stops]
        others = [k for k in others if k or (np.diff(values[:, 0]) != 1).any()]
        values = values[:, starts + stops + (weights or others)]
    if not _is_list(values):
        raise InputError(
            f"it has {len(values):,} rows of {values.shape[1]} numbers; give a square matrix, or a row 'i j value' for "
            "each entry, where i and j are whole numbers from 0 or 1"
        )
    ends = values[:, :2] - (values[:, :2].min() > 0)
    if size is not None and ends.max() >= size:
        raise InputError(f"its heading announces {size} variables, but it names number {values[:, :2].max():.0f}")
    check_size(int(ends.max()) + 1, remedy="number the variables from 0 or 1, without gaps")
    return ends.astype(np.intp), values[:, 2] if values.shape[1] == 3 else np.ones(len(values))
