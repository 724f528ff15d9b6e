"""Finding the block of numbers in a grid of cells, among titles, labels and notes."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Protocol, TypeAlias

import numpy as np

from hopnet.errors import InputError
from hopnet.files.cells import Cell, Notation, is_label
from hopnet.inputs import Floats

Row: TypeAlias = tuple[int, list[Cell]]
"""A row's number in its file, and its cells."""
SAMPLE_ROWS = 15
MAX_TITLE_ROWS = 200


class Grid(Protocol):
    """The rows of a file that are not empty."""

    def __len__(self) -> int: ...

    def row(self, index: int) -> Row: ...

    def block(self, first: int, last: int, notation: Notation) -> Floats | None:
        """These rows at once, if they hold nothing but plain numbers and there is a quick way."""


class Cells:
    """A grid whose cells are known, as a spreadsheet's are."""

    def __init__(self, rows: list[Row]) -> None:
        self._rows = [(number, cells) for number, cells in rows if any(map(_text, cells))]

    def __len__(self) -> int:
        return len(self._rows)

    def row(self, index: int) -> Row:
        return self._rows[index]

    def block(self, first: int, last: int, notation: Notation) -> Floats | None:
        return None


@dataclass(frozen=True, eq=False)
class Table:
    """The numbers of a file, and the words around them.

    `headers` has an entry for each column of `values`, empty if the file gives none. `labels` holds the columns of
    words, by header. `preamble` is all that stood above, and `heads` its rows that have a word over every column but
    perhaps the first.
    """

    values: Floats
    headers: tuple[str, ...] = ()
    labels: tuple[tuple[str, tuple[str, ...]], ...] = ()
    preamble: tuple[tuple[str, ...], ...] = ()
    heads: tuple[tuple[str, ...], ...] = ()
    label_places: tuple[int, ...] = ()
    """For each column of words, how many columns of either kind stand before it."""

    def square(self) -> Floats:
        """The values as a matrix. Columns that bear the rows' labels in another order are put in the rows'."""
        rows = self.labels[0][1] if self.labels else ()
        if len(set(rows)) == len(rows) > 0 and sorted(rows) == sorted(self.headers):
            return self.values[:, [self.headers.index(label) for label in rows]]
        return self.values

    def without_counters(self) -> list["Table"]:
        """The readings in which a first row or column that only counts, 0, 1, 2 or 1, 2, 3, is taken as labels."""
        rows = [self, replace(self, values=self.values[1:])] if counts_up(self.values[0]) else [self]
        columns = [
            replace(
                table,
                values=table.values[:, 1:],
                headers=table.headers[1:],
                heads=tuple(row[1:] for row in table.heads),
            )
            for table in rows
            if table.values.size and counts_up(table.values[:, 0])
        ]
        return [table for table in rows[1:] + columns if table.values.size]


class CellError(InputError):
    """A grid that is no table. The `rows` and `columns` that it seemed to have tell which reading came closest."""

    def __init__(self, message: str, rows: int = 0, columns: int = 0) -> None:
        super().__init__(message)
        self.rows, self.size = rows, rows * columns


