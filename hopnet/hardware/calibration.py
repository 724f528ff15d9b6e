"""Fitting a limiter's real transfer curve to the ideal activation, and sizing its parts so that the two agree."""

from dataclasses import dataclass, replace

import numpy as np

from hopnet.activations import Activation
from hopnet.hardware.devices import OpAmp
from hopnet.hardware.equations import Values
from hopnet.hardware.kit import Kit, Part
from hopnet.hardware.sigmoids import Sigmoid
from hopnet.inputs import Floats

POINTS = 81
LEAST_SPAN = 3.0


@dataclass(frozen=True)
class Fit:
    """The `swing g(u / width)` that is nearest to a curve, and the largest gap to it as a share of the swing."""

    width: float
    swing: float
    residual: float


def fit(activation: Activation, inputs: Floats, outputs: Floats, width: float) -> Fit:
    """Least squares by Gauss-Newton steps, from a first guess of the `width`."""
    swing = float(np.abs(outputs).max())
    for _ in range(30):
        x = inputs / width
        slopes = np.column_stack([activation.value(x), -x * activation.slope(x)])
        gap = outputs / swing - slopes[:, 0]
        step = np.clip(np.linalg.lstsq(slopes, gap)[0], -0.5, 0.5)
        swing, width = swing * float(np.exp(step[0])), width * float(np.exp(step[1]))
        if np.abs(step).max() < 1e-9:
            break
    return Fit(width, swing, float(np.abs(gap).max()))


def sample_points(width: float, peak: float, count: int = POINTS) -> Floats:
    """Inputs from `-peak` to `peak`: evenly spaced across the sigmoid's `width`, and ever wider apart beyond."""
    return width * np.sinh(np.linspace(-1, 1, count) * np.arcsinh(peak / width))


def calibrated(kit: Kit, sigmoid: Sigmoid, shared: list[Part], width: float, peak: float) -> tuple[list[Part], Fit]:
    """The parts of a limiter whose curve fits the activation at about `width`, and the fit that those parts give.

    Offsets are left out, since their signs differ from one specimen to the next.
    """
    inputs = sample_points(width, max(peak, LEAST_SPAN * width))
    asked_width, asked_swing = width, kit.swing
    tries = []
    for _ in range(4):
        parts = sigmoid.parts(kit, asked_width, asked_swing)
        outputs = sigmoid.equations(Values.of(kit, map(_without_offsets, shared + parts)), 0.0).at_rest(inputs[None])[0]
        found = fit(kit.activation, inputs, outputs, width)
        # A curve that keeps growing must still fit under the rails at its far end.
        excess = max(found.swing / kit.swing, np.abs(outputs).max() / (0.93 * kit.output_room))
        miss = abs(np.log(found.width / width)) + abs(np.log(excess)) * (3 if excess > 1 else 1)
        tries.append((miss, parts, found))
        if miss < 1e-4:
            break
        asked_width, asked_swing = asked_width * width / found.width, asked_swing / excess
    return min(tries, key=lambda each: each[0])[1:]


def _without_offsets(part: Part) -> Part:
    if not isinstance(part.device, OpAmp):
        return part
    return replace(part, device=replace(part.device, offset=0.0, bias_current=0.0))
