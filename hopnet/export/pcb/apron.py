"""The apron along the bottom of the board: the front panel, the power input, the LOAD logic and the references."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from hopnet.errors import LayoutError
from hopnet.export.pcb.artwork import Artwork, Label, NetClasses, Piece, Placed, text_size
from hopnet.export.pcb.division import Division
from hopnet.export.pcb.footprints import Box
from hopnet.export.pcb.placer import place
from hopnet.export.pcb.router import Port
from hopnet.export.pcb.rules import GRID
from hopnet.export.pcb.tile import Tile, area_of, attempts, lay_out_tile, nameless, steps

MOST_IN_A_ROW = 16
HOLE = 4
"""The steps from the apron's corner to a mounting hole."""
FILL = 0.8
"""The support circuits fill this share of what a tile's parts do. Their large parts pack less well."""
_LOAD = "LOAD"
_CELL_MOVES = 1000
"""For the four parts that drive an LED. More find no smaller cell, and every height that is too low wastes them."""
_SIGNS = 2
"""The steps below a cue switch, for its signs and for a fingernail."""


def panel_shape(size: int, pattern: Sequence[int] | None) -> tuple[int, int]:
    """The rows and columns of the front panel: the pattern's, or else one short row, or nearly a square."""
    if pattern and len(pattern) == 2 and math.prod(pattern) == size and max(pattern) <= MOST_IN_A_ROW:
        return pattern[0], pattern[1]
    columns = size if size <= 6 else math.ceil(math.sqrt(size))
    return math.ceil(size / columns), columns


class _Panel(NamedTuple):
    """The front panel with the button at its right, from its own corner. Its nets spread out in the `fan` above it."""

    art: Artwork
    width: int
    height: int
    fan: int


