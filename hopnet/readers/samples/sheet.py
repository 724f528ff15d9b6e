"""A table of samples, as named columns of numbers or of words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hopnet.errors import InputError
from hopnet.feedforward.columns import Columns, as_word, some
from hopnet.feedforward.estimator import Estimator
from hopnet.inputs import Flags, Floats, Indices, suggestion
from hopnet.readers.tables.cells import Kind, Notation, kind_of
from hopnet.readers.tables.grid import Table, counts_up
from hopnet.readers.tables.reader import Reader
from hopnet.units import counted, plural

MAX_GUESSED_CLASSES = 30
MAX_NOTES = 5
GAPS = ("", "?", "\N{FULLWIDTH QUESTION MARK}", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null")
"""What stands for a missing value among words. `none` and `-` are common categories."""


def header_key(name: str) -> str:
    """A name without its letter case and its choice of space or underscore."""
    return " ".join(name.casefold().replace("_", " ").split())


def _one_spelling(words: np.ndarray, known: Sequence[str]) -> tuple[np.ndarray, dict[str, str]]:
    """Words that differ only in case, width or a full stop, in their `known` or commonest spelling; and the changes."""

    def folded(word: str) -> str:  # a lone letter keeps its case, as in character recognition
        plain = unicodedata.normalize("NFKC", word).removesuffix(".")
        return header_key(plain) if len(plain) > 1 else plain

    given = [word for word, _ in Counter(words.tolist()).most_common()]
    chosen = {folded(word): word for word in reversed([*known, *given])}
    changed = {word: usual for word in given if (usual := chosen[folded(word)]) != word and word not in known}
    return np.array([changed.get(word, word) for word in words.tolist()]) if changed else words, changed


def are_whole(values: Floats) -> bool:
    return bool((values == values.round()).all() and np.abs(values).max(initial=0) < 2**53)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's columns in order, of numbers or of words. One without a header is named `column K`, from 1.

    A gap is NaN, or one of `GAPS`. `lines` has each row's line in the file. `aside` has a phrase for each part of the
    file that is not used, and `remarks` has sentences on how the rest was taken.
    """

    source: str
    columns: dict[str, np.ndarray]
    lines: Indices
    headed: bool = False
    aside: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return (f"{self.source}: set aside {'; '.join(self.aside)}.",) * bool(self.aside) + self.remarks

    def noting(self, aside: Sequence[str] = (), remarks: Sequence[str] = ()) -> "Sheet":
        return replace(self, aside=(*self.aside, *aside), remarks=(*self.remarks, *remarks))

    def find(self, word: str) -> str | None:
        """The column with this name, whatever its letter case."""
        if word in self.columns:
            return word
        return next((name for name in self.columns if header_key(name) == header_key(word)), None)

    def named(self, words: str | None) -> list[str]:
        """The columns in a comma list of names, numbers from 1, and ranges such as 17-19."""
        names, found = list(self.columns), []
        for word in [] if not words else [words] if self.find(words) else words.split(","):
            ends = re.fullmatch(r"\s*(\d{1,9})(?:-(\d{1,9}))?\s*", word)
            if name := self.find(word):
                found.append(name)
            elif ends and 1 <= int(ends[1]) <= int(ends[2] or ends[1]) <= len(names):
                found += names[int(ends[1]) - 1 : int(ends[2] or ends[1])]
            else:
                raise InputError(
                    f"{self.source} has no column {word!r}. {suggestion(word, names)}Give a header, or a number from 1 "
                    f"to {len(names)}"
                )
        return list(dict.fromkeys(found))

    def number(self, name: str) -> int:
        """A column's number, as options take it."""
        return list(self.columns).index(name) + 1

    def place(self, row: int, name: str) -> str:
        """Where a cell is, to begin a message."""
        column = f"column {self.number(name)}"
        return f"{self.source}: line {self.lines[row]}, {column}" + f" ({name})" * (name != column)

    def is_words(self, name: str) -> bool:
        return self.columns[name].dtype.kind == "U"

    @cached_property
    def _gaps(self) -> dict[str, Flags]:
        return {
            name: np.isin(own, GAPS) if self.is_words(name) else np.isnan(own) for name, own in self.columns.items()
        }

    def gaps(self, names: Sequence[str]) -> Flags:
        """Which rows have a gap in any of these columns."""
        found = np.zeros(len(self.lines), bool)
        for name in names:
            found |= self._gaps[name]
        return found

    def filled(self, name: str) -> np.ndarray:
        """A column less its gaps."""
        return self.columns[name][~self.gaps([name])]

    def rows(self, kept: Flags) -> "Sheet":
        if kept.all():
            return self
        return replace(self, columns={name: own[kept] for name, own in self.columns.items()}, lines=self.lines[kept])

    def complete(self, names: Sequence[str], skip: bool) -> "Sheet":
        """The rows with a value in each of these columns. Others are an error, unless they are to be skipped."""
        if not (gaps := self.gaps(names)).any():
            return self
        row, count = int(gaps.argmax()), int(gaps.sum())
        counts = Counter({name: int(self.gaps([name]).sum()) for name in names})
        worst, most = counts.most_common(1)[0]
        if not skip or gaps.all():
            first = next(name for name in names if self.gaps([name])[row])
            skipping = f", or add --skip-missing to leave out the rows with gaps ({count:,} of {len(gaps):,})"
            ignoring = f". {worst!r} has {counted(most, 'gap')}; --ignore {self.number(worst)} leaves that column out"
            raise InputError(
                f"{self.place(row, first)} has no value; fill it in{skipping * (not gaps.all())}"
                + ignoring * (most > max(len(gaps) / 10, 1))
            )
        phrase = f"{counted(count, 'row')} with gaps ({plural('line', count)} {some(self.lines[gaps].tolist())})"
        return self.rows(~gaps).noting([phrase])

    def spelled(self, known: Mapping[str, Sequence[str]]) -> "Sheet":
        """The sheet with these columns as words, each in one spelling: the `known` one, or else the commonest."""
        columns, remarks = dict(self.columns), []
        for name, usual in known.items():
            own = self.columns[name]
            words = own if self.is_words(name) else np.array([as_word(value) for value in own.tolist()])
            columns[name], changed = _one_spelling(words, usual)
            remarks += [f"In {name!r}, {word!r} is taken as {other!r}." for word, other in changed.items()]
        more = [f"hopnet merged {counted(len(remarks) - MAX_NOTES, 'more spelling')}."] * (len(remarks) > MAX_NOTES)
        return replace(self, columns=columns).noting(remarks=remarks[:MAX_NOTES] + more)

    def numbers(self, name: str) -> Floats:
        if self.is_words(name):
            words = self.columns[name].tolist()
            row = next((k for k, word in enumerate(words) if kind_of(word) is not Kind.NUMBER), 0)
            raise InputError(
                f"{self.place(row, name)} holds {words[row][:40]!r}, where a number is needed; write it as one, or "
                "choose other columns"
            )
        return self.columns[name]

    def inputs(self, columns: Columns) -> Floats:
        """The rows that the model takes, from a sheet that is `complete` and `spelled`."""
        for name, words in columns.categories.items():
            if not (known := np.isin(self.columns[name], words)).all():
                row = int(known.argmin())
                raise InputError(f"{self.place(row, name)} {columns.unknown(name, str(self.columns[name][row]))}")
        own = [self.columns[name] if name in columns.categories else self.numbers(name) for name in columns.inputs]
        return columns.coded(own)

    def targets(self, names: Sequence[str], model: Estimator) -> tuple[np.ndarray, "Sheet"]:
        """One column as a vector, or several as a table; and the sheet with its classes in one spelling.

        Classes that are whole numbers become integers.
        """
        classes, known = model.task == "classifier", getattr(model, "classes_", np.empty(0))
        if classes and len(names) == 1 and (self.is_words(names[0]) or known.dtype.kind == "U"):
            sheet = self.spelled({names[0]: list(map(str, known.tolist()))})
            return sheet.columns[names[0]], sheet
        values = np.column_stack([self.numbers(name) for name in names])
        values = values[:, 0] if len(names) == 1 else values
        return values.astype(np.int64) if classes and are_whole(values) else values, self

    def task(self, targets: Sequence[str]) -> str:
        """Words are classes, as are a few whole numbers that repeat, or two values alone. The rest are quantities."""
        if any(map(self.is_words, targets)):
            return "classifier"
        values = np.concatenate([self.filled(name) for name in targets])
        kinds = len(np.unique(values))
        few = len(targets) == 1 and 2 < kinds <= min(MAX_GUESSED_CLASSES, len(values) / 3)
        return "classifier" if are_whole(values) and (kinds == 2 or few) else "regressor"


