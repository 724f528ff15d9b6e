"""Dividing a board's components among the crossbar, the neurons' tiles, the front panel and the support circuits."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hopnet.export.assembly import Assembly, Component
from hopnet.export.pcb.artwork import NetClasses, Piece
from hopnet.export.pcb.crossbar import Column, Row, Strip
from hopnet.export.pcb.footprints import Footprint, read_footprint
from hopnet.export.pcb.rules import GROUND
from hopnet.hardware.board import Board
from hopnet.hardware.devices import Header, Npn, OpAmp, Source, Switch
from hopnet.hardware.fittings import Button, Mosfet, Slide
from hopnet.hardware.panel import LED
from hopnet.hardware.parts import NOT_SIMULATED, Block, Part, compensation_roles
from hopnet.hardware.power import INLETS
from hopnet.hardware.synapses.attenuators import Attenuators


@dataclass
class Group:
    """The neurons that share packages, with a strip of the crossbar for each. `trunks` reach it from the outside.

    Of its `pieces`, each neuron's `headers` stand at the outer edge, in the neurons' order.
    """

    neurons: list[int]
    pieces: list[Piece] = field(default_factory=list)
    headers: dict[int, list[Piece]] = field(default_factory=dict)
    strips: list[Strip] = field(default_factory=list)
    trunks: list[str] = field(default_factory=list)


@dataclass
class Division:
    """`cells` has each neuron's parts on the front panel, the LED and the switch first. `buttons` stand beside it.

    The `sunk` strips are those of neurons that lie among the `support`, and have no tile.
    """

    groups: list[Group]
    columns: list[Column]
    cells: dict[int, list[Piece]]
    buttons: list[Piece]
    support: list[Piece]
    sunk: list[Strip] = field(default_factory=list)

    @property
    def apron_nets(self) -> set[str]:
        """Those of the parts below the neurons."""
        return nets_of([*self.support, *self.buttons, *(piece for cell in self.cells.values() for piece in cell)])


def nets_of(pieces: Iterable[Piece]) -> set[str]:
    return {net for piece in pieces for _, net in piece.nets}


def net_classes(board: Board, layers: int) -> NetClasses:
    """Four layers have a plane for the ground and one for the positive rail."""
    supply, parts = board.supply_nets, board.simulated_parts
    driven = {part.nets[-1] for part in parts if isinstance(part.device, OpAmp)}
    references = {net for net in driven if net.startswith(("refp", "refn"))}
    wide = {GROUND, supply.ground, *supply.rails, *INLETS.values(), *references}
    sensitive = {*board.nets("bus"), *board.nets("weak"), *board.synapses.wires()}
    for part in parts:
        if isinstance(part.device, OpAmp):
            sensitive.update(part.nets[:2])
        elif isinstance(part.device, Npn) and part.section:
            sensitive.add(part.nets[1])
    noisy = {part.nets[-1] for part in parts if isinstance(part.device, Switch)}
    planes = (GROUND, supply.positive) if layers == 4 else ()
    return NetClasses(frozenset(planes), frozenset(wide), frozenset(sensitive - driven - wide), frozenset(noisy))


def divide(assembly: Assembly, footprints: Path, classes: NetClasses, sink: bool = False) -> Division:
    """Decide where each component goes. With `sink`, the last group of neurons joins the support circuits."""
    board = assembly.board
    parts: dict[str, list[Part]] = defaultdict(list)
    for part in board.parts():
        if not isinstance(part.device, Source):
            parts[part.component].append(part)
    pieces = {each.reference: _piece(each, parts[each.reference][0], board, footprints) for each in assembly.components}
    rows, columns = _crossbar(board, pieces)
    for row in (row for own in rows.values() for row in own):
        for piece in row.places.values():
            pieces.pop(piece.reference, None)

    if board.options.either_sign:
        _add_attenuators(board, pieces, parts)

    division = Division([], columns, {}, [], [])
    owners = {name: {part.neuron for part in parts[name] if part.block != Block.SPARE} for name in pieces}
    panel = {name for name in pieces if all(part.block == Block.PANEL for part in parts[name])}
    neighbours = DisjointSet(range(board.network.size))
    homes: dict[str, int] = {}
    for name in pieces:
        neurons = sorted(neuron for neuron in owners[name] if neuron is not None)
        if neurons and name not in panel and not pieces[name].beside:
            homes[name] = neurons[0]
            for neuron in neurons:
                neighbours.merge(neurons[0], neuron)
    _adopt(homes, parts, board)
    division.groups = [Group(neurons) for neurons in sorted(map(sorted, neighbours.subsets()))]
    group_of = {neuron: group for group in division.groups for neuron in group.neurons}
    for name, piece in pieces.items():
        leader = piece.beside or name
        if leader in homes:
            group_of[homes[leader]].pieces.append(piece)
            if piece.legends:
                group_of[homes[name]].headers.setdefault(homes[name], []).append(piece)
        elif name in panel and (owner := parts[name][0].neuron) is not None:
            division.cells.setdefault(owner, []).append(piece)
        else:
            (division.buttons if isinstance(parts[name][0].device, Button) else division.support).append(piece)
    if sink and len(division.groups) > 1:
        last = division.groups.pop()
        division.support += last.pieces
        division.sunk = [Strip(rows.get(neuron, []), []) for neuron in last.neurons]
    # The power input and the logic keep together, away from what is analog.
    rough = {
        piece.reference for piece in division.support if parts[piece.reference][0].block in (Block.POWER, Block.LOGIC)
    }
    logic = nets_of(pieces[name] for name in rough) - classes.wide
    rough |= {
        p.reference for p in division.support if parts[p.reference][0].block == Block.HEADERS and nets_of([p]) & logic
    }
    division.support = [replace(p, zone=int((p.beside or p.reference) not in rough)) for p in division.support]
    for cell in division.cells.values():
        cell.sort(key=lambda each: ((own := parts[each.reference][0].device) != LED, not isinstance(own, Slide)))
    _connect(division, rows, board, classes)
    return division


def _piece(component: Component, part: Part, board: Board, footprints: Path) -> Piece:
    return Piece(
        component.reference,
        read_footprint(footprints, component.package.footprint),
        tuple(component.pins()),
        part.device.labels if isinstance(part.device, Header) else (),
        _leader(part, board),
    )


def _leader(part: Part, board: Board) -> str:
    """The package that a part stays beside: the one that it decouples or damps, or its rail's transistor."""
    if part.block == Block.DECOUPLING:
        return part.purpose.removeprefix("decouples ")
    if part.neuron is None and part.role.startswith(("RD", "CD")):
        damped = (each for each in board.shared if part.role in compensation_roles(each.role))
        return next((each.component for each in damped if isinstance(each.device, OpAmp)), "")
    if part.block != Block.POWER or isinstance(part.device, Mosfet | Header):
        return ""
    transistors = (each for each in board.support.values() if isinstance(each.device, Mosfet))
    return next((each.reference for each in transistors if set(each.nets) & set(part.nets) - {GROUND}), "")


