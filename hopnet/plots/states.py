"""The state space: a small network's transition graph by energy level, or a larger one's attractors."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from hopnet.inputs import Floats, Indices
from hopnet.plots.canvas import Views
from hopnet.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PINK, RED, YELLOW, new_figure, plain, tidy
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.studies.discrete.states import StateSpace

MAX_GRAPH_NEURONS = 5
MAX_BARS = 16
LAYOUT_ROUNDS, LAYOUT_STARTS = 4, 3
BASIN_COLOURS = (BLUE, ORANGE, GREEN, PINK, YELLOW, RED)


def _has_graph(space: "StateSpace") -> bool:
    return space.samples is None and space.network.size <= MAX_GRAPH_NEURONS


def overview(space: "StateSpace", figure: Figure | None = None) -> Figure:
    if _has_graph(space):
        energies, _, width = _levels(space)
        figure = new_figure(figure, max(7.5, 0.8 * width + 1), max(4.5, 0.55 * len(energies) + 1.5))
        keys = transition_graph(space, figure.subplots())
        figure.legend(handles=keys, loc="outside lower center", ncols=5, frameon=False, fontsize="small")
    else:
        figure = new_figure(figure, 10, 4.2)
        left, right = figure.subplots(1, 2)
        likeliest(space, left)
        depths(space, right)
    return figure


def main_view(space: "StateSpace", axes: Axes) -> None:
    if _has_graph(space):
        keys = transition_graph(space, axes)
        axes.set_title(axes.get_title("left").replace(". ", ".\n"), loc="left", fontsize="small")
        axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, frameon=False, fontsize="small")
    else:
        likeliest(space, axes)


def _levels(space: "StateSpace") -> tuple[Floats, Indices, int]:
    """The distinct energies, as shares of the largest field; each state's place among them; and the graph's width."""
    network = space.network
    states = space.graph.states(np.arange(2**network.size))
    energies, rows = np.unique((network.energy(states) / network.max_field).round(9), return_inverse=True)
    return energies, rows, max(int(np.bincount(rows).max()), 2 * network.size + 1)


def transition_graph(space: "StateSpace", axes: Axes) -> list[Patch]:
    """Draw the graph, and give the entries of its legend."""
    graph, network = space.graph, space.network
    states = graph.states(np.arange(2**network.size))
    energies, rows, width = _levels(space)
    steps = graph.transitions()
    moves = np.array([(a, b) for a, b, _ in steps if a != b], dtype=np.intp).reshape(-1, 2)
    stays = {a: chance for a, b, chance in steps if a == b}
    columns = _columns(rows, moves, width)

    marks = "01" if network.low == 0 else "\N{MINUS SIGN}+"
    labels = ["".join(marks[int(x == 1)] for x in state) for state in states]
    resting, ends, boxes = space.basins.attractor_of >= 0, space.destinations, []
    for k, label in enumerate(labels):
        stay = f"\n\N{CLOCKWISE OPEN CIRCLE ARROW} {_chance(stays[k], network.size)}" if k in stays else ""
        box = {"boxstyle": "round", "facecolor": _tint(ends[k]), "edgecolor": INK, "linewidth": 0.5 + 1.7 * resting[k]}
        text = axes.text(columns[k], rows[k], label + stay, ha="center", va="center", size=9, bbox=box, zorder=4)
        boxes.append(text.get_bbox_patch())
    for a, b in moves:
        arrow = {"arrowstyle": "-|>", "color": "#555b63", "patchA": boxes[a], "patchB": boxes[b], "linewidth": 0.9}
        arrow["connectionstyle"] = f"arc3,rad={0.25 if rows[a] == rows[b] else 0.04}"
        axes.annotate("", (columns[b], rows[b]), (columns[a], rows[a]), arrowprops=arrow, zorder=5)
    axes.set(xticks=[], xlim=(columns.min() - 0.7, columns.max() + 0.7), ylim=(-0.6, len(energies) - 0.4))
    axes.set_yticks(range(len(energies)), [f"{energy * network.max_field + 0.0:.4g}" for energy in energies])
    axes.grid(axis="y", alpha=0.25)
    arrows = f"An arrow has probability 1/{network.size}" if graph.random else "An arrow is one sweep"
    title = f"{arrows}, and \N{CLOCKWISE OPEN CIRCLE ARROW} is that of staying. Attractors are ringed."
    tidy(axes, "", "energy level", title if graph.random else f"{arrows}. Attractors are ringed.")
    axes.spines["bottom"].set_visible(False)
    keys = [
        Patch(facecolor=_tint(k), edgecolor=INK, label=f"ends at {labels[np.argmax(resting & (ends == k))]}")
        for k in range(min(len(space.attractors), len(BASIN_COLOURS)))
    ]
    for k, words in ((len(BASIN_COLOURS), "ends at another"), (-1, "depends on the order")):
        if k in ends:
            keys.append(Patch(facecolor=_tint(k), edgecolor=INK, label=words))
    return keys


def _chance(chance: float, size: int) -> str:
    return "1" if chance == 1 else f"{round(chance * size)}/{size}"


def _tint(attractor: int) -> Any:

    colour = "white" if attractor < 0 else BASIN_COLOURS[attractor] if attractor < len(BASIN_COLOURS) else GREY
    return 0.6 + 0.4 * np.array(to_rgb(colour))


def _columns(rows: Indices, moves: Indices, width: int) -> Floats:
    """A column for each state, such that arrows are short and keep clear of other states."""
    random, layouts = np.random.default_rng(0), []
    for _ in range(LAYOUT_STARTS):
        points = 1j * rows
        for row in np.unique(rows):
            points[rows == row] += random.permutation(width)[: np.sum(rows == row)]
        for state in np.tile(np.arange(len(rows)), LAYOUT_ROUNDS):
            trials = np.tile(points, (width, 1))
            places = np.arange(width) + 1j * rows[state]
            trials[trials == places[:, None]] = points[state]  # a state that is in the way swaps with this one
            trials[:, state] = places
            points = trials[np.argmin(_clutter(trials, moves))]
        layouts.append(points)
    return layouts[np.argmin(_clutter(np.array(layouts), moves))].real.astype(np.float64)


def _clutter(layouts: Any, moves: Indices) -> Floats:
    """The cost of each layout, whose points are complex numbers."""
    tails = layouts[:, moves[:, 0], None]
    arrows = layouts[:, moves[:, 1], None] - tails
    seen = (layouts[:, None, :] - tails) / arrows  # each state, as seen along each arrow from 0 to 1
    gaps = np.where((seen.real > 1e-9) & (seen.real < 1 - 1e-9), np.abs(seen.imag * arrows), np.inf)
    return 40 * np.maximum(0.6 - gaps, 0).sum(axis=(1, 2)) + np.abs(arrows).sum(axis=(1, 2))


def _colours(space: "StateSpace") -> list[str]:
    by_kind = {"pattern": BLUE, "fixed": BLUE, "inverse": PINK}
    return [by_kind.get(each.kind.split()[0], ORANGE) for each in space.attractors]


def likeliest(space: "StateSpace", axes: Axes) -> None:
    found, shown = space.attractors, space.attractors[:MAX_BARS]
    axes.barh(range(len(shown)), [each.share for each in shown], color=_colours(space)[:MAX_BARS] or None)
    axes.set_yticks(range(len(shown)), [plain(each.kind)[:24] for each in shown])
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    tidy(
        axes,
        "runs from random states that end there",
        "",
        f"The likeliest {len(shown)} of {counted(len(found), 'attractor')}",
    )


def depths(space: "StateSpace", axes: Axes) -> None:
    found = space.attractors
    axes.scatter([each.energy for each in found], [each.share for each in found], c=_colours(space), s=18, alpha=0.7)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(bottom=0)
    over = counted(space.samples, "sample") if space.samples else "every state"
    tidy(axes, "energy", "runs that end there", f"Depth and basin, over {over}")


VIEWS = Views(main_view, overview)
