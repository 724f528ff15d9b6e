"""The one reader of tables of numbers, whatever saved them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from hopnet.errors import InputError
from hopnet.files.notes import tell
from hopnet.files.text import MAX_TEXT_BYTES, check_file, read_text
from hopnet.inputs import Floats, choice, real_array
from hopnet.readers.tables.cells import Notation
from hopnet.readers.tables.containers import ARRAYS, MAX_WORKBOOK_BYTES, WORKBOOKS, read_array, read_sheet
from hopnet.readers.tables.dialects import SAY_DECIMAL, Grid, Lines, separators, split_lines
from hopnet.readers.tables.grid import Allowed, Table, find_table, places
from hopnet.readers.tables.printed import bracketed_rows, displayed_rows
from hopnet.units import counted, plural

Fits: TypeAlias = Callable[[Floats], bool]
MAX_PHRASES = 6


@dataclass(frozen=True)
class Reader:
    """Reads files relative to `folder`. `decimal`, `"point"` or `"comma"`, settles a file that could use either.

    `encoding` overrules the one that is found for a text file.
    """

    folder: Path = Path()
    decimal: str | None = None
    encoding: str | None = None

    def locate(self, source: str | Path) -> tuple[Path, str | None]:
        """The file that `source` names, and the sheet or variable after its colon."""
        parts = re.fullmatch(r"(.+\.(?:npz|mat|xls[xmb]?|ods)):(.+)", str(source), re.IGNORECASE)
        name, part = (parts[1], parts[2]) if parts else (source, None)
        return self.folder / Path(name).expanduser(), part

    def text(self, path: Path, limit: int = MAX_TEXT_BYTES) -> str:
        """The text of a file that has been located."""
        return read_text(path, limit, self.encoding)

    def table(self, source: str | Path, fits: Fits | None = None, *, quiet: bool = False, **allow: bool) -> Table:
        """The table in a file. What is set aside is told in a note, unless the caller is `quiet`.

        `fits` says whether values suit their use. It settles two doubts: whether `1,5` is one number or two, and
        whether a first row or column that counts upwards is labels. A table that does not fit is returned all the
        same, for the caller to say what is wrong with it.

        Cells are finite numbers, unless `allow` has `infinite`, `missing` (gaps, which become NaN) or `words` (columns
        of words are data, and may hold numbers too).
        """
        path, part = self.locate(source)
        allowed = Allowed(**allow)
        if path.suffix.lower() in ARRAYS:
            check_file(path)
            return Table(np.atleast_2d(_checked(read_array(path, part), str(path), allowed)))
        if path.suffix.lower() not in WORKBOOKS:
            return self.parse(self.text(path), str(path), fits, quiet=quiet, **allow)
        check_file(path, MAX_WORKBOOK_BYTES)
        grid = Grid(read_sheet(path, part))
        with _naming(str(path)):
            table = _settled([grid], self._decimal, allowed, fits)
        return table if quiet else _told(table, str(path))

    def parse(self, text: str, name: str, fits: Fits | None = None, *, quiet: bool = False, **allow: bool) -> Table:
        """`table`, for text that has been read already."""
        decimal, (lines, comments) = self._decimal, split_lines(text)
        with _naming(name):
            if (rows := bracketed_rows(lines)) is not None:
                marks, factor = ",", 1.0
            else:
                rows, factor = displayed_rows(lines)
                marks = separators(rows, decimal)
            table = _settled([Lines(rows, mark, comments) for mark in marks], decimal, Allowed(**allow), fits)
        table = replace(table, values=table.values * factor) if factor != 1 else table
        return table if quiet else _told(table, name)

    @property
    def _decimal(self) -> str | None:
        return None if self.decimal is None else choice(self.decimal, "decimal mark", ("point", "comma"))

    def matrix(self, source: str | Path) -> Floats:
        """A table that should be square."""
        table = self.table(source, lambda values: values.shape[0] == values.shape[1])
        if not table.preamble and self.locate(source)[0].suffix.lower() not in ARRAYS and _looks_numbered(table.values):
            raise InputError(
                f"{source}: its first row and column count upwards, so they may be labels. If they are, empty the "
                "corner cell; if they are values, put a title above them"
            )
        return table.square()

    def vector(self, source: str | Path, name: str, size: int) -> Floats:
        """One value a neuron, from a typed list such as `1,-1,1` or from a file."""
        typed = [Notation().number(word) for word in re.split(r"\s*[,;]\s*|\s+", str(source).strip("[](), \n"))]
        if None not in typed:
            return np.array(typed, dtype=np.float64)
        if "," in str(source) and not re.search(r"\.[a-zA-Z]{3}|[/\\][^\d]", str(source)):
            raise InputError(
                f"{name}: entry {typed.index(None) + 1} of {source!r} is not a number; write it as 1,-1,0.5"
            )
        table = self.table(source, lambda values: values.size == size)
        if table.values.size != size and table.lines:
            gaps = sorted(set(range(table.lines[0], table.lines[-1])) - set(table.lines))
            passed = [*table.aside, f"{places('row', gaps)}, with no value"] if gaps else table.aside
            count = " x ".join(map(str, table.values.shape))
            aside = f". In {source}, this is set aside: {'; '.join(passed)}" * bool(passed)
            raise InputError(
                f"{name} has {count} {plural('value', table.values.size)} but the network has "
                f"{counted(size, 'neuron')}; "
                f"give one for each neuron{aside}"
            )
        return table.values


def _looks_numbered(values: Floats) -> bool:
    """Whether counting edges frame entries that are unlike them: fractions, or none above 1."""
    if len(values) < 4 or values.shape != (len(values), len(values)):
        return False
    labels, inner = values[0, 1:], values[1:, 1:]
    framed = values[0, 0] == 0 and np.array_equal(labels, values[1:, 0]) and (np.diff(labels) == 1).all()
    return bool(framed and ((inner % 1).any() or np.abs(inner).max() <= 1))


def _checked(array: np.ndarray, name: str, allowed: Allowed) -> Floats:
    """A typed array, with only those values that are not finite which are allowed."""
    if array.dtype.kind != "f" or allowed == Allowed() or allowed.refuses(array).any():
        return real_array(array, name)
    return np.array(array, dtype=np.float64)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _told(table: Table, name: str) -> Table:
    if table.aside:
        more = len(table.aside) - MAX_PHRASES
        tell(f"{name}: set aside {'; '.join(table.aside[:MAX_PHRASES])}{f'; and {more:,} more' * (more > 0)}.")
    return table


def _settled(grids: list[Grid], decimal: str | None, allowed: Allowed, fits: Fits | None) -> Table:
    """The table in the first grid. A second grid, in which each comma is a decimal mark, counts only if it fits."""
    if fits is None:
        return find_table(grids[0], decimal, allowed)
    tables, errors, fitting = [], [], []
    for grid in grids:
        try:
            table = find_table(grid, decimal, allowed)
        except InputError as error:
            errors.append(str(error))
            continue
        if grid is grids[0] and fits(table.values):
            return table
        if grid is grids[0]:
            tables.append(table)
        elif errors and not fits(table.values):
            errors.append(
                f"it has {counted(len(table.values), 'row')}{''.join(f', besides {part}' for part in table.aside)}"
            )
        fitting += [each for each in (table, *table.without_counters()) if fits(each.values)][:1]
    if len(fitting) > 1:
        first, second = (table.values.flat[0] for table in fitting)
        raise InputError(f"it can be read in two ways: its first value is {first:g} or {second:g}. {SAY_DECIMAL}")
    if not fitting + tables:
        raise InputError(". Or, if its commas are decimal marks: ".join(errors))
    return (fitting + tables)[0]
