"""Hetero-association: two layers, each of which recalls the other."""

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats, whole
from hopnet.network import Network


def learn(patterns: Floats, levels: str, inputs: int | None = None) -> Network:
    """`Y'X` carries x to y, and its transpose y to x. Each pattern is its x, of `inputs` neurons, then its y."""
    size = patterns.shape[1]
    if inputs is None:
        raise InputError("the hetero rule stores pairs; give their second halves (--pairs), or the setting inputs")
    x, y = np.hsplit(patterns, [whole(inputs, "inputs", most=size - 1)])
    weights = np.zeros((size, size))
    weights[inputs:, :inputs] = y.T @ x
    return Network(weights + weights.T).with_levels(levels)
