"""The bill of materials, and the table that leads from each weight to its resistor."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hopnet.export.assembly import Assembly, Component
from hopnet.hardware.board import Board
from hopnet.inputs import inert
from hopnet.units import quantity

CAPACITOR_VOLTS = (6.3, 10, 16, 25, 35, 50)
VOLTAGE_MARGIN = 1.5


def bill_of_materials(assembly: Assembly) -> str:
    """A row for each kind of part to buy."""
    volts = next(v for v in (*CAPACITOR_VOLTS, 63) if v >= VOLTAGE_MARGIN * assembly.board.kit.supply.volts)
    groups: dict[tuple[str, ...], list[Component]] = defaultdict(list)
    for each in assembly.components:
        tolerance = "" if each.tolerance is None else f"{100 * each.tolerance:g}%"
        rating = f"{volts:g} V" if each.dielectric else ""
        groups[each.value, tolerance, each.dielectric, rating, each.package.footprint, each.part_number].append(each)
    ordered = sorted(groups.items(), key=lambda group: (group[1][0].reference[0], _magnitude(group[1][0]), group[0]))
    rows = [(", ".join(each.reference for each in members), len(members), *kind) for kind, members in ordered]
    heads = ("References", "Quantity", "Value", "Tolerance", "Dielectric", "Least rating", "Footprint", "Part number")
    return _csv(heads, rows)


def _magnitude(component: Component) -> float:
    return quantity(component.value, "value") if component.tolerance else 0.0


def weight_table(board: Board) -> str:
    """A row for each resistor of a weight or a threshold, and one for each weight that was too small to get any."""
    heads = ("Into", "From", "Wanted", "Actual", "Resistor", "Ohms", "Fed from")
    return _csv(heads, (row for neuron in range(board.network.size) for row in _inputs(board, neuron)))


def _inputs(board: Board, neuron: int) -> Iterator[tuple[object, ...]]:
    parts, size = {part.reference: part for part in board.inputs(neuron)}, board.network.size
    wanted, actual = (
        np.append(net.weights[neuron], net.thresholds[neuron]) for net in (board.network, board.implemented)
    )
    ohms = np.abs(board.input_ohms[:, neuron])
    for column in np.flatnonzero((wanted != 0) | np.isfinite(ohms[0])).tolist():
        entry = neuron + 1, column + 1 if column < size else "threshold", float(wanted[column]), float(actual[column])
        names = [board.input_reference(layer, neuron, column) for layer in range(len(ohms))]
        if names[0] not in parts:
            yield *entry, "none", "", ""
        for name, value in zip(names, ohms[:, column].tolist(), strict=True):
            if name in parts:
                yield *entry, name, value, parts[name].nets[0]


def _csv(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows([heads, *([_cell(cell) for cell in row] for row in rows)])
    return stream.getvalue()


def _cell(cell: object) -> object:
    """A number to nine digits, or text on one line."""
    return inert(" ".join(cell.split())) if isinstance(cell, str) else f"{cell:.9g}"
