"""The rules that project a state onto the patterns' span, so that every pattern is its own field."""

import numpy as np

from hopnet.errors import InputError
from hopnet.inputs import Floats
from hopnet.network import Network


def pseudo_inverse(patterns: Floats, levels: str) -> Network:
    """`W = pinv(P) P`."""
    return Network(_cleaned(_projector(patterns))).with_levels(levels)


def orthogonal(patterns: Floats, levels: str, a: float = 0.0) -> Network:
    """`W = U1 U1' - a U2 U2'` and `theta = W x_m - x_m`. U1 spans the differences from the last pattern, U2 the rest.

    An `a` above zero pushes harder against errors, but gives negative self-feedback, with which recall may cycle.
    """
    if isinstance(a, bool) or not isinstance(a, int | float | np.integer | np.floating) or not -1 < a < 1e6:
        raise InputError(f"a must be a number above -1 and below a million, not {a!r}")
    last = patterns[-1]
    weights = _cleaned((1 + a) * _projector(patterns - last) - a * np.eye(len(last)))
    return Network(weights, _cleaned(weights @ last - last)).with_levels(levels)


def _projector(rows: Floats) -> Floats:
    """The projection onto the span of `rows`, which may depend on one another."""
    _, strengths, directions = np.linalg.svd(rows, full_matrices=False)
    basis = directions[strengths > 1e-10 * strengths.max(initial=0.0)]
    return basis.T @ basis


def _cleaned(values: Floats) -> Floats:
    """Rounding noise set to zero, so that it asks for no resistor."""
    return np.where(np.abs(values) < 1e-12, 0.0, values)
