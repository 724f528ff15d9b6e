"""Quadratic unconstrained binary optimisation."""

from typing import Any

from hopnet.inputs import Floats, flag
from hopnet.problems.spins import Spins, off_diagonal, square
from hopnet.units import counted


class QUBO(Spins):
    """Quadratic unconstrained binary optimisation: the least `x.Q.x` over variables of 0 and 1.

    Parameters
    ----------
    matrix : dense or sparse matrix
        Q. Every entry counts as it is.
    maximise : bool
        Seek the greatest value instead.

    Examples
    --------
    >>> import hopnet
    >>> float(hopnet.solve(hopnet.QUBO([[-1, 3], [0, -2]])).best.value)
    -2.0
    """

    KIND = "qubo"

    def __init__(self, matrix: Any, *, maximise: bool = False) -> None:
        self.matrix, self.maximise = square(matrix, "matrix"), flag(maximise, "maximise")
        both = (self.matrix + self.matrix.T) / (-4 if maximise else 4)  # x = (1 + s) / 2
        super().__init__(off_diagonal(both), both.sum(axis=1), both.diagonal())

    def values(self, states: Floats) -> Floats:
        return (states @ self.matrix * states).sum(axis=1)

    def instance(self) -> dict[str, Any]:
        return {"matrix": self.matrix.toarray(), "maximise": self.maximise or None}

    def __str__(self) -> str:
        return counted(self.size, "binary variable") + (", maximised" if self.maximise else "")
