"""The equation as textbooks state it, with each neuron's own resistor and capacitor."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopnet.activations import Activation
from hopnet.continuous.chnn import CHNN, DEFAULT_GAIN
from hopnet.errors import InputError
from hopnet.inputs import positive_each, set_fields
from hopnet.network import Network


@dataclass(frozen=True, eq=False, init=False)
class CircuitForm(CHNN):
    """Hopfield's circuit equation, `C_i du_i/dt = -u_i / R_i + sum_j T_ij V_j + I_i`, with `V = g(gain u)`.

    Any consistent units will do, such as siemens, amperes, farads and ohms. Results keep `u` and `V` as they are.
    `hopnet.design` gives it a board, with `tau` taken as seconds.

    Parameters
    ----------
    conductances : square matrix
        T.
    currents : array, optional
        I.
    capacitances : float or array
        C. Here and for the resistances, one value serves all neurons.
    resistances : float or array, optional
        Each node's whole resistance R.
    leak_resistances : float or array, optional
        In place of those, each node's own resistor rho, so that `1 / R_i = 1 / rho_i + sum_j |T_ij|`.
    gain : float or array
        The slope of the sigmoid. Of one for each neuron, the largest counts as the form's `gain`.
    activation : str or Activation
        The function `g`.
    levels : {"bipolar", "binary"}
        Whether outputs lie in -1..1 or in 0..1.

    Attributes
    ----------
    tau : float
        The longest `R_i C_i`, which is the results' unit of time.
    conductance : float
        The least `1 / R_i`, which is their unit of energy.

    Examples
    --------
    >>> import hopnet
    >>> form = hopnet.CircuitForm([[0, 1e-4], [1e-4, 0]], capacitances=100e-9, resistances=10e3)
    >>> round(form.tau, 6), hopnet.integrate(form, [1, 1]).final.round(3)
    (0.001, array([0.999, 0.999]))
    """

    tau: float
    conductance: float

    def __init__(
        self,
        conductances: ArrayLike,
        currents: ArrayLike | None = None,
        *,
        capacitances: ArrayLike,
        resistances: ArrayLike | None = None,
        leak_resistances: ArrayLike | None = None,
        gain: ArrayLike = DEFAULT_GAIN,
        activation: str | Activation = "tanh",
        levels: str = "bipolar",
    ) -> None:
        given = Network(conductances, bias=currents)
        if resistances is not None and leak_resistances is None:
            leaks = 1 / positive_each(resistances, "resistances", given.size)
        elif leak_resistances is not None and resistances is None:
            leaks = 1 / positive_each(leak_resistances, "leak_resistances", given.size)
            leaks += np.abs(given.weights).sum(axis=1)
        else:
            raise InputError("give one of resistances (R, with the weights' load) and leak_resistances (rho, without)")
        farads = positive_each(capacitances, "capacitances", given.size)
        tau, unit = float((farads / leaks).max()), float(leaks.min())
        network = Network(given.weights / unit, given.thresholds / unit, levels=levels)
        gains = positive_each(gain, "gain", given.size)
        most = float(gains.max())
        super().__init__(
            network, most, activation, leaks=leaks / unit, capacitances=farads / (unit * tau), gains=gains / most
        )
        set_fields(self, tau=tau, conductance=unit)
