"""The discrete network as a textbook writes it, one neuron at a time, and random networks to try it on."""

import itertools

import numpy as np
from hypothesis import strategies as st

import hopnet

seeds = st.integers(0, 2**32 - 1)
levels = st.sampled_from(["bipolar", "binary"])
ties = st.sampled_from(["keep", "low", "high"])
THREE = hopnet.Network([[0, -0.5, 0.2], [-0.5, 0, 0.6], [0.2, 0.6, 0]], [-0.1, 0, 0], levels="binary")
FOUR = hopnet.store([[1, 1, 1, 1], [-1, -1, -1, -1]], "hebb")


def whole_network(seed, size, level="bipolar"):
    """Asymmetric, with small whole weights, so that ties are common and exact."""
    random = np.random.default_rng(seed)
    return hopnet.Network(random.integers(-2, 3, (size, size)), random.integers(-1, 2, size), levels=level)


def symmetric(seed, size, diagonal=0.0):
    random = np.random.default_rng(seed)
    upper = np.triu(random.normal(size=(size, size)), 1)
    return upper + upper.T + np.diag(diagonal * random.random(size))


def corners(network):
    return list(itertools.product((network.low, 1.0), repeat=network.size))


def updated(network, state, neurons, tie="keep"):
    after = list(state)
    for i in neurons:
        field = np.dot(network.weights[i], state) - network.thresholds[i]
        on_tie = {"keep": state[i], "low": network.low, "high": 1.0}[tie]
        after[i] = 1.0 if field > 0 else network.low if field < 0 else on_tie
    return tuple(after)


def swept(network, state, order, together=1, tie="keep"):
    for first in range(0, len(order), together):
        state = updated(network, state, order[first : first + together], tie)
    return state
