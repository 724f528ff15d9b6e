"""Quadratic unconstrained binary optimisation."""

from typing import Any

from hopnet.inputs import Floats
from hopnet.problems.spins import Spins, off_diagonal, square


class QUBO(Spins):
    """The least `x.Q.x` over variables of 0 and 1. Every entry of the dense or sparse `matrix` Q counts as it is."""

    KIND = "qubo"

    def __init__(self, matrix: Any) -> None:
        self.matrix = square(matrix, "matrix")
        both = (self.matrix + self.matrix.T) / 4  # x = (1 + s) / 2
        super().__init__(off_diagonal(both), both.sum(axis=1), (self.matrix.sum() + self.matrix.trace()) / 4)

    def value(self, state: Floats) -> float:
        return float(state @ (self.matrix @ state))

    def instance(self) -> dict[str, Any]:
        return {"matrix": self.matrix.toarray()}

    def __str__(self) -> str:
        return f"{self.size:,} binary variables"
