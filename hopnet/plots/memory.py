"""What a memory holds, and how much each rule can hold."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hopnet.memory.store import Memory
from hopnet.plots.canvas import Views
from hopnet.plots.pixels import grid, strip, weight_map
from hopnet.plots.style import BLUE, COLOURS, GREY, INK, RED, new_figure, plain, tidy
from hopnet.studies.discrete.capacity import RECALLED_SHARE
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.studies.discrete.capacity import Capacity

MAX_PICTURES = 10
MAX_NAMES = 16


def overview(memory: Memory, figure: Figure | None = None) -> Figure:
    figure = new_figure(figure, 9, 5.6)
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=(1, 2))[:, 0]
    if memory.shape:
        pictures = memory.patterns[:MAX_PICTURES].reshape(-1, *memory.shape)
        strip(above, pictures, memory.names[:MAX_PICTURES], memory.low)
    else:
        axes = above.subplots()
        grid(axes, memory.patterns, cmap="Greys", vmin=memory.low, vmax=1)
        axes.set(xlabel="neuron", ylabel="pattern")
        axes.set_title("Patterns (dark is high)", loc="left", fontsize="medium")
    left, right = below.subplots(1, 2)
    weight_map(left, memory.weights, "from neuron", "to neuron", f"Weights, {memory.rule or 'as given'}")
    margins(memory, right)
    return figure


def margins(memory: Memory, axes: Axes) -> None:
    places = np.arange(1, len(memory.names) + 1)
    colours = [BLUE if stable else RED for stable in memory.stable]
    axes.vlines(places, 0, memory.margins, colors=colours)
    axes.scatter(places, memory.margins, c=colours, s=20)
    axes.axhline(0, color=INK, linewidth=0.8)
    if len(places) <= MAX_NAMES:
        axes.set_xticks(places, [plain(name)[:8] for name in memory.names], rotation=90 * (len(places) > 6))
        axes.set_xlim(0.5, len(places) + 0.5)
    tidy(axes, "pattern", "margin", f"{memory.stable.sum()} of {len(places)} stable")


def capacity_curves(result: "Capacity", axes: Axes) -> None:
    for (rule, shares), colour, marker in zip(result.recalled.items(), COLOURS, "os^Dxv+*", strict=False):
        limit = result.capacity[rule]
        label = rule if limit is None else f"{rule}: {limit:.3f} n"
        axes.plot(result.loads[: len(shares)], shares, marker=marker, markersize=4, color=colour, label=label)
    axes.axhline(RECALLED_SHARE, color=GREY, linestyle=":", label=f"criterion: {RECALLED_SHARE:.0%}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(-0.03, 1.03)
    axes.legend(fontsize="small", loc="best", edgecolor="none")
    title = f"{counted(result.size, 'neuron')}, cues with {result.noise:.0%} of their bits wrong"
    tidy(axes, "load (patterns per neuron)", "patterns recalled", title)


VIEWS = Views(margins, overview)
CAPACITY_VIEWS = Views(capacity_curves)
