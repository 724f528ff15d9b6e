"""TSPLIB files, with the integer distances under which their published lengths hold."""

import re
from collections.abc import Callable

import numpy as np

from hopnet.errors import InputError
from hopnet.files.cells import Notation
from hopnet.inputs import Floats, choice
from hopnet.problems.tsp import check_cities

SIGNATURE = re.compile(r"^\W*(EDGE_WEIGHT_(TYPE|SECTION)|NODE_COORD_SECTION)\b", re.MULTILINE | re.IGNORECASE)
_KEYWORD = re.compile(r"([A-Za-z][A-Za-z_]*)\s*[:=]?\s*(.*)")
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


def parse_tsplib(text: str) -> tuple[Floats | None, Floats]:
    """The points to draw, if the file has any, and the distances."""
    keys, sections = _split(text)
    choice(keys.get("TYPE", "TSP"), "TYPE", ("TSP", "ATSP"))
    if "EDGE_WEIGHT_TYPE" not in keys:
        raise InputError("it does not say how distances are measured; add a line such as EDGE_WEIGHT_TYPE: EUC_2D")
    rule = _word(keys, "EDGE_WEIGHT_TYPE", [*_RULES, "EXPLICIT"])
    count = int(keys.get("DIMENSION", len(sections.get("NODE_COORD_SECTION", ()))))
    if rule != "EXPLICIT":
        points = _points(sections, "NODE_COORD_SECTION", count, 3 if rule.endswith("3D") else 2)
        return points[:, ::-1] if rule == "GEO" else points, _RULES[rule](points)

    if "DIMENSION" not in keys or "EDGE_WEIGHT_FORMAT" not in keys:
        raise InputError("EXPLICIT distances need a DIMENSION and an EDGE_WEIGHT_FORMAT; add the missing line")
    layout = _word(keys, "EDGE_WEIGHT_FORMAT", list(_FORMATS))
    listed = _FORMATS[layout](*np.indices((count, count)))
    values = [value for row in sections.get("EDGE_WEIGHT_SECTION", ()) for value in row]
    if len(values) != listed.sum():
        raise InputError(
            f"{layout} for {count} cities has {listed.sum()} distances, and EDGE_WEIGHT_SECTION has {len(values)}; "
            "check DIMENSION and the format, and that the file is whole"
        )
    distances = np.zeros((count, count))
    distances[listed] = values
    drawn = next((name for name in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION") if sections.get(name)), None)
    return _points(sections, drawn, count, 2) if drawn else None, np.where(listed, distances, distances.T)


def _word(keys: dict[str, str], key: str, known: list[str]) -> str:
    if keys[key] not in known:
        raise InputError(f"{key} is {keys[key]!r}, which hopnet does not read; use one of {', '.join(known)}")
    return keys[key]


def _split(text: str) -> tuple[dict[str, str], dict[str, list[list[float]]]]:
    """The first word after each keyword, and the rows of numbers in each section."""
    keys: dict[str, str] = {}
    sections: dict[str, list[list[float]]] = {}
    rows = None
    for number, line in enumerate(text.splitlines(), 1):
        data = line.strip(" \t\xa0\ufeff\x1a")
        if not data or data.startswith(("#", "%", "//")):
            continue
        if keyword := _KEYWORD.fullmatch(data):
            key, data = keyword[1].upper(), keyword[2]
            if key == "EOF":
                break
            if not key.endswith("_SECTION"):
                keys[key], rows = "".join(data.upper().split()[:1]), None
                if key == "DIMENSION":
                    if not data.isdecimal():
                        raise InputError(f"line {number}: DIMENSION is {data!r}; write the number of cities")
                    check_cities(int(data))
                continue
            if key not in _SECTIONS or key in sections:
                raise InputError(f"line {number}: a plain travelling-salesman file has no {key} here; remove it")
            rows = sections[key] = []
        if data and rows is None and sections:
            raise InputError(f"line {number} has numbers outside any section; remove the text above it")
        if data and rows is not None:
            rows.append([_number(word, number) for word in data.split()])
    return keys, sections


def _number(word: str, line: int) -> float:
    value = Notation().number(word)
    if value is None or not np.isfinite(value):
        raise InputError(f"line {line} holds {word[:40]!r}; write numbers with a decimal point, and spaces between")
    return value


def _points(sections: dict[str, list[list[float]]], name: str, count: int, axes: int) -> Floats:
    rows = sections.get(name, [])
    if len(rows) != count:
        raise InputError(f"DIMENSION is {count}, and {name} has {len(rows)} cities; check that the file is whole")
    check_cities(count)
    for k, row in enumerate(rows, 1):
        if len(row) != axes + 1:
            raise InputError(f"city {k} of {name} has {len(row)} values; give its number and {axes} coordinates")
    if len({row[0] for row in rows}) < count:
        raise InputError(f"two cities of {name} have the same number; give each its own")
    return np.array(rows)[:, 1:]
