"""Learning from targets: the settings, the start and the stopping rules that the layered learners share."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.feedforward.advice import remedy, shortfall
from hopnet.feedforward.coding import Scale
from hopnet.feedforward.descent import Descent, number_type, safe_rate
from hopnet.feedforward.estimator import (
    EPOCH_LIMIT,
    GOAL,
    MAX_EPOCHS,
    NO_PROGRESS,
    Estimator,
    non_negative,
)
from hopnet.feedforward.layers import Layers, check_sizes
from hopnet.feedforward.trace import MAX_TRACED_VALUES, Step
from hopnet.feedforward.transfer import Transfer
from hopnet.inputs import Floats, Seed, flag, positive, real_array, whole
from hopnet.progress import progress
from hopnet.units import counted

DEFAULT_UPDATES, LEAST_EPOCHS, MOST_EPOCHS = 100_000, 10, 2000
IMPROVEMENT = 1e-4
"""The share by which an error must fall to count as progress."""
DIVERGED = 1e9
"""How many times the starting error shows that the weights are running away."""


@dataclass(eq=False, kw_only=True)
class Supervised(Estimator):
    """Trains layers on `E = sum (t - y)^2 / 2` by `dw(k) = rate delta o + momentum dw(k-1)`.

    The settings are explained in `hopnet.feedforward.settings`.
    """

    rate: float | None = None
    momentum: float = 0.0
    decay: float = 0.0
    batch: int | str = 1
    epochs: int | None = None
    goal: float = 0.0
    patience: int | None = None
    shuffle: bool = True
    scale: bool | None = None
    weights: Sequence[ArrayLike] | None = None
    biases: Sequence[ArrayLike] | None = None
    weight_range: Sequence[float] | None = None
    precision: str | None = None
    trace: int = 0
    seed: Seed = 0

    hebbian: ClassVar[bool] = False
    _advice = ""
    if TYPE_CHECKING:

        def __post_init__(self) -> None:
            self.layers_: Layers
            self.input_scale_: Scale
            self.target_scale_: Scale
            self.input_range_: Floats | None
            self.velocity_: Floats
            self.flat_targets_: bool
            self.rate_: float
            self.error_: float
            self.validation_curve_: Floats
            self.steps_: list[Step]

    def _architecture(self, quantities: Floats | None) -> tuple[list[int], list[Transfer]]:
        """The hidden layers' sizes and every layer's function, for a regressor's targets or for classes."""
        raise NotImplementedError

    def _targets(self, y: ArrayLike, fresh: bool) -> np.ndarray:
        """A row for each sample: quantities, or flags for the units that should be on."""
        raise NotImplementedError

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The share of the rows of `X` classified as `y` says; or, for a regressor, the share of variance explained."""
        return self.score_of(self.predict(X), y)

    def score_of(self, predictions: np.ndarray, y: ArrayLike) -> float:
        """The same for `predictions` that were made elsewhere, against the targets `y`."""
        raise NotImplementedError

    @property
    def notes(self) -> tuple[str, ...]:
        return (self._advice,) if self._advice else ()

    @property
    def weights_(self) -> Sequence[Floats]:
        """For each layer, a row of weights for each unit."""
        return self.layers_.weights

    @property
    def biases_(self) -> Sequence[Floats]:
        return self.layers_.biases

    def fit(self, X: ArrayLike, y: Any = None, validation: tuple[ArrayLike, ArrayLike] | None = None) -> Self:
        """Learn `y` from the rows of `X`. The error on `validation` is recorded, and is what `patience` watches."""
        return self._learn(X, y, not (flag(self.warm_start, "warm_start") and self.fitted), self.epochs, validation)

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Go on from the present weights, for one epoch on the samples `X` and their targets `y`."""
        return self._learn(X, y, not self.fitted, 1, None)

    def _learn(
        self,
        X: ArrayLike,
        y: ArrayLike | None,
        fresh: bool,
        epochs: int | None,
        validation: tuple[ArrayLike, ArrayLike] | None,
    ) -> Self:
        if y is None:
            raise InputError(f"{self.kind} learns from targets; give y as well")
        draft = copy(self)  # a failure, or Ctrl-C, leaves this model as it was
        inputs = draft._take(X, fresh)
        targets, random = draft._targets(y, fresh), self._random(self.seed, fresh)
        if fresh:
            draft._start(inputs, targets, random)
            draft.flat_targets_ = np.ndim(y) == 1 or (self.task == "classifier" and np.shape(y)[1:] == (1,))
        samples, held = draft._coded(inputs, targets), None
        known = None if fresh else self.input_range_
        seen = np.array([samples[0].min(axis=0), samples[0].max(axis=0), *([] if known is None else known)])
        draft.input_range_ = np.array([seen.min(axis=0), seen.max(axis=0)])
        if validation is not None:
            probe = copy(draft)
            probe._finish(fresh, [], "")
            held = draft._coded(probe.inputs(validation[0]), draft._targets(validation[1], False))
        with np.errstate(over="ignore", invalid="ignore"):
            curve, stopped = draft._train(samples, held, epochs, 0 if fresh else len(self.curve_), random)
        draft._finish(fresh, curve, stopped)
        vars(self).update(vars(draft))
        return self

    def _start(self, inputs: Floats, targets: np.ndarray, random: np.random.Generator) -> None:
        quantities = None if targets.dtype == bool else targets
        hidden, transfers = self._architecture(quantities)
        sizes = [inputs.shape[1], *hidden, targets.shape[1]]
        check_sizes(sizes)
        weights, biases = [], []
        for before, units in pairwise(sizes):
            reach = np.sqrt(6 / (before + units)) if hidden else 0.0  # Glorot's range; one layer has no ties to break
            drawn = random.uniform(*_interval(self.weight_range, reach), (units, before + 1))
            weights.append(drawn[:, :-1])
            biases.append(drawn[:, -1] * (self.weights is None))
        self.layers_ = Layers(
            _given(self.weights, weights, "weights"), _given(self.biases, biases, "biases"), transfers
        )
        self.velocity_, self.validation_curve_ = np.zeros_like(self.layers_.flat()), np.empty(0)

        def scaled(rows: Floats) -> bool:
            if self.scale is not None:
                return flag(self.scale, "scale")
            return self.weights is None and self.weight_range is None and not np.isin(rows, (-1, 0, 1)).all()

        free = quantities is not None and transfers[-1].name == "linear"
        self.input_scale_ = Scale.of(inputs, scaled(inputs))
        self.target_scale_ = Scale.of(targets, free and scaled(targets))

    def _coded(self, inputs: Floats, targets: np.ndarray) -> tuple[Floats, Floats]:
        output, units = self.layers_.transfers[-1], self.layers_.sizes[-1]
        if len(inputs) != len(targets):
            cure = "transpose X, so that each row is a sample" if inputs.shape[1] == len(targets) else "give one each"
            raise InputError(
                f"X has {counted(len(inputs), 'sample')} but y has {counted(len(targets), 'target')}; {cure}"
            )
        if targets.shape[1] != units:
            raise InputError(
                f"y has {counted(targets.shape[1], 'column')} but the model has {counted(units, 'output')}; "
                "give the same ones"
            )
        if targets.dtype == bool:
            return self.input_scale_(inputs), np.where(targets, 1.0, output.low)
        if not output.reaches(targets):
            cure = "tanh" if Transfer("tanh").reaches(targets) else "linear"
            raise InputError(
                f"the targets span {targets.min():g}..{targets.max():g}, but a {output.name} output lies in "
                f"{output.low:g}..1; choose {cure} for the output"
            )
        return self.input_scale_(inputs), self.target_scale_(targets)

    def _error(self, errors: Floats) -> float:
        """E, in the targets' own units."""
        return float(np.einsum("ij,ij->j", errors, errors) @ self.target_scale_.span**2 / 2)

    def _train(
        self,
        samples: tuple[Floats, Floats],
        held: tuple[Floats, Floats] | None,
        epochs: int | None,
        done: int,
        random: np.random.Generator,
    ) -> tuple[list[float], str]:
        inputs, targets = samples
        count = len(inputs)
        batch = count if self.batch == "all" else min(whole(self.batch, 'batch, unless it is "all",'), count)
        usual = min(max(DEFAULT_UPDATES * batch // count, LEAST_EPOCHS), MOST_EPOCHS)
        epochs = usual if epochs is None else whole(epochs, "epochs", most=MAX_EPOCHS)
        goal, decay = non_negative(self.goal, "goal"), non_negative(self.decay, "decay")
        patience = epochs if self.patience is None else whole(self.patience, "patience")
        shuffled = flag(self.shuffle, "shuffle") and batch < count
        traced = whole(self.trace, "trace", 0, MAX_TRACED_VALUES // (batch * len(self.velocity_)))
        momentum = non_negative(self.momentum, "momentum", below=1)
        rate = (1 - momentum) * safe_rate(self.layers_, inputs, batch) if self.rate is None else self.rate
        self.rate_ = positive(rate, "rate")
        number = number_type(self.precision, self.layers_, samples, batch)
        planned = count * (1 if goal else min(epochs, patience))
        descent = Descent(self.layers_, self.velocity_, batch, momentum, number, self.hebbian, traced, planned)
        worked = [part.astype(number, copy=False) for part in samples]
        layers = descent.layers
        ceiling = DIVERGED * max(self._error(targets - layers(inputs)), self._error(np.ones_like(targets[:1])))
        curve: list[float] = []
        checks: list[float] = []
        best, best_epoch, stopped = np.inf, 0, EPOCH_LIMIT
        with progress("training") as advance:
            for epoch in range(epochs):
                rate, order = self.rate_ / (1 + decay * (done + epoch)), random.permutation(count) if shuffled else None
                x, t = (part if order is None else part.take(order, axis=0) for part in worked)
                errors = descent.epoch(x, t, rate, lambda part: advance((len(curve) + part) / epochs))
                curve.append(self._error(errors))
                if not curve[-1] <= ceiling < np.inf:
                    break
                # An epoch's errors were met on the way. The goal must hold for the weights at its end.
                if curve[-1] <= goal and self._error(targets - layers(inputs)) <= goal:
                    stopped = GOAL
                if held is not None:
                    checks.append(self._error(held[1] - layers(held[0])))
                if (watched := (checks or curve)[-1]) < best * (1 - IMPROVEMENT):
                    best, best_epoch = watched, epoch
                if stopped == GOAL or epoch - best_epoch >= patience:
                    stopped = GOAL if stopped == GOAL else NO_PROGRESS
                    break
        self.error_ = self._error(targets - layers(inputs))
        if not (self.error_ <= ceiling < np.inf and np.isfinite(descent.values).all()):
            raise InputError(
                f"training diverged in epoch {len(curve)}; use a rate below {self.rate_:.3g}, less momentum, "
                "or scaled inputs"
            )
        self.layers_, self.velocity_, self.steps_ = layers, descent.velocity, descent.steps
        self.validation_curve_ = np.array(checks)
        if advice := shortfall(self.error_, goal, self._error(targets - targets.mean(axis=0))):
            largest, hidden = float(np.abs(inputs).max()), sum(layers.sizes[1:-1])
            usual_rate = (1 - momentum) * safe_rate(layers, inputs, batch)
            advice += " " + remedy(np.array(curve), self.rate_, usual_rate, largest, hidden)
        self._advice = advice
        return curve, stopped

    def _fields(self, X: ArrayLike) -> Floats:
        inputs = self.inputs(X)
        return self.layers_.last_fields(self.input_scale_(inputs))

    def learned(self) -> dict[str, Any]:
        common = super().learned()
        layers = zip(self.weights_, self.biases_, self.layers_.transfers, strict=True)
        return common | {
            "layers": [
                {"activation": g.name, "temperature": g.temperature, "weights": w.tolist(), "biases": b.tolist()}
                for w, b, g in layers
            ],
            "input_scale": self.input_scale_.to_dict(),
            **({} if self.input_range_ is None else {"input_range": self.input_range_.tolist()}),
            "target_scale": self.target_scale_.to_dict(),
            "flat_targets": self.flat_targets_,
            "rate": self.rate_,
            "error": self.error_,
        }

    def restore(self, learned: Mapping[str, Any]) -> None:
        super().restore(learned)
        saved = learned["layers"]
        weights = [real_array(layer["weights"], "weights") for layer in saved]
        sizes = [weights[0].shape[1], *map(len, weights)]
        shapes = [np.empty((units, before)) for before, units in pairwise(sizes)]
        self.layers_ = Layers(
            _given(weights, shapes, "weights"),
            _given([layer["biases"] for layer in saved], [shape[:, 0] for shape in shapes], "biases"),
            [Transfer.checked(layer["activation"], layer["temperature"]) for layer in saved],
        )
        self.n_features_in_, self.flat_targets_ = sizes[0], flag(learned["flat_targets"], "flat_targets")
        self.input_scale_ = Scale.restored(learned["input_scale"], sizes[0])
        ends = learned.get("input_range")  # which files of the first release lack
        self.input_range_ = None if ends is None else real_array(ends, "input_range").reshape(2, sizes[0])
        self.target_scale_ = Scale.restored(learned["target_scale"], sizes[-1])
        self.rate_, self.error_ = positive(learned["rate"], "rate"), non_negative(learned["error"], "error")
        self.velocity_, self.validation_curve_, self.steps_ = np.zeros_like(self.layers_.flat()), np.empty(0), []


def _interval(given: Sequence[float] | None, reach: float) -> tuple[float, float]:
    ends = np.array([-reach, reach]) if given is None else real_array(given, "weight_range")
    if ends.shape != (2,) or not 0 <= ends[1] - ends[0] < 1e6:
        raise InputError(f"weight_range must be a low and a high end, as in (0, 1), not {given!r}")
    return float(ends[0]), float(ends[1])


def _given(given: Sequence[ArrayLike] | None, defaults: list[Floats], name: str) -> list[Floats]:
    """An array for each layer, in the shapes of `defaults`."""
    if given is None:
        return defaults
    if not isinstance(given, list | tuple | np.ndarray) or len(given) != len(defaults):
        raise InputError(
            f"{name} must be a list with an entry for each of the {counted(len(defaults), 'layer')} after the inputs"
        )
    arrays = []
    for k, (values, default) in enumerate(zip(given, defaults, strict=True)):
        array = real_array(values, f"{name} of layer {k + 1}")
        if array.squeeze().shape != default.squeeze().shape:
            have, need = (" x ".join(map(str, each.shape)) for each in (array, default))
            raise InputError(f"{name} of layer {k + 1} are {have}, but must be {need}, with a row for each unit")
        arrays.append(array.reshape(default.shape))
    return arrays
