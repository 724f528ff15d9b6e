"""The `ode` engine for many starts or gains at once. Each run has its own steps."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.activations import Activation
from hopnet.continuous.chnn import CHNN, MAX_GAIN
from hopnet.continuous.equilibria import is_near_equilibrium
from hopnet.continuous.many import plain
from hopnet.continuous.many.fleet import SHAPES, Fleet, Terms
from hopnet.continuous.many.method import FIFTH_ORDER
from hopnet.continuous.products import refuse_products
from hopnet.continuous.run import MAX_DURATION, SETTLE_CAP
from hopnet.continuous.transient import SETTLED, SLOW, Solver
from hopnet.errors import InputError
from hopnet.inputs import Flags, Floats, positive, real_array
from hopnet.network import Network, as_network
from hopnet.progress import progress
from hopnet.units import counted
from hopnet.wholeness import OF_EQUATION, check_whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COMPILED_FROM = 8000
"""The runs times neurons from which the compiled integrator is used. Fewer never wait for it to load or compile."""
COMPILED_NEURONS = 256
"""For more, the matrix products are nearly all the work, and NumPy's are as quick."""
SINGLE_PRECISION_ABOVE = 1e-5
PROBE = 0.01
"""The step, in widths of the sigmoid, over which the rate of decay is measured."""


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """The final states of a batch of ODE runs, one row for each run. `hopnet.integrate_many` makes one.

    Attributes
    ----------
    potentials, final : array
        The last potentials and the last outputs.
    settled : array of bool
        Whether each run came to rest.
    time : array
        How long each ran, in time constants.
    solver : Solver
        The method, its tolerance and its precision.
    """

    engine = "ode"
    potentials: Floats
    final: Floats
    settled: Flags
    time: Floats
    solver: Solver

    def __repr__(self) -> str:
        return f"<Ensemble (ode): {counted(len(self.time), 'run')}, {self.settled.sum()} settled>"

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the final outputs, a column for each run, on the axes `ax`, on `figure`, or on a new figure."""
        from hopnet.plots.continuous import ENSEMBLE_VIEWS

        return ENSEMBLE_VIEWS.draw(self, figure, ax)


def integrate_many(
    network: Network | CHNN,
    starts: ArrayLike | None = None,
    *,
    u0: ArrayLike | None = None,
    gain: ArrayLike | None = None,
    activation: str | Activation | None = None,
    duration: float | None = None,
    tolerance: float = 1e-6,
) -> Ensemble:
    """Solve the ideal equation from many starts, or at many gains, at once. Only the final states are kept.

    Parameters
    ----------
    network : Network, square matrix or CHNN
        The weights and thresholds; or an equation, which brings its gain, its activation and each neuron's factors.
    starts : array, optional
        A cue in each row, as `integrate` takes its `start`. One row serves many gains.
    u0 : array, optional
        The starting potentials themselves, a row for each run, in place of cues.
    gain : float or array, optional
        The slope of the sigmoid: one for all runs, or one for each. By default the equation's own, or else 4.
    activation : str or Activation, optional
        The function `g`. By default the equation's own, or else tanh.
    duration : float, optional
        In time constants. By default until the run settles, and at most 50.
    tolerance : float
        The error allowed in a step, in widths of the sigmoid. From 1e-5 up, the arithmetic is single precision.

    Returns
    -------
    Ensemble
        With `final`, `potentials`, `settled` and `time` for each run.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.integrate_many([[0, 1], [1, 0]], [1, 0.5], gain=[0.5, 2, 10]).final[:, 0].round(2)
    array([0.  , 0.96, 1.  ])
    """
    return _integrated(network, starts, u0, gain, activation, duration, tolerance, confirm=True)


def advance_many(chnn: CHNN, u0: Floats, duration: float, tolerance: float) -> tuple[Floats, Floats]:
    """The potentials and the outputs after `duration`. This saves the search for each slow run's equilibrium."""
    ends = _integrated(chnn, None, u0, None, None, duration, tolerance, confirm=False)
    return ends.potentials, ends.final


