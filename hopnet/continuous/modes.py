"""How small disturbances of one state grow or die away: the modes of the linearised equation."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hopnet.continuous.chnn import CHNN
from hopnet.continuous.equilibria import MARGINAL
from hopnet.inputs import Flags, Floats

DENSE_NEURONS = 150
"""Above this size an iteration finds the slowest mode sooner than a full decomposition does."""
MOST_MODES = 8
"""The growing modes that are followed above that size."""
ROUGH, FINE = 0.05, 1e-3
"""The iteration's tolerances. The fine one is for a slowest rate so near zero that its sign is in doubt."""


@dataclass(frozen=True, eq=False)
class Modes:
    """The modes at one state, for disturbances of the outputs.

    `decay` is the rate, for each time constant, of the slowest mode that does not grow. `growing` flags the neurons
    that take part in a mode that does. `escape` is the most of any growing mode that the state's latest drift holds.
    """

    decay: float
    growing: Flags
    escape: float


def modes(chnn: CHNN, potentials: Floats, drift: Floats) -> Modes:
    """The modes of the equation, linearised at `potentials`, where the outputs have just moved by `drift`."""
    network, slopes = chnn.network, chnn.slopes(potentials)
    own = chnn.leaks / chnn.capacitances
    growing = np.zeros(network.size, dtype=bool)
    # Saturated neurons pass no disturbance on, so leaving them out keeps the eigenproblem small.
    live = np.flatnonzero(slopes * network.max_field > 1e-6)
    matrix = network.weights[np.ix_(live, live)]
    matrix *= (slopes / chnn.capacitances)[live, None]
    matrix[np.diag_indices(live.size)] -= own[live]
    if chnn.products:  # a state acts through its potential, so no neuron is left out
        live, slopes = np.arange(network.size), np.maximum(slopes, 1e-6)
        matrix = slopes[:, None] * chnn.jacobian(potentials) / slopes
    diagonal = np.diag(matrix)
    if (gershgorin := float((np.abs(matrix).sum(axis=1) - np.abs(diagonal) + diagonal).max(initial=-np.inf))) < -0.5:
        return Modes(min(-gershgorin, own.min()), growing, 0.0)
    rates, shapes = _slowest(matrix, tolerance := ROUGH)
    if len(rates) < live.size and abs(rates.real.max()) < 3 * ROUGH:
        rates, shapes = _slowest(matrix, tolerance := FINE)
    grows, escape = rates.real > MARGINAL, 0.0
    share = np.abs(shapes[:, grows])
    growing[live] = (share > 0.1 * share.max(axis=0, initial=0.0)).any(axis=1)
    if grows.any() and drift.any():
        left_rates, left_shapes = _slowest(matrix.T, tolerance)
        escape = float(np.abs(drift[live] @ left_shapes[:, left_rates.real > MARGINAL]).max(initial=0.0))
    return Modes(float((-rates.real[~grows]).min(initial=own.min())), growing, escape)


def _slowest(matrix: Floats, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Eigenvalues and their vectors: all of a small matrix's, or the few with the largest real parts."""
    if len(matrix) <= DENSE_NEURONS:
        return np.linalg.eig(matrix)
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigs

    # ARPACK's tolerance is relative, and could never be met by a rate near zero.
    shifted = LinearOperator(matrix.shape, lambda vector: matrix @ vector + vector, dtype=np.float64)
    start = np.random.default_rng(0).standard_normal(len(matrix))
    # Where eigenvalues crowd together none stands out, and a rough one serves as well.
    for count, allowed in ((MOST_MODES, tolerance), (1, ROUGH)):
        with suppress(ArpackError):
            rates, shapes = eigs(shifted, count, which="LR", v0=start, ncv=40, tol=allowed, maxiter=10)
            return rates - 1, shapes
    return np.linalg.eig(matrix)
