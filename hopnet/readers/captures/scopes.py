"""Reading what oscilloscopes and simulators save."""

import csv
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from hopnet.errors import InputError
from hopnet.feedforward.columns import some
from hopnet.files.notes import tell
from hopnet.files.text import check_file
from hopnet.inputs import Floats
from hopnet.readers.captures.raw import read_transients, step_settings
from hopnet.readers.tables.cells import Notation, is_row_number, text_of
from hopnet.readers.tables.containers import ARRAYS, MAX_WORKBOOK_BYTES, WORKBOOKS, read_sheet
from hopnet.readers.tables.grid import Table
from hopnet.readers.tables.reader import Reader
from hopnet.readers.tables.times import PREFIX, time_columns, unit_factor
from hopnet.studies.bench.captures import Capture
from hopnet.units import counted

_ONLY_A_UNIT = re.compile(rf"[(\[]?({PREFIX}?[sv]|seconds?|volts?|value|-)[)\]]?", re.IGNORECASE)
_VOLTS_AFTER_NAME = re.compile(rf"\s*[(\[].?V[)\]]$|(?<=^(?i:CH)\d){PREFIX}?[Vv]$")
_NUMBERED_CHANNEL = re.compile(r"(ch|channel) ?\d", re.IGNORECASE)
_NO_TIME = re.compile(r"(ch|channel) ?\w|v\(.*\)|[vu]\d+|volts?|samples?|sequence", re.IGNORECASE)
_NET = re.compile(r"v\(.*\)|[vu]\d+|load", re.IGNORECASE)
_CELL = r'(?:"[^"\n]*"|(?:(?!\1).)*)\1'
# The fourth cell of this line, or of the next, is a time or the heading of the times.
_SETTINGS_BESIDE = re.compile(
    rf'^[ "]*Record Length[ "]*([,;\t|])(?:.*\n{_CELL})?(?:{_CELL}){{2}}[ "]*(?:[-+\d]|Source)', re.MULTILINE
)
_USED_HEADING = re.compile(r"line \d+ \('(x-axis|Sequence).* as a header|column \d+ \('([-+\d]|t0|tInc|Start|Incr).*")
_TIME_ALONE = re.compile(r'"?[-+\d][\d.]*([eE][-+]?\d+)?[,;\t|"]+\s*')
_CLOCK_SETTING = re.compile(r"(t0|tinc)\s*=(.*)", re.IGNORECASE)
_STEP = re.compile(r"^Step Information:[ \t]*([^\r\n]*)", re.MULTILINE)
HEADING_CHARACTERS = 4000
SETTINGS_COLUMNS = 3


def read_capture(source: str | Path, decimal: str | None = None, encoding: str | None = None) -> Capture:
    """Read an oscilloscope's table, or a raw file or text export of LTspice or ngspice.

    Lines and columns that are no samples are named in a `FileNote` warning.

    Parameters
    ----------
    source : str or Path
        The file. `"run.raw:2"` chooses the second step of a stepped run, and `"book.xlsx:Sheet"` a sheet.
    decimal : {"point", "comma"}, optional
        The decimal mark, for a file that could use either.
    encoding : str, optional
        Of a text file, such as "gbk". By default it is detected.

    Returns
    -------
    Capture
        In seconds and volts.
    """
    reader = Reader(decimal=decimal, encoding=encoding)
    path, part = reader.locate(source)
    text = _sheet_with_settings(path, part) if path.suffix.lower() in WORKBOOKS else ""
    if path.suffix.lower() in (*ARRAYS, *WORKBOOKS) and not text:
        return _capture(reader.table(source, _has_times, quiet=True), path, path.name)
    name, step = path.name, None
    if (chosen := re.fullmatch(r"(.+):(\d{1,9})", name)) and not path.exists():
        path, step = path.with_name(chosen[1]), int(chosen[2])
    if path.suffix.lower() == ".raw":
        return _raw(path, name, step)
    text = text or _one_step(reader.text(path), path, step)
    if beside := _SETTINGS_BESIDE.search(text, 0, HEADING_CHARACTERS):
        table, paired = _beside_settings(reader, text, beside, path)
        return _capture(table, path, name, ["the settings beside the samples"], paired)
    text, aside = _without_bare_times(text) if "x-axis" in text[:HEADING_CHARACTERS] else (text, [])
    return _capture(reader.parse(text, str(path), _has_times, quiet=True), path, name, aside)


def _has_times(values: Floats) -> bool:
    return values.shape[1] > 1 and bool((np.diff(values, axis=0) >= 0).all(axis=0).any())


