"""A running board's frequency response and poles, beside those of the linearised equation."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.equilibria import Equilibrium
from hopnet.engines.spice.deck import Deck
from hopnet.engines.spice.linear import Phasors, RunningBoard
from hopnet.hardware.board import Board
from hopnet.inputs import Floats, Seed
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.linear.point import Band, OperatingPoint, band_of, board_of, chosen_equilibrium, running_at

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DECADES = 2
POOR_FIT = 0.03
LEAST_TESTED = 3.0
"""The least multiple of a neuron's corner frequency at which the poles are tested."""


@dataclass(frozen=True, eq=False, repr=False)
class SmallSignal:
    """How a running board answers a small sine in one neuron's field. `hopnet.small_signal` makes one.

    Attributes
    ----------
    point : OperatingPoint
        The equilibrium: `point.ideal` is the equation's, and `point.potentials` and `point.outputs` the circuit's.
    neuron : int
        The index of the neuron whose field is driven.
    hertz : array
        The frequencies.
    response, output_response : complex array
        The circuit's potentials and outputs for a unit of field, with a row for each frequency and a column for each
        neuron.
    amps : float
        The current into that neuron's `bus` net that stands for a unit of field.
    poles : complex array
        The circuit's slow poles, one for each neuron, for each time constant and with the fastest growth first.
    pole_error : float
        The share by which a model with just those poles misses the circuit, at the frequency of the fastest.
    """

    point: OperatingPoint
    neuron: int
    hertz: Floats
    response: Phasors
    output_response: Phasors
    amps: float
    poles: Phasors
    pole_error: float

    @cached_property
    def ideal_response(self) -> Phasors:
        """The equation's `response`: column `neuron` of `(i w tau + 1 - W g')^-1`."""
        return np.linalg.solve(self.point.inverse_responses(self.hertz), np.eye(len(self.poles))[self.neuron]) + 0j

    @property
    def ideal_poles(self) -> Phasors:
        """The equation's `poles`: the eigenvalues of `W g' - 1`."""
        return self.point.ideal.eigenvalues

    @property
    def ohms(self) -> Phasors:
        """`response` as the volts on each `u` net for an ampere into the driven `bus` net."""
        return self.response * self.point.deck.board.scale.volts_per_unit / self.amps

    @property
    def error(self) -> Floats:
        """At each frequency, the largest gap to the equation's response, as a share of its largest entry."""
        return np.abs(self.response - self.ideal_response).max(axis=1) / np.abs(self.ideal_response).max(axis=1)

    @property
    def max_error(self) -> float:
        return float(self.error.max())

    @property
    def notes(self) -> tuple[str, ...]:
        """Failed design checks, edits, an unstable equilibrium, and poles that do not tell the whole story."""
        poor = (
            f"One pole for each neuron misses the circuit by {self.pole_error:.0%}, so the fastest poles are rough: "
            "the amplifiers lag, or an edit has added poles."
        )
        return (*self.point.notes, *[poor] * (self.pole_error > POOR_FIT))

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the gain, the phase and the poles on `figure` or a new one; or the gain alone on the axes `ax`."""
        from hopnet.plots.linear import RESPONSE_VIEWS

        return RESPONSE_VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data. A complex number is a pair of its real and imaginary parts."""

        def pairs(circuit: Phasors, ideal: Phasors) -> dict[str, Any]:
            both = {"spice": circuit, "ode": ideal}
            return {name: np.stack([each.real, each.imag], axis=-1).tolist() for name, each in both.items()}

        return {
            "equilibrium": self.point.to_dict(),
            "neuron": self.neuron + 1,
            "tau": self.point.deck.board.options.tau,
            "hertz": self.hertz.tolist(),
            "response": pairs(self.response, self.ideal_response),
            "amps": self.amps,
            "max_error": self.max_error,
            "poles": pairs(self.poles, self.ideal_poles),
            "pole_error": self.pole_error,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"<SmallSignal: within {self.max_error:.2g} of the equation, first pole at {self.poles[0]:.4g}>"


def small_signal(
    board: Board | Deck,
    start: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    at: Equilibrium | ArrayLike | None = None,
    neuron: int = 0,
    hertz: Band | None = None,
    seed: Seed = 0,
    timeout: float = DEFAULT_TIMEOUT,
) -> SmallSignal:
    """Measure a running board's frequency response and poles about an equilibrium, by AC analyses in ngspice.

    The equation's response is `(i w tau + 1 - W g')^-1`, with the slopes `g'` of that equilibrium.

    Parameters
    ----------
    board : Board or Deck
        From `design`; or a deck, which may have been edited.
    start, u0, v0 : array, optional
        As for `simulate`. The equilibrium is the one at which the equation comes to rest from there.
    at : Equilibrium or array, optional
        In place of a start: the equilibrium itself, which may be unstable, or potentials near it.
    neuron : int
        The index of the neuron whose field is driven.
    hertz : pair of float or str, optional
        The lowest and the highest frequency. By default two decades either side of `1 / (2 pi tau)`.
    seed : int or Generator
        For the small random start that is taken when none is given.
    timeout : float
        The seconds after which each run of ngspice is stopped.

    Returns
    -------
    SmallSignal

    Raises
    ------
    InputError
        If the equation comes to no rest, or the circuit lacks the equilibrium.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.small_signal(hopnet.design([[0, 1], [1, 0]], gain=0.5, ideal=True)).poles.real.round(3)
    array([-0.5, -1.5])
    """
    sized = board_of(board, "small_signal", neuron)
    band, corner = band_of(hertz, sized, DECADES), 1 / (2 * np.pi * sized.options.tau)
    running, point = running_at(board, chosen_equilibrium(board, at, seed, start=start, u0=u0, v0=v0), timeout)
    frequencies, response, outputs = running.response(neuron, *band)
    poles, misfit = _poles(running, corner)
    return SmallSignal(point, neuron, frequencies, response, outputs, float(running.amps[neuron]), poles, misfit)


def _poles(running: RunningBoard, corner: float) -> tuple[Phasors, float]:
    """With a pole for each neuron the inverse response is `A + s tau B`, and at the corner frequency `s tau` is i.

    That is put to the test at the frequency of the fastest pole.
    """
    inverse = running.inverse_response(corner)
    poles = np.sort(np.linalg.eigvals(-np.linalg.solve(inverse.imag, inverse.real)) + 0j)[::-1]
    speed = max(float(np.abs(poles).max()), LEAST_TESTED)
    measured = running.inverse_response(speed * corner)
    gap = np.abs(inverse.real + 1j * speed * inverse.imag - measured).max() / np.abs(measured).max()
    return poles, float(gap)