def read_samples(reader: Reader, source: str, known: Columns | None = None) -> Sheet:
    """The columns of a file, or of one sample typed as a comma list. A model's `known` names may be numbers."""
    if not reader.locate(source[:80])[0].exists() and (typed := _typed(source, known)):
        return typed
    table = reader.table(source, missing=True, words=True, quiet=True)
    values = table.values.reshape(len(table.values), -1) if table.values.ndim > 2 else table.values  # pictures
    if not values.size and not table.labels:
        raise InputError(f"{source} is empty; give a row for each sample")
    found: list[tuple[str, np.ndarray]] = list(zip(table.headers or ("",) * values.shape[1], values.T, strict=True))
    for place, (header, words) in zip(table.label_places, table.labels, strict=True):
        found.insert(place, (header, np.array(words)))
    headers = _headers(table, [header for header, _ in found])
    names = [header or f"column {k + 1}" for k, header in enumerate(headers)]
    counts = Counter(names)
    names = [name if counts[name] == 1 else f"{name} ({k + 1})" for k, name in enumerate(names)]
    columns = {name: column for name, (_, column) in zip(names, found, strict=True)}
    lines = np.array(table.lines) if len(table.lines) else np.arange(len(values)) + 1
    sheet = Sheet(source, columns, lines, any(headers), table.aside)
    for name, header in zip(names[::-1], headers[::-1], strict=True):
        if header or 2 * (filled := ~sheet.gaps([name])).sum() >= len(lines):
            break
        if filled.any():
            raise InputError(
                f"{sheet.place(int(filled.argmax()), name)} has a value, where most rows have none; give every row the "
                "same columns, or give that column a header"
            )
    if not sheet.headed:
        return _without_numbered_header(sheet, values, known)
    return sheet if values.size or not known else _with_first_samples(sheet, table, known)


