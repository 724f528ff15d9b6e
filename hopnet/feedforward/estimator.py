"""What all learners share: scikit-learn's conventions, without needing scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from hopnet.errors import InputError
from hopnet.feedforward.columns import Columns, encoded
from hopnet.inputs import Floats, Seed, generator, real_array, suggestion
from hopnet.network import MAX_MAGNITUDE
from hopnet.units import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_EPOCHS = 10_000_000
GOAL, EPOCH_LIMIT, NO_PROGRESS, STABLE = "error goal", "epoch limit", "no progress", "stable"


def non_negative(value: object, name: str, below: float = np.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < below:
        limit = "" if below == np.inf else f" and below {below:g}"
        raise InputError(f"{name} must be a finite number of at least 0{limit}, not {value!r}")
    return float(value)


def sample_rows(values: ArrayLike, name: str) -> Floats:
    """A checked copy with a row for each sample. Pictures are flattened, and a vector is one value a sample."""
    given: Any = values
    if hasattr(given, "__array__") and np.asarray(given).dtype == object:  # as from a frame with columns of mixed kinds
        try:
            given = np.asarray(given).astype(np.float64)
        except (TypeError, ValueError):
            raise InputError(f"{name} has words or gaps where numbers belong; write them as numbers") from None
    array = real_array(given, name)
    if not array.size:
        raise InputError(f"{name} is empty; give a row for each sample")
    if max(array.max(), -array.min()) > MAX_MAGNITUDE:
        raise InputError(f"{name} has values above {MAX_MAGNITUDE:g}, which overflow; scale them down")
    return array.reshape(len(array), -1)


@dataclass(eq=False, kw_only=True)
class Estimator:
    """Settings are the constructor's arguments, checked by `fit`. What was learned has names that end in `_`.

    `fit` starts afresh unless `warm_start` is set. `partial_fit` goes on for one epoch from what is known.
    `curve_` has an error for each epoch, and `stopped_` says why the last call ended.
    """

    warm_start: bool = False

    kind: ClassVar[str]
    task: ClassVar[str]
    """`"classifier"`, `"regressor"` or `"clusterer"`."""
    if TYPE_CHECKING:

        def __post_init__(self) -> None:
            self.n_features_in_: int
            self.columns_: Columns | None
            self.curve_: Floats
            self.stopped_: str

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings by name. `deep` is there for scikit-learn, and changes nothing."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **settings: Any) -> Self:
        """Change some `settings`, by name, and give the same learner."""
        known = self.get_params()
        for name in settings.keys() - known.keys():
            raise InputError(
                f"{self.kind} has no setting {name!r}. {suggestion(name, known)}It takes: {', '.join(sorted(known))}"
            )
        vars(self).update(settings)
        return self

    @property
    def fitted(self) -> bool:
        return hasattr(self, "curve_")

    @property
    def notes(self) -> tuple[str, ...]:
        """Why training fell short, and what to do about it."""
        return ()

    def check_fitted(self) -> None:
        if not self.fitted:
            raise InputError("this model has learned nothing yet; call fit first")

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn from the samples `X`, a row each, and their targets `y`; and give the same learner."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> np.ndarray:
        """An answer for each row of `X`."""
        raise NotImplementedError

    def learned(self) -> dict[str, Any]:
        """All that was learned, as plain data."""
        self.check_fitted()
        return {"curve": self.curve_.tolist(), "stopped": self.stopped_}

    def restore(self, learned: Mapping[str, Any]) -> None:
        """Take back the plain data `learned`, which the method of that name gave."""
        self.curve_, self.stopped_ = real_array(learned["curve"], "curve"), str(learned["stopped"])
        self.columns_ = None

    def plot(
        self,
        X: "ArrayLike | Axes | None" = None,
        y: ArrayLike | None = None,
        figure: "Figure | Axes | None" = None,
        *,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draw the learning curve, and what was learned.

        Parameters
        ----------
        X, y : array, optional
            Samples and their targets, to draw with the model.
        figure : Figure, optional
            Where to draw. By default a new figure.
        ax : Axes, optional
            Gets the learning curve; or, with samples, what was learned. It may also be the only argument.
        """
        from matplotlib.axes import Axes

        from hopnet.plots.learning import views_with

        self.check_fitted()
        if isinstance(X, Axes):
            X, ax = None, X
        return views_with(X, y).draw(self, figure, ax)

    def inputs(self, X: ArrayLike) -> Floats:
        """The rows that a fitted model takes from `X`. A data frame's columns go by name, and a vector may be a row."""
        self.check_fitted()
        count = self.n_features_in_
        if self.columns_:
            X, _ = encoded(X, self.columns_)
        rows = sample_rows(X, "X")
        if rows.shape == (count, 1) and np.ndim(X) == 1:
            return rows.T
        if rows.shape[1] != count:
            remedy = "transpose it, so that each row is a sample" if len(rows) == count else "give the same columns"
            raise InputError(
                f"X has {counted(rows.shape[1], 'value')} a sample, but the model learned from {count}; {remedy}"
            )
        return rows

    def _take(self, X: ArrayLike, fresh: bool) -> Floats:
        """The rows to learn from. A `fresh` start notes their columns, and how words are encoded."""
        if not fresh:
            return self.inputs(X)
        X, self.columns_ = encoded(X, None)
        rows = sample_rows(X, "X")
        self.n_features_in_ = rows.shape[1]
        return rows

    def _finish(self, fresh: bool, curve: list[float], stopped: str) -> None:
        self.curve_, self.stopped_ = np.append([] if fresh else self.curve_, curve), stopped

    def _random(self, seed: Seed, fresh: bool) -> np.random.Generator:
        """Training that goes on must not draw the same orders again."""
        random = generator(seed)
        return random if fresh else np.random.default_rng([int(random.integers(2**63)), len(self.curve_)])

    def __sklearn_is_fitted__(self) -> bool:
        return self.fitted

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type=self.task,
            target_tags=TargetTags(required=self.task != "clusterer", multi_output=True),
            classifier_tags=ClassifierTags() if self.task == "classifier" else None,
            regressor_tags=RegressorTags() if self.task == "regressor" else None,
        )
