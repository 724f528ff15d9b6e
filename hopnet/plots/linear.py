"""A running board's response, poles and noise."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopnet.inputs import Indices
from hopnet.plots.canvas import Views
from hopnet.plots.style import BLUE, COLOURS, GREY, INK, ORANGE, new_figure, tidy

if TYPE_CHECKING:
    from hopnet.studies.linear.noise import Noise
    from hopnet.studies.linear.response import SmallSignal

MAX_NEURONS = 6
DEPTH = 1e-6
"""A response this far below the largest is not drawn."""
FREQUENCY = "frequency (Hz)"


def _shown(result: "SmallSignal") -> Indices:
    """The neurons that answer most."""
    sizes = np.abs(result.response).max(axis=0)
    largest = np.argsort(-sizes)[:MAX_NEURONS]
    return np.sort(largest[sizes[largest] > DEPTH * sizes.max()])


def gain(result: "SmallSignal", axes: Axes) -> None:
    shown = _shown(result)
    for i, colour in zip(shown, COLOURS, strict=False):
        axes.loglog(result.hertz, np.abs(result.response[:, i]), color=colour, linewidth=2.4, label=f"u{i + 1}")
    axes.autoscale_view()
    ideal = np.abs(result.ideal_response[:, shown])
    axes.plot(result.hertz, ideal, "--", color=INK, linewidth=0.8, scaley=False)[0].set_label("equation")
    axes.legend(fontsize="small", loc="best", ncols=2, edgecolor="none")
    tidy(axes, FREQUENCY, "gain from input to potential", f"Response to neuron {result.neuron + 1}'s input")


def phase(result: "SmallSignal", axes: Axes) -> None:
    for i, colour in zip(_shown(result), COLOURS, strict=False):
        ours, ideal = (np.degrees(np.unwrap(np.angle(each[:, i]))) for each in (result.response, result.ideal_response))
        axes.semilogx(result.hertz, ours, color=colour, linewidth=2.4)
        if result.ideal_response[:, i].any():
            axes.plot(result.hertz, ideal + 360 * np.round((ours[0] - ideal[0]) / 360), "--", color=INK, linewidth=0.8)
    tidy(axes, FREQUENCY, "degrees", "Phase")


def poles(result: "SmallSignal", axes: Axes) -> None:
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.plot(result.poles.real, result.poles.imag, "x", color=BLUE, markeredgewidth=1.8, label="circuit")
    ideal = result.ideal_poles
    axes.plot(ideal.real, ideal.imag, "o", color=INK, markersize=10, fillstyle="none", label="equation")
    axes.margins(0.12)
    reach = max(1.2 * np.abs(np.append(result.poles, ideal).imag).max(), 0.5)
    axes.set_ylim(-reach, reach)
    axes.legend(frameon=False, fontsize="small")
    tidy(axes, "real part (per time constant)", "imaginary part", "Poles")


def overview(result: "SmallSignal", figure: Figure | None = None) -> Figure:
    figure = new_figure(figure, 12, 3.6)
    for view, axes in zip((gain, phase, poles), figure.subplots(1, 3), strict=True):
        view(result, axes)
    return figure


def densities(result: "Noise", axes: Axes) -> None:
    for (name, density), stem, colour in zip(result.density.items(), "vu", (BLUE, ORANGE), strict=True):
        label = f"{name} {stem}{result.neuron + 1}: {1e6 * result.rms_volts[name]:.3g} µV rms"
        axes.loglog(result.hertz, np.where(density > 0, density, np.nan), color=colour, linewidth=2.4, label=label)
    low, high = axes.get_ylim()
    for floor, colour in zip(result.floor.values(), (BLUE, ORANGE), strict=True):
        axes.plot(result.hertz, floor, "--", color=colour, linewidth=0.9)
    axes.plot([], [], "--", color=INK, linewidth=0.9, label="thermal noise of the summing resistors alone")
    axes.set_ylim(low / 10, 3 * high)
    axes.legend(frameon=False, fontsize="small")
    tidy(axes, FREQUENCY, "noise density (V/√Hz)", f"Noise of neuron {result.neuron + 1}")


RESPONSE_VIEWS = Views(gain, overview)
NOISE_VIEWS = Views(densities)
