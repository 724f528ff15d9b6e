"""Patterns and cues from files: tables, text art and images."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hopnet.errors import InputError
from hopnet.files.notes import tell
from hopnet.files.text import check_file
from hopnet.inputs import Floats, real_array
from hopnet.memory.images import MID_GREY, dark_pixels, grey_pixels
from hopnet.memory.patterns import Shape, check_count, cut
from hopnet.memory.store import Memory
from hopnet.network import Network
from hopnet.readers.patterns.art import Art, is_art, parse_art, split_by_sizes, take_sizes
from hopnet.readers.tables.cells import is_row_number
from hopnet.readers.tables.containers import ARRAYS, WORKBOOKS
from hopnet.readers.tables.grid import Table, places, quoted
from hopnet.readers.tables.reader import Reader
from hopnet.units import counted

IMAGES = (".png", ".jpg", ".jpeg", ".pbm", ".pgm", ".ppm", ".pnm", ".bmp", ".gif", ".tif", ".tiff", ".webp")
_CLASS_HEADERS = ("label", "class", "name", "digit", "pattern", "target")
_NAMED_STATE = re.compile(r"([^\W\d]\w*(?: \w+){0,2}?)[ \t,;:=]+([01]{3,}|[-+]{2,})\s*")
_STATE = re.compile(r"[01?]{2,}|[-+?]+|[-+?0]{3,}")
_TITLE = re.compile(
    r"(?:\A\s*|\n\s*\n)[ \t#%\"]*([^\W\d][\w ]{0,40}?)[:\",; \t]*(?=\n[ \t\"]*[-+.\d].*\n[ \t\"]*[-+.\d])"
)

Named = list[tuple[str, Floats]]
"""Patterns, each with its name if it has one."""


@dataclass(frozen=True)
class Framing:
    """How a file's values become patterns: their `shape`, the `threshold` for grey, and whether each is a column.

    `single` says that a source is one pattern, so that several rows are a picture.
    """

    shape: Shape | None = None
    threshold: float | None = None
    transpose: bool = False
    single: bool = False


def read_patterns(reader: Reader, sources: Sequence[str | Path], framing: Framing | None = None) -> dict[str, Floats]:
    """The patterns in some files, by name. A source may also be a drawing itself, of several lines."""
    framing, patterns = framing or Framing(), dict[str, Floats]()
    for source in sources:
        where = "the drawing" if _is_drawing(source) else str(source)
        for name, pattern in _patterns(reader, source, where, framing):
            name = name or str(len(patterns) + 1)
            first = next(iter(patterns.values()), pattern)
            if pattern.shape != first.shape:
                remedy = "make them alike" + ", or scale images to one --shape" * _is_image(reader, source)
                raise InputError(
                    f"{where}: pattern {name} is {_size(pattern)} but the first is {_size(first)}; {remedy}"
                )
            if np.isnan(pattern).any():
                raise InputError(f"{where}: pattern {name} has a ?, which only a cue may have; make it on or off")
            patterns[name if name not in patterns else f"{name} ({len(patterns) + 1})"] = pattern
    return patterns


def _size(array: Floats) -> str:
    return " x ".join(map(str, array.shape))


def _is_drawing(source: str | Path) -> bool:
    return isinstance(source, str) and "\n" in source and is_art(source)


def _is_image(reader: Reader, source: str | Path) -> bool:
    return not _is_drawing(source) and reader.locate(source)[0].suffix.lower() in IMAGES


def _text(reader: Reader, source: str | Path) -> str | None:
    """What a source holds, if that is text."""
    if _is_drawing(source):
        return str(source)
    path, _ = reader.locate(source)
    return None if path.suffix.lower() in (*ARRAYS, *WORKBOOKS) else "\n".join(reader.text(path).splitlines())


def _patterns(reader: Reader, source: str | Path, where: str, framing: Framing) -> Named:
    if _is_image(reader, source):
        path, _ = reader.locate(source)
        return [(path.stem, _image(path, framing))]
    text = _text(reader, source)
    if text and framing.threshold is None and (named := _named_states(text)):
        return [(name, _cut(state[np.newaxis], framing.shape, where)[0]) for name, state in named]
    if text is None or not is_art(text):
        return _tabled(reader, source, text, framing)
    art = _art(text, where, framing.shape[1] if framing.shape else None)
    if art.states and not (framing.single and len(art.pictures[0][1]) > 1):
        rows = art.pictures[0][1]
        if framing == Framing() and len(rows) > 2:
            tell(f"{where}: each line is taken as a pattern. If it is one picture, give --shape {_option(rows.shape)}.")
        return [("", each) for each in _cut(rows.T if framing.transpose else rows, framing.shape, where)]
    if framing.transpose:
        raise InputError(f"{where} holds pictures, and --transpose is for tables; leave it out")
    if framing.shape is None:
        return art.pictures
    return [(name, each) for name, picture in art.pictures for each in _cut(picture, framing.shape, where, whole=True)]


def _named_states(text: str) -> Named:
    """The patterns in a text whose every line is a name and a state, as in `A 0110`."""
    named = []
    for line in filter(str.strip, text.split("\n")):
        if not (found := _NAMED_STATE.fullmatch(line)):
            return []
        named.append((found[1], np.array([{"-": -1.0, "0": 0.0}.get(mark, 1.0) for mark in found[2]])))
    return named


def _option(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))


def _cut(values: Floats, shape: Shape | None, where: str, whole: bool = False) -> Floats:
    """`cut`, with the file's name in its message. A `whole` picture keeps its pixels together if their number fits."""
    try:
        check_count(len(values) if shape is None else values.size // (shape[0] * shape[1]))
        return cut(values.reshape(1, -1) if whole and shape and values.size == shape[0] * shape[1] else values, shape)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _art(text: str, where: str, width: int | None) -> Art:
    art = parse_art(text, where, width)
    if art.aside:
        tell(f"{where}: set aside {places('line', [k for k, _ in art.aside])} ({quoted(art.aside[0][1].strip())}).")
    return art


def _image(path: Path, framing: Framing) -> Floats:
    from PIL import Image, ImageOps

    check_file(path)
    try:
        with (
            warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
            Image.open(path) as image,
        ):
            if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":
                tell(f"{path}: set aside all frames but the first.")
            grey = grey_pixels(ImageOps.exif_transpose(image), framing.shape, str(path))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"{path} has more than {Image.MAX_IMAGE_PIXELS:,} pixels; scale it down") from None
    except InputError:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not a readable image ({error}); save it as PNG") from None
    if framing.threshold is None and (share := np.mean(np.abs(grey - MID_GREY) < MID_GREY / 2)) > 0.25:
        tell(f"{path}: {share:.0%} of its pixels are grey. Those darker than {MID_GREY} of 255 are taken as on.")
    return dark_pixels(grey, framing.threshold)


