"""Max-cut."""

from typing import Any

import numpy as np

from hopnet.inputs import Floats
from hopnet.problems.spins import Spins, square, undirected
from hopnet.units import counted


class MaxCut(Spins):
    """The split of a graph's vertices into sides 0 and 1 that cuts the greatest weight of edges.

    Parameters
    ----------
    weights : dense or sparse matrix
        Each edge's weight, given once or both ways. No cut holds a loop.

    Examples
    --------
    >>> import hopnet
    >>> float(hopnet.solve(hopnet.MaxCut([[0, 1, 2], [0, 0, 3], [0, 0, 0]])).best.value)
    5.0
    """

    KIND = "maxcut"
    maximise = True

    def __init__(self, weights: Any) -> None:
        self.weights = undirected(square(weights, "weights"), "weights")
        super().__init__(self.weights * 0.5, np.zeros(self.weights.shape[0]))

    def values(self, states: Floats) -> Floats:
        return (states @ self.weights * (1 - states)).sum(axis=1)

    def instance(self) -> dict[str, Any]:
        return {"weights": self.weights.toarray()}

    def __str__(self) -> str:
        return f"{counted(self.size, 'vertex')} and {counted(self.weights.nnz // 2, 'edge')}"
