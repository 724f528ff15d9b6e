"""Annealing: a control that changes during a run."""

import math
from dataclasses import dataclass

from hopnet.errors import InputError
from hopnet.inputs import positive


@dataclass(frozen=True)
class Ramp:
    """For `duration` time constants after the release, the gain and a self-feedback move to the network's own.

    The gain rises geometrically from `gain_share` of its final value. The self-feedback, which adds
    `feedback (v - middle)` to each neuron's own field, moves in a straight line from `feedback` to zero.
    """

    duration: float
    gain_share: float = 1.0
    feedback: float = 0.0

    def __post_init__(self) -> None:
        positive(self.duration, "a ramp's duration")
        positive(self.gain_share, "a ramp's gain_share", most=1.0)
        if not math.isfinite(self.feedback):
            raise InputError(f"a ramp's feedback must be a finite number, not {self.feedback!r}")

    @property
    def controls(self) -> list[str]:
        """What a circuit needs for this ramp, which a board as designed and exported does not have."""
        needs = {
            "a voltage-controlled amplifier in front of each sigmoid": self.gain_share != 1,
            "a multiplier from each neuron's output back to its own input": self.feedback != 0,
        }
        return [control for control, needed in needs.items() if needed]