def _is_pattern(values: Floats) -> bool:
    return bool(((values == 0) | (np.abs(values) == 1)).all())


def _tabled(reader: Reader, source: str | Path, text: str | None, framing: Framing) -> Named:
    """The patterns in a table: one a row, or one for each block of rows."""
    where, fits = str(reader.locate(source)[0]), _is_pattern if framing.threshold is None else None
    titles: list[str] = []
    if text is None:
        table = reader.table(source, fits)
    else:
        if sized := _sized(reader, text, where, framing):
            return sized
        paragraphs = len(re.findall(r"\n\s*\n", text.strip())) + 1
        if paragraphs > 1 and len(found := list(_TITLE.finditer(text))) == paragraphs:  # each block has a title
            titles, text = [title[1] for title in found], _TITLE.sub(lambda title: "\n" * title[0].count("\n"), text)
        table = reader.parse(text, where, fits)
    table = _with_names(table)
    values = _levels(table, framing.threshold, where)
    if values.ndim == 2 and not framing.transpose and not table.names:
        blocks = _blocks(values, table.lines)
        if (titles or framing.shape is None) and _are_pictures(blocks, table, where, titles):
            pictures = [
                _cut(block, framing.shape, where, whole=True)[0] if framing.shape else block for block in blocks
            ]
            return list(zip(titles or [""] * len(blocks), pictures, strict=True))
    if framing.single and values.ndim == 2 and 1 not in values.shape and framing.shape is None:
        return [("", values)]
    turned = values.ndim == 2 and (framing.transpose or values.shape[1] == 1)
    patterns = _cut(values.T if turned else values, framing.shape, where)
    names = table.headers if turned and any(table.headers) else () if turned else table.names
    return list(zip(names if len(names) == len(patterns) else [""] * len(patterns), patterns, strict=True))


def _with_names(table: Table) -> Table:
    """The table, in which an outer column under a header such as `id` or `label` names the rows and is no pixel."""
    for k in (0, -1):
        header = table.headers[k] if len(table.headers) > 1 else ""
        if header and (is_row_number(header) or header.casefold() in _CLASS_HEADERS):
            return replace(
                table,
                values=np.delete(table.values, k, axis=1),
                headers=table.headers[1:] if k == 0 else table.headers[:-1],
                names=table.names or tuple(f"{value:g}" for value in table.values[:, k]),
            )
    return table


def _sized(reader: Reader, text: str, where: str, framing: Framing) -> Named:
    """The pictures in a table under a line that gives their size, if that is what the text holds."""
    lines = list(enumerate(text.split("\n")))
    sizes, rest = take_sizes(lines[:50])
    if sum(size > 1 for size in sizes) < 2 or not rest or framing != Framing(framing.shape):
        return []
    try:
        table = reader.parse("\n" * rest[0][0] + text.split("\n", rest[0][0])[-1], where, quiet=True)
    except InputError:
        if re.fullmatch(r"[-+01\s,;.]*", rest[0][1]) and len(rest[0][1].split()) != len(sizes):
            raise  # the first line is no row of this table
        return []
    blocks = _blocks(table.values, table.lines)
    if table.aside or not _is_pattern(table.values) or len({block.shape for block in blocks}) > 1:
        return []
    if sorted(sizes) == sorted(table.values.shape) and len(blocks) == 1:
        tell(f"{where}: set aside its first line, which counts the patterns and their neurons.")
        return [("", each) for each in _cut(table.values, framing.shape, where)]
    return [("", picture) for picture in split_by_sizes(blocks, sizes) or ()]


