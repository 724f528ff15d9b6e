"""The transients in a SPICE raw file, as LTspice and ngspice write it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hopnet.errors import InputError
from hopnet.files.text import MAX_TEXT_BYTES, check_file
from hopnet.inputs import Floats
from hopnet.units import counted


@dataclass(frozen=True, eq=False)
class Plot:
    """One analysis. `traces` has an array for each of the `names`, with the times first."""

    names: list[str]
    traces: list[np.ndarray]


def read_transients(path: Path) -> list[Plot]:
    """A plot for each run: each of LTspice's steps, and each analysis that ngspice appended."""
    check_file(path)
    try:
        runs = [run for plot in _transients(path.read_bytes()) for run in _steps(plot)]
        if not runs:
            raise ValueError("it holds no transient")
    except (ValueError, LookupError) as error:
        cause = f"its heading lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise InputError(f"{path} is not a readable raw file ({cause}); save the voltages of a .tran again") from None
    return runs


def step_settings(path: Path) -> list[str]:
    """What each step set, such as `r1=1000`. LTspice keeps that only in the log beside the raw file."""
    log = path.with_suffix(".log")
    if not log.is_file():
        return []
    check_file(log, MAX_TEXT_BYTES)
    # The settings are ASCII, in a log that may be UTF-16.
    return [each.decode() for each in re.findall(rb"(?m)^\.step ([ -~]*)", log.read_bytes().replace(b"\0", b""))]


def _transients(content: bytes) -> Iterator[Plot]:
    """Each plot is a heading of `Key: value` lines, the variables, and then its points as bytes or as text."""
    codec = "utf-16-le" if content[1:2] == b"\0" else "latin-1"
    title, newline = "Title:".encode(codec), "\n".encode(codec)
    marker = re.compile(b"|".join(f"\n{word}:".encode(codec) for word in ("Binary", "Values")))
    if not content.startswith(title):
        raise ValueError("it does not begin with 'Title:'")
    start = 0
    while start >= 0:
        if not (found := marker.search(content, start)):
            raise ValueError("it ends within a heading")
        heading, _, listed = content[start : found.start()].decode(codec).partition("\nVariables:")
        keys = {key: value.strip().lower() for key, _, value in (line.partition(":") for line in heading.split("\n"))}
        names = [line.split()[1] for line in listed.strip().splitlines()]
        points, flags = int(keys["No. Points"]), keys["Flags"].split()
        if points < 0 or not names or len(names) != int(keys["No. Variables"]):
            raise ValueError("its heading does not count its variables and points rightly")
        first, wanted = content.index(newline, found.end()) + len(newline), "transient" in keys["Plotname"]
        if "Binary" in found[0].decode(codec):
            single = "ltspice" in keys.get("Command", "") and "double" not in flags
            types = ["<c16"] * 2 if "complex" in flags else ["<f8", "<f4" if single else "<f8"]
            row = np.dtype([("", types[k > 0]) for k in range(len(names))])
            if first + points * row.itemsize > len(content):
                raise ValueError(f"it ends before the last of its {counted(points, 'point')}")
            traces = _binary(content, first, row, points, "fastaccess" in flags)
            start = content.find(title, first + points * row.itemsize)
        else:
            start = content.find(title, first)
            text = content[first : start if start >= 0 else None].decode(codec)
            traces = list(_text(text, points, len(names)).T) if wanted else []
        if wanted and points:
            yield Plot(names, [np.abs(traces[0]), *traces[1:]])  # LTspice marks compressed points with a minus


def _binary(content: bytes, first: int, row: np.dtype, points: int, by_trace: bool) -> list[np.ndarray]:
    fields: Mapping[str, Any] = row.fields or {}
    if by_trace:
        return [np.frombuffer(content, kind, points, first + points * offset) for kind, offset, *_ in fields.values()]
    rows = np.frombuffer(content, row, points, first)
    return [rows[name] for name in fields]


def _text(text: str, points: int, count: int) -> Floats:
    """Each point is its own number, and then a value for each variable."""
    words = text.split()
    if len(words) < points * (count + 1):
        raise ValueError(f"it ends before the last of its {counted(points, 'point')}")
    rows = np.array(words[: points * (count + 1)], dtype=np.float64).reshape(points, count + 1)
    if (odd := np.diff(rows[:, 0]) != 1).any() and rows[odd.argmax() + 1, 0] != 0:
        raise ValueError(f"point {odd.argmax()} does not have {counted(count, 'value')}")
    return rows[:, 1:]


def _steps(plot: Plot) -> list[Plot]:
    """Steps follow each other in one plot, and the time starts again with each."""
    times = plot.traces[0]
    starts = [0, *np.flatnonzero((times[1:] < times[:-1]) & (times[1:] <= times[0])) + 1]
    ends = [*starts[1:], len(times)]
    return [Plot(plot.names, [trace[a:b] for trace in plot.traces]) for a, b in zip(starts, ends, strict=True)]
