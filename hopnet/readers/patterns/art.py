"""Pictures drawn in text, such as with `#` and `.`, or with 1 and 0."""

import re
import statistics
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats
from hopnet.readers.tables.dialects import Line
from hopnet.units import counted

_ON = "#Xx*@+1\N{FULL BLOCK}\N{BLACK SQUARE}\N{BLACK CIRCLE}\N{BLACK LARGE SQUARE}"
_OFF = "._-0\N{MIDDLE DOT}\N{WHITE SQUARE}\N{WHITE CIRCLE}\N{WHITE LARGE SQUARE}\N{LIGHT SHADE}"
_RINGS = "Oo"
"""On beside a dot or a blank, and off beside a mark such as X."""
_SIGNS = re.escape((_ON + _OFF + _RINGS).replace("0", "").replace("1", "") + "?")
_DRAWN = re.compile(rf"[\s,]*[{_SIGNS}][{_SIGNS}\s,]*|\s*([01?]{{2,}}|[1._?]{{3,}})\s*")
_ONES = re.compile(r"[1? ]*1[1? ]*")
_SIZES = re.compile(r"\s*\d+([\s,;xX]+\d+){0,2}\s*")
_NUMBERS = re.compile(r"[\d\s,;.+-]*\d[,;\s]+-?\d.*")


@dataclass
class Art:
    """Named pictures, in which a pixel is 1 for on, -1 for off or 0 if it was written so, and NaN for `?`.

    `states` says that the text is a single block of 0 and 1, or of + and -, whose lines may be a state each.
    """

    pictures: list[tuple[str, Floats]] = field(default_factory=list)
    aside: list[Line] = field(default_factory=list)
    states: bool = False


def take_sizes(lines: list[Line]) -> tuple[list[int], list[Line]]:
    """The figures of a first line such as `5 5 3`, which gives the pictures' size and number; and the other lines."""
    k = next((k for k, (_, text) in enumerate(lines) if text.strip()), 0)
    if lines and _SIZES.fullmatch(text := lines[k][1]) and re.search(r"[2-9]|10.*[\s,;xX]\d|\d[\s,;xX]+1+0", text):
        return [int(figure) for figure in re.findall(r"\d{1,9}", text)], lines[k + 1 :]
    return [], lines


