"""A grid of cells as a table. Each of its rows and columns is data, a label, or named as set aside."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats
from hopnet.readers.tables.cells import (
    COMMA,
    ELLIPSES,
    POINT,
    Cell,
    Kind,
    Notation,
    is_row_number,
    kind_of,
    kinds_of,
    text_of,
)
from hopnet.readers.tables.dialects import SAY_DECIMAL, Block, Grid
from hopnet.readers.tables.layout import Layout
from hopnet.readers.tables.printed import CUT_SHORT
from hopnet.units import plural

TOTAL = re.compile(r"((grand )?totals?|sum|summe|[合总總][计計]):?", re.IGNORECASE)
LEAST_SHARE_OF_WORDS = 0.15
"""Where words are allowed, a column with fewer of them than this is one of numbers, with slips."""


@dataclass(frozen=True)
class Allowed:
    """What a table may hold besides finite numbers."""

    infinite: bool = False
    missing: bool = False
    words: bool = False

    def refuses(self, values: Floats) -> np.ndarray:
        return (np.isinf(values) & (not self.infinite)) | (np.isnan(values) & (not self.missing))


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
    names: tuple[str, ...] = ()
    """The name of each row, if the file gives any."""
    lines: Sequence[int] = field(default=(), repr=False)
    """Where each row stands in its file, from 1."""
    aside: tuple[str, ...] = ()
    """A phrase for each part of the file that is neither data nor a label."""

    def square(self) -> Floats:
        """The values as a matrix. Columns that bear the rows' names in another order are put in the rows'."""
        if len(set(self.names)) == len(self.names) > 0 and sorted(self.names) == sorted(self.headers):
            places = {header: k for k, header in enumerate(self.headers)}
            return self.values[:, [places[name] for name in self.names]]
        return self.values

    def without_counters(self) -> list["Table"]:
        """The readings in which a first row or column that only counts, 0, 1, 2 or 1, 2, 3, is taken as labels."""
        if self.values.ndim != 2 or not self.values.size:
            return []
        top = self.values[0]
        headless = not any(self.headers) and counts_up(top) and (len(top) > 1 or top[0] == 0)
        rows = [self]
        if headless and len(self.values) > 1:
            rows.append(self._only(slice(1, None), "the first row, which counts upwards"))
        return rows[1:] + [table._without_first_column() for table in rows if table._numbers_its_rows()]

    def _only(self, rows: slice, aside: str) -> "Table":
        return replace(
            self,
            values=self.values[rows],
            labels=tuple((header, words[rows]) for header, words in self.labels),
            names=self.names[rows],
            lines=self.lines[rows],
            aside=(*self.aside, aside),
        )

    def without_totals(self, row_word: str) -> "Table":
        """The table less a last row that is named as its total, and is so."""
        if len(self.names) > 2 and TOTAL.fullmatch(self.names[-1]) and self.values.size:
            finite = np.where(np.isfinite(self.values), self.values, 0)
            if np.allclose(finite[:-1].sum(axis=0), finite[-1], rtol=1e-3):
                return self._only(slice(-1), f"{row_word} {self.lines[-1]}, which holds totals")
        return self

    def _numbers_its_rows(self) -> bool:
        column = self.values[:, 0]
        from_anywhere = len(column) > 2 and column[0] % 1 == 0 and bool((np.diff(column) == 1).all())
        return min(self.values.shape) > 1 and (counts_up(column) or from_anywhere)

    def _without_first_column(self) -> "Table":
        headed = any(self.headers) and is_row_number(self.headers[0])
        return replace(
            self,
            values=self.values[:, 1:],
            headers=self.headers[1:],
            heads=tuple(row[1:] for row in self.heads),
            aside=self.aside + ("the first column of numbers, which counts upwards",) * (not headed),
        )


def counts_up(values: Floats) -> bool:
    """Whether values run 0, 1, 2 or 1, 2, 3, as row and column numbers do."""
    return values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)))


def find_table(grid: Grid, decimal: str | None, allowed: Allowed) -> Table:
    """The table in a grid. Nothing that could be data is left out: it is read, or it is an error."""
    layout = Layout(grid, allowed.words)
    lines = grid.numbers[layout.first : layout.last]
    notations = {"point": [POINT], "comma": [COMMA], None: [POINT, COMMA]}[decimal]
    values, columns = _block(grid, layout, notations, allowed) or (None, {})
    kinds = {k: _column_kind(cells, k, layout, allowed) for k, cells in columns.items()}
    numeric = list(layout.columns[layout.indexed :])
    if values is None or Kind.NUMBER in kinds.values():
        columns = dict(enumerate(zip_longest(*map(grid.row, range(layout.first, layout.last)), fillvalue="")))
        kinds = {k: _column_kind(cells, k, layout, allowed) for k, cells in columns.items()}
        values, numeric = None, [k for k, kind in kinds.items() if kind is Kind.NUMBER]
    words = {k: _texts(columns[k]) for k, kind in kinds.items() if kind is Kind.WORD}
    _check_words(grid, layout, words, allowed)
    if values is None:
        values = _values(grid, lines, {k: columns[k] for k in numeric}, notations, allowed)

    preamble = tuple(tuple(map(text_of, grid.row(k))) for k in range(layout.first))
    heads = [k for k, row in enumerate(preamble) if layout.is_head(list(row))]
    header = () if layout.header is None else preamble[layout.header]
    # Between spaces, the words before a row's numbers are one name.
    named = [k for k in words if grid.spaced and numeric and k < numeric[0]]
    named = named or [k for k, cells in words.items() if 2 * sum(map(bool, cells)) > len(cells)][:1]
    unused = [] if allowed.words else [k for k in words if k not in named]
    return Table(
        values,
        headers=_pick(header, numeric),
        labels=tuple(zip(_pick(header, list(words)), words.values(), strict=True)),
        preamble=preamble,
        heads=tuple(_pick(preamble[k], numeric) for k in heads),
        label_places=tuple(sorted([*numeric, *words]).index(k) for k in words),
        names=words[named[0]]
        if len(named) == 1
        else tuple(map(" ".join, zip(*(words[k] for k in named), strict=True))),
        lines=lines,
        aside=(
            *_rows_aside(grid, layout, heads, doubtful=len(numeric) < 2 - allowed.words or layout.width == 1),
            *(f"column {k + 1} ({quoted(next(filter(None, (*_pick(header, [k]), *words[k]))))})" for k in unused),
            *(f"column {k + 1} ({quoted(x)}), which is empty" for k, x in _empty(header, [*numeric, *words])),
        ),
    ).without_totals(grid.row_word)


def _pick(row: tuple[str, ...], columns: list[int]) -> tuple[str, ...]:
    return tuple(row[k] if k < len(row) else "" for k in columns)


def _empty(header: tuple[str, ...], used: list[int]) -> list[tuple[int, str]]:
    return [(k, header[k]) for k in sorted(set(range(len(header))) - set(used)) if header[k]]


def quoted(text: str) -> str:
    return repr(text if len(text) <= 30 else f"{text[:27]}...")


def _rows_aside(grid: Grid, layout: Layout, heads: list[int], doubtful: bool) -> list[str]:
    """All rows around the data, but a header and its units. A header that could be a row of data is named too."""
    labels = [k for k in heads[-2 if layout.width > 1 else -1 :] if k >= heads[-1] - 1]
    named = [k for k in labels if doubtful or {Kind.NUMBER, Kind.WORD} <= set(kinds_of(grid.row(k)))]
    others = [k for k in range(layout.first) if k not in labels]
    phrases = []
    for rows, role in ((others, ""), (named, " as a header"), (range(layout.last, len(grid)), "")):
        if rows:
            text = " ".join(filter(None, map(text_of, grid.row(rows[0]))))
            phrases.append(f"{places(grid.row_word, [grid.numbers[k] for k in rows])} ({quoted(text)}){role}")
    return phrases + ([f"the comments on {places(grid.row_word, grid.comments)}"] if grid.comments else [])


def places(word: str, numbers: Sequence[int]) -> str:
    """'line 3', or 'lines 1-4, 9'."""
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:5])
    return f"{plural(word, len(numbers))} {listed}{' and more' * (len(runs) > 5)}"


def _texts(cells: Sequence[Cell]) -> tuple[str, ...]:
    """A column of words, with plain single spaces in them."""
    plain = {cell: " ".join(text_of(cell).replace("\0", " ").split()) for cell in set(cells)}
    return tuple(map(plain.__getitem__, cells))


def _block(grid: Grid, layout: Layout, notations: list[Notation], allowed: Allowed) -> Block | None:
    """A table whose numbers are all plain, at once."""
    for notation in notations:
        if notation is COMMA and len(notations) > 1 and not grid.comma_first:
            top = (cell for k in range(layout.first, layout.last)[:20] for cell in grid.row(k)[:50])
            if not any(POINT.number(cell) is None and kind_of(cell) is Kind.NUMBER for cell in top):
                break  # the commas may group thousands
        block = grid.block(slice(layout.first, layout.last), layout.columns[layout.indexed :], notation)
        if block is not None and not allowed.refuses(block[0]).any():
            return block
    return None


def _column_kind(cells: Sequence[Cell], column: int, layout: Layout, allowed: Allowed) -> Kind:
    """Whether a column holds numbers, holds words, or is empty."""
    if layout.indexed and column == layout.columns[0]:
        return Kind.WORD
    if column in layout.columns and (not allowed.words or POINT.plain(cells) is not None):
        return Kind.NUMBER
    counts: Counter[Kind] = Counter()
    for cell, count in Counter(cells).items():
        counts[kind_of(cell)] += count
    numbers, words = counts[Kind.NUMBER], counts[Kind.WORD] + counts[Kind.SLIP]
    if counts[Kind.EMPTY] == len(cells):
        return Kind.EMPTY
    if allowed.words:
        mixed = words > 1 and words >= LEAST_SHARE_OF_WORDS * (words + numbers)
        return Kind.WORD if mixed or words > numbers else Kind.NUMBER
    # Names such as 1a and 1b, or I and O, look like slips; but they stand first, and differ.
    names = column < layout.columns[0] and len(set(cells)) == len(cells) > 1 and "." not in "".join(map(str, cells))
    return Kind.WORD if (counts[Kind.WORD] or names) and words > numbers else Kind.NUMBER


def _check_words(grid: Grid, layout: Layout, words: dict[int, tuple[str, ...]], allowed: Allowed) -> None:
    """Refuse a number among words, and a word among the numbers of a row that stands alone."""
    for column, cells in words.items():
        if allowed.words or (layout.indexed and column == layout.columns[0]):
            continue
        place = f"{grid.row_word} {{}}, column {column + 1} holds {{}}"
        if len(grid) == 1 and column > layout.columns[0]:
            raise InputError(place.format(grid.numbers[0], quoted(cells[0])) + "; replace it with a finite number")
        if numbers := {cell for cell in set(cells) if not cell[:1].isalpha() and kind_of(cell) is Kind.NUMBER}:
            row = next(k for k, cell in enumerate(cells) if cell in numbers)
            found = place.format(grid.numbers[layout.first + row], quoted(cells[row]))
            raise InputError(f"{found}, where other rows have a word; give all rows the same columns")


def _values(
    grid: Grid, lines: Sequence[int], columns: dict[int, Sequence[Cell]], notations: list[Notation], allowed: Allowed
) -> Floats:
    """The columns' numbers, by the one decimal mark that reads them all."""
    if len(notations) > 1 and not any("," in "".join(map(str, cells)) for cells in columns.values()):
        notations = [POINT]
    elif grid.comma_first:
        notations = notations[::-1]
    readings = []
    for notation in notations:
        values, faults = np.empty((len(lines), len(columns))), np.empty((len(lines), len(columns)), dtype=bool)
        for k, cells in enumerate(columns.values()):
            values[:, k], faults[:, k] = _numbers(cells, notation)
        readings.append((values, faults | allowed.refuses(values)))
    values, faults = min(readings, key=lambda reading: np.count_nonzero(reading[1]))
    if faults.any():
        raise InputError(_fault(grid, lines, columns, faults))
    other, other_faults = readings[-1]
    if not grid.comma_first and not other_faults.any() and (differ := (values != other) & ~np.isnan(values)).any():
        row, k = np.argwhere(differ)[0]
        raise InputError(
            f"{grid.row_word} {lines[row]}, column {list(columns)[k] + 1} can be read in two ways, as "
            f"{values[row, k]:g} or {other[row, k]:g}. {SAY_DECIMAL}"
        )
    return values


