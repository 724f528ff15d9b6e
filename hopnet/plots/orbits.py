"""The orbit diagram, and the largest exponent beneath it."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hopnet.plots.canvas import Views
from hopnet.plots.dynamics import label_of, potential
from hopnet.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PINK, RED, new_figure, plain, tidy

if TYPE_CHECKING:
    from hopnet.studies.dynamics.orbits import Orbits

FIRST_STARTS = (INK, ORANGE, GREEN, PINK)
"""The colours of the equation's points from the first starts. Those of the rest are grey."""
LEAST_EXPONENT_RANGE = 0.02
"""A cycle's exponent is zero. On a narrower axis the error of its estimate would look like structure."""


def _colour(start: int) -> str:
    return FIRST_STARTS[start] if start < len(FIRST_STARTS) else GREY


def diagram(result: "Orbits", axes: Axes) -> None:
    count, key = len(result.u0), []
    size = float(np.clip(500 / len(result.values), 0.9, 3))
    for start in reversed(range(count)):
        own = result.points["ode"][start::count]
        for dense in (True, False):  # a cycle has few points, which must be larger to be seen
            points = [(each.value, peak) for each in own if (len(each.peaks) > 16) == dense for peak in each.peaks]
            width = size * (0.6 if dense else 1.3)
            axes.plot(*np.reshape(points, (-1, 2)).T, "o", color=_colour(start), markersize=width, markeredgewidth=0)
    for start in range(min(count, len(FIRST_STARTS) + 1)):
        which = "other starts" if start == len(FIRST_STARTS) else f"start {start + 1}"
        key.append(
            Line2D(
                [], [], marker=".", linestyle="", color=_colour(start), label="equation" + f", {which}" * (count > 1)
            )
        )
    for engine, orbits in list(result.points.items())[1:]:
        for dense in (True, False):  # a fine dash would be lost on the equation's dot
            points = [(each.value, peak) for each in orbits if (len(each.peaks) > 16) == dense for peak in each.peaks]
            length, width = (3, 0.45) if dense else (max(2.5 * size, 4), max(size / 3, 0.8))
            axes.plot(*np.reshape(points, (-1, 2)).T, "_", color=BLUE, markersize=length, markeredgewidth=width)
        key.append(Line2D([], [], marker="_", linestyle="", color=BLUE, label=label_of(engine)))
    for value, kind in {round(point.value, 6): point.kind for point in result.special_points}.items():
        axes.axvline(value, color=RED, linewidth=0.6, linestyle=":")
        axes.text(
            value,
            0.99,
            kind,
            transform=axes.get_xaxis_transform(),
            rotation=90,
            va="top",
            ha="right",
            color=RED,
            size="small",
        )
    axes.legend(
        handles=key,
        ncols=3,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small",
        markerscale=2,
        borderaxespad=0.1,
    )
    tidy(axes, plain(result.parameter.name), f"peaks of {potential(result.neuron)}")


def largest_exponent(result: "Orbits", axes: Axes) -> None:
    count = len(result.u0)
    for start in reversed(range(count)):
        found = np.array([each.exponent for each in result.points["ode"][start::count]], float)
        axes.plot(result.values, found, ".-" if len(found) < 30 else "-", color=_colour(start), linewidth=0.8)
    for orbits in list(result.points.values())[1:]:
        found = np.array([(each.value, each.exponent) for each in orbits], float)
        axes.plot(*found.T, "o", color=BLUE, markersize=3)
    axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
    low, high = axes.get_ylim()
    axes.set_ylim(min(low, -LEAST_EXPONENT_RANGE), max(high, LEAST_EXPONENT_RANGE))
    tidy(axes, plain(result.parameter.name), "largest exponent")


def overview(result: "Orbits", figure: Figure | None = None) -> Figure:
    figure = new_figure(figure, 10, 7)
    upper, lower = figure.subplots(2, sharex=True, height_ratios=(3, 1))
    diagram(result, upper)
    upper.set_xlabel("")
    largest_exponent(result, lower)
    return figure


VIEWS = Views(diagram, overview)
