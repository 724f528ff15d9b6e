"""Single layers: the McCulloch-Pitts neuron, the perceptron, the delta rule and Hebb's rule. Weights start at zero."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.feedforward.supervised import Supervised
from hopnet.feedforward.tasks import Classifier, Regressor
from hopnet.feedforward.transfer import HARD, Transfer
from hopnet.inputs import Floats, Indices, choice, place, real_array


def mcculloch_pitts(inputs: ArrayLike, threshold: float, inhibitory: ArrayLike = ()) -> Indices:
    """For each row of 0 and 1, whether at least `threshold` inputs are on, and none of the `inhibitory` ones.

    `inhibitory` lists columns, counted from 0.
    """
    given, columns = real_array(inputs, "inputs"), real_array(inhibitory, "inhibitory")
    least = real_array(threshold, "threshold")
    if (odd := ~np.isin(given, (0, 1))).any():
        raise InputError(f"inputs: {place(odd)} is {given[odd][0]:g}; write each with 0 and 1")
    if least.size != 1 or not np.isin(columns, range(given.shape[-1])).all():
        raise InputError(f"give one threshold, and inhibitory columns from 0 to {given.shape[-1] - 1}")
    vetoed = given[..., columns.astype(np.intp)].any(axis=-1)
    return ((given.sum(axis=-1) >= least[0]) & ~vetoed).astype(np.intp)


@dataclass(eq=False, kw_only=True)
class Perceptron(Classifier):
    """`dw = rate (t - y) x` on `"step"` or `"sign"` units, until an epoch has no mistake."""

    activation: str = "step"
    rate: float | None = 1.0
    shuffle: bool = False
    scale: bool | None = False

    kind = "perceptron"

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.fitted or self.error_ == 0:
            return ()
        if self.hebbian:
            return ("Some samples come out wrong: Hebb's rule ignores its errors. The perceptron corrects them.",)
        return ("Some samples are still wrong. Perhaps no plane separates the classes; backprop needs none.",)

    def _architecture(self, quantities: Floats | None) -> tuple[list[int], list[Transfer]]:
        return [], [Transfer(choice(self.activation, "activation", HARD))]


@dataclass(eq=False, kw_only=True)
class HebbRule(Perceptron):
    """`dw = rate y x`, with the outputs `y` held at their targets, in one pass."""

    activation: str = "sign"
    epochs: int | None = 1

    kind = "hebb"
    hebbian = True


@dataclass(eq=False, kw_only=True)
class Delta(Supervised):
    """`dw = rate (t - y) x` on linear units, which tends to the least-squares fit."""

    scale: bool | None = False

    kind = "delta"

    def _architecture(self, quantities: Floats | None) -> tuple[list[int], list[Transfer]]:
        return [], [Transfer("linear")]


class DeltaClassifier(Delta, Classifier):
    """The delta rule for classes, as targets of -1 and 1 (the Adaline)."""


class DeltaRegressor(Delta, Regressor):
    """The delta rule for quantities."""
