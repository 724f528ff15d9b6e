"""A layered network: its forward pass, and the backward pass of its errors. Samples are rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hopnet.errors import InputError
from hopnet.feedforward.transfer import Transfer
from hopnet.inputs import Floats

MAX_WEIGHTS = 2_000_000
MAX_LAYERS = 100
CHUNK_ENTRIES = 2**20
MANY_SAMPLES = 128
"""From this many, a transposed copy of the weights pays for itself: BLAS is quicker on it than on a view."""


def check_sizes(sizes: Sequence[int]) -> None:
    """Refuse a network past the limits, before anything large is allocated."""
    count = sum((inputs + 1) * units for inputs, units in pairwise(sizes))
    if count > MAX_WEIGHTS or len(sizes) > MAX_LAYERS + 1:
        raise InputError(
            f"{count:,} weights in {len(sizes) - 1} layers are more than the limit of {MAX_WEIGHTS:,} in {MAX_LAYERS}; "
            "use fewer units"
        )


@dataclass(frozen=True, eq=False)
class Layers:
    """Layer k gives `transfers[k](weights[k] @ x + biases[k])`, so a row of weights belongs to one unit."""

    weights: Sequence[Floats]
    biases: Sequence[Floats]
    transfers: Sequence[Transfer]

    @property
    def sizes(self) -> list[int]:
        """The number of inputs, then of each layer's units."""
        return [self.weights[0].shape[1], *map(len, self.weights)]

    def flat(self) -> Floats:
        """A copy of every weight and bias, as one vector."""
        return np.concatenate([part.ravel() for pair in zip(self.weights, self.biases, strict=True) for part in pair])

    def over(self, flat: Floats) -> "Layers":
        """Layers of this shape whose weights and biases are views of `flat`."""
        weights, biases = [], []
        for inputs, units in pairwise(self.sizes):
            matrix, bias, flat = np.split(flat, [inputs * units, (inputs + 1) * units])
            weights.append(matrix.reshape(units, inputs))
            biases.append(bias)
        return Layers(weights, biases, self.transfers)

    def forward(self, inputs: Floats) -> tuple[list[Floats], list[Floats]]:
        """Each layer's fields; and the inputs, followed by each layer's outputs."""
        fields, outputs, few = [], [inputs], len(inputs) < MANY_SAMPLES
        for weights, bias, transfer in zip(self.weights, self.biases, self.transfers, strict=True):
            field = outputs[-1].dot(weights.T if few else weights.T.copy())
            field += bias
            fields.append(field)
            outputs.append(transfer(field))
        return fields, outputs

    def backward(self, outputs: list[Floats], errors: Floats) -> list[Floats]:
        """Each layer's deltas, `-dE/dh`, from the outputs of `forward` and the errors `t - y`."""
        deltas = [self.transfers[-1].deltas(errors, outputs[-1])]
        for k in range(len(self.weights) - 1, 0, -1):
            deltas.append(self.transfers[k - 1].deltas(deltas[-1].dot(self.weights[k]), outputs[k]))
        return deltas[::-1]

    def last_fields(self, inputs: Floats) -> Floats:
        """The output layer's fields, for any number of samples in bounded memory."""
        rows = max(CHUNK_ENTRIES // max(self.sizes), 1)
        return np.vstack([self.forward(inputs[k : k + rows])[0][-1] for k in range(0, len(inputs), rows)])

    def __call__(self, inputs: Floats) -> Floats:
        return self.transfers[-1](self.last_fields(inputs))
