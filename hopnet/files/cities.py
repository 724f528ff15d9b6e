"""The salesman's cities: a TSPLIB file, or a table of coordinates or of distances."""

import re
from pathlib import Path

import numpy as np

from hopnet.errors import InputError
from hopnet.files.grid import Table
from hopnet.files.sources import Source
from hopnet.files.tsplib import SIGNATURE, central_angles, parse_tsplib
from hopnet.inputs import Floats
from hopnet.problems.tsp import TSP, check_cities

EARTH_KM = 6371.0088
_AXES = (("lat(itude)?", "lo?ng?|longitude"), ("x", "y", "z"), ("x", "y"))
_INDEX = re.compile(r"id|index|city|node|name|n[or]?\.?|number|#", re.IGNORECASE)


def read_cities(source: Source, preset: str = "default") -> TSP:
    if source.text is not None and (
        SIGNATURE.search(source.text) or Path(source.name).suffix.lower() in (".tsp", ".atsp")
    ):
        points, distances = parse_tsplib(source.text)
        return TSP(points, distances=distances, preset=preset)
    count = source.take(r"\A\s*(\d+)[ \t\r,;]*$")
    table = source.table(lambda values: values.shape[1] in (2, 3) or _is_matrix(values))
    if count and int(count[1]) != len(table.values):
        raise InputError(f"its first line counts {count[1]} cities, and {len(table.values)} follow; mend one of them")
    for axes in _AXES:
        if (points := _named(table, axes)) is None:
            continue
        check_cities(len(points))
        if axes is not _AXES[0]:
            return TSP(points, preset=preset)
        if np.abs(points[:, 0]).max() > 90:
            raise InputError("a latitude lies beyond 90 degrees; check which column is which")
        return TSP(points[:, ::-1], distances=EARTH_KM * central_angles(*np.radians(points).T), preset=preset)
    for each in (table, *table.without_counters()):
        if _is_matrix(matrix := each.square()):
            one_sided = not (np.triu(matrix, 1).any() and np.tril(matrix, -1).any())
            return TSP(distances=matrix + matrix.T if one_sided else matrix, preset=preset)
    points, headers = table.values, table.headers
    if points.shape[1] > 2 and ((np.diff(points[:, 0]) == 1).all() or (headers and _INDEX.fullmatch(headers[0]))):
        points = points[:, 1:]
    if points.shape[1] != 2:
        raise InputError(
            f"it has {len(table.values)} rows of {table.values.shape[1]} numbers; give x and y for each city, "
            "columns headed x, y and perhaps z, or a square matrix of distances"
        )
    return TSP(points, preset=preset)


def _is_matrix(values: Floats) -> bool:
    """Square, with one value all along its diagonal: zero, or a stand-in for infinity."""
    return values.shape[0] == values.shape[1] and not np.ptp(values.diagonal())


def _named(table: Table, axes: tuple[str, ...]) -> Floats | None:
    """The columns that are headed by these names, if each is there once and the table is no matrix."""
    patterns = [re.compile(rf"(?<![a-z])({axis})(?![a-z])", re.IGNORECASE) for axis in axes]
    found = [[k for k, header in enumerate(table.headers) if pattern.search(header)] for pattern in patterns]
    if any(len(columns) != 1 for columns in found) or _is_matrix(table.square()):
        return None
    return table.values[:, [columns[0] for columns in found]]
