"""Identification of `dx/dt = A x + B u`. Each entry of A and B is one neuron's output, and the energy is the residual.

With regressors `Phi = [x, u]`, each row of `[A, B]` is a block of its own, with `W = -Phi'Phi` and the bias
`Phi' dx/dt`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.inputs import Floats, choice, flag, real_array, real_vector
from hopnet.network import Network, check_size
from hopnet.problems.base import Answer, Problem, Setup, name_list
from hopnet.units import counted

MAX_PARAMETERS = 400
LEAST_EXCITATION = 1e-7
"""The least eigenvalue of `Phi'Phi`, with columns of unit length, at which the data still tell the signals apart."""
BUILDABLE = 0.2
"""The least such eigenvalue that real resistors resolve to well within `BOARD_TOLERANCE`."""
SLOWEST_RATE = 3.0
"""The rate, in each time constant, at which the slowest estimate converges."""
BOARD_TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class Estimate(Answer):
    """A and B; their `gap` to the least-squares ones; and the share of dx/dt, by RMS, that they leave unexplained.

    `names` are those of the states and then the inputs, in the order of the columns.
    """

    A: Floats
    B: Floats
    gap: float
    residual: float
    names: tuple[str, ...]

    def __str__(self) -> str:
        if self.fault:
            return f"A and B that lie {100 * self.gap:.3g}% from least squares"
        return f"A and B within {max(100 * self.gap, 1e-6):.3g}% of least squares"


class Identification(Problem):
    """System identification: the A and B of `dx/dt = A x + B u` that best explain some samples.

    Parameters
    ----------
    time : array
        The time of each sample. A and B come out in its unit.
    states, inputs : array
        x and u, with a row for each time. A system may have no inputs.
    derivatives : array, optional
        Measured `dx/dt`. Without them, each interval gives one equation: the change of the states against their mean.
    between : {"held", "linear"}, optional
        Whether inputs keep their earlier sample through an interval, or move straight to the next. By default those
        that jump are held.
    names : sequence of str, optional
        Of the states, and then of the inputs.
    precondition : bool
        Signals that nearly move together make a valley in the energy too flat for real parts. This scales the equations
        of those directions up before the network is made, which leaves the minimum where it is.

    Examples
    --------
    >>> import hopnet
    >>> import numpy as np
    >>> time = np.linspace(0, 2, 200)
    >>> hopnet.solve(hopnet.Identification(time, np.exp(-2 * time))).best.A.round(2)
    array([[-2.]])
    """

    KIND = "identify"
    RUNS = 1

    def __init__(
        self,
        time: ArrayLike,
        states: ArrayLike,
        inputs: ArrayLike | None = None,
        *,
        derivatives: ArrayLike | None = None,
        between: str | None = None,
        names: Sequence[str] | None = None,
        precondition: bool = True,
    ) -> None:
        self.time = real_array(time, "time").ravel()
        self.states = self._samples(states, "states")
        self.inputs = np.empty((len(self.time), 0)) if inputs is None else self._samples(inputs, "inputs")
        self.derivatives = None if derivatives is None else self._samples(derivatives, "derivatives")
        self.between = None if between is None else choice(between, "way between samples", ("held", "linear"))
        self.order, count = self.states.shape[1], self.inputs.shape[1]
        usual = [f"x{k + 1}" for k in range(self.order)] + [f"u{k + 1}" for k in range(count)]
        self.names = tuple(usual) if names is None else name_list(names)
        if not self.order or len(self.names) != len(usual):
            raise InputError("give at least one state and, if any names, one for each state and each input")
        check_size(self.size, MAX_PARAMETERS, "identification", "use fewer states and inputs")
        if len(self.time) <= len(usual):
            raise InputError(
                f"{counted(len(self.time), 'sample')} cannot tell {counted(len(usual), 'signal')} apart; "
                "record more of them"
            )
        self._regressors, self._slopes = self._equations()

        self._lengths = np.hypot.reduce(self._regressors, axis=0)
        scaled = self._regressors / np.where(self._lengths > 0, self._lengths, 1)
        self._gram, self._moments = scaled.T @ scaled, self._slopes.T @ scaled
        excitations, modes = np.linalg.eigh(self._gram)
        self.excitation = float(excitations[0])
        if self.excitation < LEAST_EXCITATION:
            raise InputError(self._unexcited(np.abs(modes[:, 0])))
        self.precondition = flag(precondition, "precondition")
        self._lifted = int((excitations < BUILDABLE).sum()) if precondition else 0
        if self._lifted:
            lift = modes * np.maximum(BUILDABLE / excitations, 1) @ modes.T
            self._gram, self._moments = modes * np.maximum(excitations, BUILDABLE) @ modes.T, self._moments @ lift
        fitted = np.linalg.lstsq(scaled, self._slopes)[0].T
        self.least_squares: Floats = fitted / self._lengths
        """`[A, B]` by ordinary least squares, to compare with."""
        # Like a meter's range, a power of two for each row keeps its outputs between the levels.
        self._ranges = 2 ** np.ceil(np.log2(1.25 * np.abs(fitted).max(axis=1, keepdims=True).clip(1e-100)))

    def _samples(self, values: ArrayLike, name: str) -> Floats:
        array = real_array(values, name)
        if array.ndim > 2 or len(array) != len(self.time):
            raise InputError(
                f"{name} has {counted(len(array), 'row')}, for {counted(len(self.time), 'time')}; give a row for each"
            )
        return array[:, None] if array.ndim == 1 else array

    def _equations(self) -> tuple[Floats, Floats]:
        """The regressors and the derivatives, a row for each equation."""
        if self.derivatives is not None:
            if self.derivatives.shape != self.states.shape:
                raise InputError("give one derivative for each state, or none")
            return np.hstack([self.states, self.inputs]), self.derivatives
        steps, changes = np.diff(self.time), np.diff(self.inputs, axis=0)
        if (steps <= 0).any():
            k = int(np.argmax(steps <= 0))
            raise InputError(
                f"time must rise, but sample {k + 2} is at {self.time[k + 1]:g}, after {self.time[k]:g}; "
                "sort the samples, and write the times with enough digits"
            )
        jumpy = np.linalg.norm(np.diff(changes, axis=0), axis=0) > np.linalg.norm(changes, axis=0)
        held = jumpy if self.between is None else self.between == "held"
        means = [(self.states[1:] + self.states[:-1]) / 2, self.inputs[:-1] + np.where(held, 0, changes / 2)]
        return np.hstack(means), np.diff(self.states, axis=0) / steps[:, None]

    def _unexcited(self, mode: Floats) -> str:
        names = [name for name, part in zip(self.names, mode, strict=True) if part > 0.05 * mode.max()]
        cause = f"{names[0]} stays at zero" if len(names) == 1 else f"{', '.join(names)} move together"
        return (
            f"the data do not excite the system: {cause}, so no estimate is better than another. "
            "Record with a richer input, such as random steps or several sines, or leave out a signal"
        )

    @property
    def size(self) -> int:
        return self.order * len(self.names)

    @property
    def notes(self) -> tuple[str, ...]:
        lifted = (
            f"The data excite {self._lifted} of {len(self.names)} directions weakly (down to {self.excitation:.2g}, "
            "where 1 is ideal), so their equations were scaled up digitally before the network was made. Noise moves "
            "the estimates most in those directions."
        )
        return (lifted,) if self._lifted else ()

    def setup(self, anneal: bool = True) -> Setup:
        """Whatever `anneal` says, there is no ramp: the energy has one minimum."""
        gain = SLOWEST_RATE / (BUILDABLE if self._lifted else self.excitation)

        def build() -> Network:
            # The leak would pull every estimate towards zero. A self-weight of 1 / gain cancels it.
            block = np.eye(len(self.names)) / gain - (self._gram + self._gram.T) / 2
            return Network(np.kron(np.eye(self.order), block) + 0.0, bias=(self._moments / self._ranges).ravel())

        circuit = {"sigmoid": "rail", "series": "E192", "two_resistors": True}
        return Setup(self, build, gain, "linear-clip", rest=8.0, spread=0.0, circuit=circuit)

    def parameters(self, outputs: Floats) -> Floats:
        """`[A, B]` for one state, or for each row of `outputs`."""
        return outputs.reshape(*outputs.shape[:-1], self.order, -1) * self._ranges / self._lengths

    def costs(self, outputs: Floats) -> Floats:
        total = np.linalg.norm(self._slopes) or 1.0
        return (
            np.array([np.linalg.norm(self._regressors @ x.T - self._slopes) for x in self.parameters(outputs)]) / total
        )

    def _gaps(self, outputs: Floats, reference: Floats) -> Floats:
        return np.linalg.norm(self.parameters(outputs) - reference, axis=(-2, -1)) / (np.linalg.norm(reference) or 1.0)

    def matches(self, outputs: Floats, reference: Floats) -> Floats:
        return 1 - self._gaps(outputs, self.parameters(reference)) / BOARD_TOLERANCE

    def decode(self, outputs: Floats) -> Estimate:
        outputs = real_vector(outputs, "outputs", self.size)
        a, b = np.split(self.parameters(outputs), [self.order], axis=1)
        gap = float(self._gaps(outputs, self.least_squares))
        fault = None if gap <= BOARD_TOLERANCE else f"more than {BOARD_TOLERANCE:.0%} from least squares"
        return Estimate(a, b, gap, float(self.costs(outputs[None])[0]), self.names, fault=fault)

    def instance(self) -> dict[str, Any]:
        signals = {"time": self.time, "states": self.states, "inputs": self.inputs if self.inputs.size else None}
        settings = {"names": self.names, "between": self.between, "precondition": self.precondition}
        return {**settings, **signals, "derivatives": self.derivatives}

    def __str__(self) -> str:
        return f"{counted(len(self.time), 'sample')} of {', '.join(self.names)}"
