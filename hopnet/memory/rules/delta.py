"""The delta rule, run until every pattern is stable."""

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats, positive, whole
from hopnet.memory.patterns import one_bit_apart, why_impossible
from hopnet.network import Network
from hopnet.progress import progress


def learn(patterns: Floats, levels: str, margin: float = 0.5, epochs: int = 2000) -> Network:
    """`dW = rate (x - W x) x'`, summed over the patterns, with W kept symmetric and its diagonal zero.

    A field that is already past its target of 1 is left alone, so the rule finds weights whenever there are any. It
    stops once every pattern has the `margin`, or after `epochs` if all are stable by then.
    """
    margin, epochs = positive(margin, "margin", most=1), whole(epochs, "epochs", most=1_000_000)
    if one_bit_apart(patterns) is not None:
        raise InputError(why_impossible(patterns))
    rate = 1 / np.linalg.norm(patterns, 2) ** 2
    weights = before = np.zeros((patterns.shape[1],) * 2)
    with progress("storing") as advance:
        for epoch in range(epochs):
            # Nesterov's momentum: alike patterns would otherwise need thousands of epochs.
            ahead = weights + epoch / (epoch + 3) * (weights - before)
            change = patterns.T @ (patterns * np.maximum(1 - patterns * (patterns @ ahead), 0))
            before, weights = weights, ahead + rate / 2 * (change + change.T)
            np.fill_diagonal(weights, 0.0)
            if (least := (patterns * (patterns @ weights)).min()) >= margin:
                break
            advance(epoch / epochs)
    if least < 1e-9:
        raise InputError(
            f"the delta rule left patterns unstable after {epochs:,} epochs: they are too many or too alike. "
            "Store fewer, allow more epochs, or use the pseudo-inverse rule"
        )
    return Network(weights).with_levels(levels)