def _with_first_samples(sheet: Sheet, table: Table, known: Columns) -> Sheet:
    """In a table of words alone, rows that passed for headers are samples if the model knows their words."""
    words = {header_key(word) for each in known.categories.values() for word in each} - {*map(header_key, known.names)}
    width, above = len(sheet.columns), list(table.preamble)
    rows: list[tuple[str, ...]] = []
    while above and len(above[-1]) == width and words & {*map(header_key, above[-1])}:
        rows.insert(0, above.pop())
    if not rows:
        return sheet
    headed = bool(above) and len(set(above[-1])) == width
    names = above.pop() if headed else [f"column {k + 1}" for k in range(width)]
    below = enumerate(sheet.columns.values())
    columns = {names[k]: np.concatenate([[row[k] for row in rows], own]) for k, own in below}
    lines = np.append(np.arange(-len(rows), 0) + sheet.lines[0], sheet.lines)
    return Sheet(sheet.source, columns, lines, headed, ("the titles above the samples",) * bool(above))


def _typed(source: str, known: Columns | None) -> Sheet | None:
    """One sample, if `source` is a list of numbers and of the words that a model knows."""
    cells = [cell.strip() for cell in source.split(",")]
    numbers = [Notation().number(cell) if re.fullmatch(r"[-+\d.eE]+", cell) else None for cell in cells]
    if None in numbers:
        words = known.categories.values() if known else ()
        shaped = known and len(cells) == len(known.inputs) and not re.search(r"\.[a-zA-Z]\w*$|[/\\]", source)
        if not words or not (shaped or any(cell in each for each in words for cell in cells)):
            return None
    own = (cell if number is None else number for cell, number in zip(cells, numbers, strict=True))
    return Sheet("the sample", {f"column {k + 1}": np.array([cell]) for k, cell in enumerate(own)}, np.ones(1, np.intp))


def _without_numbered_header(sheet: Sheet, values: Floats, known: Columns | None) -> Sheet:
    """pandas heads unnamed columns 0, 1, 2, which could also be a sample."""
    if len(values) < 2 or not values.size:
        return sheet
    below, line = sheet.rows(np.arange(len(values)) > 0), sheet.lines[0]
    below = below.noting([f"line {line}, which numbers the columns"])
    if known and tuple(map(as_word, values[0])) in (known.inputs, known.names):
        return below
    if min(values.shape) <= 2 or not counts_up(values[0]):
        return sheet
    if values.shape[1] > 3 or (values[0, 0] == 0 and any(map(_is_foreign, values.T))):
        return below
    return sheet.noting(remarks=[f"Line {line} counts upwards. It is taken as a sample; remove it if it is a header."])


def _is_foreign(column: Floats) -> bool:
    """Whether a column's first entry is unlike the rest: a whole number above fractions, or a class of its own."""
    rest = column[1:]
    return bool((rest % 1).all() or (column[0] not in rest and 2 * len(np.unique(rest)) <= len(rest)))


def _headers(table: Table, found: list[str]) -> tuple[str, ...]:
    """The first row above the samples that names the columns, so not a row of units. A corner may be blank."""
    for row in table.preamble:
        cells = list(row)
        while cells and not cells[-1]:
            cells.pop()
        cells = cells[max(len(cells) - len(found), 0) :] if not any(cells[: -len(found)]) else []
        if len(cells) == len(found) > 1 and all(cells[1:]):
            return tuple(cells)
    return tuple(found)
