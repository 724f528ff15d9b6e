"""The weight and threshold resistors, drawn where their entries stand in the matrix."""

from collections import defaultdict
from itertools import pairwise, product

import numpy as np

from hopnet.hardware.board import Board
from hopnet.schematic.drawing import Drawing, Placed, Terminal
from hopnet.schematic.symbols import RIGHT, UP, Cell, Item, item_of

TILE = 33
"""The most rows and columns on one sheet: those of 32 neurons and their thresholds."""
CELL_WIDTH, CELL_HEIGHT = 10, 4


def weight_tiles(board: Board) -> list[Drawing]:
    """A row for each neuron's bus, and a column for each source. Second resistors get a row below their first."""
    size = board.network.size
    items = {part.reference: item_of(part) for neuron in range(size) for part in board.inputs(neuron)}
    rows = np.argwhere(np.isfinite(board.input_ohms).any(axis=2).T).tolist()
    tiles = []
    for top, left in product(range(0, len(rows), TILE), range(0, size + 1, TILE)):
        some_rows, columns = rows[top : top + TILE], range(left, min(left + TILE, size + 1))
        cells = {
            (x, y): items[reference]
            for y, (neuron, layer) in enumerate(some_rows)
            for x, column in enumerate(columns)
            if (reference := board.input_reference(layer, neuron, column)) in items
        }
        if cells:
            sources = [f"from neurons {left + 1} to {min(columns.stop, size)}"] * (left < size)
            sources += ["thresholds"] * (size in columns)
            title = f"Into neurons {some_rows[0][0] + 1} to {some_rows[-1][0] + 1}: {', and '.join(sources)}"
            tiles.append(_tile(title, cells))
    return tiles


def _tile(title: str, cells: dict[Cell, Item]) -> Drawing:
    """Each column has two lines, for an output and its inverse. Each row has its bus below it."""
    placed, wires = [], []
    taps: dict[str, list[Cell]] = defaultdict(list)
    ends: dict[str, Terminal] = {}
    right = CELL_WIDTH * (max(x for x, _ in cells) + 1)
    for (column, row), item in cells.items():
        (source, bus), x, y = item.nets, CELL_WIDTH * column, CELL_HEIGHT * row
        line = x + 2 * source.startswith(("vn", "refn"))
        placed.append(Placed(item, (x + 6, y), "right"))
        wires += [((line, y), (x + 4, y)), ((x + 8, y), (x + 8, y + 2))]
        taps[source].append((line, y))
        taps[bus].append((x + 8, y + 2))
        ends[source], ends[bus] = Terminal(source, (line, -3), UP), Terminal(bus, (right, y + 2), RIGHT)
    junctions = []
    for net, terminal in ends.items():
        points = sorted([terminal.at, *taps[net]])
        wires += pairwise(points)
        junctions += points[1:-1]
    return Drawing(title, tuple(placed), tuple(wires), tuple(junctions), tuple(ends.values()))
