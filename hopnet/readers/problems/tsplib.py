"""TSPLIB files, with the integer distances under which their published lengths hold."""

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats, choice
from hopnet.problems.tsp import check_cities
from hopnet.readers.problems.sources import Source
from hopnet.readers.tables.cells import Notation
from hopnet.readers.tables.grid import places
from hopnet.units import counted

SIGNATURE = re.compile(r"^\W*(EDGE_WEIGHT_(TYPE|SECTION)|NODE_COORD_SECTION)\b", re.MULTILINE | re.IGNORECASE)
_KEYWORD = re.compile(r"([A-Za-z][A-Za-z_]*)\s*[:=]?\s*(.*)")
_KEYS = (
    *("NAME", "TYPE", "COMMENT", "DIMENSION", "CAPACITY", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"),
    *("EDGE_DATA_FORMAT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE"),
)
_Rows: TypeAlias = dict[int, list[float]]
"""The numbers on each line of a section."""
_SECTIONS = ("NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION")


def _nearest(values: Floats) -> Floats:
    return np.floor(values + 0.5)


def _gaps(points: Floats) -> Floats:
    return np.abs(points[:, None] - points)


def _squares(points: Floats) -> Floats:
    return (_gaps(points) ** 2).sum(axis=2)


def central_angles(latitudes: Floats, longitudes: Floats) -> Floats:
    """The angle between each two places on a sphere. All are in radians."""
    north, east = np.sin(_gaps(latitudes) / 2) ** 2, np.sin(_gaps(longitudes) / 2) ** 2
    return 2 * np.arcsin(np.sqrt(np.minimum(north + np.outer(np.cos(latitudes), np.cos(latitudes)) * east, 1)))


def _geographic(points: Floats) -> Floats:
    # The digits after the point are minutes. The short pi and the radius are part of the format.
    degrees = np.trunc(points)
    radians = 3.141592 * (degrees + 5 * (points - degrees) / 3) / 180
    return np.floor(6378.388 * central_angles(*radians.T) + 1)


_RULES: dict[str, Callable[[Floats], Floats]] = {
    **dict.fromkeys(("EUC_2D", "EUC_3D"), lambda points: _nearest(np.sqrt(_squares(points)))),
    **dict.fromkeys(("MAN_2D", "MAN_3D"), lambda points: _nearest(_gaps(points).sum(axis=2))),
    **dict.fromkeys(("MAX_2D", "MAX_3D"), lambda points: _nearest(_gaps(points).max(axis=2))),
    "CEIL_2D": lambda points: np.ceil(np.sqrt(_squares(points))),
    "ATT": lambda points: np.ceil(np.sqrt(_squares(points) / 10)),
    "GEO": _geographic,
}
# Which entries a format lists, row by row. The columns of one triangle are the rows of the other.
_FORMATS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "FULL_MATRIX": lambda row, column: row + column >= 0,
    **dict.fromkeys(("UPPER_ROW", "LOWER_COL"), np.less),
    **dict.fromkeys(("LOWER_ROW", "UPPER_COL"), np.greater),
    **dict.fromkeys(("UPPER_DIAG_ROW", "LOWER_DIAG_COL"), np.less_equal),
    **dict.fromkeys(("LOWER_DIAG_ROW", "UPPER_DIAG_COL"), np.greater_equal),
}


