"""Wires on a grid. They keep off symbols and text, bend little, and meet other nets only to cross them squarely."""

import heapq
from collections import defaultdict
from itertools import pairwise

from hopnet.schematic.symbols import DOWN, LEFT, RIGHT, UP, Cell

BEND_COST = 3
CROSSING_COST = 6


def step(cell: Cell, direction: Cell, times: int = 1) -> Cell:
    return cell[0] + times * direction[0], cell[1] + times * direction[1]


class Router:
    """Joins the pins of each net. `pins` gives their cells and the directions in which wires leave them."""

    def __init__(self, blocked: set[Cell], pins: dict[str, list[tuple[Cell, Cell]]]) -> None:
        self._blocked = blocked | {cell for ends in pins.values() for cell, _ in ends}
        xs, ys = zip(*self._blocked, strict=True)
        self._xs, self._ys = range(min(xs) - 1, max(xs) + 2), range(min(ys) - 1, max(ys) + 2)
        # The cell in front of a pin is kept for that pin's net.
        self._kept = {step(cell, outward): net for net, ends in pins.items() for cell, outward in ends}
        self._links: dict[str, dict[Cell, set[Cell]]] = {net: defaultdict(set) for net in pins}
        self._used: dict[Cell, list[str]] = defaultdict(list)
        for net in sorted(pins, key=lambda net: _extent(pins[net])):
            self._route(net, pins[net])

    def _route(self, net: str, ends: list[tuple[Cell, Cell]]) -> None:
        waiting = sorted(ends)
        cell, outward = waiting.pop(0)
        self._lay(net, [cell, step(cell, outward)])
        while waiting:
            tree = self._links[net]
            cell, outward = min(waiting, key=lambda end: min(abs(end[0][0] - x) + abs(end[0][1] - y) for x, y in tree))
            waiting.remove((cell, outward))
            self._lay(net, self._search(net, cell, outward))

    def _lay(self, net: str, path: list[Cell]) -> None:
        for a, b in pairwise(path):
            self._links[net][a].add((b[0] - a[0], b[1] - a[1]))
            self._links[net][b].add((a[0] - b[0], a[1] - b[1]))
        for cell in path:
            if net not in self._used[cell]:
                self._used[cell].append(net)

    def _search(self, net: str, pin: Cell, outward: Cell) -> list[Cell]:
        """The cheapest path from a pin to the wires that its net has so far, by Dijkstra's method."""
        queue, seen = [(0, [pin, step(pin, outward)], outward)], set()
        while queue:
            cost, path, heading = heapq.heappop(queue)
            cell = path[-1]
            others = [other for other in self._used[cell] if other != net]
            if cell in self._links[net] and not others:
                return path
            if (cell, heading) in seen or cell in self._links[net]:
                continue
            seen.add((cell, heading))
            for direction in (heading,) if others else (LEFT, RIGHT, UP, DOWN):
                ahead = step(cell, direction)
                if ahead != path[-2] and self._is_free(net, ahead, direction):
                    extra = BEND_COST * (direction != heading) + CROSSING_COST * bool(others)
                    heapq.heappush(queue, (cost + 1 + extra, [*path, ahead], direction))
        raise RuntimeError(f"no room for a wire of {net}; move the parts in its block's LAYOUT")

    def _is_free(self, net: str, cell: Cell, direction: Cell) -> bool:
        if self._kept.get(cell, net) != net or cell[0] not in self._xs or cell[1] not in self._ys:
            return False
        across = {(direction[1], direction[0]), (-direction[1], -direction[0])}
        crossable = all(other == net or self._links[other][cell] == across for other in self._used[cell])
        return crossable and (cell not in self._blocked or cell in self._kept)

    def wires(self) -> list[tuple[Cell, Cell]]:
        """Straight runs, each ending at a pin, a bend or a junction."""
        runs = []
        for links in self._links.values():
            for cell in sorted(links):
                for direction in (RIGHT, DOWN):
                    straight = {direction, step((0, 0), direction, -1)}
                    if direction in links[cell] and links[cell] != straight:
                        end = step(cell, direction)
                        while links[end] == straight:
                            end = step(end, direction)
                        runs.append((cell, end))
        return runs

    def junctions(self) -> list[Cell]:
        return [cell for links in self._links.values() for cell in sorted(links) if len(links[cell]) > 2]


def _extent(ends: list[tuple[Cell, Cell]]) -> int:
    xs, ys = zip(*(cell for cell, _ in ends), strict=True)
    return max(xs) - min(xs) + max(ys) - min(ys)
