"""Pictures of a problem's answers."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hopnet.inputs import Floats
from hopnet.plots.canvas import Views
from hopnet.plots.fonts import drawable
from hopnet.plots.pixels import grid
from hopnet.plots.style import BLUE, COLOURS, GREY, INK, ORANGE, RED, TIME_LABEL, new_figure, plain, thinned, tidy
from hopnet.problems.converter import Converter
from hopnet.problems.roads import detours, forbidden_roads, forced_roads
from hopnet.units import counted, rounded

if TYPE_CHECKING:
    from hopnet.studies.problems.conversion import Conversion
    from hopnet.studies.problems.solving import Solution

MAX_LABELS = 60
MAX_EDGES = 1500
MAX_BARS = 40


def _failed(solution: "Solution") -> bool:
    """Whether there is nothing to show but undecided outputs."""
    return solution.problem.KIND not in ("tsp", "identify") and not solution.succeeded


def answer(solution: "Solution", axes: Axes) -> None:
    draw = _undecided if _failed(solution) else _ANSWERS.get(solution.problem.KIND, _assignment)
    draw(solution, solution.problem, axes)


def overview(solution: "Solution", figure: Figure | None = None) -> Figure:
    draw, width, height = _OVERVIEWS.get(solution.problem.KIND, (_answer_and_spread, 9, 3.6))
    figure = new_figure(figure, width, height)
    if _failed(solution):
        answer(solution, figure.subplots())
    else:
        draw(solution, solution.problem, figure)
    return figure


def _answer_and_spread(solution: "Solution", problem: Any, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, width_ratios=[1.3, 1])
    answer(solution, left)
    values = -solution.costs if getattr(problem, "maximise", False) else solution.costs
    _spread(right, solution, values, _COSTS.get(problem.KIND, "value"))


def _spread(axes: Any, solution: "Solution", values: Floats, label: str) -> None:
    """How the valid runs' answers are distributed."""
    values = values[np.isfinite(values)]
    distinct = np.unique(values)
    if len(distinct) > MAX_BARS:
        axes.hist(values, MAX_BARS, color=BLUE)
    else:
        near = np.abs(values[:, None] - distinct) <= 1e-9 * np.abs(distinct)
        axes.vlines(distinct, 0, near.sum(axis=0), color=BLUE, linewidth=4)
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=not (distinct % 1).any(), min_n_ticks=1))
    tidy(
        axes,
        label,
        "runs",
        f"{solution.valid_runs:,} of {counted(solution.runs, 'run')} valid ({solution.engine} engine)",
    )


def _undecided(solution: "Solution", problem: Any, axes: Axes) -> None:
    outputs, dynamics = solution.outputs[solution.best_run], solution.setup.dynamics
    axes.plot(np.arange(len(outputs)) + 1, outputs, "o", color=RED, markersize=3.5)
    axes.set_ylim((dynamics.low if dynamics else 0) - 0.05, 1.05)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(axes, "neuron", "output of the first run", f"No valid answer ({solution.best.fault})")


def _map(distances: Floats) -> Floats:
    """Points whose distances come closest to those given, by classical scaling. Forbidden roads go the way round."""
    distances = detours(np.where(forbidden_roads(distances) | forced_roads(distances), np.inf, distances))
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centring @ (distances + distances.T) ** 2 @ centring / 8)
    return vectors[:, :-3:-1] * np.sqrt(np.maximum(values[:-3:-1], 0))


def _city_labels(problem: Any) -> list[str]:
    """The cities' names if the installed fonts can draw them, and otherwise their numbers."""
    if problem.names and drawable("".join(map(plain, problem.names))):
        return [plain(name[:24]) for name in problem.names]
    return [str(city + 1) for city in range(problem.cities)]


def _tour(solution: "Solution", problem: Any, axes: Axes) -> None:
    best, points = solution.best, _map(problem.distances) if problem.points is None else problem.points[:, :2]
    if best.tour:
        axes.plot(*points[[*best.tour, best.tour[0]]].T, color=BLUE)
    axes.plot(*points.T, "o", color=INK, markersize=3.5)
    for name, point in zip(_city_labels(problem), points if len(points) <= MAX_LABELS else [], strict=False):
        axes.annotate(name, point, xytext=(3, 3), textcoords="offset points", fontsize="x-small")
    axes.set_aspect("equal", "datalim")
    title = f"Best tour: length {rounded(best.length)}" if best.tour else "No valid tour"
    tidy(axes, "positions inferred from the distances" if problem.points is None else "", title=title)


def _tour_overview(solution: "Solution", problem: Any, figure: Figure) -> None:
    left, middle, right = figure.subplots(1, 3, width_ratios=[1.25, 1.25, 1])
    _tour(solution, problem, left)
    image = grid(middle, solution.outputs[solution.best_run].reshape(problem.cities, -1), cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, ax=middle, label="output", shrink=0.8)
    tidy(middle, "stop", "city", "Its permutation matrix" if solution.best.tour else "The outputs of the first run")
    _spread(right, solution, solution.costs, "length")


