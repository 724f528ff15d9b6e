"""A problem's file, from which a few lines of its own may be taken before the rest is read as a table."""

import re
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hopnet.errors import InputError
from hopnet.files.notes import tell
from hopnet.files.text import check_file
from hopnet.readers.tables.cells import is_row_number
from hopnet.readers.tables.containers import ARRAYS, WORKBOOKS
from hopnet.readers.tables.grid import TOTAL, Table
from hopnet.readers.tables.reader import Fits, Reader
from hopnet.units import plural

MAX_PROBLEM_BYTES = 64 * 2**20


def place_of(table: Table, row: int) -> str:
    """Where a row of the table stands in its file."""
    return f"line {table.lines[row]}" if len(table.lines) else f"row {row + 1}"


def _is_text_matrix(path: Path) -> bool:
    """Biq Mac's `.mat` files are text that starts with the size, and have nothing to do with MATLAB's."""
    if path.suffix.lower() != ".mat":
        return False
    check_file(path)
    with path.open("rb") as file:
        return file.readline(20).strip().isdigit()


class Source:
    """`text` is None for an array or a workbook."""

    def __init__(self, reader: Reader, name: str | Path) -> None:
        path, _ = reader.locate(name)
        self.reader, self.name, self._given = reader, str(path), name
        typed = path.suffix.lower() in (*ARRAYS, *WORKBOOKS) and not _is_text_matrix(path)
        self.text = None if typed else reader.text(path, MAX_PROBLEM_BYTES).replace("\r\n", "\n").replace("\r", "\n")
        self._told: set[str] = set()

    def tell(self, note: str) -> None:
        """Give the user a note about this file, once."""
        if note not in self._told:
            self._told.add(note)
            tell(f"{self.name}: {note}.")

    def set_aside(self, *phrases: str) -> None:
        """Name parts of the file that go unused."""
        if phrases:
            self.tell(f"set aside {'; '.join(phrases)}")

    def set_aside_columns(self, table: Table, used: Container[int]) -> None:
        """Name the columns of numbers that go unused, but for those headed as the numbers of the rows."""
        headers = table.headers if any(table.headers) else [f"column {k + 1}" for k in range(table.values.shape[1])]
        unused = [repr(name) for k, name in enumerate(headers) if k not in used and not is_row_number(name)]
        if unused:
            self.set_aside(f"the {plural('column', len(unused))} {', '.join(unused)}")

    @staticmethod
    def line_of(found: re.Match[str], group: int = 0) -> int:
        return found.string.count("\n", 0, found.start(group)) + 1

    def take(self, pattern: str) -> re.Match[str] | None:
        """The first match, which is blanked so that the lines keep their numbers."""
        found = re.search(pattern, self.text or "", re.MULTILINE | re.IGNORECASE)
        if found:
            self.blank(found)
        return found

    def blank(self, found: re.Match[str]) -> None:
        self.text = found.string[: found.start()] + "\n" * found[0].count("\n") + found.string[found.end() :]

    def table(
        self,
        fits: Fits,
        data_headers: str = "",
        *,
        infinite: bool = False,
        pairs: Callable[[Table], object] | None = None,
    ) -> Table:
        """What is left, less a spreadsheet's last row of totals.

        A first column whose header matches `data_headers` is data, even if it happens to count upwards. `pairs` says
        whether the reading in which words are data, as the names of vertices are, is the right one.
        """
        table = None
        if pairs and (self.text is None or re.search(r"[^\W\deE]", self.text[-200:])):
            with suppress(InputError):  # the plain reading says what is wrong
                named = self._read(None, words=True)
                table = named if pairs(named) else None
        if table is None:
            table = self._read(fits, infinite=infinite)
            if data_headers and any(table.headers) and table.aside:
                whole = self._read(None, infinite=infinite)
                table = whole if whole.headers and re.fullmatch(data_headers, whole.headers[0], re.I) else table
        self.set_aside(*table.aside)
        if table.heads and not any(table.headers):  # pandas leaves the column of its index unnamed
            table = replace(table, headers=table.heads[-1])
        if len(table.values) > 1 and any(TOTAL.fullmatch(words[-1]) for _, words in table.labels):
            self.set_aside(f"{place_of(table, -1)}, which holds totals")
            labels = tuple((header, words[:-1]) for header, words in table.labels)
            return replace(
                table, values=table.values[:-1], labels=labels, names=table.names[:-1], lines=table.lines[:-1]
            )
        return table

    def _read(self, fits: Fits | None, **options: bool) -> Table:
        if self.text is None:
            return self.reader.table(self._given, fits, quiet=True, **options)
        return self.reader.parse(self.text, self.name, fits, quiet=True, **options)