def split_by_sizes(blocks: list[Floats], sizes: list[int]) -> list[Floats] | None:
    """The pictures, if they agree with the figures of a size line in some order. A single block may hold them all."""
    (height, width), count = blocks[0].shape, len(blocks)
    facts = [(count,), (height * width,), (height,), (height, width), (height * width, count), (height, width, count)]
    if any(sorted(sizes) == sorted(each) for each in facts):
        return blocks
    for rows, columns, *number in permutations(sizes) if count == 1 and len(sizes) > 1 else ():
        if rows and columns == width and not height % rows and number in ([], [height // rows]):
            return np.split(blocks[0], height // rows)
    return None


def _is_in_ones(lines: list[Line]) -> bool:
    """Whether a text is drawn with 1 on blanks, and is not a table of ones."""
    ones = [text for _, text in lines if _ONES.fullmatch(text)]
    uneven = len({text.count("1") for text in ones}) > 1 or any("11" in text for text in ones)
    return uneven and 2 * len(ones) > sum(bool(text.strip()) for _, text in lines)


def is_art(text: str) -> bool:
    """Whether text is drawn, with at most a line of words to each drawn one."""
    _, lines = take_sizes([line for line in enumerate(text[:100_000].splitlines()) if line[1].strip()])
    others = [text for _, text in lines if not _DRAWN.fullmatch(text)]
    numbers = sum(bool(_NUMBERS.fullmatch(text[:200])) for text in others)
    mostly_drawn = 2 * len(others) <= len(lines) > 4 * numbers
    return mostly_drawn or _is_in_ones(lines)


def parse_art(text: str, source: str, columns: int | None = None) -> Art:
    """The pictures in a text. Empty lines separate them, and a line of words names the picture below it.

    A drawing on blanks is filled out with them to the number of `columns` that it is known to have.
    """
    sizes, lines = take_sizes(list(enumerate(text.splitlines(), 1)))
    in_ones = _is_in_ones(lines)
    drawn = {k: text for k, text in lines if _DRAWN.fullmatch(text) or (in_ones and _ONES.fullmatch(text))}
    marks = set("".join(text for text in drawn.values() if len(text.strip()) > 1))
    on_blanks = not marks & set(_OFF) and not (marks & set(_RINGS) and marks & set(_ON))
    width = None
    if on_blanks:
        lengths = set(map(len, drawn.values()))  # blanks at the right count, if all lines are filled out alike
        inked = max(len(text.rstrip()) for text in drawn.values())
        width = max(inked, columns or (lengths.pop() if len(lengths) == 1 else 0))
    art, blocks = _blocks(lines, drawn, width, source)
    if on_blanks and len({len(rows) for _, rows in blocks}) > 1:  # lines of blanks part the pictures after all
        art, blocks = _blocks([(k, text.rstrip() and text) for k, text in lines], drawn, width, source)
    pictures = [_pixels(rows, width, bool(marks & set(_ON)), source) for _, rows in blocks]
    names = [name for name, _ in blocks]
    if sizes:
        if (split := split_by_sizes(pictures, sizes)) is None:
            found = f"{len(pictures)} of {' x '.join(map(str, pictures[0].shape))}"
            top = next(k for k, line in enumerate(text.splitlines(), 1) if line.strip())
            raise InputError(f"{source}: line {top} gives the sizes {sizes}, and the pictures are {found}; mend one")
        pictures, names = split, names if len(split) == len(names) else [""] * len(split)
    art.pictures = list(zip(names, pictures, strict=True))
    art.states = len(blocks) == 1 and not sizes and not names[0] and marks - set("? ,") in ({*"01"}, {*"+-"})
    return art


def _blocks(
    lines: list[Line], drawn: dict[int, str], width: int | None, source: str
) -> tuple[Art, list[tuple[str, list[Line]]]]:
    """The name and the lines of each picture. `width` is given if blanks are pixels."""
    art, blocks = Art(), list[tuple[str, list[Line]]]()
    title: Line | None = None
    rows: list[Line] = []
    for k, (number, text) in enumerate([*lines, (0, "")]):
        below = drawn.get(number + 1, "")
        # A single X, O, 0 or 1 names the picture below it, unless it may be that picture's top.
        lone = text.strip().isalnum() and len(text.strip()) == 1 and not rows and title is None and bool(below)
        lone = lone and (len(below.strip()) > 1 if width is None else text.strip() not in below)
        blank_row = width is not None and not text.strip() and len(text) >= width
        if (number in drawn and not lone) or blank_row:
            rows.append((number, text))
            continue
        if text.strip() and not lone:
            _check_title((number, text), [*(row for _, row in rows), below], bool(rows), source)
        if any(row.strip() for _, row in rows):
            blocks.append((title[1].strip().strip(" #:") if title else "", rows))
            title = None
        rows = []
        if title and (text.strip() or k == len(lines)):
            art.aside.append(title)
        title = (number, text) if text.strip() else title
    return art, blocks


def _check_title(line: Line, beside: list[str], after_rows: bool, source: str) -> None:
    """Refuse a line that may be a row of the picture `beside` it, with a slip."""
    text, marks = line[1].rstrip(), set("".join(beside))
    foreign = [mark for mark in text if mark not in marks]
    if not after_rows and re.match(r"# \w", text) and " " not in marks:
        return
    as_wide = any(len(row.rstrip()) == len(text) for row in beside)
    one_slip = as_wide and sum(mark not in _ON + _OFF for mark in foreign) <= 1 < len(text)
    mostly_marks = 2 * len(foreign) < len(text) and not re.search(r"[^\W\d_]{3}", "".join(foreign))
    if mostly_marks or (one_slip and (after_rows or not text.isalnum())):
        odd = next((mark for mark in foreign if mark not in _ON + _OFF), (foreign or text.strip())[0])
        raise InputError(f"{source}: line {line[0]} holds {odd!r}, which is no pixel; draw with # for on and . for off")


def _pixels(rows: list[Line], width: int | None, others_are_on: bool, source: str) -> Floats:
    texts = ["".join(text.replace(",", "").split()) if width is None else text.ljust(width)[:width] for _, text in rows]
    usual = statistics.mode(map(len, texts))
    for (number, _), text in zip(rows, texts, strict=True):
        if len(text) != usual:
            raise InputError(
                f"{source}: line {number} has {counted(len(text), 'pixel')} and others have {usual}; "
                "fill it out with dots"
            )
    marks = set("".join(texts))
    on, off = marks & set(_ON), marks & {*_OFF, " "}
    if marks & set(_RINGS) and on and off:
        number = next(number for number, text in rows if set(text) & set(_RINGS))
        raise InputError(f"{source}: line {number} holds an O, which could be on or off here; draw with two marks")
    rings_are_on = not on and (bool(off) or not others_are_on)
    levels = dict.fromkeys(on | set(_RINGS * rings_are_on), 1.0) | {"0": 0.0, "?": np.nan}
    codes = np.array(texts).view(np.uint32).reshape(len(texts), -1)
    pixels = np.full(codes.shape, -1.0)
    for mark in marks & levels.keys():
        pixels[codes == ord(mark)] = levels[mark]
    return pixels


def draw_art(picture: Floats) -> str:
    """A picture of 1, -1 and 0 as text art."""
    return "".join("".join("#" if x > 0 else "." if x < 0 else "?" for x in row) + "\n" for row in picture)
