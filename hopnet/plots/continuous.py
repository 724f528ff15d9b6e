"""Runs of the continuous network: one in time, the ends of many, their basins, and equilibria against gain."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from hopnet.inputs import whole
from hopnet.plots.canvas import Views
from hopnet.plots.comparison import CIRCUIT_LABELS, MAX_TRACES, shown_time
from hopnet.plots.pixels import grid
from hopnet.plots.scene import Axis, Mark, Pen, Scene, draw_alone, number, xy
from hopnet.plots.style import COLOURS, GREY, INK, TIME_LABEL, series, thinned, tidy
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.continuous.basins import Basins
    from hopnet.continuous.batch import Ensemble
    from hopnet.continuous.branches import Bifurcations
    from hopnet.continuous.transient import Transient

MAX_NAMED_OUTPUTS = 3


def outputs(run: "Transient", axes: Axes) -> None:
    """The whole run is drawn, and the view ends soon after it has settled."""
    size, end = run.chnn.network.size, shown_time(run)
    neurons = np.sort(np.argsort(-np.ptp(run.outputs, axis=0), kind="stable")[:MAX_TRACES])
    rows = thinned(run.time, run.outputs[:, neurons])
    earlier = axes.get_xlim()[1] if axes.has_data() else 0.0
    series(axes, run.time[rows], run.outputs[np.ix_(rows, neurons)], [f"v{i + 1}" for i in neurons])
    axes.set_xlim(0, max(end, earlier))
    label = "output v" if size <= MAX_TRACES else f"v of the {MAX_TRACES} neurons that move most"
    tidy(axes, TIME_LABEL, label, f"Outputs of the {CIRCUIT_LABELS.get(run.engine, 'ideal equation')}: {run.motion}")


def final_states(runs: "Ensemble", axes: Axes) -> None:
    # The scale spans the levels, so that runs which all end alike do not show their rounding noise.
    high = max(float(np.abs(runs.final).max()), 1.0)
    low = -high if runs.final.min() < 0 else 0.0
    image = grid(axes, runs.final.T, first=(0, 1), cmap="Greys", vmin=low, vmax=high, interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, label="final output v")
    tidy(axes, "run", "neuron", f"{runs.settled.sum():,} of {counted(len(runs.final), 'run')} settled")


def basin_points(basins: "Basins", axes: Axes) -> None:
    """Each start in the colour of the state that it reaches, in the plane of the neurons whose starts vary most."""
    neurons = np.sort(np.argsort(-np.ptp(basins.u0, axis=0), kind="stable")[:2])
    points = xy(basins.u0[:, neurons[0]], basins.u0[:, neurons[1:]].sum(axis=1))
    likeliest = np.argsort(-np.bincount(basins.reached + 1)[1:], kind="stable")[: len(COLOURS) - 1]
    groups = [
        (basins.reached == k, colour, marker, f"ends at {_state_name(basins, k)}")
        for k, colour, marker in zip(likeliest.tolist(), COLOURS, "os^Dv<>", strict=False)
    ]
    groups.append((~np.isin(basins.reached, [-1, *likeliest]), INK, ".", "ends at another"))
    groups.append((basins.reached < 0, GREY, "x", "reaches no stable state"))
    size = float(np.clip(150 / np.sqrt(len(points)), 1.5, 7))
    for members, colour, marker, label in groups:
        if members.any():
            axes.plot(*points[members].T, marker, color=colour, markersize=size, label=label)
    axes.legend(fontsize="small", loc="upper right", framealpha=0.9, markerscale=6 / size)
    labels = [f"starting potential u{i + 1}" for i in neurons] + [""]
    tidy(axes, labels[0], labels[1], "Basins of attraction")
    if len(neurons) == 1:
        axes.set_yticks([])


def _state_name(basins: "Basins", k: int) -> str:
    values = basins.attractors[k].outputs.round(2)
    return f"({', '.join(map(number, values))})" if len(values) <= MAX_NAMED_OUTPUTS else f"attractors[{k}]"


def branch_marks(found: "Bifurcations", neuron: int) -> list[Mark]:
    """One neuron's output along every branch, dashed where it is unstable."""
    pieces: dict[bool, list[np.ndarray]] = {True: [], False: []}
    for branch in found.branches:
        path, stable = xy(branch.gains, branch.outputs[:, neuron]), branch.stable
        starts = [0, *(np.flatnonzero(np.diff(stable)) + 1)]
        for first, last in zip(starts, [*starts[1:], len(path)], strict=True):
            pieces[bool(stable[first])].append(path[first : last + 1])
    return [
        Mark(Pen(colour=GREY, width=2, dashes=(6, 5)), pieces[False], "unstable"),
        Mark(Pen(colour=INK, width=2.5), pieces[True], "stable"),
    ]


def branch_views(neuron: int) -> Views["Bifurcations"]:
    def diagram(found: "Bifurcations", axes: Axes) -> None:
        last = found.branches[0].outputs.shape[1] - 1 if found.branches else neuron
        marks = branch_marks(found, whole(neuron, "neuron", 0, last))
        paths = [path for mark in marks for path in mark.paths] or [np.ones((1, 2))]
        gains, values = np.vstack(paths).T
        x, y = Axis.around("gain", gains, log=True), Axis.around(f"output v{neuron + 1}", values)
        draw_alone(Scene("Equilibria across gain" + " (some are left out)" * found.left_out, x, y, marks), axes)

    return Views(diagram)


TRANSIENT_VIEWS, ENSEMBLE_VIEWS, BASIN_VIEWS = Views(outputs), Views(final_states), Views(basin_points)