def parse_tsplib(source: Source) -> tuple[Floats | None, Floats, list[str]]:
    """The points to draw, if the file has any; the distances; and the file's own number for each city."""
    keys, sections = _split(source)
    choice(keys.get("TYPE", "TSP"), "TYPE", ("TSP", "ATSP"))
    if "EDGE_WEIGHT_TYPE" not in keys:
        raise InputError("it does not say how distances are measured; add a line such as EDGE_WEIGHT_TYPE: EUC_2D")
    rule = _word(keys, "EDGE_WEIGHT_TYPE", [*_RULES, "EXPLICIT"])
    count = int(keys.get("DIMENSION", len(sections.get("NODE_COORD_SECTION", ()))))
    if rule != "EXPLICIT":
        numbers, points = _points(sections, "NODE_COORD_SECTION", count, 3 if rule.endswith("3D") else 2)
        source.set_aside(*(f"{name}, which {rule} has no use for" for name in _SECTIONS[1:] if sections.get(name)))
        return points[:, ::-1] if rule == "GEO" else points, _RULES[rule](points), [f"{k:.15g}" for k in numbers]

    if "DIMENSION" not in keys or "EDGE_WEIGHT_FORMAT" not in keys:
        raise InputError("EXPLICIT distances need a DIMENSION and an EDGE_WEIGHT_FORMAT; add the missing line")
    layout = _word(keys, "EDGE_WEIGHT_FORMAT", list(_FORMATS))
    listed = _FORMATS[layout](*np.indices((count, count)))
    values = [value for row in sections.get("EDGE_WEIGHT_SECTION", {}).values() for value in row]
    if len(values) != listed.sum():
        raise InputError(
            f"{layout} for {counted(count, 'city')} has {counted(listed.sum(), 'distance')}, "
            f"and EDGE_WEIGHT_SECTION has {len(values)}; check DIMENSION and the format, and that the file is whole"
        )
    distances = np.zeros((count, count))
    distances[listed] = values
    drawn = next((name for name in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION") if sections.get(name)), None)
    distances, names = np.where(listed, distances, distances.T), [str(k + 1) for k in range(count)]
    if drawn is None:
        return None, distances, names
    numbers, points = _points(sections, drawn, count, 3 if keys.get("NODE_COORD_TYPE") == "THREED_COORDS" else 2)
    return points[np.argsort(numbers)], distances, names


def _word(keys: dict[str, str], key: str, known: list[str]) -> str:
    if keys[key] not in known:
        raise InputError(f"{key} is {keys[key]!r}, which hopnet does not read; use one of {', '.join(known)}")
    return keys[key]


def _split(source: Source) -> tuple[dict[str, str], dict[str, _Rows]]:
    """The first word after each keyword, and the rows of numbers in each section."""
    keys: dict[str, str] = {}
    sections: dict[str, _Rows] = {}
    rows, ended, aside = None, False, []
    for number, line in enumerate((source.text or "").split("\n"), 1):
        data = line.strip(" \t\xa0\ufeff\x1a")
        if not data:
            continue
        keyword = _KEYWORD.fullmatch(data)
        key, rest = (keyword[1].upper(), keyword[2]) if keyword else ("", "")
        if ended or data.startswith(("#", "%", "//")):
            aside.append(number)
        elif key == "EOF":
            ended = True
        elif key in _KEYS:
            keys[key], rows = "".join(rest.upper().split()[:1]), None
            if key == "DIMENSION":
                if not rest.isdecimal():
                    raise InputError(f"line {number}: DIMENSION is {rest!r}; write the number of cities")
                check_cities(int(rest))
        elif key.endswith("_SECTION"):
            if key not in _SECTIONS or key in sections:
                raise InputError(f"line {number}: a plain travelling-salesman file has no {key} here; remove it")
            rows = sections[key] = {number: _numbers(rest, number)} if rest else {}
        elif rows is not None and not (keyword and ":" in data):
            rows[number] = _numbers(data, number)
        elif sections and not keyword:
            raise InputError(f"line {number} has numbers outside any section; remove the text above it")
        else:
            aside.append(number)
    if aside:
        source.set_aside(f"{places('line', aside)}, which TSPLIB's format gives no meaning")
    return keys, sections


def _numbers(text: str, line: int) -> list[float]:
    values = []
    for word in text.split():
        value = Notation().number(word)
        if value is None or not value > -np.inf:
            raise InputError(f"line {line} holds {word[:40]!r}; write numbers with a decimal point, and spaces between")
        values.append(value)
    return values


def _points(sections: dict[str, _Rows], name: str, count: int, axes: int) -> tuple[Floats, Floats]:
    """Each city's number, and its coordinates."""
    rows, seen = sections.get(name, {}), set()
    if len(rows) != count:
        raise InputError(
            f"DIMENSION is {count}, and {name} has {counted(len(rows), 'city')}; check that the file is whole"
        )
    check_cities(count)
    for k, (line, row) in enumerate(rows.items(), 1):
        if len(row) != axes + 1 or np.inf in row:
            raise InputError(f"line {line}: give city {k} of {name} its number and {axes} finite coordinates")
        if row[0] in seen:
            raise InputError(f"line {line}: two cities of {name} have the number {row[0]:g}; give each its own")
        seen.add(row[0])
    values = np.array(list(rows.values()))
    return values[:, 0], values[:, 1:]
