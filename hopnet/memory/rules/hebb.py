"""Hebb's outer-product rule."""

import numpy as np

from hopnet.inputs import Floats
from hopnet.network import Network


def learn(patterns: Floats, levels: str) -> Network:
    """`W = (P'P - m I) / n`."""
    weights = patterns.T @ patterns / patterns.shape[1]
    np.fill_diagonal(weights, 0.0)
    return Network(weights).with_levels(levels)
