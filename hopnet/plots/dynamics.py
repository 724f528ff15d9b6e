"""Lasting motion: phase portraits, the Poincare section, the power spectrum and the Lyapunov exponents."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopnet.plots.canvas import Views
from hopnet.plots.comparison import CIRCUIT_LABELS
from hopnet.plots.style import BLUE, GREY, INK, RED, TIME_LABEL, new_figure, tidy
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.studies.compare import Comparison
    from hopnet.studies.dynamics.measure import Dynamics
    from hopnet.studies.dynamics.traces import Trace

DRAWN_SAMPLES = 20_000
MINUS = "\N{MINUS SIGN}"


def label_of(engine: str) -> str:
    return CIRCUIT_LABELS.get(engine, "equation")


def colour_of(engine: str) -> str:
    return INK if engine == "ode" else BLUE


def potential(neuron: int) -> str:
    return f"$u_{{{neuron + 1}}}$"


def portrait(axes: Axes, trace: "Trace", pair: Sequence[int], engine: str, kind: str) -> None:
    """One neuron's potential against another's; or against time, if the `pair` has only one. A dot marks a rest."""
    u = trace.potentials[-DRAWN_SAMPLES:]
    across = u[:, pair[0]] if len(pair) > 1 else trace.time[-DRAWN_SAMPLES:]
    rests = kind == "fixed point" or trace.extents.max() < 1e-3 * (1 + np.abs(u).max())
    still, dense = {"marker": "o", "markevery": [-1]} if rests else {}, not rests and kind != "cycle"
    style: dict[str, Any] = {"linewidth": 0.25 if dense else 0.9, "color": colour_of(engine), **still}
    axes.plot(across, u[:, pair[-1]], label=label_of(engine), **style)
    tidy(axes, potential(pair[0]) if len(pair) > 1 else TIME_LABEL, potential(pair[-1]))


def portraits(
    figure: Any, traces: Mapping[str, "Trace"], kinds: Mapping[str, str], neurons: Sequence[int], most: int = 3
) -> Any:
    """A column for each engine, and a row for each of the `most` first planes. The result is the axes."""
    pairs = _planes(neurons)[:most]
    grid = figure.subplots(len(pairs), len(traces), sharex="row", sharey="row", squeeze=False)
    for row, pair in zip(grid, pairs, strict=True):
        for axes, (engine, trace) in zip(row, traces.items(), strict=True):
            portrait(axes, trace, pair, engine, kinds[engine])
    for axes, engine in zip(grid[0], traces, strict=True):
        axes.set_title(f"{label_of(engine).capitalize()}: {kinds[engine]}", loc="left", fontsize="medium")
    return grid


def _planes(neurons: Sequence[int]) -> list[tuple[int, ...]]:
    """The plane of the first and the last neuron leads."""
    return sorted(combinations(neurons, min(len(neurons), 2)), key=lambda pair: pair[0] - pair[-1])


def all_portraits(result: "Dynamics", figure: Any, most: int = 3) -> None:
    """The portraits, with the equilibria that lie within them."""
    traces, kinds = ({key: getattr(each, name) for key, each in result.motions.items()} for name in ("trace", "kind"))
    grid = portraits(figure, traces, kinds, result.neurons, most)
    for row, pair in zip(grid, _planes(result.neurons), strict=False):
        if len(pair) > 1 and kinds["ode"] != "fixed point":
            row[0].set(xlim=row[0].get_xlim(), ylim=row[0].get_ylim())
            for point in result.equilibria:
                row[0].plot(*point.potentials[list(pair)], "o" if point.stable else "x", color=RED, markersize=5)


def side_by_side(result: "Comparison", figure: Figure) -> Figure:
    """One portrait of the equation's run beside the circuit's, if both keep moving."""
    if likeness := result.likeness:
        traces = {"ode": likeness.ode, result.circuit.engine: likeness.circuit}
        neurons = likeness.ode.liveliest(result.ode.chnn.each_steepness, 3)
        portraits(figure, traces, {engine: result.endings[engine].motion for engine in traces}, neurons, 1)
    return figure


def all_rest(result: "Dynamics") -> bool:
    """Whether every engine comes to rest, which leaves no section and no spectrum."""
    return all(motion.outcome == "fixed point" for motion in result.motions.values())


def _nothing(axes: Axes, what: str) -> None:
    axes.text(0.5, 0.5, f"No {what}:\nthe network comes to rest", ha="center", va="center", transform=axes.transAxes)
    axes.axis("off")


def section(result: "Dynamics", axes: Axes) -> None:
    """The section in the plane of two neurons; or where only one is left, each of its points against the last."""
    if all_rest(result):
        _nothing(axes, "section")
        return
    shown = result.neurons[:2] if result.beat else result.neurons[:-1] or result.neurons
    for engine, motion in result.motions.items():
        u = result.section(engine)[:, 1:]
        x, y = (u[:, shown[0]], u[:, shown[1]]) if len(shown) > 1 else (u[:-1, shown[0]], u[1:, shown[0]])
        size = 6 if motion.period else 2 if engine == "ode" else 3
        axes.plot(
            x, y, "." if engine == "ode" else "+", color=colour_of(engine), markersize=size, label=label_of(engine)
        )
    # The points of a cycle differ only by rounding, which must not fill the plot.
    extents = result.motions["ode"].trace.extents
    for limits, set_limits, neuron in (
        (axes.get_xlim(), axes.set_xlim, shown[0]),
        (axes.get_ylim(), axes.set_ylim, shown[-1]),
    ):
        room = max(0.05 * extents[neuron] - np.ptp(limits) / 2, 0.0)
        set_limits(limits[0] - room, limits[1] + room)
    where = f"{potential(result.neurons[-1])} rising through {result.section_level:g}".replace("-", MINUS)
    where = f"every {counted(result.beat, 'time constant', '.4g')}" if result.beat else where
    labels = (
        [potential(each) for each in shown] if len(shown) > 1 else [potential(shown[0]), f"next {potential(shown[0])}"]
    )
    tidy(axes, *labels)
    axes.set_title(f"Section: {where}", loc="left", fontsize="medium", parse_math=True)
    axes.legend(fontsize="small", frameon=False, markerscale=1.5)


def power(result: "Dynamics", axes: Axes) -> None:
    if all_rest(result):
        _nothing(axes, "power spectrum")
        return
    neuron, top, peak = result.neurons[0], 0.0, 0.0
    for engine, motion in result.motions.items():
        frequencies, density = motion.trace.power(neuron)
        if motion.outcome != "fixed point" and density.any():
            axes.semilogy(frequencies, density, color=colour_of(engine), linewidth=0.9, label=label_of(engine))
            top, peak = max(top, frequencies[density > 1e-5 * density.max()].max()), max(peak, density.max())
    if peak:
        axes.set(xlim=(0, 1.2 * top), ylim=(1e-7 * peak, 3 * peak))
        axes.legend(fontsize="small", frameon=False)
    tidy(axes, "frequency (cycles per time constant)", f"power density of {potential(neuron)}", "Power spectrum")


def exponents(result: "Dynamics", axes: Axes) -> None:
    found = {engine: motion.spectrum for engine, motion in result.motions.items() if motion.spectrum}
    for k, (engine, own) in enumerate(found.items()):
        places = np.arange(1, len(own.exponents) + 1) + 0.15 * (k - (len(found) - 1) / 2)
        marker = "o" if engine == "ode" else "s"
        axes.errorbar(places, own.exponents, own.errors, fmt=marker, color=colour_of(engine), label=label_of(engine))
    sizes = np.abs(found["ode"].exponents)
    if len(sizes) > 2 and sizes.max() > 20 * np.sort(sizes)[-2] > 0.1:
        axes.set_yscale("symlog", linthresh=0.1)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.legend(fontsize="small", loc="best")  # framed, since its markers look like the exponents' own
    tidy(axes, "number", "per time constant", "Lyapunov exponents")


def one_portrait(result: "Dynamics", axes: Axes) -> None:
    for engine, motion in result.motions.items():
        portrait(axes, motion.trace, _planes(result.neurons)[0], engine, motion.kind)
    for line in axes.legend(fontsize="small", edgecolor="none").get_lines():
        line.set_linewidth(1.5)


def overview(result: "Dynamics", figure: Figure | None = None) -> Figure:
    """A portrait for each engine, above the section, the power spectrum and the exponents."""
    figure = new_figure(figure, 11, 7.6)
    upper, lower = figure.subfigures(2, height_ratios=(4, 3), squeeze=False)[:, 0]
    all_portraits(result, upper, 1)
    for draw, axes in zip((section, power, exponents), lower.subplots(1, 3), strict=True):
        draw(result, axes)
    return figure


VIEWS = Views(one_portrait, overview)
