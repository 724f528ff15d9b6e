"""The ways in which a text file might be a table: its separator, and how it writes numbers."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from hopnet.files.cells import Cell, Notation
from hopnet.files.grid import Grid, Row
from hopnet.inputs import Floats

_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//)")
_PRINTED_ARRAY = re.compile(r"\s*(?:\w+\s*=\s*)?(?:[\w.]*array\()?(\[[^a-df-zA-DF-Z]*\])\)?;?\s*")
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\r\n])"(?:[^"]|""){0,1000}"(?![^,;\t|\r\n])')
_ENDS_IN_NUMBER = re.compile(r"\d[\s\"';,|]*$")


def readings(text: str, decimal: str | None) -> Iterator[Sequence[tuple[Grid, Notation]]]:
    """Groups of equally likely readings, the likeliest group first."""
    if '"' in text:  # a line break within a cell ends no row
        text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text)
    lines = [(k + 1, line) for k, line in enumerate(_unbracketed(text).splitlines()) if not _COMMENT.match(line)]
    sample = [line.strip() for _, line in lines[-40:] if _ENDS_IN_NUMBER.search(line[-40:]) or line[:1].isdigit()]
    point, comma = Notation(".", " '"), Notation(",", " '")
    if decimal:
        notations = [Notation(".", " ',") if decimal == "point" else Notation(",", " '.")]
    elif any("," in line for _, line in lines):
        notations = [Notation(".", " ',"), comma]
    else:
        notations = [point]
    for separator in ";\t|":
        if 2 * sum(separator in line for line in sample) >= len(sample) > 0:
            rows = Lines(lines, separator)
            if separator == ";" and not decimal:  # semicolons are there because the comma is the decimal mark
                yield [(rows, point), (rows, comma)]
            yield [(rows, notation) for notation in notations]
    # Unquoted, 1,234 between spaces or alone on a line is two numbers or one decimal, and hardly a thousand.
    by_comma, by_space = Lines(lines, ","), Lines(lines, " ")
    quoted = notations if any('"' in line for line in sample) else notations[:1]
    spaced = notations if decimal or len(notations) == 1 else [point, comma]
    yield [(by_comma, notation) for notation in quoted if "," in text] + [(by_space, notation) for notation in spaced]


def _unbracketed(text: str) -> str:
    """An array as NumPy, MATLAB or JSON prints it, as plain lines."""
    if "[" not in text[:200] or not (printed := _PRINTED_ARRAY.fullmatch(text)):
        return text
    inner = printed[1][1:-1]
    rows = re.findall(r"\[([^\[\]]*)\]", inner) if "[" in inner else re.split(r"[;\n]", inner)
    return "\n".join(" ".join(row.replace(",", " ").split()) for row in rows)


class Lines:
    """A grid whose lines are split only when they are looked at, since most readings are dropped after a few."""

    def __init__(self, lines: list[tuple[int, str]], separator: str) -> None:
        self._separator, self._blank = separator, f' \t\xa0"{separator}'
        self._lines = [entry for entry in lines if entry[1].strip(self._blank)]

    def __len__(self) -> int:
        return len(self._lines)

    def row(self, index: int) -> Row:
        (number, line), separator = self._lines[index], self._separator
        if '"' not in line:
            cells = line.split() if separator == " " else line.split(separator)
        else:
            spaced = " ".join(line.split()) if separator == " " else line
            cells = next(csv.reader([spaced], delimiter=separator, skipinitialspace=True))
        return number, cast(list[Cell], cells)

    def block(self, first: int, last: int, notation: Notation) -> Floats | None:
        lines = [line.rstrip(f" {self._separator}") for _, line in self._lines[first:last]]
        if notation.decimal == ",":
            if self._separator == "," or any("." in line for line in lines):
                return None
            lines = [line.replace(",", ".") for line in lines]
        try:
            return np.loadtxt(lines, delimiter=self._separator.strip(" ") or None, comments=None, ndmin=2)
        except ValueError:
            return None
