"""Yields, each with its 95% interval."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hopnet.plots.canvas import Views
from hopnet.plots.inference import score_spread
from hopnet.plots.style import BLUE, INK, new_figure, plain, tidy

if TYPE_CHECKING:
    from hopnet.studies.yields.study import Share, Yield

MAX_LABELS = 16


class _UpToAll(MaxNLocator):
    """No tick above 100%, although the axis leaves room there."""

    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        return [tick for tick in super().tick_values(vmin, vmax) if tick < 1 + 1e-9]


def _shares(shares: Mapping[Any, "Share"], axes: Axes, ticks: list[str], style: str, label: str, title: str) -> None:
    values = np.array([share.value for share in shares.values()])
    spread = np.abs(np.array([share.interval for share in shares.values()]).T - values)
    axes.errorbar(range(len(values)), values, spread, fmt=style, color=BLUE, capsize=3, markersize=4)
    step = -(-len(ticks) // MAX_LABELS)
    axes.set_xticks(range(0, len(ticks), step), ticks[::step])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_locator(_UpToAll(steps=[1, 2, 5, 10], nbins=6))
    axes.margins(x=0.08, y=0.14)
    axes.grid(axis="y", alpha=0.3)
    tidy(axes, label, "yield", title)


def _patterns(shares: Mapping[str, "Share"], axes: Axes) -> None:
    _shares(shares, axes, [plain(name)[:10] for name in shares], "o", "pattern", "By pattern")


def _damage(shares: Mapping[int, "Share"], axes: Axes) -> None:
    _shares(shares, axes, list(map(str, shares)), "o-", "wrong bits in the cue", "By damage, over all patterns")


def _tolerance(shares: Mapping[float, "Share"], axes: Axes, own: float | None) -> None:
    """Each point has its figure, and the study's `own` tolerance a ring."""
    _shares(shares, axes, [f"{100 * x:g}%" for x in shares], "o-", "resistor tolerance", "By tolerance")
    for k, (tolerance, share) in enumerate(shares.items()):
        text = f"{100 * share.value:.3g}"
        axes.annotate(text, (k, share.interval[1]), (0, 9), textcoords="offset points", ha="center", fontsize="small")
        if tolerance == own:
            axes.plot(k, share.value, "o", color=INK, markersize=10, fillstyle="none", label="this study")
            axes.legend(loc="lower left", frameon=False, fontsize="small")


def overview(
    study: "Yield",
    by_damage: Mapping[int, "Share"],
    by_tolerance: Mapping[float, "Share"],
    figure: Figure | None = None,
) -> Figure:
    figure = new_figure(figure, 10, 3.2)
    views: list[tuple[Any, Mapping[Any, Share]]] = [
        (_patterns, study.by_pattern if len(study.by_pattern) > 1 else {}),
        (_damage, by_damage),
        (partial(_tolerance, own=study.trials.tolerances.resistor), by_tolerance),
    ]
    views = [view for view in views if view[1]]
    if spread := study.spread:
        first, *others = figure.subplots(1, 1 + len(views), squeeze=False)[0]
        score_spread(study.results["score"], spread["figure"], spread["digital"], first)
        for axes, (draw, shares) in zip(others, views, strict=True):
            draw(shares, axes)
        return figure
    panels = figure.subplots(1, len(views), squeeze=False, sharey=True)[0]
    for axes, (draw, shares) in zip(panels, views, strict=True):
        draw(shares, axes)
        axes.label_outer()
    return figure


VIEWS: Views["Yield"] = Views(
    lambda study, axes: _tolerance(study.against_tolerance(), axes, study.trials.tolerances.resistor),
    lambda study, figure: overview(study, study.against_damage(), study.against_tolerance(), figure),
)
