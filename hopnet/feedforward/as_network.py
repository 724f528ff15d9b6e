"""A trained layered model as a continuous network, which comes to rest at the model's forward pass.

Each unit becomes a neuron whose potential follows its field. The first layer's weights become the input weights, and
those of the later layers lie below the diagonal of W. Nothing leads back, so each sample has one state of rest.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.feedforward.coding import Scale
from hopnet.feedforward.estimator import Estimator
from hopnet.feedforward.layers import Layers
from hopnet.feedforward.supervised import Supervised
from hopnet.feedforward.tasks import Classifier
from hopnet.feedforward.transfer import HARD, Transfer
from hopnet.inputs import Floats, frozen, set_fields
from hopnet.network import Network, check_size

MAX_UNITS = 2048
COMPARATOR = 200.0
"""The gain of a step or a sign, times its largest field."""
MOST_STRETCH = 16.0
SPARE_RANGE = 1.25
"""How far beyond the training samples an input may go, unless those were only 0, 1 and -1."""
_CURVES = {"logistic": "tanh", "step": "tanh", "sign": "tanh", "linear": "tanh"}
"""The activation that stands for a unit's function, where that is not one itself."""
_SIGMOIDS = {"linear-clip": "rail", "atan": "diode"}
"""The circuit whose curve is nearest to an activation other than tanh."""


@dataclass(frozen=True, eq=False, init=False, repr=False)
class ModelNetwork(Network):
    """The network of a trained model. `hopnet.design(model)` makes one.

    Attributes
    ----------
    model : learner
        A copy, which further training leaves alone.
    input_scale : Scale
        From a sample to the inputs. It is the model's, followed by one that takes the training samples to -1..1.
    layers : Layers
        The model's, for those inputs, and with any linear hidden layer merged into the next.
    shifts : array
        What is taken from each output unit's field. See `tie_shifts`.
    stretches : array
        Each neuron's potential over its unit's field. They are powers of two with which every neuron uses at least
        half of its amplifier's range, so that offsets count for least. The output layer has one for all.
    """

    model: Supervised
    input_scale: Scale
    layers: Layers
    shifts: Floats
    stretches: Floats
    left_out = ("model",)

    def __init__(self, model: Estimator) -> None:
        if not isinstance(model, Supervised):
            raise InputError(
                f"a {model.kind} model picks a winner, which these neurons cannot; a board takes back-propagation, "
                "the perceptron, the delta rule and Hebb's rule"
            )
        model.check_fitted()
        model = deepcopy(model)
        own, centring, shifts = model.input_scale_, Scale.of(_trained_range(model), True), tie_shifts(model)
        layers = _without_linear_layers(_for_inputs(model.layers_, centring))
        ends = np.cumsum([0, *layers.sizes[1:]]).tolist()
        check_size(ends[-1], MAX_UNITS, "a board", "train a model with fewer units")
        weights, bias = np.zeros((ends[-1], ends[-1])), np.concatenate(layers.biases)
        for k, before in enumerate(layers.transfers[:-1]):
            # Neurons are bipolar, and a unit that gives 0 to 1 is half of one, plus a half.
            rows, half = slice(*ends[k + 1 : k + 3]), (1 - before.low) / 2
            weights[rows, ends[k] : ends[k + 1]] = half * layers.weights[k + 1]
            bias[rows] += (1 - half) * layers.weights[k + 1].sum(axis=1)
        bias[ends[-2] :] -= shifts
        largest = np.abs(weights).sum(axis=1) + np.abs(bias)
        largest[: ends[1]] += np.abs(layers.weights[0]).sum(axis=1)
        largest[ends[-2] :] = largest[ends[-2] :].max()
        top = largest.max() or 1.0
        stretches = 2 ** np.floor(np.log2(top / largest.clip(top / MOST_STRETCH)))
        super().__init__(stretches[:, None] * weights, bias=stretches * bias)
        input_scale = Scale(own.undo(centring.centre), own.span * centring.span)
        set_fields(
            self,
            model=model,
            input_scale=input_scale,
            layers=layers,
            shifts=frozen(shifts),
            stretches=frozen(stretches),
        )

    @property
    def depth(self) -> int:
        """The number of layers of neurons."""
        return len(self.layers.weights)

    @property
    def last(self) -> slice:
        """The output layer's neurons."""
        return slice(self.size - self.layers.sizes[-1], self.size)

    @property
    def activation(self) -> str:
        """That of all the neurons."""
        name = self.layers.transfers[0].name
        return _CURVES.get(name, name)

    @property
    def reads_outputs(self) -> bool:
        """Whether the last sigmoids make the model's output function. If not, the answer is in the potentials."""
        name = self.layers.transfers[-1].name
        return name != "linear" and _CURVES.get(name, name) == self.activation

    @property
    def equation_options(self) -> dict[str, Any]:
        """The options of `hopnet.design` without which a board would not be this model."""
        inputs = np.zeros((self.size, self.layers.sizes[0]))
        inputs[: self.layers.sizes[1]] = self.layers.weights[0]
        largest = float((self.max_fields / self.stretches + np.abs(inputs).sum(axis=1))[self.last].max()) or 1.0
        slopes = [_slope(each, largest) for each in self.layers.transfers]
        gains = np.repeat(slopes, self.layers.sizes[1:]) / self.stretches
        options = {"activation": self.activation, "gain": float(gains.max())}
        factors = {"gain_factors": tuple((gains / gains.max()).tolist())} if np.ptp(gains) else {}
        return options | factors | {"input_weights": self.stretches[:, None] * inputs}

    def circuit_options(self, samples: Floats | None = None) -> dict[str, Any]:
        """Those, and the defaults that suit a trained model and any `samples` that are known."""
        # Trained weights are large and nearly cancel, so the rounding of single resistors would be the largest error.
        suited = {"two_resistors": True, "max_inputs": tuple(self.input_ranges(samples).tolist())}
        return self.equation_options | suited | {"sigmoid": _SIGMOIDS.get(self.activation, "pair")}

    def input_ranges(self, samples: Floats | None = None) -> Floats:
        """The largest size to allow for each input."""
        switches = not self.model.input_scale_.active and np.isin(_trained_range(self.model), (-1, 0, 1)).all()
        ranges = np.full(self.layers.sizes[0], 1.0 if switches else SPARE_RANGE)
        return ranges if samples is None else np.maximum(ranges, np.abs(self.signals(samples)).max(axis=0))

    def signals(self, samples: ArrayLike) -> Floats:
        """The values of the inputs that stand for `samples`."""
        return self.input_scale(self.model.inputs(samples))

    def resting_potentials(self, signals: Floats) -> Floats:
        """Those of the ideal equation, with a row for each row of `signals`."""
        fields = self.layers.forward(signals)[0]
        return np.hstack([*fields[:-1], fields[-1] - self.shifts]) * self.stretches

    def fields(self, potentials: Floats) -> Floats:
        """The output units' fields, from the potentials of all the neurons."""
        return potentials[..., self.last] / self.stretches[self.last] + self.shifts

    def model_outputs(self, samples: Floats) -> Floats:
        """The digital model's output units; for a regressor, in the targets' own units."""
        return self.model.target_scale_.undo(self.model.layers_(self.model.input_scale_(samples)))

    def read(self, potentials: Floats, outputs: Floats) -> Floats:
        """The same, from the potentials and the outputs of all the neurons."""
        last = self.layers.transfers[-1]
        if self.reads_outputs:
            units = (1 + last.low) / 2 + (1 - last.low) / 2 * outputs[..., self.last]
        else:
            units = last(self.fields(potentials))
        return self.model.target_scale_.undo(units)

    def answers(self, potentials: Floats, outputs: Floats) -> np.ndarray:
        """What `predict` would give, from rows of the neurons' potentials and outputs."""
        if not isinstance(model := self.model, Classifier):
            values = self.read(potentials, outputs)
            return values[:, 0] if model.flat_targets_ else values
        # Saturated outputs do not say which is the largest, so that is read from the potentials.
        by_sign = self.reads_outputs and not model.picks_largest
        return model.classes_of(outputs[:, self.last] if by_sign else self.fields(potentials))

    @property
    def reading(self) -> str:
        """Where a builder finds the answer, in a sentence."""
        first, model = self.last.start + 1, self.model
        which = f"neuron {first}" if first == self.size else f"neurons {first} to {self.size}"
        if isinstance(model, Classifier) and model.picks_largest:
            return f"The class is that of the largest potential, on the pins U of {which}."
        if self.reads_outputs:
            return f"The answer is the output, on the pin V of {which}."
        name = self.layers.transfers[-1].name
        after = "" if name == "linear" else f" The board's sigmoids are another curve, so the {name} is left to you."
        return f"The answer is the potential, on the pin U of {which}.{after}"

    def __repr__(self) -> str:
        return f"<ModelNetwork: {self.model.kind}, {'-'.join(map(str, self.layers.sizes))}>"


