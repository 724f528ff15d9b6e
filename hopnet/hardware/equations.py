"""The terms in which each block states its own equations, for calibration, the design checks and the fast engine.

Every array has a row for each board and a column for each neuron, or broadcasts to that.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from hopnet.hardware.devices import VARYING, Device, OpAmp
from hopnet.hardware.kit import Kit, Part
from hopnet.inputs import Floats

D = TypeVar("D")


@dataclass(frozen=True, eq=False)
class Amplifier:
    """`out` follows `gain * in + offset` with the time constant `lag`, no faster than `slew`, from `low` to `high`."""

    gain: Floats | float = 1.0
    offset: Floats | float = 0.0
    lag: Floats | float = 0.0
    slew: Floats | float = np.inf
    low: Floats | float = -np.inf
    high: Floats | float = np.inf

    def at_rest(self, volts: Floats) -> Floats:
        return np.clip(self.gain * volts + self.offset, self.low, self.high)


@dataclass(frozen=True, eq=False)
class Limiter:
    """A sigmoid: `v = back(shape(scale * front(u) + shift))`. `shape` is odd, and gives a row for each board."""

    front: Amplifier
    scale: Floats | float
    shift: Floats | float
    shape: Callable[[Floats], Floats]
    back: Amplifier

    def at_rest(self, volts: Floats) -> Floats:
        return self.back.at_rest(self.shape(self.scale * self.front.at_rest(volts) + self.shift))


@dataclass(frozen=True, eq=False)
class Node:
    """A neuron's state `x`, in volts: `capacitance dx/dt = SIGN sum(G v) + current - leak x - windup (x - clip(x))`.

    The potential is `u = amplifier(x)`, whose limits are those of the clip. LOAD sets `x = cue_gain cue + cue_offset`,
    but only the share `cue_windup` of what lies beyond the limits.
    """

    capacitance: Floats
    leak: Floats
    windup: Floats | float
    current: Floats | float
    cue_gain: Floats
    cue_offset: Floats
    cue_windup: Floats | float
    amplifier: Amplifier


@dataclass(frozen=True, eq=False)
class Values:
    """The figure that varies in each part, by role: ohms, farads, volts, or an offset voltage."""

    kit: Kit
    figures: dict[str, Floats]
    devices: dict[str, Device]
    celsius: Floats

    @classmethod
    def of(cls, kit: Kit, parts: Iterable[Part], size: int = 1) -> "Values":
        """The values of one board. A neuron that lacks a part, such as the inverter, is given another neuron's."""
        figures: dict[str, Floats] = {}
        devices: dict[str, Device] = {}
        for part in parts:
            devices.setdefault(part.role, part.device)
            if name := VARYING.get(OpAmp if isinstance(part.device, OpAmp) else type(part.device)):
                figure = getattr(part.device, name)
                if part.role not in figures:
                    figures[part.role] = np.full((1, 1 if part.neuron is None else size), float(figure))
                figures[part.role][0, part.neuron or 0] = figure
        return cls(kit, figures, devices, np.full((1, 1), kit.celsius))

    def __getitem__(self, role: str) -> Floats:
        return self.figures[role]

    def __contains__(self, role: str) -> bool:
        return role in self.devices

    @cached_property
    def ground_shift(self) -> Floats | float:
        """How far a single supply's signal ground stands above where it is meant to."""
        if "UR1D" not in self:
            return 0.0
        share = self["RMB1"] / (self["RMA1"] + self["RMB1"])
        return self.kit.supply.total * share + self["UR1D"] - self.kit.ground_volts

    def device(self, role: str, kind: type[D]) -> D:
        return cast(D, self.devices[role])

    def conductance(self, role: str) -> Floats | float:
        """That of a resistor which a board may lack."""
        return 1 / self[role] if role in self else 0.0

    def amplifier(
        self,
        role: str,
        gain: Floats | float,
        noise_gain: Floats | float,
        offset: Floats | float = 0.0,
        load: Floats | float = 0.0,
        senses: bool = False,
    ) -> Amplifier:
        """A stage around the op-amp `role`, which would give `gain * in + offset` if that were ideal.

        `load` is the conductance on its output. A stage that `senses` its signal at in+ meets the common-mode limits.
        """
        opamp = self.device(role, OpAmp)
        divider = 1 + load * opamp.output_resistance
        share = 1 / (1 + noise_gain * divider / opamp.open_loop_gain)
        low, high = ((limit - self.ground_shift) / divider for limit in self.kit.output_range(opamp))
        if senses:
            low = np.maximum(low, gain * self.kit.input_range(opamp)[0])
            high = np.minimum(high, gain * self.kit.input_range(opamp)[1])
        offset = offset + noise_gain * self[role]
        return Amplifier(gain * share, offset * share, noise_gain * divider * opamp.lag, opamp.slew_rate, low, high)

    def inverting(
        self,
        roles: tuple[str, str, str],
        load: Floats | float = 0.0,
        extra: str = "",
        extra_volts: Floats | float = 0.0,
    ) -> Amplifier:
        """The stage that `Kit.inverting` builds, perhaps with an `extra` input resistor from a steady voltage."""
        feedback = self[roles[2]]
        gain, extra_gain = feedback / self[roles[1]], feedback * self.conductance(extra)
        offset = self.device(roles[0], OpAmp).bias_current * feedback - extra_gain * extra_volts
        return self.amplifier(roles[0], -gain, 1 + gain + extra_gain, offset, load + 1 / feedback)
