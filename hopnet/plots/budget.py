"""An error budget, and the measured transfer curves."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from hopnet.plots.style import BLUE, GREY, INK, ORANGE, new_figure, tidy

if TYPE_CHECKING:
    from hopnet.studies.budget import Budget


def overview(budget: "Budget", figure: Figure | None = None) -> Figure:
    figure = new_figure(figure, 10, 3)
    panels = figure.subplots(1, 1 + (budget.curves is not None), squeeze=False)[0]
    sizes = budget.causes | {"remainder": budget.remainder, "all together": budget.result.max_error}
    bars = panels[0].barh(list(sizes), list(sizes.values()), color=[BLUE] * len(budget.causes) + [GREY, INK])
    panels[0].bar_label(bars, fmt="%.4f", padding=3, fontsize="small")
    panels[0].invert_yaxis()
    panels[0].margins(x=0.18)
    panels[0].locator_params("x", nbins=5)
    tidy(panels[0], "largest change of an output", "", f"Each cause alone ({budget.engine} engine)")
    if budget.curves is not None:
        chnn = budget.result.board.chnn
        shown = np.abs(budget.curves.potentials) < 8 / chnn.steepness
        u = budget.curves.potentials[shown]
        distinct = np.unique(budget.curves.outputs[shown], axis=1)
        panels[1].plot(u, distinct, color=ORANGE, linewidth=2.6)[0].set_label("circuit, swept in ngspice")
        panels[1].plot(u, chnn.outputs(u), "--", color=INK, linewidth=0.8, label=f"ideal {chnn.activation.name}")
        panels[1].legend(frameon=False, fontsize="small")
        tidy(panels[1], "potential u", "output v", "Transfer curve")
    return figure
