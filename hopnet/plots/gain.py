"""A sweep's figures against gain."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from hopnet.inputs import Floats
from hopnet.plots.canvas import Views
from hopnet.plots.comparison import CIRCUIT_LABELS
from hopnet.plots.scene import Axis, Mark, Pen, Scene, draw_alone, figure_of, number, xy
from hopnet.plots.style import BLUE, GREY, INK, ORANGE, PINK, RED, YELLOW

if TYPE_CHECKING:
    from hopnet.studies.gain.sweep import Sweep

FLOOR = 1e-6
"""Smaller values sit at the foot of a logarithmic axis."""
EQUATION = Pen(colour=BLUE, width=2.5)
CIRCUIT = Pen(colour=ORANGE, width=6, opacity=0.8)
DISCRETE = Pen(colour=INK, width=2, dashes=(2, 4))
ENDS = {"ode": Pen("o", BLUE, 9), "circuit": Pen("s", ORANGE, 13)}
LABELS = {"ode": "equation"} | CIRCUIT_LABELS


def against_gain(sweep: "Sweep", title: str, y: Axis, marks: list[Mark], gain: float | None) -> Scene:
    """Marks over the sweep's gains, with the critical gain and the present `gain` shown."""
    x, critical = Axis.around("gain", sweep.gains, log=True), sweep.critical.gain
    guides = [] if gain is None else [Mark(Pen(colour=YELLOW, width=9, opacity=0.4), [xy(gain, [y.low, y.high])])]
    if critical is not None and x.low < critical < x.high:
        pen = Pen(colour=GREY, width=1.5, dashes=(8, 3, 2, 3))
        guides.append(Mark(pen, [xy(critical, [y.low, y.high])], f"critical gain {number(critical, 3)}"))
    return Scene(title, x, y, guides + marks)


def _floored(values: ArrayLike) -> Floats:
    return np.maximum(np.abs(np.array(values, dtype=float)), FLOOR)


def _by_engine(sweep: "Sweep", values: dict[str, Floats]) -> list[Mark]:
    """A line for each engine, with a filled marker where it ends at a discrete fixed point."""
    marks, restless = [], []
    for engine in reversed(sweep.engines):
        figures, path = sweep.figures[engine], xy(sweep.gains, values[engine])
        pen, fixed = ENDS.get(engine, ENDS["circuit"]), np.array(figures["is_discrete_fixed_point"], dtype=bool)
        moving = np.array([outcome not in (None, "fixed point") for outcome in figures["outcome"]])
        restless.append(path[moving & np.isfinite(path[:, 1])])
        marks += [
            Mark(replace(EQUATION, colour=pen.colour), [path]),
            Mark(replace(pen, hollow=True), [path[~fixed]], "" if fixed.any() else LABELS[engine]),
            Mark(pen, [path[fixed]], LABELS[engine]),
        ]
    return [*marks, Mark(Pen("X", RED, 11), restless, "not at rest")]


def distance(sweep: "Sweep", gain: float | None = None) -> Scene:
    values = {engine: _floored(sweep.figures[engine]["corner_distance"]) for engine in sweep.engines}
    goal = Mark(DISCRETE, [xy(sweep.gains[[0, -1]], sweep.within)], f"goal {number(sweep.within)}")
    y, marks = Axis.around("distance", *values.values(), sweep.within, log=True), [goal, *_by_engine(sweep, values)]
    if (needed := sweep.threshold_gain) is not None:
        marks.append(Mark(Pen("D", INK, 11), [xy(needed, sweep.within)], f"met at gain {number(needed)}"))
    return against_gain(sweep, "Distance to the nearest corner", y, marks, gain)


def tradeoff(sweep: "Sweep", gain: float | None = None) -> Scene:
    """How far the runs end from the corner that the equation reaches at the highest gain."""
    corner, marks = sweep.points[-1].ode.corner, []
    for engine in reversed(sweep.engines):
        runs = [point.runs[engine] for point in sweep.points if engine in point.runs]
        path = xy([run.chnn.gain for run in runs], [np.abs(run.final - corner).max() for run in runs])
        line, dot = (EQUATION, ENDS["ode"]) if engine == "ode" else (CIRCUIT, ENDS["circuit"])
        marks += [Mark(line, [path]), Mark(dot, [path], LABELS[engine])]
    y = Axis.around(f"distance from ({', '.join(map(number, corner))})", 0, 2 * sweep.network.half_span)
    return against_gain(sweep, "How far from the right answer it ends", y, marks, gain)


def energy_gap(sweep: "Sweep", gain: float | None = None) -> Scene:
    values = {engine: _floored(sweep.figures[engine]["energy_gap"]) for engine in sweep.engines}
    y = Axis.around("size of the gap", *values.values(), log=True)
    return against_gain(sweep, "Gap to the discrete energy", y, _by_engine(sweep, values), gain)


def settling(sweep: "Sweep", gain: float | None = None) -> Scene:
    values = {engine: np.array(sweep.figures[engine]["settling_time"], dtype=float) for engine in sweep.engines}
    y = Axis.around("time constants", 0, *values.values())
    return against_gain(sweep, "Settling time", y, _by_engine(sweep, values), gain)


def circuit_error(sweep: "Sweep", gain: float | None = None) -> Scene:
    errors = _floored([point.max_error for point in sweep.points])  # type: ignore[arg-type]
    path, y = xy(sweep.gains, errors), Axis.around("largest error over time", errors, log=True)
    flagged = [bool(point.board and point.board.findings) for point in sweep.points]
    marks = [
        Mark(replace(EQUATION, colour=ORANGE), [path], LABELS[sweep.engine]),
        Mark(Pen("o", ORANGE, 5), [path]),
        Mark(Pen("D", INK, 8), [path[flagged]], "fails a design check"),
    ]
    return against_gain(sweep, "The circuit against the equation", y, marks, gain)


def energy_terms(x: Floats, integral: ArrayLike, quadratic: ArrayLike, total: ArrayLike) -> list[Mark]:
    return [
        Mark(Pen(colour=PINK, width=3, dashes=(9, 4)), [xy(x, integral)], "integral term"),
        Mark(Pen(colour=GREY, width=6, opacity=0.7), [xy(x, quadratic)], "quadratic term"),
        Mark(EQUATION, [xy(x, total)], "sum E"),
    ]


def energy_split(sweep: "Sweep", gain: float | None = None) -> Scene:
    figures = sweep.figures["ode"]
    terms, corner = [figures[key] for key in ("integral_term", "quadratic_term", "energy")], figures["corner_energy"]
    marks = [*energy_terms(sweep.gains, *terms), Mark(DISCRETE, [xy(sweep.gains, corner)], "discrete E")]
    least = 0.1 * sweep.network.max_field  # so that an energy of zero does not fill the plot with its rounding noise
    y = Axis.around("energy at the end", *terms, corner, [-least, least])
    return against_gain(sweep, "The energy's two terms", y, marks, gain)


def overview(sweep: "Sweep", figure: Figure | None = None) -> Figure:
    """Four views; without a circuit, the energy's terms take the place of its error."""
    last = energy_split if sweep.engine == "ode" else circuit_error
    figure = figure_of([view(sweep) for view in (distance, energy_gap, settling, last)], figure)
    note = "A filled marker is a fixed point of the discrete network. Values below 1e-6 are drawn at 1e-6."
    figure.supxlabel(note, fontsize="small")
    return figure


VIEWS: Views["Sweep"] = Views(lambda sweep, axes: draw_alone(distance(sweep), axes), overview)
