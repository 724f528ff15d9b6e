"""Reading what oscilloscopes and simulators save."""

import re
from pathlib import Path

import numpy as np

from hopnet.errors import InputError
from hopnet.files.cells import Notation
from hopnet.files.containers import ARRAYS, WORKBOOKS
from hopnet.files.grid import Table
from hopnet.files.tables import Reader
from hopnet.files.text import check_file, read_text
from hopnet.inputs import Floats
from hopnet.studies.captures import Capture
from hopnet.units import quantity

_PREFIX = "[nu\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}m]"
_UNIT = re.compile(rf"(?:^|[(\[_ /])({_PREFIX})[sV][)\]]?$")
_ONLY_A_UNIT = re.compile(rf"[(\[]?({_PREFIX}?[sv]|volts?|value|-)[)\]]?", re.IGNORECASE)
_SETTINGS_BESIDE = re.compile(r'"?Record Length"?,[^,\n]*,[^,\n]*,\s*[-+\d]')
_TIME = re.compile(r"time|seconds?|t\b|x-axis", re.IGNORECASE)
_TIME_ALONE = re.compile(r"^[-+\d.eE]+,+\r?$", re.MULTILINE)


def read_capture(source: str | Path, decimal: str | None = None) -> Capture:
    """An oscilloscope's table, or a raw file of LTspice or ngspice. Times stand first, or under a heading like Time."""
    reader = Reader(decimal=decimal)
    path, _ = reader.locate(source)
    if path.suffix.lower() == ".raw":
        return _raw(path)
    if path.suffix.lower() in (*ARRAYS, *WORKBOOKS):
        table = reader.table(source, _has_times)
    else:
        table = reader.parse(_plain(read_text(path)), str(path), _has_times)
    count = table.values.shape[1]
    heads = table.heads[-2:]
    names = next((row for row in reversed(heads) if not all(map(_ONLY_A_UNIT.fullmatch, row[1:]))), None)
    factors = np.ones(count)
    for column, found in ((k, _UNIT.search(cell)) for row in heads for k, cell in enumerate(row)):
        if found:
            factors[column] = quantity(f"1{found[1]}", "unit")
    values = table.values * factors
    channels = [re.sub(r"\s*[(\[].?V[)\]]$", "", name) for name in names or map(str, range(count))]
    clock = next((k for k, name in enumerate(channels) if _TIME.match(name)), 0)
    order = [k for k in range(count) if k != clock and channels[k]]  # a column with no name is pandas' index
    if all(re.fullmatch(r"(?i)(ch|channel) ?\d", channels[k]) for k in order):
        order.sort(key=lambda k: channels[k][-1])
    seconds = _seconds(table, values[:, clock], path)
    return Capture(path.name, seconds, values[:, order], tuple(channels[k] for k in order))


def _has_times(values: Floats) -> bool:
    return values.shape[1] > 1 and bool((np.diff(values, axis=0) >= 0).all(axis=0).any())


def _plain(text: str) -> str:
    if _SETTINGS_BESIDE.match(text):  # Tektronix TDS: six columns a channel, of which the first three are settings
        rows = (line.split(",") for line in text.splitlines())
        return "\n".join(",".join(cells[3:4] + cells[4::6]) for cells in rows)
    return _TIME_ALONE.sub("", text) if text.startswith("x-axis") else text  # Keysight lists times beyond its samples


def _seconds(table: Table, first_column: Floats, path: Path) -> Floats:
    """Rigol's first column counts samples, and its heading gives the start and the increment."""
    for names, figures in zip(table.preamble, table.preamble[1:], strict=False):
        heading = dict(zip(map(str.lower, names), figures, strict=False))
        if "increment" in heading:
            start, step = (Notation().number(heading.get(key, "0").replace(",", ".")) for key in ("start", "increment"))
            if start is None or step is None:
                raise InputError(f"{path}: Start and Increment are no numbers; save the capture again")
            return start + step * first_column
    return first_column


def _raw(path: Path) -> Capture:
    from spicelib import RawRead

    check_file(path)
    # spicelib knows LTspice's files by a line that ngspice writes only from version 44.
    with path.open("rb") as stream:
        dialect = (
            None if b"Command:" in stream.read(4000).replace(b"\0", b"").partition(b"Variables:\n")[0] else "ngspice"
        )
    try:
        raw = RawRead(path, dialect=dialect, verbose=False)
        plot = next(each for each in raw.plots if "transient" in each.get_plot_name().lower())
        names = [name for name in plot.get_trace_names() if re.fullmatch(r"v\(.*\)|[vu]\d+|load", name.lower())]
        plot.read_trace_data(["time", *names])
        seconds, volts = plot.get_axis(), np.column_stack([plot.get_wave(name) for name in names])
    except Exception as error:  # spicelib has many ways of saying that a file is damaged
        cause = str(error)[:200] or "it holds no transient"
        raise InputError(f"{path} is not a readable raw file ({cause}); save the voltages of a .tran again") from None
    return Capture(path.name, np.array(seconds), volts, tuple(names))
