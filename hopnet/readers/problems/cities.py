"""The salesman's cities: a TSPLIB file, or a table of coordinates or of distances."""

import re
from pathlib import Path

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats
from hopnet.problems.tsp import TSP, check_cities
from hopnet.readers.problems.sources import Source, place_of
from hopnet.readers.problems.tsplib import SIGNATURE, central_angles, parse_tsplib
from hopnet.readers.tables.cells import is_row_number
from hopnet.readers.tables.grid import Table
from hopnet.units import counted

EARTH_KM = 6371.0088
_DEGREES = ("lat(itude)?|纬度|緯度|北纬", "lo?ng?|longitude|经度|經度|経度|东经")
_AXES = (_DEGREES, ("x", "y", "z"), ("x|横坐标", "y|纵坐标"))
_CITY = re.compile(r"city|node|name|number|城市", re.IGNORECASE)


@np.errstate(invalid="ignore")  # infinite cells meet the tests for columns that count
def read_cities(source: Source, preset: str = "default") -> TSP:
    if source.text is not None and (
        SIGNATURE.search(source.text) or Path(source.name).suffix.lower() in (".tsp", ".atsp")
    ):
        points, distances, numbers = parse_tsplib(source)
        return TSP(points, distances=distances, names=numbers, preset=preset)
    count = source.take(r"\A\s*(\d+)[ \t\r,;]*$")
    headers = rf"({'|'.join(axis for axes in _AXES for axis in axes)})(?![a-z]).*"
    table = source.table(lambda values: values.shape[1] in (2, 3) or _is_matrix(values), headers, infinite=True)
    if count and int(count[1]) != len(table.values):
        raise InputError(
            f"line {source.line_of(count, 1)} counts {counted(int(count[1]), 'city')}, "
            f"and the file has {len(table.values)}; mend it"
        )
    for axes in _AXES:
        if columns := _named(table, axes):
            return _located(source, table, columns, preset, on_earth=axes is _DEGREES)
    for each in (table, *table.without_counters()):
        if _is_matrix(matrix := each.square()):
            source.set_aside(*each.aside[len(table.aside) :])
            one_sided = not (np.triu(matrix, 1).any() and np.tril(matrix, -1).any())
            names = each.names or (each.headers if any(each.headers) else ())
            return TSP(distances=matrix + matrix.T if one_sided else matrix, names=names or None, preset=preset)
    width = table.values.shape[1]
    if width == 2 or (width == 3 and _starts_with_numbering(table)):
        return _located(source, table, [width - 2, width - 1], preset)
    if len(table.values) == width > 3:
        raise InputError("its diagonal holds different values; in a matrix of distances, write 0 all along it")
    raise InputError(
        f"it has {counted(len(table.values), 'row')} of {counted(width, 'number')}; give x and y for each city, "
        "columns headed x, y and perhaps z, or a square matrix of distances"
    )


def _starts_with_numbering(table: Table) -> bool:
    """Whether the first column counts the cities, or is headed as their numbers."""
    header, column = table.headers[0] if table.headers else "", table.values[:, 0]
    return bool(header and (is_row_number(header) or _CITY.fullmatch(header))) or bool(
        (column[1:] == column[:-1] + 1).all()
    )


def _located(source: Source, table: Table, columns: list[int], preset: str, on_earth: bool = False) -> TSP:
    """The cities whose coordinates are in some `columns`. Those without names are called by their numbers."""
    points, numbered = table.values[:, columns], 0 not in columns and _starts_with_numbering(table)
    check_cities(len(points))
    for row in np.flatnonzero(np.isinf(points).any(axis=1))[:1]:
        raise InputError(f"{place_of(table, row)} has an infinite coordinate; inf belongs in a matrix of distances")
    source.set_aside_columns(table, columns + [0] * numbered)
    names = table.names or ([f"{number:.15g}" for number in table.values[:, 0]] if numbered else None)
    if not on_earth:
        return TSP(points, names=names, preset=preset)
    for row in np.flatnonzero(np.abs(points[:, 0]) > 90)[:1]:
        raise InputError(f"the latitude on {place_of(table, row)} lies beyond 90 degrees; check which column is which")
    return TSP(points[:, ::-1], distances=EARTH_KM * central_angles(*np.radians(points).T), names=names, preset=preset)


def _is_matrix(values: Floats) -> bool:
    """Square, with one value all along its diagonal: zero, or a stand-in for infinity."""
    return values.shape[0] == values.shape[1] and len(np.unique(values.diagonal())) == 1


def _named(table: Table, axes: tuple[str, ...]) -> list[int] | None:
    """The columns that are headed by these names, if each is there once and the table is no matrix."""
    patterns = [re.compile(rf"(?<![a-z])({axis})(?![a-z])", re.IGNORECASE) for axis in axes]
    found = [[k for k, header in enumerate(table.headers) if pattern.search(header)] for pattern in patterns]
    if any(len(columns) != 1 for columns in found) or _is_matrix(table.square()):
        return None
    return [columns[0] for columns in found]
