"""The Ising model."""

from typing import Any

from numpy.typing import ArrayLike

from hopnet.inputs import Floats, real_vector
from hopnet.problems.spins import Spins, square, undirected
from hopnet.units import counted


class Ising(Spins):
    """The Ising model: the least `sum over pairs of J[i, j] s[i] s[j] + h.s` over spins of -1 and 1.

    Parameters
    ----------
    couplings : dense or sparse matrix
        J, with each pair once or both ways. A positive entry makes two spins oppose. The diagonal adds to the fields.
    fields : array, optional
        h, zero by default.

    Examples
    --------
    >>> import hopnet
    >>> hopnet.solve(hopnet.Ising([[0, 1], [0, 0]], fields=[0.5, 0])).best.state
    array([-1.,  1.])
    """

    KIND = "ising"
    OFF = -1.0

    def __init__(self, couplings: Any, fields: ArrayLike | None = None) -> None:
        matrix = square(couplings, "couplings")
        self.couplings = undirected(matrix, "couplings")
        self.fields = matrix.diagonal() + (0 if fields is None else real_vector(fields, "fields", matrix.shape[0]))
        super().__init__(self.couplings, self.fields)

    def values(self, states: Floats) -> Floats:
        return (states * (states @ self.couplings / 2 + self.fields)).sum(axis=1)

    def instance(self) -> dict[str, Any]:
        return {"couplings": self.couplings.toarray(), "fields": self.fields}

    def __str__(self) -> str:
        return counted(self.size, "spin")
