"""Energy-well design: the symmetric weights that hold every pattern by the widest margin, by linear programming."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar, cast

import numpy as np

from hopnet.errors import HopnetError, InputError
from hopnet.inputs import Floats, positive
from hopnet.memory.patterns import why_impossible
from hopnet.network import LOW_LEVEL, Network, check_size
from hopnet.progress import progress
from hopnet.units import counted

T = TypeVar("T")
MAX_NEURONS = 128
MAX_INEQUALITIES = 2048
THRESHOLD_COST = 100.0
"""What a threshold costs, in weights of its size, when several designs give the same margin."""


def learn(patterns: Floats, levels: str, bound: float = 1.0, row_sum: float | None = None) -> Network:
    """Maximise the least margin, with a zero diagonal and every weight and threshold within `bound` of zero.

    `row_sum` also bounds the absolute sum of each neuron's weights and threshold, which makes most weights zero.
    Of the designs with the best margin, this is the one with the smallest thresholds and weights.
    """
    patterns = np.unique(patterns, axis=0)
    size = patterns.shape[1]
    check_problem(len(patterns), size)
    budget = np.inf if row_sum is None else positive(row_sum, "row_sum")
    unit = min(positive(bound, "bound"), budget)  # the solver's tolerances are absolute, so it works near 1
    values = unit * _solve(patterns, LOW_LEVEL[levels], budget / unit)
    weights = np.zeros((size, size))
    weights[np.triu_indices(size, 1)] = values[:-size]
    return Network(weights + weights.T, values[-size:], levels=levels)


def check_problem(count: int, size: int) -> None:
    """Refuse a linear program that would take minutes."""
    check_size(size, MAX_NEURONS, "the margin rule", "use the delta or pseudo-inverse rule")
    if count * size > MAX_INEQUALITIES:
        raise InputError(
            f"the margin rule takes {MAX_INEQUALITIES // size} patterns of {counted(size, 'neuron')}, not {count}; "
            "store fewer, or use the delta rule"
        )


def _solve(signs: Floats, low: float, budget: float) -> Floats:
    """The weights above the diagonal, then the thresholds, each within 1 of zero."""
    from scipy import sparse
    from scipy.optimize import linprog

    size = signs.shape[1]
    i, j = np.triu_indices(size, 1)
    pairs, own = np.arange(len(i)), np.arange(size)
    # Unknown number `unknown[k]` multiplies output `source[k]` in the field of `neuron[k]`. A threshold's source is -1.
    neuron, source = np.r_[i, j, own], np.r_[j, i, np.full(size, size)]
    unknown = np.r_[pairs, pairs, len(i) + own]
    outputs = np.column_stack([np.where(signs > 0, 1.0, low), -np.ones(len(signs))])
    holds = sparse.vstack(
        [sparse.coo_array((s[neuron] * x[source], (neuron, unknown))) for s, x in zip(signs, outputs, strict=True)]
    )
    # Each unknown is a positive part less a negative part, so that its size is their sum. The margin comes last.
    rows, limits = sparse.hstack([-holds, holds, sparse.coo_array(np.ones((signs.size, 1)))]), np.zeros(signs.size)
    if budget < size:
        sizes = sparse.coo_array((np.ones(len(neuron)), (neuron, unknown)))
        rows = sparse.vstack([rows, sparse.hstack([sizes, sizes, sparse.coo_array((size, 1))])])
        limits = np.append(limits, np.full(size, budget))

    def least(costs: Floats, margin: float, stage: int) -> Floats:
        bounds = [(0.0, 1.0)] * (len(costs) - 1) + [(margin, size + 1.0)]
        found = _waited(lambda: linprog(costs, cast(Floats, rows), limits, bounds=bounds, method="highs-ipm"), stage)
        if found.x is None:
            raise HopnetError(f"the margin rule's linear program failed ({found.message}); try the delta rule")
        return found.x

    prices = np.r_[np.ones(len(i)), np.full(size, THRESHOLD_COST)]
    best = float(least(np.r_[0 * prices, 0 * prices, -1.0], 0.0, stage=0)[-1])
    if best < 1e-7:
        raise InputError(why_impossible(signs))
    parts = least(np.r_[prices, prices, 0.0], best, stage=1)[:-1].reshape(2, -1)
    values = parts[0] - parts[1]
    return np.where(np.abs(values) < 1e-6 * best, 0.0, values).clip(-1, 1)


def _waited(solve: Callable[[], T], stage: int) -> T:
    """Solve in a thread, since the solver neither reports progress nor heeds Ctrl-C. `stage` is 0 or 1, of two."""
    result: Future[T] = Future()

    def work() -> None:
        try:
            result.set_result(solve())
        except Exception as error:
            result.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    with progress(f"linear program {stage + 1} of 2") as advance:
        while thread.is_alive():
            thread.join(0.2)
            advance(stage / 2)
    return result.result()
