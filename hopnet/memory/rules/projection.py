"""The rules that project a state onto the patterns' span, so that every pattern is its own field."""

import numpy as np

from hopnet.inputs import Floats
from hopnet.network import Network


def pseudo_inverse(patterns: Floats, levels: str) -> Network:
    """`W = pinv(P) P`."""
    return Network(_cleaned(_projector(patterns))).with_levels(levels)


def _projector(rows: Floats) -> Floats:
    """The projection onto the span of `rows`, which may depend on one another."""
    _, strengths, directions = np.linalg.svd(rows, full_matrices=False)
    basis = directions[strengths > 1e-10 * strengths.max(initial=0.0)]
    return basis.T @ basis


def _cleaned(values: Floats) -> Floats:
    """Rounding noise set to zero, so that it asks for no resistor."""
    return np.where(np.abs(values) < 1e-12, 0.0, values)
