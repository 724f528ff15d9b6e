"""The ideal continuous Hopfield equation."""

from dataclasses import dataclass

import numpy as np

from hopnet.activations import ACTIVATIONS, Activation
from hopnet.inputs import Floats, lookup, positive
from hopnet.network import Network

DEFAULT_GAIN = 4.0
MAX_GAIN = 1e9


@dataclass(frozen=True, eq=False, init=False)
class CHNN:
    """`du/dt = -u + W v - theta` with `v = g(gain u)`, and time in time constants.

    For binary levels `v = (1 + g(gain u / 2)) / 2`, which makes tanh the logistic function of `gain u`.
    Methods take the potentials `u` of one state, or a row for each state.
    """

    network: Network
    gain: float
    activation: Activation

    def __init__(self, network: Network, gain: float = DEFAULT_GAIN, activation: str = "tanh") -> None:
        vars(self).update(
            network=network,
            gain=positive(gain, "gain", MAX_GAIN),
            activation=lookup(activation, "activation", ACTIVATIONS),
        )

    @property
    def steepness(self) -> float:
        """The factor between `u` and the argument of `g`."""
        return self.gain * self.network.half_span

    def outputs(self, u: Floats) -> Floats:
        """`v`."""
        return self.network.middle + self.network.half_span * self.activation.value(self.steepness * u)

    def slopes(self, u: Floats) -> Floats:
        """`dv/du`."""
        return self.network.half_span * self.steepness * self.activation.slope(self.steepness * u)

    def velocity(self, u: Floats) -> Floats:
        """`du/dt`."""
        return self.network.field(self.outputs(u)) - u

    def jacobian(self, u: Floats) -> Floats:
        """`-I + W diag(dv/du)` at one state."""
        return self.network.weights * self.slopes(u) - np.eye(self.network.size)

    def integral_term(self, u: Floats) -> Floats:
        """The part of the energy that vanishes at high gain: the sum of the integrals of `g^-1`, over the gain."""
        return self.activation.inverse_integral(self.steepness * u).sum(axis=-1) / self.gain
