"""Placing parts in a rectangle so that their nets are short."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np

from hopnet.export.pcb.artwork import NetClasses, Piece, Placed
from hopnet.export.pcb.footprints import Box
from hopnet.export.pcb.kernels import anneal
from hopnet.export.pcb.rules import GROUND

SIGNAL, SENSITIVE, SUPPLY, DECOUPLING, TO_EDGE = 4, 9, 1, 28, 12
"""What a millimetre costs: of each kind of net, from a capacitor to its supply pin, and from a header to the bottom."""
NEAR, FAR, TRIES = 4.0, 8.0, 3
"""The millimetres, besides its own length, within which a capacitor should and must lie of its pin; and the tries."""
MOST_TO_REPEAT = 150
"""Up to so many parts, the better of two placements is taken even if the first would do."""
MOVES_PER_PART, LEAST_MOVES = 130, 8000
"""At each temperature."""


def place(
    pieces: Sequence[Piece],
    bounds: Box,
    classes: NetClasses,
    anchors: Sequence[tuple[str, float, float]] = (),
    taken: Sequence[Box] = (),
    gap: float = 0.2,
    seed: int = 0,
    least_moves: int = LEAST_MOVES,
) -> list[Placed] | None:
    """Places within the `bounds` and outside the boxes that are `taken`, or None if there is too little room.

    `anchors` are fixed points of nets, and `gap` is kept between parts. Equal arguments give equal places.
    """
    pieces = sorted(pieces, key=lambda piece: -round(piece.room.width * piece.room.height, 3))
    if not pieces:
        return []
    rooms = [piece.room.grown(gap / 2) for piece in pieces] + [*taken, Box(0, 0, 0, 0)]
    shapes = _microns([[room.placed(0, 0, turns) for turns in range(4)] for room in rooms])

    pins: list[list[int]] = []
    nets: list[tuple[int, int, int]] = []
    links: list[list[int]] = [[] for _ in pieces]
    wanted = _nets(pieces, classes, anchors, len(rooms) - 1)
    for weight, members in wanted:
        for part in sorted({part for part, _ in members if part < len(pieces)}):
            links[part].append(len(nets))
        nets.append((len(pins), len(pins) + len(members), weight))
        pins += [[part, *_microns([at.placed(0, 0, k)[:2] for k in range(4)]).ravel()] for part, at in members]
    problem = (
        shapes,
        _microns(bounds),
        np.array([TO_EDGE * bool(piece.legends) for piece in pieces], np.int64),
        np.array(pins, np.int64).reshape(-1, 9),
        np.array(nets, np.int64).reshape(-1, 3),
        np.array([net for own in links for net in own], np.int64),
        np.cumsum([0, *map(len, links)], dtype=np.int64),
    )
    found = []
    for attempt in range(TRIES):
        state = np.zeros((len(rooms), 3), np.int64)
        state[: len(pieces), :2] = _microns(bounds.centre)
        if anneal(state, *problem, max(MOVES_PER_PART * len(pieces), least_moves), seed * TRIES + attempt):
            places = zip(pieces, state.tolist(), strict=False)
            found.append([Placed(piece, x / 1000, y / 1000, turns) for piece, (x, y, turns) in places])
        enough = attempt > 0 or len(pieces) > MOST_TO_REPEAT
        if enough and min(map(_straying, found), default=FAR) <= NEAR:
            break

    def badness(parts: list[Placed]) -> tuple[float, float]:
        ends = [*parts, *[Placed(pieces[0], 0, 0)] * (len(taken) + 1)]
        spans = [(weight, Box.around(ends[k].on_board(at) for k, at in members)) for weight, members in wanted]
        return max(_straying(parts), NEAR), round(sum(weight * (box.width + box.height) for weight, box in spans), 3)

    return min((parts for parts in found if _straying(parts) <= FAR), key=badness, default=None)


def _straying(parts: Sequence[Placed]) -> float:
    """How far the worst of the parts that belong beside another lies from its pin, less its own length."""
    named, worst = {part.piece.reference: part for part in parts}, 0.0
    for part in (part for part in parts if part.piece.beside in named):
        pairs = product(part.pads(), named[part.piece.beside].pads())
        apart = [math.dist(a.box.centre, b.box.centre) for (a, net), (b, other) in pairs if net == other != GROUND]
        worst = max(worst, round(min(apart, default=0) - part.piece.room.width, 3))
    return worst


def _microns(millimetres: Sequence[object]) -> np.ndarray:
    return np.rint(1000 * np.array(millimetres, float)).astype(np.int64)


def _nets(
    pieces: Sequence[Piece], classes: NetClasses, anchors: Sequence[tuple[str, float, float]], fixed: int
) -> list[tuple[int, list[tuple[int, Box]]]]:
    """The weight of each net, and its pins as a part's index and a point. The part `fixed` holds the anchors."""
    members: dict[str, list[tuple[int, Box]]] = defaultdict(list)
    for index, piece in enumerate(pieces):
        for pad, net in Placed(piece, 0, 0).pads():
            if net:
                members[net].append((index, Box.at(*pad.box.centre)))
    for net, x, y in anchors:
        members[net].append((fixed, Box.at(x, y)))
    nets = [
        (SENSITIVE if net in classes.sensitive else SUPPLY if net in classes.wide and len(pins) > 4 else SIGNAL, pins)
        for net, pins in members.items()
        if len(pins) > 1 and net not in classes.planes and net != GROUND
    ]
    indices = {piece.reference: index for index, piece in enumerate(pieces)}
    for index, piece in enumerate(pieces):
        for net in (net for _, net in piece.nets if net != GROUND and piece.beside in indices):
            ends = [next((pin for pin in members[net] if pin[0] == k), None) for k in (index, indices[piece.beside])]
            nets.append((DECOUPLING, [pin for pin in ends if pin]))
    return nets
