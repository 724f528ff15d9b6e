"""How a network fares on ever worse memristor arrays."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hopnet.plots.canvas import Views
from hopnet.plots.style import BLUE, GREY, INK, ORANGE, new_figure, tidy
from hopnet.studies.arrays import ArrayStudy, value_text
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.studies.arrays import Curve, Point

_LABELS = {
    "error": "programming error",
    "stuck": "stuck cells",
    "wire_ohms": "wire between cells (ohm)",
    "neurons": "neurons (random memories)",
    "side": "cells along a tile's side",
    "age": "age (s)",
    "read_volts": "read voltage (V)",
}


def _lines(curve: "Curve") -> list[tuple[tuple["Point", ...], Any, dict[str, Any]]]:
    """The points of each kind of programming, with their places, which lie a little apart, and their style."""
    places = np.arange(len(curve.values))
    return [
        (curve.flawless, places, {"color": GREY, "linestyle": ":", "label": "flawless array"}),
        (curve.compensated, places - 0.05, {"color": BLUE, "marker": "o", "label": "compensated"}),
        (curve.plain, places + 0.05, {"color": ORANGE, "marker": "s", "linestyle": "--", "label": "not compensated"}),
    ]


def _label(name: str, curve: "Curve", axes: Axes, ylabel: str) -> None:
    step = -(-len(curve.values) // 7)
    ticks = [value_text(name, value) for value in curve.values]
    axes.set_xticks(range(0, len(ticks), step), ticks[::step], fontsize="small")
    axes.grid(axis="y", alpha=0.3)
    tidy(axes, _LABELS.get(name, name), ylabel)


def _shares(name: str, curve: "Curve", axes: Axes) -> None:
    for points, places, style in _lines(curve):
        values = np.array([point.share.value for point in points])
        spread = np.abs(np.array([point.share.interval for point in points]).T - values)
        axes.errorbar(places, values, spread if "marker" in style else None, markersize=4, elinewidth=0.7, **style)
    axes.set_ylim(-0.04, 1.04)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _label(name, curve, axes, "arrays that succeed")


def _costs(name: str, curve: "Curve", axes: Axes, ideal: float | None) -> None:
    for points, places, style in _lines(curve):
        axes.plot(places, [point.cost for point in points], markersize=4, **style)
    if ideal is not None:
        axes.axhline(ideal, color=INK, linewidth=0.8)
    _label(name, curve, axes, "wrong outputs, mean" if ideal is None else "median cost (line: the equation)")


def first(study: ArrayStudy, axes: Axes) -> None:
    _shares(*next(iter(study.curves.items())), axes)
    axes.legend(frameon=False, fontsize="small")


def overview(study: ArrayStudy, figure: Figure | None = None) -> Figure:
    figure = new_figure(figure, max(2.6 * len(study.curves), 7), 5.6)
    panels = figure.subplots(2, len(study.curves), squeeze=False, sharex="col", sharey="row")
    for (above, below), (name, curve) in zip(panels.T, study.curves.items(), strict=True):
        _shares(name, curve, above)
        _costs(name, curve, below, study.ideal_cost)
        above.label_outer()
        below.label_outer()
    gaps = any(np.isinf(p.cost) for curve in study.curves.values() for points in curve.series.values() for p in points)
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(),
        loc="outside lower center" if figure.get_layout_engine() else "lower center",
        ncols=3,
        frameon=False,
        fontsize="small",
        title="No cost is shown where most answers are invalid." if gaps else None,
        title_fontsize="small",
    )
    figures = str(study.board.options.memristor).rpartition(",")[0]
    figure.suptitle(f"{counted(study.board.network.size, 'neuron')}. Where not varied: {figures}", fontsize="small")
    return figure


VIEWS = Views(first, overview)