def find_table(grid: Grid, notation: Notation, row_word: str = "row") -> Table:
    """The table in a grid. Nothing that looks like data is left out: it is read, or it is an error."""
    # The columns that hold numbers are those of most rows. Titles gather at the top, so rows are sampled evenly.
    rows = [grid.row(k)[1] for k in range(len(grid))[:: -max(len(grid) // SAMPLE_ROWS, 1)]]
    sample = [_numeric(cells, notation) for cells in rows]
    layouts = Counter(filter(None, sample))
    if not layouts:
        raise CellError("it holds no numbers; give a table with a number in every cell")
    columns = max(layouts, key=lambda layout: (layouts[layout] * len(layout), len(layout)))
    edge = min(_filled(cells)[-1] for cells, layout in zip(rows, sample, strict=True) if layout == columns)

    first, last = 0, len(grid)
    for k in range(min(last, MAX_TITLE_ROWS)):
        cells = grid.row(k)[1]
        if _is_remark(cells, columns, edge, notation):
            first = k + 1
        # A word and numbers, such as "Scale,5,5", is a setting if a header follows, and otherwise data with a slip.
        elif columns[0] > 0 or notation.number(cells[0]) is not None or not is_label(cells[0]):
            break
    while last > first and _is_remark(grid.row(last - 1)[1], columns, edge, notation):
        last -= 1
    if last - first > 1 and _is_counting_header(grid.row(first)[1], grid.row(first + 1)[1], columns, notation):
        first += 1
    preamble = tuple(tuple(map(_text, grid.row(k)[1])) for k in range(first))
    header = next((row for row in reversed(preamble) if all(_cell(row, k) for k in columns)), ())
    headers = tuple(_cell(header, k) for k in columns)
    heads = tuple(tuple(_cell(row, k) for k in columns) for row in preamble if all(_cell(row, k) for k in columns[1:]))
    block = grid.block(first, last, notation) if last > first and columns[-1] == len(columns) - 1 else None
    if block is not None and block.shape[1] == len(columns) and np.isfinite(block).all():
        return Table(block, headers, preamble=preamble, heads=heads)

    body = [grid.row(k) for k in range(first, last)]
    others = sorted(set(range(max((len(cells) for _, cells in body), default=0))) - set(columns))
    values = np.empty((len(body), len(columns)))
    for k, (number, cells) in enumerate(body):
        try:
            values[k] = _values(cells, columns, others, notation)
        except CellError as error:
            raise CellError(f"{row_word} {number}, {error}", *values.shape) from None

    words = [k for k in others if any(_cell(cells, k) for _, cells in body)]
    if len(body) == 1 and not preamble and words and words[-1] > columns[0]:
        raise CellError(f"{row_word} {body[0][0]}, {_not_a_number(body[0][1], words[-1])}", *values.shape)
    labels = tuple((_cell(header, k), tuple(_cell(cells, k) for _, cells in body)) for k in words)
    places = tuple(sorted([*columns, *words]).index(k) for k in words)
    return Table(values, headers, labels, preamble, heads, places)


def _text(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def _cell(cells: list[Cell] | tuple[str, ...], column: int) -> str:
    return _text(cells[column]) if column < len(cells) else ""


def _numeric(cells: list[Cell], notation: Notation) -> tuple[int, ...]:
    if notation.plain_row(cells) is not None:
        return tuple(range(len(cells)))
    return tuple(k for k, cell in enumerate(cells) if notation.number(cell) is not None)


def _filled(cells: list[Cell]) -> list[int]:
    return [k for k, cell in enumerate(cells) if _text(cell)]


def _is_remark(cells: list[Cell], columns: tuple[int, ...], edge: int, notation: Notation) -> bool:
    """Whether a row is a title, a header or a note, and not data with a slip in it. Data ends in column `edge`."""
    numeric = set(_numeric(cells, notation))
    filled = _filled(cells)
    words = [k for k in filled if k not in numeric and is_label(cells[k])]
    if not words:
        dashes = all(_text(cells[k]) == "-" for k in filled)  # the units of plain numbers, say
        return not numeric and len(columns) > 1 and (dashes or len(filled) == 1)
    missing = set(columns) - numeric
    return len(missing) >= min(2, len(columns)) or (bool(missing) and filled[-1] > edge and filled[0] in words)


def _is_counting_header(cells: list[Cell], below: list[Cell], columns: tuple[int, ...], notation: Notation) -> bool:
    """Whether a row numbers the columns beside an empty corner, or a corner that stands over row numbers."""
    numeric = _numeric(cells, notation)
    if not numeric or not counts_up(np.array([notation.number(cells[k]) for k in numeric])):
        return False
    # A frame as pandas prints it has no corner at all.
    if numeric == columns[1:] or (numeric == columns[:-1] and len(cells) == len(below) - 1 > 1):
        return notation.number(below[columns[0]] if columns[0] < len(below) else "") in (0, 1)
    return (
        numeric == columns
        and not _cell(cells, columns[0] - 1)
        and columns[0] > 0
        and bool(_cell(below, columns[0] - 1))
    )


def counts_up(values: Floats) -> bool:
    """Whether values run 0, 1, 2 or 1, 2, 3, as row and column numbers do."""
    return values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))


def _values(cells: list[Cell], columns: tuple[int, ...], others: list[int], notation: Notation) -> Floats:
    for k in others:
        if _cell(cells, k) and (notation.number(cells[k]) is not None or not is_label(cells[k])):
            raise CellError(
                f"column {k + 1} holds {_cell(cells, k)!r}, where other rows have no number; give every row "
                f"the same columns"
            )
    picked = [cells[k] if k < len(cells) else "" for k in columns] if others or len(cells) < len(columns) else cells
    values = notation.plain_row(picked)
    if values is None:
        values = np.array([notation.number(cell) for cell in picked], dtype=np.float64)
    if not np.isfinite(values).all():
        raise CellError(_not_a_number(cells, columns[int(np.argmin(np.isfinite(values)))]))
    return values


def _not_a_number(cells: list[Cell], column: int) -> str:
    if text := _cell(cells, column):
        return f"column {column + 1} holds {text[:40]!r}; replace it with a finite number"
    return f"column {column + 1} is empty; give every row the same number of values, and write 0 for none"
