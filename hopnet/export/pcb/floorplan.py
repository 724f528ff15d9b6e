"""The whole board: wings of neurons above an apron, at the proportions that make it smallest."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hopnet.errors import LayoutError
from hopnet.export.assembly import Assembly
from hopnet.export.packages import pinout_of
from hopnet.export.pcb.apron import HOLE, Apron, panel_shape
from hopnet.export.pcb.artwork import Artwork, NetClasses, Piece, Placed
from hopnet.export.pcb.crossbar import Cell
from hopnet.export.pcb.division import Division, divide, net_classes, nets_of
from hopnet.export.pcb.footprints import read_footprint
from hopnet.export.pcb.rules import GRID
from hopnet.export.pcb.wing import Wing
from hopnet.hardware.packages import PACKAGES
from hopnet.progress import progress
from hopnet.units import counted

MOUNTING_HOLE = "MountingHole:MountingHole_3.2mm_M3"
MOST_ON_TWO_LAYERS = 8
"""With more neurons, the crossbar's columns cut the ground on the back of a two-layer board in two."""
CHEAPEST = 100.0
"""The millimetres each way up to which low-cost makers ask their lowest price."""
EDGE = 2
"""The steps between the board's edge and the wings or the apron."""
HEAD = 12
"""The steps above the wings, for the mounting holes, the title and the columns' names."""


@dataclass(frozen=True, eq=False)
class Layout:
    """A placed and routed board of `width` by `height` millimetres. `crossings` and `panel` hold references."""

    art: Artwork
    width: float
    height: float
    layers: int
    classes: NetClasses
    crossings: frozenset[str]
    panel: frozenset[str] = frozenset()


class _Plan(NamedTuple):
    division: Division
    apron: Apron
    wings: list[Wing]
    widths: tuple[int, int]


def lay_out(assembly: Assembly, footprints: Path, layers: int | None = None) -> Layout:
    """Place and route a board. Unless `layers` are given, it gets two if it is small and can be routed on two."""
    if layers is None and assembly.board.network.size <= MOST_ON_TWO_LAYERS:
        try:
            return _on_layers(assembly, footprints, 2)
        except LayoutError:
            pass
    try:
        return _on_layers(assembly, footprints, layers or 4)
    except LayoutError as error:
        remedy = "Use --layers 4" if layers == 2 else "Lay this board out in KiCad, from what hopnet export writes"
        raise LayoutError(f"{error} on {counted(layers or 4, 'layer')}. {remedy}") from None


def _on_layers(assembly: Assembly, footprints: Path, layers: int) -> Layout:
    network = assembly.board.network
    classes = net_classes(assembly.board, layers)
    hole = Piece("H", read_footprint(footprints, MOUNTING_HOLE))
    shape = panel_shape(network.size, getattr(network, "shape", None))
    cell = Cell.of(read_footprint(footprints, pinout_of(PACKAGES["resistor"], assembly.surface).footprint))
    divisions = [divide(assembly, footprints, classes)]
    if len(divisions[0].groups) > 2 and len(divisions[0].groups) % 2:  # the last tile would have no partner
        divisions.append(divide(assembly, footprints, classes, sink=True))
    aprons = [(each, Apron(each, shape, hole, classes)) for each in divisions]
    plans = (_Plan(each, apron, *plan) for each, apron in aprons for plan in _plans(each, cell, classes))
    best, *others = sorted(plans, key=_bulk)
    layout = _built(best, hole, classes)
    # A tile may have needed more room than was planned for it. Narrower tiles are taller, and may do.
    for plan in [plan for plan in others if _is_cheap(plan) and plan.widths[0] < best.widths[0]][:2]:
        if max(layout.width, layout.height) > CHEAPEST:
            layout = min(layout, _built(plan, hole, classes), key=lambda each: max(each.width, each.height))
    return layout


def _built(plan: _Plan, hole: Piece, classes: NetClasses) -> Layout:
    division, apron, wings, widths = plan
    lines = Counter(net for wing in wings for nets in (wing.crossbar.nets, *wing.trunks) for net in nets)
    descending = division.apron_nets | {net for net, number in lines.items() if number > 1}
    bottom = max(wing.size(widths)[1] for wing in wings)
    art, ports, x, done = Artwork(), [], 0, count(1)
    with progress("layout") as advance:
        for wing in wings:
            own, down, width = wing.lay_out(
                widths, bottom, descending, lambda: advance(next(done) / (len(division.groups) + 1))
            )
            art.add(own, EDGE + x, HEAD)
            ports += [port._replace(column=x + port.column) for port in down]
            x += width
        width = max(x, apron.narrowest)
        thin = [port.column for port in ports if port.thin]
        below, height = apron.lay_out(width, ports, sum(thin) // len(thin) if thin else width)
    art.add(below, EDGE, HEAD + bottom)
    for k, x in enumerate((EDGE + HOLE, EDGE + width - HOLE), 1):
        art.parts.append(Placed(Piece(f"H{k}", hole.footprint), x * GRID, (EDGE + HOLE) * GRID))
    crossings = frozenset(part.piece.reference for wing in wings for part in wing.crossbar.art.parts)
    panel = frozenset(piece.reference for cell in division.cells.values() for piece in cell)
    size = (width + 2 * EDGE) * GRID, (HEAD + bottom + height + EDGE) * GRID
    return Layout(art, round(size[0], 3), round(size[1], 3), 4 if classes.planes else 2, classes, crossings, panel)


def _plans(division: Division, cell: Cell, classes: NetClasses) -> Iterator[tuple[list[Wing], tuple[int, int]]]:
    """Each way to set the groups out: the wings, and the room for parts on the left and the right of each.

    A crossbar whose columns come from the neurons must pass them all. Others may be cut up and set side by side.
    """
    groups = division.groups
    columns = {net for column in division.columns for net in column.nets} - classes.wide
    whole = 2 * sum(bool(columns & nets_of(group.pieces)) for group in groups[:-1]) >= len(groups) - 1
    for number, sides in product(range(1, 2 if whole else 5), (1, 2)):
        if number * sides > len(groups):
            continue
        share = -(-len(groups) // (number * sides)) * sides
        shares = [groups[first : first + share] for first in range(0, len(groups), share)]
        wings = [Wing(division, each, sides, cell, classes) for each in shares]
        least = [max(wing.narrowest[side] for wing in wings) for side in range(2)]
        options = [np.unique(np.geomspace(each, 500, 70).astype(int)).tolist() if each else [0] for each in least]
        yield from ((wings, (left, right)) for left, right in product(*options) if right <= left + 60)


def _size(plan: _Plan) -> tuple[int, int]:
    sizes = [wing.size(plan.widths) for wing in plan.wings]
    width = max(sum(across for across, _ in sizes), plan.apron.narrowest)
    return width + 2 * EDGE, HEAD + max(down for _, down in sizes) + plan.apron.height(width) + EDGE


def _is_cheap(plan: _Plan) -> bool:
    return max(_size(plan)) * GRID <= CHEAPEST


def _bulk(plan: _Plan) -> float:
    """The board's area, with a penalty for a long and narrow one, and for one beyond the cheapest size."""
    width, height = _size(plan)
    return (width * height + 0.25 * (width - height) ** 2) * (1.25 if max(width, height) * GRID > CHEAPEST else 1)
