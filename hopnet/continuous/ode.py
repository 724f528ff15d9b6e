"""The `ode` engine: the ideal equation, integrated far more tightly than any circuit follows it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.activations import Activation
from hopnet.continuous.chnn import CHNN, as_chnn
from hopnet.continuous.drive import Inputs
from hopnet.continuous.equation import Curves, Equation
from hopnet.continuous.motion import growth_rate
from hopnet.continuous.noise import even_times
from hopnet.continuous.ramp import Ramp
from hopnet.continuous.run import Run
from hopnet.continuous.transient import Solver, Transient
from hopnet.errors import HopnetError
from hopnet.forking import LATE_IMPORT, Lock
from hopnet.inputs import Floats, Seed
from hopnet.network import Network
from hopnet.progress import progress
from hopnet.units import counted
from hopnet.wholeness import OF_RUN, check_whole

SETTLE_CHECK_INTERVAL = 5.0
AT_REST = 2e-7
TOLERANCE = 1e-11
NOISY_TOLERANCE = 1e-8
MAX_STORED_VALUES = 100_000_000
ESCAPED = 1e6
"""A diverging run is stopped when its potentials have grown by this factor."""

_SOLVER = Lock()


@contextmanager
def _in_turn() -> Iterator[None]:
    # Older SciPy keeps LSODA's state in globals. Its steps hold the GIL anyway, so taking turns costs threads nothing.
    with _SOLVER:
        yield


def integrate(
    network: Network | CHNN,
    start: ArrayLike | None = None,
    *,
    gain: float | None = None,
    activation: str | Activation | None = None,
    u0: ArrayLike | None = None,
    v0: ArrayLike | None = None,
    duration: float | None = None,
    ramp: Ramp | None = None,
    input_weights: ArrayLike | None = None,
    inputs: "Inputs | None" = None,
    noise: float | None = None,
    seed: Seed = 0,
) -> Transient:
    """Solve the ideal equation `du/dt = -u + W v - theta + B s(t)`, with `v = g(gain u)`, from one start.

    Parameters
    ----------
    network : Network or CHNN
        The weights and thresholds; or an equation, which brings its own gain and activation.
    start : array, optional
        The cue: a level for each neuron, from low to high, with the middle for "unknown". It is scaled into starting
        potentials, so a cue of 0.8 does not start an output at 0.8.
    u0 : array, optional
        The starting potentials themselves, in place of a cue.
    v0 : array, optional
        The starting outputs themselves, in place of a cue.
    gain : float, optional
        The slope of the sigmoid. By default the equation's own, or else 4.
    activation : str or Activation, optional
        The function `g`: "tanh" (the default), "atan", "linear-clip" or "linear".
    duration : float, optional
        In time constants. By default until the outputs rest, and at most 50 after any ramp. A run that diverges is
        stopped early.
    ramp : Ramp, optional
        Anneals the run: the gain, the self-feedback and the dither change with time.
    input_weights : array, optional
        `B`, with a row for each neuron and a column for each input. By default the equation's own, if it has any.
    noise : float, optional
        Adds white noise of this sigma to each neuron's field, for the whole run. `seed` draws it.
    inputs : signals, optional
        `s(t)`: for each input a number, a `Sine`, a `Pulse` or a `Tabulated`; or a table with the time first.
    seed : int or Generator
        For the small random start that is taken when none is given.

    Returns
    -------
    Transient

    Examples
    --------
    >>> import hopnet
    >>> run = hopnet.integrate([[0, 1], [1, 0]], v0=[0.8, -0.2], gain=2)
    >>> run.outputs[0], run.final.round(3)
    (array([ 0.8, -0.2]), array([0.958, 0.958]))
    """
    keywords = {"activation": activation, "inputs": inputs, "noise": noise}
    given = [key for key, value in keywords.items() if value is not None]
    check_whole(network, "integrate", OF_RUN, given)
    chnn = as_chnn(network, gain, activation, given)
    if input_weights is not None:
        own: dict[str, Any] = {**chnn.own_factors, "input_weights": input_weights, "products": chnn.products}
        chnn = CHNN(chnn.network, chnn.gain, chnn.activation, **own)
    run = Run.of(chnn, start, u0=u0, v0=v0, seed=seed, duration=duration, ramp=ramp, inputs=inputs, noise=noise)
    return solve(chnn, run)


def solve(chnn: CHNN, run: Run, tolerance: float = TOLERANCE) -> Transient:
    """A run, sampled at the integrator's own steps; or at even times if its noise lasts."""
    if run.noise:
        return sample(chnn, run, even_times(chnn, run.longest), tolerance)
    return _at_own_steps(chnn, run, tolerance)


