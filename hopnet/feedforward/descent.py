"""The training loop that every supervised rule shares: `dw(k) = rate delta o + momentum dw(k-1)`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from hopnet.feedforward.layers import Layers
from hopnet.feedforward.trace import Step
from hopnet.feedforward.transfer import HARD
from hopnet.inputs import Floats, lookup

PIECE_ENTRIES, LEAST_PIECE = 15_000, 128
"""A large batch is worked in pieces of this many samples times units, which stay in the processor's cache."""
SINGLE_WORK, SINGLE_RANGE = 2**17, 100.0
"""The samples times weights of a batch from which single precision pays, and the largest input that it suits."""
PRECISIONS: dict[str, Any] = {"single": np.float32, "double": np.float64}
STEPS_A_REPORT = 256
COMPILED_FROM = 40_000
"""The single-sample updates that take about as long as loading the compiled kernel, which does all that follow."""
COMPILED_WORK = 2**24
"""The samples times weights that the kernel takes between reports."""
POWER_STEPS = 6
LEAST_WIDTH = 9
"""Keeps the automatic rate of a tiny network at the customary 0.1."""


@dataclass(eq=False)
class Descent:
    """Trains a copy of `layers`. A batch's changes are summed. The first `traced` updates are kept in `steps`.

    The passes are worked in the type `number`, and the weights kept in double precision. If `hebbian`, the targets
    themselves stand in place of the errors. `planned` is the number of updates that are sure to come.
    """

    layers: Layers
    velocity: Floats
    batch: int
    momentum: float
    number: Any = np.float64
    hebbian: bool = False
    traced: int = 0
    planned: int = 0

    def __post_init__(self) -> None:
        # With everything in one vector, an update is three calls however many layers there are.
        self.values, self.velocity = self.layers.flat(), self.velocity.copy()
        self.layers = self.layers.over(self.values)
        self._worked = self.values.astype(self.number, copy=False)
        self._push, self._more = np.empty_like(self._worked), np.empty_like(self._worked)
        self._views = [self.layers.over(flat) for flat in (self._worked, self._push, self._more)]
        self._piece = self.batch if self.traced else max(PIECE_ENTRIES // max(self.layers.sizes[1:]), LEAST_PIECE)
        self._ones = np.ones(self._piece, self.number)
        self.steps: list[Step] = []
        self._updates = self.planned if self.planned >= COMPILED_FROM else 0

    @cached_property
    def _compiled(self) -> Callable[..., None] | None:
        """The kernel with these layers, if it can train them."""
        if self.batch > 1 or self.hebbian or self.number is not np.float64:
            return None
        from hopnet.feedforward.sample_kernel import KINDS, learn

        transfers = self.layers.transfers
        if any(each.name not in KINDS for each in transfers):
            return None
        kinds, temperatures = [KINDS.index(each.name) for each in transfers], [each.temperature for each in transfers]
        shape = np.array(self.layers.sizes), np.array(kinds), np.array(temperatures, float)
        return partial(learn, *shape, self.values, self.velocity)

    def epoch(self, inputs: Floats, targets: Floats, rate: float, report: Callable[[float], None]) -> Floats:
        """Learn each sample once, in order. Gives the errors `t - y`, each as it was when its sample came up."""
        (layers, pushes, more), push, velocity = self._views, self._push, self.velocity
        errors, count = np.empty_like(targets), len(inputs)
        self._updates += count
        if self._updates > COMPILED_FROM and self._compiled is not None and len(self.steps) >= self.traced:
            rows_at_once = max(COMPILED_WORK // len(self.values), 1)
            for first in range(0, count, rows_at_once):
                rows = slice(first, first + rows_at_once)
                self._compiled(inputs[rows], targets[rows], rate, self.momentum, errors[rows])
                report(first / count)
            return errors
        for step, first in enumerate(range(0, count, self.batch)):
            last = min(first + self.batch, count)
            for start in range(first, last, self._piece):
                rows, sums = slice(start, min(start + self._piece, last)), pushes if start == first else more
                fields, outputs = layers.forward(inputs[rows])
                wanted = targets[rows]
                error = np.subtract(wanted, outputs[-1], out=errors[rows])
                deltas = layers.backward(outputs, wanted if self.hebbian else error)
                ones = self._ones[: len(error)]
                for k, delta in enumerate(deltas):
                    delta.T.dot(outputs[k], out=sums.weights[k])
                    ones.dot(delta, out=sums.biases[k])
                if sums is more:
                    push += self._more
                    report(start / count)
            push *= rate
            if self.momentum:
                velocity *= self.momentum
                velocity += push
            change = velocity if self.momentum else push
            if len(self.steps) < self.traced:
                before, changes = layers.over(self.values.copy()), layers.over(change.copy())
                number = len(self.steps) + 1
                self.steps.append(Step(number, rate, self.momentum, before, wanted, fields, outputs, deltas, changes))
            self.values += change
            if self._worked is not self.values:
                self._worked[:] = self.values
            if not step % STEPS_A_REPORT:
                report(first / count)
        return errors


def number_type(precision: str | None, layers: Layers, samples: tuple[Floats, Floats], batch: int) -> Any:
    """The type that `precision` names. By default it is single only for large batches of moderate values."""
    if precision is not None:
        return lookup(precision, "precision", PRECISIONS)
    large = batch > 1 and batch * layers.flat().size >= SINGLE_WORK and layers.transfers[-1].name not in HARD
    moderate = large and all(1 / SINGLE_RANGE <= np.abs(part).max() <= SINGLE_RANGE for part in samples)
    return np.float32 if moderate else np.float64


def safe_rate(layers: Layers, inputs: Floats, batch: int) -> float:
    """About half the rate at which a step would overshoot.

    One sample curves the error by its squared length. Each further one in a batch adds about the inputs' mean square
    along their main direction. Hidden outputs are taken to be of full size, and to share a quarter of it.
    """
    lengths = np.einsum("ij,ij->i", inputs, inputs)
    direction, shared = inputs[lengths.argmax()], 0.0
    for _ in range(POWER_STEPS if batch > 1 and lengths.any() else 0):
        direction = (inputs @ (direction / np.abs(direction).max())) @ inputs / len(inputs)
        shared = float(np.abs(direction).max())
    hidden = max([*layers.sizes[1:-1], LEAST_WIDTH])
    curvature = max(lengths.max() + (batch - 1) * shared, hidden + (batch - 1) * hidden / 4) + batch
    steepest = layers.transfers[-1].steepest
    return float(1 / curvature / max(steepest, steepest**2))