def _adopt(homes: dict[str, int], parts: dict[str, list[Part]], board: Board) -> None:
    """Where a shared amplifier lodges in a neuron's package, give the rest of its circuit a home in that tile too."""
    supplies = {GROUND, *board.supply_nets.rails, board.supply_nets.logic}
    shared = [part for part in board.shared if part.component in parts and part.block not in NOT_SIMULATED]
    # A part on a summing node stays with that amplifier, even if its other end is an output in another tile.
    lodgers = (p for p in shared if isinstance(p.device, OpAmp) and p.component in homes and p.nets[1] != p.nets[-1])
    sums = {p.nets[1]: homes[p.component] for p in lodgers}
    homes |= {p.component: sums[net] for p in shared for net in p.nets if net in sums and p.component not in homes}
    reached = {net: homes[p.component] for p in shared if p.component in homes for net in p.nets if net not in supplies}
    while joining := [(p, net) for p in shared for net in p.nets if net in reached and p.component not in homes]:
        for part, net in joining:
            home = homes.setdefault(part.component, reached[net])
            reached |= {n: home for each in parts[part.component] for n in each.nets if n not in supplies}


def _neurons_on(board: Board) -> dict[str, int]:
    """The neuron of each net that only one neuron's own parts touch."""
    users: dict[str, set[int | None]] = defaultdict(set)
    for part in board.simulated_parts:
        for net in part.nets:
            users[net].add(part.neuron)
    alone = {net: own for net, found in users.items() if len(found) == 1 for own in found if own is not None}
    # A weak line has only resistors, which the board does not list.
    resistors = (part for neuron in range(board.network.size) for part in board.inputs(neuron))
    return alone | {p.nets[0]: alone[p.nets[1]] for p in resistors if p.nets[0] not in users and p.nets[1] in alone}


class _Crossing(NamedTuple):
    """A resistor from the net `source` on a column to the net `into` on a row. `place` sorts the columns."""

    source: str
    into: str
    neuron: int
    place: tuple[int, int]
    line: int
    reference: str