def _panel(division: Division, shape: tuple[int, int], looseness: int) -> _Panel:
    art, cells = Artwork(), {neuron: _cell(pieces) for neuron, pieces in division.cells.items()}
    # Two tracks for each cell run down behind the cells above it.
    more = max(2 * shape[0] - 10, 0) + looseness
    across = max((width + more for width, _, _ in cells.values()), default=0)
    down = max((height + more // 2 for _, height, _ in cells.values()), default=0)
    for neuron, (_, _, cell) in cells.items():
        row, column = divmod(neuron, shape[1])
        art.add(cell, 1 + column * across + more // 2, 1 + row * down + more // 4)
    width, height = shape[1] * across + 2 * bool(cells), shape[0] * down + 2 * bool(cells)
    art.frames += [Box(0, 0, width * GRID, height * GRID)] * bool(cells)
    for piece in division.buttons:
        room, caption = piece.room, steps(text_size(_LOAD, 1.5)[1]) + 1
        height = max(height, steps(room.height) + caption + 2)
        x, y = width + 3 + steps(-room.left), height - caption - steps(room.bottom)
        art.parts.append(Placed(piece, x * GRID, y * GRID))
        art.labels.append(Label(_LOAD, x * GRID + room.centre[0], (height - caption / 2) * GRID, size=1.5))
        width = x + steps(room.right) + 2
    return _Panel(art, width, height, 3 + 2 * len(cells) // 5 + 2 * looseness)


class Apron:
    """Sizes are in steps. The support circuits are in two zones, which lie on either side of a tall panel."""

    def __init__(self, division: Division, shape: tuple[int, int], hole: Piece, classes: NetClasses) -> None:
        self._classes, self._hole, self._support = classes, hole, tuple(division.support)
        self._panels = [_panel(division, shape, looseness) for looseness in range(4)]
        self._tallest = max(steps(min(piece.room.width, piece.room.height)) for piece in self._support)
        zones = [tuple(piece for piece in self._support if piece.zone == zone) for zone in (0, 1)]
        self._areas = {gap: [area_of(zone, gap) for zone in zones] for gap, _, _ in attempts(classes)}
        self._first = next(attempts(classes))
        self.narrowest = max(self._panels[-1].width + 4 * HOLE + 8, 70)

    def _needs(self, attempt: tuple[float, float, int]) -> tuple[_Panel, list[float]]:
        """The panel of an attempt, and the area of each zone."""
        gap, fill, seed = attempt
        return self._panels[seed // 2], [area / fill / FILL + (2 * HOLE + 2) ** 2 for area in self._areas[gap]]

    def height(self, width: int, attempt: tuple[float, float, int] | None = None) -> int:
        panel, areas = self._needs(attempt or self._first)
        tall = panel.height + panel.fan
        return max(
            tall + 2, math.ceil((sum(areas) + panel.width * tall) / (width - 2)) + 3, self._tallest + 2 * HOLE + 6
        )

    def _zones(self, width: int, middle: int, attempt: tuple[float, float, int]) -> tuple[int, list[tuple[int, int]]]:
        """The left of the panel, and the left and the right of each zone."""
        (panel, areas), height = self._needs(attempt), self.height(width, attempt)
        first, second = (max(math.ceil(area / (height - 4)), self._tallest + 2 * HOLE + 4) for area in areas)
        if first + panel.width + second + 2 > width:
            return width - panel.width - 2 * HOLE - 3, [(1, width - 1)]
        left = min(max(middle - panel.width // 2, first + 1), width - panel.width - second - 1)
        return left, [(1, left), (left + panel.width, width - 1)]

    def lay_out(self, width: int, ports: Sequence[Port], middle: int) -> tuple[Artwork, int]:
        """The apron below these `ports`, with the panel as near to the `middle` as fits; and its height."""
        for attempt in attempts(self._classes):
            panel, height = self._needs(attempt)[0], self.height(width, attempt)
            left, zones = self._zones(width, middle, attempt)
            fixed = Artwork()
            fixed.add(panel.art, left, height - panel.height - 2)
            holes = [
                Placed(Piece(f"H{k}", self._hole.footprint), x * GRID, (height - HOLE) * GRID)
                for k, x in ((3, HOLE), (4, width - HOLE))
            ]
            kept = Box(left - 1, height - panel.height - panel.fan, left + panel.width + 1, height)
            taken = (Box(*(GRID * side for side in kept)), *(hole.on_board(hole.piece.room) for hole in holes))
            bounds = tuple(Box(start * GRID, 3 * GRID, end * GRID, (height - 1) * GRID) for start, end in zones)
            gap, _, seed = attempt
            tile = Tile(self._support, tuple(ports), width, height, bounds, self._classes, gap, seed)
            if done := lay_out_tile(
                replace(tile, fixed=(*fixed.parts, *holes), taken=taken, labels=tuple(fixed.labels))
            ):
                done.art.frames += fixed.frames
                return done.art, height
        raise LayoutError("the power input and the front panel could not be routed")


def _cell(pieces: Sequence[Piece]) -> tuple[int, int, Artwork]:
    """The width and the height of one neuron's share of the panel, and what is in it."""
    references, nets = nameless(pieces)
    width, height, art = _filled_cell(tuple(piece.renamed(references, nets) for piece in pieces))
    parts = [part._replace(piece=pieces[int(part.piece.reference)]) for part in art.parts]
    return width, height, Artwork(parts, labels=art.labels)


@lru_cache(maxsize=16)
def _filled_cell(pieces: tuple[Piece, ...]) -> tuple[int, int, Artwork]:
    """The LED at the top, the switch at the bottom with its signs below it, and the LED's driver wherever it fits."""
    lamp, switch, *driver = pieces
    width = steps(switch.room.width + 0.4)

    def centred(piece: Piece, y: int) -> Placed:
        return Placed(piece, round(width / 2 - piece.room.centre[0] / GRID) * GRID, y * GRID)

    height = steps(lamp.room.height + switch.room.height) + _SIGNS
    while True:
        height += 1
        fixed = [
            centred(lamp, steps(0.2 - lamp.room.top)),
            centred(switch, height - _SIGNS - steps(switch.room.bottom - 0.3)),
        ]
        taken = [part.on_board(part.piece.room) for part in fixed]
        anchors = [(net, *pad.box.centre) for part in fixed for pad, net in part.pads() if net]
        bounds = Box(0, 0, width * GRID, taken[1].top)
        if (parts := place(driver, bounds, NetClasses(), anchors, taken, least_moves=_CELL_MOVES)) is not None:
            # A switch loads + while its slider is at pin 1, which is on the left.
            y = taken[1].bottom + 0.55
            signs = [Label(sign, (0.2 + 0.3 * k) * width * GRID, y) for k, sign in enumerate("+0-")]
            return width, height, Artwork(fixed + parts, labels=signs)
