"""Hebb's outer-product rule."""

import numpy as np

from hopnet.inputs import Floats
from hopnet.network import Network


def learn(patterns: Floats, levels: str) -> Network:
    """`W = (P'P - m I) / n`."""
    return Network(_products(patterns)).with_levels(levels)


def extend(weights: Floats, patterns: Floats) -> Floats:
    total = weights + _products(patterns)
    # Each weight is a multiple of 1 / n. One that cancels must ask for no resistor.
    return np.where(np.abs(total) < 1e-9 / len(total), 0.0, total)


def _products(patterns: Floats) -> Floats:
    weights = patterns.T @ patterns / patterns.shape[1]
    np.fill_diagonal(weights, 0.0)
    return weights