def tie_shifts(model: Supervised) -> Floats:
    """For each step or sign whose weights are whole multiples of one amount, half of that amount.

    Such a unit learnt from whole numbers, and often meets a field of exactly zero. It then goes low, which a circuit
    would leave to its offsets. No field lies between zero and that amount, so the circuit switches halfway.
    """
    layers = model.layers_
    counts = np.column_stack([layers.weights[-1], layers.biases[-1]]) / model.rate_
    whole = np.isclose(counts, counts.round(), rtol=0, atol=1e-6).all(axis=1) & (np.abs(counts).max() < 2**53)
    if layers.transfers[-1].name not in HARD or model.input_scale_.active or not whole.all():
        return np.zeros(len(counts))
    return model.rate_ * np.gcd.reduce(counts.round().astype(np.int64), axis=1).clip(1) / 2


def _trained_range(model: Supervised) -> Floats:
    """The least and the largest of each scaled input in training; -1 and 1 for a model that does not record them."""
    return np.outer([-1, 1], np.ones(model.n_features_in_)) if model.input_range_ is None else model.input_range_


def _slope(transfer: Transfer, largest_field: float) -> float:
    if transfer.name in HARD:
        return COMPARATOR / largest_field
    return (0.5 if transfer.name == "logistic" else 1.0) / transfer.temperature


def _for_inputs(layers: Layers, scale: Scale) -> Layers:
    """The layers that give the same outputs from `scale(x)` as these do from `x`."""
    first, bias = layers.weights[0], layers.biases[0]
    return Layers(
        [first * scale.span, *layers.weights[1:]], [bias + first @ scale.centre, *layers.biases[1:]], layers.transfers
    )


def _without_linear_layers(layers: Layers) -> Layers:
    weights, biases, transfers = list(layers.weights), list(layers.biases), list(layers.transfers)
    while len(transfers) > 1 and transfers[0].name == "linear":
        first, bias, slope = weights.pop(0), biases.pop(0), 1 / transfers.pop(0).temperature
        weights[0], biases[0] = slope * weights[0] @ first, biases[0] + slope * weights[0] @ bias
    if len({each.name for each in transfers[:-1]}) > 1 or any(each.name in HARD for each in transfers[:-1]):
        raise InputError("a board has one kind of sigmoid; train a model whose hidden layers share a smooth activation")
    return Layers(weights, biases, transfers)
