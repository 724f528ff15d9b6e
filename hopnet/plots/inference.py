"""A trained model's board against the digital model."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hopnet.inputs import Floats
from hopnet.plots.canvas import Views
from hopnet.plots.comparison import CIRCUIT_LABELS, MAX_TRACES, traces
from hopnet.plots.style import BLUE, COLOURS, GREY, INK, RED, TIME_LABEL, new_figure, tidy
from hopnet.units import counted

if TYPE_CHECKING:
    from hopnet.studies.trained.inference import Inference

MAX_POINTS = 2000


def against_model(result: "Inference", axes: Axes) -> None:
    """A point for each output of each sample. Of very many, those with the largest errors and an even share."""
    digital, circuit = result.digital_outputs, result.outputs
    worst = np.argsort(-np.abs(circuit - digital), axis=None)
    shown = np.union1d(worst[: MAX_POINTS // 4], np.arange(0, digital.size, 1 + digital.size // MAX_POINTS))
    axes.axline((float(digital.flat[0]),) * 2, slope=1, color=GREY, linewidth=0.8)
    axes.plot(digital.flat[shown], circuit.flat[shown], "o", color=BLUE, markersize=5 if len(shown) < 200 else 2)
    label = CIRCUIT_LABELS.get(result.opening.engine, "ideal equation")
    tidy(axes, "digital model", label, f"Outputs: within {result.max_error:.2g}")


def waveforms(result: "Inference", axes: Axes) -> None:
    run, samples = result.opening, result.samples
    read, count = samples.network.read(run.potentials, run.outputs)[:, :MAX_TRACES], round(run.time[-1] / samples.dwell)
    colours = [COLOURS[k % (len(COLOURS) - 1)] for k in range(read.shape[1])]
    traces(axes, run.time, read, run.time[-1], colors=colours, linewidths=1.6)
    ends = samples.dwell * np.arange(1, count + 1)
    marks = axes.plot(ends, result.digital_outputs[:count, :MAX_TRACES], "s", color=INK, markersize=4, clip_on=False)
    axes.legend(marks[:1], ["digital model"], loc="lower right", bbox_to_anchor=(1, 1), frameon=False, borderaxespad=0)
    tidy(axes, TIME_LABEL, "output", f"The first {counted(count, 'sample')} in turn" if count > 1 else "The sample")


def _by_sample(values: Floats, marked: np.ndarray, axes: Axes, label: str, title: str) -> None:
    numbers = np.arange(1, len(values) + 1)
    if len(values) > MAX_POINTS:  # the largest of each stretch
        firsts = np.linspace(0, len(values), MAX_POINTS, endpoint=False).astype(int)
        axes.plot(numbers[firsts], np.fmax.reduceat(values, firsts), ".", color=BLUE, markersize=2)
    else:
        axes.plot(numbers, values, "o", color=BLUE, markersize=5 if len(values) < 100 else 2)
    if marked.any():
        axes.plot(numbers[marked][:MAX_POINTS], values[marked][:MAX_POINTS], "x", color=RED, label="another class")
        axes.legend(fontsize="small", edgecolor="none")
    axes.set_ylim(0, 1.1 * np.nan_to_num(values).max() or 1)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    tidy(axes, "sample", label, title)


def overview(result: "Inference", figure: Figure | None = None) -> Figure:
    figure = new_figure(figure, 10, 6.6)
    panels = figure.subplot_mosaic("AAA;BCD")
    waveforms(result, panels["A"])
    against_model(result, panels["B"])
    _by_sample(result.errors, result.differing, panels["C"], "|circuit \N{MINUS SIGN} model|", "Largest error")
    _by_sample(result.rests.settling_times, np.zeros(0, bool), panels["D"], "time constants", "Settling to 1%")
    return figure


def score_spread(scores: Floats, name: str, digital: float, axes: Axes) -> None:
    """How the accuracy, the agreement or the largest error is spread over drawn boards."""
    levels, counts = np.unique(scores, return_counts=True)
    if len(levels) <= 40 and name != "largest error":
        axes.bar(levels, counts, 0.8 * np.diff(levels).min(initial=0.01), color=BLUE)
    else:
        axes.hist(scores, 30, color=BLUE)
    if name != "largest error":
        axes.axvline(digital, color=INK, linestyle="--", linewidth=1, label="digital model")
        axes.set_xlim(min(levels[0], digital) - 0.01, max(levels[-1], digital) + 0.01)
        axes.xaxis.set_major_locator(MaxNLocator(5))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(fontsize="small", edgecolor="none")
    tidy(axes, name, "boards", f"The spread of the {name}")


VIEWS = Views(against_model, overview)