def _crossings(board: Board, every: bool) -> list[_Crossing]:
    """The resistors of the crossbar. A row is always a neuron's own net, so that it runs straight to its tile."""
    neuron_on, found = _neurons_on(board), []
    for sheet, crossbar in enumerate(board.synapses.crossbars(board.network, 10**6)):
        for column, row, line, part in crossbar.crossings:
            first, second = part.nets
            if second in neuron_on:
                found.append(_Crossing(first, second, neuron_on[second], (sheet, column), line, part.reference))
            elif first in neuron_on:
                found.append(_Crossing(second, first, neuron_on[first], (sheet, row), 0, part.reference))
    outward = [each for each in found if neuron_on.get(each.source) != each.neuron]
    reaching = {neuron_on[each.source] for each in outward if each.source in neuron_on}
    # Where few outputs leave their neurons, a neuron's weight on itself does not earn a column, and joins its tile.
    return found if every or 2 * len(reaching) >= board.network.size else outward


def _columns(crossings: list[_Crossing]) -> list[Column]:
    """A signal shares its column with its inverse. Where a reference has several buffers, each pair gets a column."""
    places = {each.source: each for each in reversed(crossings)}
    sources: dict[tuple[int, int], list[str]] = defaultdict(list)
    for each in sorted(places.values(), key=lambda each: (each.place, each.source.partition("_")[2], each.line)):
        sources[each.place].append(each.source)
    return [Column(tuple(nets[k : k + 2])) for nets in sources.values() for k in range(0, len(nets), 2)]


def _crossbar(board: Board, pieces: dict[str, Piece]) -> tuple[dict[int, list[Row]], list[Column]]:
    """Each neuron's rows, and the columns."""
    either_sign = board.options.either_sign
    crossings = _crossings(board, either_sign)
    columns = _columns(crossings)
    rows: dict[int, list[Row]] = defaultdict(list)
    if either_sign:
        pairs = [*zip(board.nets("v"), board.nets("vn"), strict=True), ("refp", "refn")]
        sources = [*chain.from_iterable(pairs), *(net for column in columns for net in column.nets)]
        columns = [Column((net,)) for net in dict.fromkeys(sources)]
        for neuron, nets in enumerate(zip(board.nets("bus"), board.nets("weak"), strict=True)):
            rows[neuron] = [Row(net, {}) for net in nets for _ in range(1 + board.options.two_resistors)]
    column_of = {net: k for k, column in enumerate(columns) for net in column.nets}
    for each in crossings:
        own, column = rows[each.neuron], column_of[each.source]
        if not any(row.net == each.into and column not in row.places for row in own):
            own.append(Row(each.into, {}))
        next(row for row in own if row.net == each.into and column not in row.places).places[column] = pieces[
            each.reference
        ]
    if either_sign:
        resistor = _resistor(pieces)
        for number, row in enumerate(chain.from_iterable(rows.values()), 1):
            for source, column in column_of.items():
                ends = ("1", source), ("2", row.net)
                row.places.setdefault(column, Piece(f"X{number}_{column + 1}", resistor, ends, fitted=False))
    return rows, columns


def _resistor(pieces: dict[str, Piece]) -> Footprint:
    return next(piece.footprint for piece in pieces.values() if piece.footprint.name.startswith("Resistor"))


def _add_attenuators(board: Board, pieces: dict[str, Piece], parts: dict[str, list[Part]]) -> None:
    """Give each neuron the pads of one attenuator for weak weights, in the same order whether or not it is fitted."""
    size = board.network.size
    every = Attenuators(np.empty(0), np.ones((2, size, 1)), np.ones((size, 1), bool), board.supply_nets.ground)
    for part in (part for neuron in range(size) for part in every.resistors(neuron)):
        empty = Piece(part.reference, _resistor(pieces), tuple(zip("12", part.nets, strict=True)), fitted=False)
        pieces[part.reference], parts[part.reference] = pieces.pop(part.reference, empty), [part]


def _connect(division: Division, rows: dict[int, list[Row]], board: Board, classes: NetClasses) -> None:
    """Decide how each net that leaves a tile does so: along its neuron's strip, or on a trunk at the board's side."""
    neuron_on = _neurons_on(board)
    tiles = Counter(net for group in division.groups for net in nets_of(group.pieces))
    outside = division.apron_nets | {net for column in division.columns for net in column.nets}
    for group in division.groups:
        strips = {neuron: Strip(rows.get(neuron, []), []) for neuron in group.neurons}
        for net in sorted(nets_of(group.pieces) - classes.planes, key=lambda net: (net.rstrip("0123456789"), net)):
            if tiles[net] > 1 or (net in outside and net in classes.wide | classes.noisy):
                group.trunks.append(net)
            elif net in outside:
                strips.get(neuron_on.get(net, -1), strips[group.neurons[-1]]).feeds.append(net)
        group.strips = list(strips.values())