def _cut(solution: "Solution", problem: Any, axes: Axes) -> None:
    side = solution.best.state.astype(bool)
    # Each side lies on its own arc, so that the cut edges are those that cross the middle.
    angles = np.empty(len(side))
    for members, centre, turn in ((~side, np.pi, 1), (side, 0, -1)):
        angles[members] = centre + turn * np.linspace(-1.3, 1.3, members.sum() + 2)[1:-1]
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    edges = np.column_stack(problem.weights.nonzero())
    edges = edges[edges[:, 0] < edges[:, 1]]
    shown = edges[np.random.default_rng(0).permutation(len(edges))[:MAX_EDGES]]
    crossing, width = side[shown[:, 0]] != side[shown[:, 1]], float(np.clip(60 / max(len(shown), 1), 0.15, 1.2))
    for chosen, colour, label in ((crossing, BLUE, "cut"), (~crossing, RED, "not cut")):
        axes.add_collection(LineCollection(list(points[shown[chosen]]), color=colour, linewidth=width, label=label))
    axes.scatter(points[:, 0], points[:, 1], s=np.clip(600 / len(side), 3, 40), c=np.where(side, ORANGE, INK), zorder=3)
    for vertex, point in enumerate(points if len(points) <= MAX_LABELS else []):
        axes.text(1.09 * point[0], 1.09 * point[1], str(vertex + 1), ha="center", va="center", fontsize="x-small")
    axes.set(aspect="equal", xlim=(-1.2, 1.2), ylim=(-1.25, 1.1))
    axes.axis("off")
    for line in axes.legend(loc="lower center", ncols=2, frameon=False, borderpad=0).get_lines():
        line.set_linewidth(1.5)
    some = f" ({len(shown):,} of {counted(len(edges), 'edge')} drawn)" if len(shown) < len(edges) else ""
    tidy(axes, title=f"Best cut: {rounded(solution.best.value)}{some}")


def _assignment(solution: "Solution", problem: Any, axes: Axes) -> None:
    state = solution.best.state
    axes.stairs(state, np.arange(len(state) + 1) + 0.5, fill=True, color=BLUE)
    axes.set(yticks=[min(state.min(), 0), 1], xlim=(0.5, len(state) + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    tidy(axes, "neuron", "state", f"Best value: {rounded(solution.best.value)}")


def _coefficients(solution: "Solution", problem: Any, axes: Axes, row: int = 0) -> None:
    """The estimates for one state's equation as they converge, with least squares dotted."""
    run = solution.transients[solution.best_run]
    kept = thinned(run.time, run.outputs)
    traces = problem.parameters(run.outputs[kept])
    for j, name in enumerate(problem.names):
        colour = COLOURS[j % len(COLOURS)]
        axes.plot(run.time[kept], traces[:, row, j], color=colour, label=None if row else plain(name))
        axes.axhline(problem.least_squares[row, j], color=colour, linestyle=":", linewidth=1)
    # The quick modes converge thousands of times sooner than the slow ones.
    axes.set(xscale="log", xlim=(max(min(0.02 / solution.setup.gain, 0.01), run.time[1]), run.time[-1]))
    tidy(axes, "" if row else TIME_LABEL, "" if row else "coefficient", f"d({problem.names[row][:30]})/dt")


def _first_coefficients(solution: "Solution", problem: Any, axes: Axes) -> None:
    _coefficients(solution, problem, axes)
    axes.legend(fontsize="small", loc="best", edgecolor="none")


def _estimates(solution: "Solution", problem: Any, figure: Figure) -> None:
    shown = min(problem.order, 4)
    for row, axes in enumerate(figure.subplots(1, shown, squeeze=False)[0]):
        _coefficients(solution, problem, axes, row)
    figure.legend(loc="outside right center", frameon=False)
    rest = f"; the first {shown} of {counted(problem.order, 'row')}" if shown < problem.order else ""
    figure.suptitle(f"Estimates in the {solution.engine} engine, with least squares dotted{rest}", fontsize="medium")


def transfer_curve(conversion: "Conversion", axes: Axes) -> None:
    count = 2**conversion.bits
    fine = (np.arange(16 * count) + 0.5) / 16 - 0.5
    minima = np.array([(x, code) for x in fine for code in Converter(x, conversion.bits).minima()])
    axes.hlines(
        minima[:, 1], minima[:, 0] - 1 / 32, minima[:, 0] + 1 / 32, "#d5d8dc", linewidth=9, label="local minima"
    )
    axes.stairs(np.arange(count), np.arange(count + 1) - 0.5, baseline=None, color=GREY, label="nearest code", zorder=2)
    signals, false = np.broadcast_to(conversion.signals[:, None], conversion.codes.shape), conversion.false
    axes.plot(signals[~false], conversion.codes[~false], "o", color=BLUE, markersize=3.5, label="runs that are right")
    axes.plot(signals[false], conversion.codes[false], "x", color=RED, markersize=5, label="runs in a false minimum")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False, loc="upper left")
    title = f"{false.sum():,} of {counted(false.size, 'run')} ended in a false minimum ({conversion.engine} engine)"
    tidy(axes, "signal (least significant bits)", "code", title)


_COSTS = dict.fromkeys(("subset-sum", "converter"), "distance from the target") | {"maxcut": "cut"}
_ANSWERS = {"tsp": _tour, "maxcut": _cut, "identify": _first_coefficients}
_OVERVIEWS: dict[str, tuple[Callable[["Solution", Any, Figure], None], float, float]] = {
    "tsp": (_tour_overview, 12, 4),
    "maxcut": (_answer_and_spread, 9, 4.5),
    "identify": (_estimates, 11, 3.8),
}
VIEWS = Views(answer, overview)
CONVERSION_VIEWS = Views(transfer_curve)