def _integrated(
    network: Network | CHNN,
    starts: ArrayLike | None,
    u0: ArrayLike | None,
    gain: ArrayLike | None,
    activation: str | Activation | None,
    duration: float | None,
    tolerance: float,
    *,
    confirm: bool,
) -> Ensemble:
    check_whole(network, "integrate_many", OF_EQUATION, ["activation"] * (activation is not None))
    given = network if isinstance(network, CHNN) else CHNN(as_network(network, "integrate_many"))
    refuse_products(given.products, "integrate_many")
    network = given.network
    if (starts is None) == (u0 is None):
        raise InputError("give starts (outputs) or u0 (potentials), one of the two")
    rows = np.atleast_2d(real_array(u0 if starts is None else starts, "starts"))  # type: ignore[arg-type]
    gains = real_array(given.gain if gain is None else gain, "gain").reshape(-1, 1)
    if rows.shape[1:] != (network.size,) or len({len(rows), len(gains)} - {1}) > 1 or not rows.size or not gains.size:
        raise InputError(
            f"give a row of {counted(network.size, 'value')} for each start, and one gain or one for each start"
        )
    if starts is not None:
        network.check_outputs(rows, "starts")
        rows = given.cue_levels * (rows - network.middle) / network.half_span
    chnn = given.changed(gain=positive(gains.min(), "gain"), activation=activation)
    positive(gains.max(), "gain", MAX_GAIN)
    end = SETTLE_CAP if duration is None else positive(duration, "duration", MAX_DURATION)
    tolerance = max(positive(tolerance, "tolerance", 0.1), 1e-13)

    g, bipolar = chnn.activation, network.with_levels("bipolar")
    steepness = gains * network.half_span * np.atleast_1d(chnn.each_steepness / (chnn.gain * network.half_span))
    reach = float((gains.max() * chnn.gains * chnn.ranges).max())
    single = tolerance >= SINGLE_PRECISION_ABOVE and reach < 1e6 and 1e-20 < network.max_field < 1e20
    kind: Any = np.float32 if single else np.float64
    terms = (bipolar.weights, steepness / chnn.capacitances, chnn.leaks / chnn.capacitances, -bipolar.thresholds)
    weights, rate, leak, bias = (each.astype(kind) for each in terms)
    equation = plain.Equations(weights, rate, leak, bias, g)
    z, at_rest = (rows * steepness).astype(kind), min(10 * tolerance, 1e-4) * (duration is None)
    with progress("ode") as advance:
        if z.size >= COMPILED_FROM and network.size <= COMPILED_NEURONS and g.bounded and g.name in SHAPES:
            fleet = Fleet(Terms(weights, rate, leak, bias, g.name), z, tolerance, at_rest=at_rest, single=single)
            for share in fleet.advance(end):
                advance(share)
            method, z, slope, speed, time = fleet.method, fleet.z.copy(), fleet.slope, fleet.speed, fleet.time
        else:
            method, slope, time = FIFTH_ORDER, np.empty_like(z), np.empty(len(z))
            for share in plain.advance(equation, z, slope, time, end, tolerance, at_rest):
                advance(share)
            speed = (np.abs(slope) / (1 + np.abs(z))).max(axis=1)
    exact = z.astype(np.float64)
    outputs, potentials, settled = g.value(exact), exact / steepness, speed < SETTLED
    if network.middle:
        outputs = network.middle + network.half_span * outputs
    # Near a bifurcation a run that hardly moves may still be far from its equilibrium.
    doubtful, each_gain = settled & (_decay(equation, z.T, slope.T) < SLOW), np.broadcast_to(gains[:, 0], len(z))
    for value in np.unique(each_gain[doubtful & confirm]).tolist():
        these = doubtful & (each_gain == value)
        settled[these] = is_near_equilibrium(chnn.changed(gain=value), potentials[these], max(SETTLED, 10 * tolerance))
    return Ensemble(
        potentials, outputs, settled, time, Solver(method.name, tolerance, "single" if single else "double")
    )


def _decay(equation: plain.Equations, z: Floats, slope: Floats) -> Floats:
    """The size of the rate at which each run's speed grows or decays along its own direction. Runs are columns."""
    slope = np.ascontiguousarray(slope)
    lengths, ahead = np.sqrt(np.einsum("ij,ij->j", slope, slope)), np.empty_like(slope)
    direction = slope / np.maximum(lengths, 1e-30)
    equation.velocity(PROBE * direction + z, np.arange(len(lengths)), ahead)
    return np.where(lengths > 0, np.abs(np.einsum("ij,ij->j", direction, ahead - slope)) / PROBE, np.inf)