@_in_turn()
def _at_own_steps(chnn: CHNN, run: Run, tolerance: float) -> Transient:
    equation, time, potentials = Equation(chnn, run), [0.0], [run.u0]
    check = run.steady_from + SETTLE_CHECK_INTERVAL if run.duration is None else np.inf
    for t, u, interpolant in _steps(equation, run.longest, tolerance):
        # Stopping at a round time gives the same deck on every machine.
        while check <= t:
            last = interpolant()(np.array([check]))[:, 0]
            so_far = _transient(equation, [*time, check], [*potentials, last], tolerance)
            if so_far.remaining_motion < AT_REST and so_far.settled:
                return so_far
            check += SETTLE_CHECK_INTERVAL
        time.append(t)
        potentials.append(u)
        if len(time) * len(u) > MAX_STORED_VALUES:
            raise HopnetError(
                f"the run is too long to hold past {counted(t, 'time constant', '.3g')}; shorten it or lower the gain"
            )
    return _transient(equation, time, potentials, tolerance)


@_in_turn()
def sample(chnn: CHNN, run: Run, time: Floats, tolerance: float = TOLERANCE, curves: Curves | None = None) -> Transient:
    """A run, sampled at the rising times `time`, or at those before it has diverged.

    Measured `curves` may stand in for the activation.
    """
    equation, potentials, done = Equation(chnn, run, curves), np.empty((len(time), len(run.u0))), 0
    for t, _, interpolant in _steps(equation, float(time[-1]), tolerance):
        reached = int(time.searchsorted(t, side="right"))
        if reached > done:
            potentials[done:reached] = interpolant()(time[done:reached]).T
            done = reached
    return _transient(equation, time[:done], potentials[:done], tolerance)


def _transient(equation: Equation, time: ArrayLike, potentials: ArrayLike, tolerance: float) -> Transient:
    t, u = np.asarray(time, dtype=np.float64), np.asarray(potentials, dtype=np.float64)
    solver = Solver("DOP853", max(tolerance, NOISY_TOLERANCE)) if equation.noise else Solver("LSODA", tolerance)
    return Transient("ode", equation.chnn, t, u, equation.outputs(t, u), equation.run, solver)


def _steps(
    equation: Equation, end: float, tolerance: float
) -> Iterator[tuple[float, Floats, Callable[[], Callable[[Floats], Floats]]]]:
    """Each accepted step: its time, its potentials, and a maker of the interpolant that covers it."""
    with LATE_IMPORT:
        from scipy.integrate import DOP853, LSODA  # slow to import, and a deck with a given duration needs neither

    chnn, u0 = equation.chnn, equation.run.u0
    unstable = not chnn.activation.bounded and growth_rate(chnn) > 0
    field, course = chnn.max_field, equation.course
    escape = ESCAPED * max(field, np.abs(u0).max())
    tolerance = max(tolerance, NOISY_TOLERANCE) if equation.noise else tolerance
    limits: dict[str, Any] = {
        "max_step": (0.2 if equation.noise else 0.1) / max(course.speed if course else 0.0, 1.0),
        "rtol": tolerance,
        "atol": tolerance * max(min(field, 1 / chnn.steepness), 1e-4 * field),
    }
    solver: LSODA | DOP853
    with progress("ode") as advance:
        for start, stop in equation.stretches(end):
            if equation.noise:  # it has corners throughout, and LSODA would begin anew from the first order at each
                solver = DOP853(equation.velocity, start, u0, stop, first_step=stop - start, **limits)  # type: ignore[arg-type]
            else:  # LSODA turns implicit by itself when unsaturated neurons at high gain make the equation stiff
                first = min(1e-6, (stop - start) / 2)
                solver = LSODA(equation.velocity, start, u0, stop, first_step=first, jac=equation.jacobian, **limits)
            while solver.status == "running":
                if message := solver.step():
                    raise HopnetError(
                        f"the ODE solver stopped at {counted(solver.t, 'time constant', 'g')} ({message}); "
                        "lower the gain"
                    )
                advance(solver.t / end)
                yield solver.t, solver.y, solver.dense_output
                if unstable and np.abs(solver.y).max() > escape:
                    return
            u0 = solver.y
