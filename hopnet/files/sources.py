"""A problem's file, from which a few lines of its own may be taken before the rest is read as a table."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hopnet.files.containers import ARRAYS, WORKBOOKS
from hopnet.files.grid import Table
from hopnet.files.tables import Reader
from hopnet.files.text import read_text
from hopnet.inputs import Floats

MAX_PROBLEM_BYTES = 64 * 2**20
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


class Source:
    """`text` is None for an array or a workbook."""

    def __init__(self, reader: Reader, name: str | Path) -> None:
        path, _ = reader.locate(name)
        self.reader, self.name, self._given = reader, str(path), name
        typed = path.suffix.lower() in (*ARRAYS, *WORKBOOKS)
        self.text = None if typed else re.sub(r"\r\n?", "\n", read_text(path, MAX_PROBLEM_BYTES))

    def take(self, pattern: str) -> re.Match[str] | None:
        """The first match, which is blanked so that the lines keep their numbers."""
        found = re.search(pattern, self.text or "", re.MULTILINE | re.IGNORECASE)
        if found:
            self.blank(found)
        return found

    def blank(self, found: re.Match[str]) -> None:
        self.text = found.string[: found.start()] + "\n" * found[0].count("\n") + found.string[found.end() :]

    def table(self, fits: Callable[[Floats], bool] = lambda _: True) -> Table:
        """What is left, less a spreadsheet's last row of totals."""
        table = (
            self.reader.table(self._given, fits) if self.text is None else self.reader.parse(self.text, self.name, fits)
        )
        if table.heads and not any(table.headers):  # pandas leaves the column of its index unnamed
            table = replace(table, headers=table.heads[-1])
        if len(table.values) > 1 and any(_TOTAL.fullmatch(words[-1]) for _, words in table.labels):
            labels = tuple((header, words[:-1]) for header, words in table.labels)
            return replace(table, values=table.values[:-1], labels=labels)
        return table
