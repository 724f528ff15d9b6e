"""A circuit's run against the ideal equation and the discrete network."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from hopnet.continuous.transient import Transient
from hopnet.inputs import Floats
from hopnet.plots.canvas import Views
from hopnet.plots.style import BLUE, COLOURS, GREY, INK, ORANGE, TIME_LABEL, new_figure, thinned, tidy

if TYPE_CHECKING:
    from hopnet.studies.compare import Comparison

MAX_TRACES = 32
SHOWN_IRREGULAR = 100.0
CIRCUIT_LABELS = {"spice": "circuit (ngspice)", "fast": "circuit (fast engine)"}


def shown_time(*runs: Transient) -> float:
    """How much of some runs is worth drawing: all of it, unless they have long settled or are irregular."""
    end = max(float(run.time[-1]) for run in runs)
    if any(run.outcome == "irregular" for run in runs):  # more turns would only blacken the plot
        return min(end, SHOWN_IRREGULAR)
    if any(run.run.driven for run in runs):  # the outputs may rest while an input still moves
        return end
    return min(end, max(max(1.5 * run.settling_time, 2.0) if run.settling_time is not None else end for run in runs))


def _time_with_gap(result: "Comparison") -> float:
    """The shown time, drawn out to hold the largest gap."""
    time = result.circuit.time
    return max(shown_time(result.circuit, result.ode), min(1.1 * float(time[result.worst[0]]), float(time[-1])))


def traces(axes: Axes, time: Floats, values: Floats, end: float, **style: object) -> None:
    """One line for each column of `values`, up to the time `end`."""
    count = int(np.searchsorted(time, end)) + 1
    rows = thinned(time[:count], values[:count])
    lines = np.stack(np.broadcast_arrays(time[rows], values[rows].T), axis=-1)
    axes.add_collection(LineCollection(list(lines), **style))  # type: ignore[arg-type]
    axes.set_xlim(0, end)
    axes.autoscale_view(scalex=False)


def transients(result: "Comparison", axes: Axes, key_above: bool = False) -> None:
    """Each neuron's output in the circuit and in the equation, and where the discrete network ends."""
    size, irregular = result.board.network.size, result.ode.outcome == "irregular"
    end = shown_time(result.circuit, result.ode) if irregular else _time_with_gap(result)
    neurons = np.sort(np.argsort(-result.error_by_neuron, kind="stable")[:MAX_TRACES])
    colours = [COLOURS[k % (len(COLOURS) - 1)] for k in range(len(neurons))]
    traces(
        axes, result.circuit.time, result.circuit.outputs[:, neurons], end, colors=colours, linewidths=2.6, alpha=0.7
    )
    traces(
        axes, result.ode.time, result.ode.outputs[:, neurons], end, colors=INK, linewidths=0.8, linestyles=(0, (4, 3))
    )
    if not (driven := result.deck.run.driven):
        axes.plot([end] * len(neurons), result.discrete.state[neurons], "s", color=INK, markersize=5, clip_on=False)
    key = [
        Line2D([], [], color=GREY, linewidth=2.6, alpha=0.7, label=CIRCUIT_LABELS[result.circuit.engine]),
        Line2D([], [], color=INK, linewidth=0.8, linestyle="--", label="ideal equation"),
        Line2D([], [], color=INK, marker="s", markersize=5, linestyle="", label="discrete network's end"),
    ][: 3 - driven]
    row, worst = result.worst
    if (moment := result.circuit.time[row]) <= end:
        ring: dict[str, Any] = {"color": INK, "markersize": 10, "fillstyle": "none", "clip_on": False}
        key += axes.plot(moment, result.circuit.outputs[row, worst], "o", label="largest gap", **ring)
    # Traces often end on top of each other, so their names stand in a key, each beside its own colour.
    names = [
        Line2D([], [], color=colour, linewidth=2.6, alpha=0.7, label=f"v{i + 1}")
        for i, colour in zip(neurons, colours, strict=True)
    ]
    names *= size < len(COLOURS)
    if key_above:
        above = axes.legend(
            handles=key, ncols=4, loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0.1
        )
        if names:
            axes.add_artist(above).set_clip_on(False)
            axes.legend(handles=names, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    else:
        axes.legend(handles=key + names, loc="center right", fontsize="small", edgecolor="none")
    tidy(axes, TIME_LABEL, "output v" if size <= MAX_TRACES else f"v of the {MAX_TRACES} worst neurons", "Outputs")


def inputs(result: "Comparison", axes: Axes) -> None:
    run = result.circuit
    traces(axes, run.time, run.inputs[:, :MAX_TRACES], shown_time(run, result.ode), colors=(INK, GREY, *COLOURS))
    tidy(axes, "", "input s", "Inputs")


def error_in_time(result: "Comparison", axes: Axes) -> None:
    traces(axes, result.circuit.time, result.error_by_time[:, None], _time_with_gap(result), colors=BLUE)
    axes.plot(result.circuit.time[result.worst[0]], result.max_error, "o", color=INK, fillstyle="none", clip_on=False)
    axes.set_ylim(0, 1.08 * result.max_error or 1)
    tidy(axes, "time constants", "|circuit \N{MINUS SIGN} equation|", "Largest error at each time")


def error_by_neuron(result: "Comparison", axes: Axes) -> None:
    size = result.board.network.size
    if size <= MAX_TRACES:
        axes.bar(np.arange(size) + 1, result.error_by_neuron, color=BLUE)
    else:
        axes.stairs(result.error_by_neuron, np.arange(size + 1) + 0.5, fill=True, color=BLUE)
    axes.set_xlim(0.4, size + 0.6)
    axes.set_ylim(0, 1.08 * result.max_error or 1)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    tidy(axes, "neuron", "", "Largest error of each neuron")


def energy(result: "Comparison", axes: Axes) -> None:
    """The continuous energy of both runs, and the energy of the discrete network's end state."""
    end = shown_time(result.circuit, result.ode)
    traces(
        axes, result.circuit.time, result.circuit.energy[:, None], end, colors=ORANGE, linewidths=2.6, label="circuit"
    )
    traces(
        axes,
        result.ode.time,
        result.ode.energy[:, None],
        end,
        colors=INK,
        linewidths=0.8,
        linestyles="--",
        label="equation",
    )
    title = "Energy" if result.board.network.symmetric else "Energy (may rise: W is asymmetric)"
    if result.deck.run.driven:
        title = "Energy (may rise as inputs move)"
    else:
        axes.axhline(result.endings["discrete"].energy, color=GREY, linestyle=":", label="discrete end")
    axes.legend(fontsize="small", edgecolor="none")
    tidy(axes, "time constants", "E", title)


def overview(result: "Comparison", figure: Figure | None = None) -> Figure:
    """The transients, above the error and the energy."""
    figure = new_figure(figure, 10, 6.6)
    if result.deck.run.driven:
        panels = figure.subplot_mosaic("SSS;AAA;BCD", height_ratios=(1, 3, 2))
        inputs(result, panels["S"])
    else:
        panels = figure.subplot_mosaic("AAA;BCD", height_ratios=(3, 2))
    transients(result, panels["A"], key_above=True)
    for draw, panel in zip((error_in_time, error_by_neuron, energy), "BCD", strict=True):
        draw(result, panels[panel])
    return figure


VIEWS = Views(transients, overview)
