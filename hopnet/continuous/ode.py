"""The `ode` engine: the ideal equation, integrated far more tightly than any circuit follows it."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.integrate import LSODA

from hopnet.continuous.chnn import CHNN, DEFAULT_GAIN
from hopnet.continuous.start import starting_potentials
from hopnet.continuous.transient import Transient
from hopnet.errors import HopnetError
from hopnet.inputs import Floats, Seed, positive
from hopnet.network import Network
from hopnet.progress import progress

SETTLE_CHECK_INTERVAL = 5.0
SETTLE_CAP = 50.0
MAX_DURATION = 10_000.0
AT_REST = 2e-7
TOLERANCE = 1e-11
MAX_STORED_VALUES = 100_000_000


def integrate(
    network: Network,
    start: ArrayLike | None = None,
    *,
    gain: float = DEFAULT_GAIN,
    activation: str = "tanh",
    u0: ArrayLike | None = None,
    duration: float | None = None,
    seed: Seed = 0,
) -> Transient:
    """Solve `du/dt = -u + W v - theta`, `v = g(gain u)`, from the cue `start` or the potentials `u0`.

    `duration` is in time constants. Without it the run lasts until the outputs are at rest, or 50 time constants.
    """
    return solve(CHNN(network, gain, activation), starting_potentials(network, start, u0, seed), duration)


def solve(chnn: CHNN, u0: Floats, duration: float | None = None) -> Transient:
    """The run from `u0`, sampled at the integrator's own steps."""
    end = SETTLE_CAP if duration is None else positive(duration, "duration", MAX_DURATION)
    time, potentials = [0.0], [u0]
    check = SETTLE_CHECK_INTERVAL if duration is None else np.inf
    for t, u, interpolant in _steps(chnn, u0, end):
        # Stopping at a round time gives the same deck on every machine.
        while check <= t:
            so_far = _transient(chnn, [*time, check], [*potentials, interpolant()(np.array([check]))[:, 0]])
            if so_far.unrest < AT_REST:
                return so_far
            check += SETTLE_CHECK_INTERVAL
        time.append(t)
        potentials.append(u)
        if len(time) * len(u0) > MAX_STORED_VALUES:
            raise HopnetError(f"the run is too long to hold past {t:.3g} time constants; shorten it or lower the gain")
    return _transient(chnn, time, potentials)


def sample(chnn: CHNN, u0: Floats, time: Floats) -> Transient:
    """The run from `u0`, sampled at the rising times `time`."""
    potentials = np.empty((len(time), len(u0)))
    done = 0
    for t, _, interpolant in _steps(chnn, u0, float(time[-1])):
        reached = int(time.searchsorted(t, side="right"))
        if reached > done:
            potentials[done:reached] = interpolant()(time[done:reached]).T
            done = reached
    return _transient(chnn, time, potentials)


def _transient(chnn: CHNN, time: ArrayLike, potentials: ArrayLike) -> Transient:
    u = np.asarray(potentials, dtype=np.float64)
    return Transient("ode", chnn, np.asarray(time, dtype=np.float64), u, chnn.outputs(u))


def _steps(
    chnn: CHNN, u0: Floats, end: float
) -> Iterator[tuple[float, Floats, Callable[[], Callable[[Floats], Floats]]]]:
    """Each accepted step: its time, its potentials, and a maker of the interpolant that covers it."""
    # LSODA turns implicit by itself when unsaturated neurons at high gain make the equation stiff.
    solver = LSODA(
        lambda _, u: chnn.velocity(u),
        0.0,
        u0,
        end,
        first_step=min(1e-6, end),
        max_step=0.1,
        rtol=TOLERANCE,
        atol=TOLERANCE * max(min(chnn.network.reach, 1 / chnn.steepness), 1e-4 * chnn.network.reach),
        jac=lambda _, u: chnn.jacobian(u),
    )
    with progress("ode") as advance:
        while solver.status == "running":
            if message := solver.step():
                raise HopnetError(f"the ODE solver stopped at {solver.t:g} time constants ({message}); lower the gain")
            advance(solver.t / end)
            yield solver.t, solver.y, solver.dense_output
