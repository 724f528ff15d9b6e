"""One update of a layered network, with every value that a student would write down."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopnet.feedforward.layers import Layers
from hopnet.feedforward.transfer import HARD
from hopnet.inputs import Floats

MAX_TRACED_VALUES = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """The network `before` an update, what it did with a batch, and the `changes` of its weights and biases.

    `fields` and `deltas` have an entry for each layer, and `outputs` has the inputs first. Each has a row a sample.
    """

    number: int
    rate: float
    momentum: float
    before: Layers
    targets: Floats
    fields: list[Floats]
    outputs: list[Floats]
    deltas: list[Floats]
    changes: Layers

    @property
    def error(self) -> float:
        """`E = sum (t - y)^2 / 2`, before the update."""
        return float(np.sum((self.targets - self.outputs[-1]) ** 2) / 2)

    @property
    def after(self) -> Layers:
        return self.before.over(self.before.flat() + self.changes.flat())

    def to_dict(self) -> dict[str, Any]:
        lists = {"fields": self.fields, "outputs": self.outputs[1:], "deltas": self.deltas}
        lists |= {"weight_changes": list(self.changes.weights), "bias_changes": list(self.changes.biases)}
        lists |= {"weights": list(self.after.weights), "biases": list(self.after.biases)}
        figures = {name: [part.tolist() for part in parts] for name, parts in lists.items()}
        given = {"inputs": self.outputs[0].tolist(), "targets": self.targets.tolist()}
        return {"rate": self.rate, "error": self.error} | given | figures

    def __repr__(self) -> str:
        lines = [f"Step {self.number}, at rate {self.rate:g}"]
        for sample in range(len(self.targets)):
            lines += [*self._forward(sample), *self._backward(sample)]
        return "\n".join([*lines, *self._update()])

    def _forward(self, sample: int) -> Iterator[str]:
        yield f"  Forward: x = {_listed(self.outputs[0][sample])}, t = {_listed(self.targets[sample])}"
        for k, transfer in enumerate(self.before.transfers):
            scaled = "h" if transfer.temperature == 1 else f"h / {transfer.temperature:g}"
            for i, row in enumerate(self.before.weights[k]):
                yield (
                    f"    {_unit(k, i)}: h = {_products(row, self.outputs[k][sample])} + "
                    f"{_factor(self.before.biases[k][i])} = {_number(self.fields[k][sample, i])}, "
                    f"y = {transfer.name}({scaled}) = {_number(self.outputs[k + 1][sample, i])}"
                )
        errors = self.targets[sample] - self.outputs[-1][sample]
        yield f"    t - y = {_listed(errors)}, E = sum (t - y)^2 / 2 = {_number(np.sum(errors**2) / 2)}"

    def _backward(self, sample: int) -> Iterator[str]:
        last = len(self.deltas) - 1
        if self.before.transfers[last].name in HARD:
            yield f"  delta = {_listed(self.deltas[last][sample])}"
            return
        yield "  Backward: delta = error x slope"
        for k in range(last, -1, -1):
            outputs = self.outputs[k + 1][sample]
            for i, slope in enumerate(self.before.transfers[k].deltas(np.ones_like(outputs), outputs)):
                if k == last:
                    error = f"{_number(self.targets[sample, i])} - {_factor(outputs[i])}"
                else:
                    error = _products(self.before.weights[k + 1][:, i], self.deltas[k + 1][sample])
                yield f"    {_unit(k, i)}: delta = ({error}) x {_number(slope)} = {_number(self.deltas[k][sample, i])}"

    def _update(self) -> Iterator[str]:
        summed = ", summed over the batch" * (len(self.targets) > 1)
        yield f"  Update: dw = rate x delta x input{summed}" + f" + {self.momentum:g} x the last dw" * bool(
            self.momentum
        )
        changes, after = self.changes, self.after
        for k, matrix in enumerate(after.weights):
            for i, row in enumerate(matrix):
                yield (
                    f"    {_unit(k, i)}: dw = {_listed(changes.weights[k][i])}, db = {_number(changes.biases[k][i])}; "
                    f"now w = {_listed(row)}, b = {_number(after.biases[k][i])}"
                )


def _unit(layer: int, unit: int) -> str:
    return f"layer {layer + 1}, unit {unit + 1}"


def _number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".") if 1e-4 <= abs(value) < 1e9 else f"{value + 0.0:.3g}"


def _factor(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)


def _products(weights: Floats, values: Floats) -> str:
    return " + ".join(f"{_factor(w)} x {_factor(x)}" for w, x in zip(weights, values, strict=True))


def _listed(values: Floats) -> str:
    return f"({', '.join(map(_number, values))})"