def _chosen_step(path: Path, step: int | None, count: int, settings: Sequence[str]) -> int:
    """The index of the step that was asked for. Among several, none is taken unasked."""
    if (step is None and count == 1) or (step is not None and 1 <= step <= count):
        return (step or 1) - 1
    listed = f" ({some([f'{k + 1}: {each}' for k, each in enumerate(settings)])})" * (len(settings) == count)
    if count == 1:
        raise InputError(f"{path} holds one run, and no step {step}; leave out ':{step}'")
    raise InputError(
        f"{path} holds {counted(count, 'step')}{listed}. Choose one from 1 to {count}, as in '{path.name}:1'"
    )


def _raw(path: Path, name: str, step: int | None) -> Capture:
    runs = read_transients(path)
    run = runs[_chosen_step(path, step, len(runs), step_settings(path) if len(runs) > 1 else [])]
    nets = [k for k, trace in enumerate(run.names) if _NET.fullmatch(trace)]
    if not nets:
        raise InputError(f"{path} has no trace named as V(net), only {some(run.names)}; save voltages")
    if others := [trace for trace in run.names[1:] if not _NET.fullmatch(trace)]:
        _tell_aside(path, [f"the traces that are no net's voltage ({some(others)})"])
    return Capture(
        name, run.traces[0], np.column_stack([run.traces[k] for k in nets]), (*(run.names[k] for k in nets),)
    )


def _one_step(text: str, path: Path, step: int | None) -> str:
    """LTspice's text export with the lines of the other steps blanked, so that the rest keep their numbers."""
    marks = list(_STEP.finditer(text)) if "Step Information:" in text[:HEADING_CHARACTERS] else []
    k = _chosen_step(path, step, len(marks) or 1, [mark[1].partition("(")[0].strip() for mark in marks])
    if not marks:
        return text
    heading, start, end = marks[0].start(), marks[k].end(), marks[k + 1].start() if k + 1 < len(marks) else None
    return text[:heading] + "\n" * text.count("\n", heading, start) + text[start:end]


def _sheet_with_settings(path: Path, part: str | None) -> str:
    """A workbook's sheet as text, if it has settings beside its samples; otherwise nothing."""
    check_file(path, MAX_WORKBOOK_BYTES)
    rows = read_sheet(path, part)
    if not any(cells[:1] == ["Record Length"] for _, cells in rows[:5]):
        return ""
    return "\n".join(";".join(map(text_of, cells)) for _, cells in rows)


def _beside_settings(reader: Reader, text: str, first: re.Match[str], path: Path) -> tuple[Table, bool]:
    """Siglent's and Tektronix's samples, to the right of three columns of settings; and whether times repeat.

    Tektronix may repeat the settings and the times for each channel.
    """
    separator, lines = first[1], text[first.start() :].splitlines()

    def split(line: str) -> list[str]:
        if '"' not in line:
            return line.split(separator)
        return [f'"{cell}"' if separator in cell else cell for cell in next(csv.reader([line], delimiter=separator))]

    starts = [k + SETTINGS_COLUMNS for k, cell in enumerate(split(lines[0])) if cell.strip() == "Record Length"]
    earlier, last = [k for start in starts[:-1] for k in (start, start + 1)], starts[-1]

    def samples(line: str) -> str:
        cells = split(line)
        if len(cells) <= last:  # a row cut short is left for the reader to name
            return line
        return separator.join([cells[k] for k in earlier] + cells[last:] if earlier else cells[last:])

    def in_the_file(column: re.Match[str]) -> str:
        k = int(column[1]) - 1
        return f"column {1 + (earlier[k] if k < len(earlier) else last + k - len(earlier))}"

    try:
        table = reader.parse(text[: first.start()] + "\n".join(map(samples, lines)), str(path), _has_times, quiet=True)
    except InputError as error:
        raise InputError(re.sub(r"(?<=\d, )column (\d+)", in_the_file, str(error), count=1)) from None
    return table, bool(earlier)


def _without_bare_times(text: str) -> tuple[str, list[str]]:
    """Keysight lists times before and after its samples, with no volts beside them. Between samples they are gaps."""
    lines, blanked = text.split("\n"), []
    for order in (range(len(lines)), range(len(lines) - 1, -1, -1)):
        for k in order:
            if _TIME_ALONE.fullmatch(lines[k]):
                lines[k] = ""
                blanked.append(k + 1)
            elif re.match(r'"?[-+]?\d', lines[k]):
                break
    return "\n".join(lines), [f"times without volts (lines {some(sorted(blanked))})"] * bool(blanked)


