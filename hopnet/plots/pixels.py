"""States, patterns and weights as pictures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from hopnet.inputs import Floats
from hopnet.plots.style import DIVERGING, plain, tidy


def strip(figure: Any, pictures: Floats, titles: Sequence[str], low: float) -> None:
    """Pictures side by side, dark where they are high."""
    panels = figure.subplots(1, len(pictures), squeeze=False)[0]
    for axes, picture, title in zip(panels, pictures, titles, strict=True):
        axes.imshow(picture, cmap="Greys", vmin=low, vmax=1, interpolation="nearest")
        axes.set(xticks=[], yticks=[])
        axes.set_title(plain(title)[:18], fontsize="small")


def grid(axes: Any, values: Floats, first: tuple[int, int] = (1, 1), **style: Any) -> Any:
    """A matrix, with its columns and rows counted from `first`."""
    rows, columns = values.shape
    left, top = first[0] - 0.5, first[1] - 0.5
    image = axes.imshow(values, aspect="auto", extent=(left, left + columns, top + rows, top), **style)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    return image


def weight_map(axes: Any, weights: Floats, xlabel: str, ylabel: str, title: str) -> None:
    largest = float(np.abs(weights).max()) or 1.0
    axes.figure.colorbar(grid(axes, weights, cmap=DIVERGING, vmin=-largest, vmax=largest), ax=axes)
    tidy(axes, xlabel, ylabel, title)
