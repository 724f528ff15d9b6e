"""The form that the salesman's energies share. Its field costs n^3 operations, where the full W would cost n^4."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hopnet.continuous.annealer import Columns
from hopnet.inputs import Floats
from hopnet.network import Network


@dataclass(frozen=True, eq=False)
class TourEnergy:
    """The field of neuron (x, i) is

    `bias + own v[x, i] - line (sum of row x + sum of column i) - total (sum of all)
    - sum over y of (distances[x, y] v[y, i + 1] + distances[y, x] v[y, i - 1])`.
    """

    distances: Floats
    line: float
    own: float
    bias: float
    total: float = 0.0

    def network(self) -> Network:
        count = len(self.distances)
        same, every = np.eye(count), np.ones((count, count))
        onward = np.roll(same, 1, axis=1)
        weights = np.kron(self.distances, -onward)
        weights -= np.kron(self.distances.T, onward.T)
        weights -= np.kron(same, self.line * every - self.own * same)
        weights -= np.kron(every, self.line * same + self.total)
        return Network(weights + 0.0, bias=np.full(count**2, self.bias), levels="binary")

    @cached_property
    def _pulls(self) -> tuple[Columns, Columns | None]:
        """The weights of the sum of the two neighbouring stops and, if direction matters, of their difference."""
        even, odd = (((sign * self.distances.T - self.distances) / 2).astype(np.float32) for sign in (-1, 1))
        return even, odd if odd.any() else None

    def field(self, outputs: Columns) -> Columns:
        count, (even, odd) = len(self.distances), self._pulls
        v = outputs.reshape(count, count, -1)
        ring = np.concatenate([v[:, -1:], v, v[:, :1]], axis=1)
        field = (even @ (ring[:, 2:] + ring[:, :-2]).reshape(count, -1)).reshape(v.shape)
        if odd is not None:
            field += (odd @ (ring[:, 2:] - ring[:, :-2]).reshape(count, -1)).reshape(v.shape)
        ones = np.ones(count, np.float32)
        rows, columns = ones @ v, (ones @ v.reshape(count, -1)).reshape(count, -1)
        field -= self.line * columns
        field += (self.bias - self.line * rows - self.total * rows.sum(axis=0))[:, None]
        field += self.own * v
        return field.reshape(outputs.shape)