def _capture(table: Table, path: Path, name: str, aside: Sequence[str] = (), paired: bool = False) -> Capture:
    """Find the times and the channels among a table's columns. If `paired`, every other column holds times."""
    values, heads = table.values.copy(), table.heads[-2:]
    if values.ndim != 2:
        raise InputError(f"{path} is no table; give a column of times and one for each channel")
    count = values.shape[1]
    values *= [unit_factor(heads, k, "sV") for k in range(count)]
    named = next((row for row in reversed(heads) if not all(map(_ONLY_A_UNIT.fullmatch, row[1:] or row))), ())
    headers = [_VOLTS_AFTER_NAME.sub("", header) for header in named]
    clocks = list(range(0, count, 2)) if paired else _clocks(values, headers, heads)
    seconds, clocks = _seconds(table, values, clocks, path)
    counters = [k for k, header in enumerate(headers) if k not in clocks and is_row_number(header)]
    order = [k for k in range(count) if k not in clocks + counters]
    if headers and all(_NUMBERED_CHANNEL.fullmatch(headers[k]) for k in order):
        order.sort(key=lambda k: headers[k][-1])
    channels = tuple(headers[k] if headers else str(place + 1) for place, k in enumerate(order))
    capture = Capture(name, seconds, values[:, order], channels)
    unused = [phrase for phrase in table.aside if not _USED_HEADING.fullmatch(phrase)]
    numbering = [f"column {k + 1}, which numbers the rows" for k in counters]
    _tell_aside(path, [*unused, *aside, *numbering, *["the repeated times"] * (len(clocks) > 1)])
    return capture


def _clocks(values: Floats, headers: Sequence[str], heads: Sequence[Sequence[str]]) -> list[int]:
    """The columns that are headed as times, by their names or else by their unit."""
    units = [unit if unit.lower() == "second" else "" for row in heads[-1:] for unit in row]
    return time_columns(headers, values) or time_columns(units, values)


def _seconds(table: Table, values: Floats, clocks: list[int], path: Path) -> tuple[Floats, list[int]]:
    """The time of each row, and the columns that it comes from."""
    settings = _clock_settings(table, path)
    if "tinc" in settings and not clocks:  # Rigol, with no column for the time
        if values.shape[1] == 1 and len(steps := np.diff(table.lines)) and (odd := steps > steps.min()).any():
            line = table.lines[int(odd.argmax())] + steps.min()
            raise InputError(f"{path}: line {line} is empty, which would shift the times after it; fill or remove it")
        return settings.get("t0", 0.0) + settings["tinc"] * np.arange(len(values)), []
    seconds = values[:, clocks[0] if clocks else 0]
    if "increment" in settings and not clocks:  # Rigol, with a column that counts the samples
        seconds = settings.get("start", 0.0) + settings["increment"] * seconds
    elif not clocks and table.heads and _is_no_time(header := table.heads[-1][0], seconds):
        raise InputError(
            f"{path} has no column of times: its first is {header!r}. Save the capture with its times first, or head "
            "their column 'Time'"
        )
    if (falls := np.diff(seconds) < 0).sum() > max(len(falls) / 10, 2):
        raise InputError(f"{path}: its times, or its first column, do not rise; save the capture with its times first")
    if falls.any():
        k = int(falls.argmax())
        lines = f" from line {table.lines[k]} to line {table.lines[k + 1]}" if len(table.lines) else ""
        raise InputError(
            f"{path}: the time falls{lines} ({seconds[k]:g} to {seconds[k + 1]:g}); mend it, or save one run "
            "in each file"
        )
    for other in clocks[1:]:
        if (odd := np.abs(values[:, other] - seconds) > np.ptp(seconds) / len(seconds) / 2).any():
            line = f"line {table.lines[int(odd.argmax())]}" if len(table.lines) else f"row {odd.argmax() + 1}"
            raise InputError(f"{path}: the channels' times differ in {line}; mend it, or save a file for each channel")
    return seconds, clocks or [0]


def _is_no_time(header: str, column: Floats) -> bool:
    return bool(_NO_TIME.fullmatch(header) or (header and is_row_number(header) and not (column % 1).any()))


def _clock_settings(table: Table, path: Path) -> dict[str, float]:
    """Rigol's first time and its step: `Start` and `Increment` above their values, or `t0 =` and `tInc =` before."""
    cells = (_CLOCK_SETTING.fullmatch(cell) for row in table.preamble for cell in row)
    texts = {found[1].lower(): found[2] for found in cells if found}
    for names, figures in zip(table.preamble, [*table.preamble[1:], ()], strict=False):
        if "increment" in (keys := [name.lower() for name in names]):
            heading = dict(zip_longest(keys, figures, fillvalue=""))
            texts |= {key: heading[key] for key in ("start", "increment") if key in heading}
    settings = {}
    for key, text in texts.items():
        value = Notation().number(text.replace(",", ".").strip().removesuffix("s"))
        if value is None or not np.isfinite(value):
            raise InputError(f"{path}: its heading gives {text.strip()!r} for {key}; write a time in seconds there")
        settings[key] = value
    return settings


def _tell_aside(path: Path, aside: Sequence[str]) -> None:
    if aside:
        tell(f"{path}: set aside {'; '.join(aside)}.")