def _numbers(cells: Sequence[Cell], notation: Notation) -> tuple[Floats, np.ndarray | bool]:
    """A column's values, with NaN for those that are missing; and which cells are neither that nor a number."""
    if (values := notation.plain(cells)) is not None:
        return values, False
    found = {cell: notation.number(cell) for cell in set(cells)}
    wrong = {cell for cell, value in found.items() if value is None and kind_of(cell) not in (Kind.EMPTY, Kind.GAP)}
    return np.array([found[cell] for cell in cells], np.float64), np.array([cell in wrong for cell in cells])


def _fault(grid: Grid, lines: Sequence[int], columns: dict[int, Sequence[Cell]], faults: np.ndarray) -> str:
    """The first cell that is at fault, and what to do about it."""
    # In a column that most rows lack, the fault lies with those that have it.
    for k, cells in enumerate(columns.values()):
        filled = np.array([bool(text_of(cell)) for cell in cells]) if faults[:, k].any() else None
        if filled is not None and 2 * filled.sum() < len(cells):
            faults[:, k] = filled
    row, k = np.argwhere(faults)[0]
    column, cells = list(columns.items())[k]
    place, text = f"{grid.row_word} {lines[row]}, column {column + 1}", text_of(cells[row])
    first = next(filter(text_of, grid.row(grid.numbers.index(lines[row]))))
    outer = row in (0, len(lines) - 1) and kind_of(first) is Kind.WORD
    edge = f". If the {grid.row_word} is a title or a note, remove it" * outer
    edge += ". A name that holds a number needs quotation marks" * (grid.spaced and kind_of(text) is Kind.NUMBER)
    if not text:
        return f"{place} is empty; give every row the same number of values, and write 0 for none{edge}"
    if text in ELLIPSES:
        return f"{place} holds {text!r}: {CUT_SHORT}"
    if 2 * sum(map(bool, map(text_of, cells))) < len(cells):
        return f"{place} holds {quoted(text)}, where other rows have nothing; give every row the same columns{edge}"
    if kind_of(text) is Kind.NUMBER and (mark := "," if "." in text else "." if "," in text else ""):
        rivals = (k for each in columns.values() for k, cell in enumerate(each) if mark in str(cell))
        rival = next((f"{grid.row_word} {lines[k]} has the other" for k in rivals), "--decimal names the other")
        return f"{place} holds {quoted(text)}, with one decimal mark, and {rival}; write all numbers alike"
    return f"{place} holds {quoted(text)}; replace it with a finite number{edge}"
