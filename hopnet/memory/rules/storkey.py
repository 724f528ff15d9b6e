"""Storkey's rule: Hebb's, less the part of each pattern that the weights already give."""

import numpy as np

from hopnet.inputs import Floats
from hopnet.network import Network
from hopnet.progress import progress


def learn(patterns: Floats, levels: str) -> Network:
    """For each pattern in turn, `n dW_ij = x_i x_j - x_i h_ji - h_ij x_j`, where `h_ij` is i's field without j."""
    return Network(extend(np.zeros((patterns.shape[1],) * 2), patterns)).with_levels(levels)


def extend(weights: Floats, patterns: Floats) -> Floats:
    weights, size = weights.copy(), len(weights)
    with progress("storing") as advance:
        for k, x in enumerate(patterns):
            # With h_ij = h_i - W_ij x_j, the change is 2 W / n and a matrix of rank two.
            pair = np.array([x, (x / 2 - weights @ x) / size])
            weights *= 1 + 2 / size
            weights += pair.T @ pair[::-1].copy()
            np.fill_diagonal(weights, 0.0)
            advance(k / len(patterns))
    return np.where(np.abs(weights) < 1e-15, 0.0, weights)