def _levels(table: Table, threshold: float | None, where: str) -> Floats:
    """A table's values as on and off."""
    values = table.values
    if threshold is not None:
        return np.where(values > real_array(threshold, "threshold")[0], 1.0, -1.0)
    if not _is_pattern(values):
        index = np.argwhere((values != 0) & (np.abs(values) != 1))[0]
        row = f"line {table.lines[index[0]]}" if table.lines else f"row {index[0] + 1}"
        raise InputError(
            f"{where}: {row} holds {values[tuple(index)]:g}; write patterns with -1 and 1, or with 0 and 1. "
            "For grey pixels, give the --threshold above which they are on"
        )
    return values


def _blocks(values: Floats, lines: Sequence[int]) -> list[Floats]:
    """The rows, in the groups that empty lines make."""
    return np.split(values, np.flatnonzero(np.diff(lines) > 1) + 1)


def _are_pictures(blocks: list[Floats], table: Table, where: str, titles: list[str]) -> bool:
    """Whether blocks of rows are a picture each. One that is unlike all the others has lost or gained a row."""
    heights = Counter(map(len, blocks))
    height, count = heights.most_common(1)[0]
    if len(blocks) == 1 or max(heights) == 1 or (table.preamble and any(table.headers) and table.values.shape[1] > 1):
        return False
    if len(heights) == 1:
        if not titles:
            tell(
                f"{where}: each block of rows is taken as a picture of {_size(blocks[0])}. If each row is a pattern, "
                f"give --shape 1x{blocks[0].shape[1]}."
            )
        return True
    odd = next(k for k, block in enumerate(blocks) if len(block) != height)
    line = table.lines[sum(map(len, blocks[:odd]))]
    if titles or (height > 1 and count > 1):
        raise InputError(
            f"{where}: the block at line {line} has {counted(len(blocks[odd]), 'row')} and others have {height}; "
            "make the pictures alike. If each row is a pattern, remove the empty lines"
        )
    tell(f"{where}: its blocks differ in height, as at line {line}, so each row is taken as a pattern.")
    return False


def read_cues(reader: Reader, source: str | Path, network: Network) -> Floats:
    """A cue, or a row for each of several: from a typed list or state, a drawing, a table or an image."""
    shape = network.shape if isinstance(network, Memory) else None
    if not _is_drawing(source) and not _is_file(reader, source):
        typed = str(source).strip().replace("\N{MINUS SIGN}", "-")
        if not _STATE.fullmatch(typed):
            if re.fullmatch(r"[-+?]{2}[^./,;\s]*", typed):
                raise InputError(f"start: {typed!r} is no state; write + or - for each neuron, or ? if it is unknown")
            return reader.vector(source, "start", network.size)
        unknown = "?0" if {*typed} & {*"+-"} else "?"
        return _outputs(np.array([np.nan if x in unknown else float(x in "+1") for x in typed]), network)
    if _is_image(reader, source):
        return _outputs(_image(reader.locate(source)[0], Framing(shape)).ravel(), network)
    text = _text(reader, source)
    if text is not None and is_art(text):
        art = _art(text, "start" if _is_drawing(source) else str(source), shape[1] if shape else None)
        pictures = [picture for _, picture in art.pictures]
        if len({picture.shape for picture in pictures}) > 1:
            raise InputError("start: the pictures differ in size; make them alike")
        by_line = art.states and pictures[0].size != network.size
        cues = _outputs(pictures[0] if by_line else np.reshape(pictures, (len(pictures), -1)), network)
        return cues[0] if len(cues) == 1 else cues

    def fits(values: Floats) -> bool:
        return network.size in (values.size, values[0].size) and np.abs(values).max() <= 1

    table = reader.table(source, fits) if text is None else reader.parse(text, str(reader.locate(source)[0]), fits)
    cues = table.values
    if table.lines and {block.size for block in _blocks(cues, table.lines)} == {network.size}:
        cues = cues.reshape(-1, network.size)
    return cues.ravel() if cues.size == network.size else cues


def _outputs(pixels: Floats, network: Network) -> Floats:
    return np.where(np.isnan(pixels), network.middle, np.where(pixels > 0, 1.0, network.low))


def _is_file(reader: Reader, source: str | Path) -> bool:
    try:
        return reader.locate(source)[0].exists()
    except (OSError, ValueError):  # a long typed list is too long for a file name
        return False
