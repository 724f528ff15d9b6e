"""The training loop that every supervised rule shares: `dw(k) = rate delta o + momentum dw(k-1)`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hopnet.errors import InputError
from hopnet.feedforward.layers import Layers
from hopnet.feedforward.trace import Step
from hopnet.inputs import Floats

MAX_BATCH_ENTRIES = 50_000_000
"""The most samples times units in one batch."""
STEPS_A_REPORT = 256


@dataclass(eq=False)
class Descent:
    """Trains a copy of `layers`. A batch's changes are summed. The first `traced` updates are kept in `steps`.

    If `hebbian`, the targets themselves stand in place of the errors.
    """

    layers: Layers
    velocity: Floats
    batch: int
    momentum: float
    hebbian: bool = False
    traced: int = 0

    def __post_init__(self) -> None:
        if self.batch * sum(self.layers.sizes) > MAX_BATCH_ENTRIES:
            most = MAX_BATCH_ENTRIES // sum(self.layers.sizes)
            raise InputError(f"a batch of {self.batch:,} is too large for these layers; use at most {most:,}")
        # With everything in one vector, an update is three calls however many layers there are.
        self.values, self.velocity = self.layers.flat(), self.velocity.copy()
        self.push = np.empty_like(self.values)
        self.layers, self.pushes = self.layers.over(self.values), self.layers.over(self.push)
        self.steps: list[Step] = []

    def epoch(self, inputs: Floats, targets: Floats, rate: float, report: Callable[[float], None]) -> Floats:
        """Learn each sample once, in order. Gives the errors `t - y`, each as it was when its sample came up."""
        layers, pushes, push, velocity = self.layers, self.pushes, self.push, self.velocity
        errors, ones = np.empty_like(targets), np.ones(self.batch)
        for step, first in enumerate(range(0, len(inputs), self.batch)):
            rows = slice(first, first + self.batch)
            fields, outputs = layers.forward(inputs[rows])
            wanted = targets[rows]
            error = np.subtract(wanted, outputs[-1], out=errors[rows])
            deltas = layers.backward(outputs, wanted if self.hebbian else error)
            each = ones[: len(error)]
            for k, delta in enumerate(deltas):
                delta.T.dot(outputs[k], out=pushes.weights[k])
                each.dot(delta, out=pushes.biases[k])
            push *= rate
            if self.momentum:
                velocity *= self.momentum
                velocity += push
            change = velocity if self.momentum else push
            if len(self.steps) < self.traced:
                before, changes = layers.over(self.values.copy()), layers.over(change.copy())
                copies = [delta.copy() for delta in deltas]
                number = len(self.steps) + 1
                self.steps.append(Step(number, rate, self.momentum, before, wanted, fields, outputs, copies, changes))
            self.values += change
            if not step % STEPS_A_REPORT:
                report(first / len(inputs))
        return errors
