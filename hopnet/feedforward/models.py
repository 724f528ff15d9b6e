"""The learners by name. A new one is a module here and an entry in `MODELS`."""

from hopnet.errors import InputError
from hopnet.feedforward.art import ART1
from hopnet.feedforward.backprop import BackPropClassifier, BackPropRegressor
from hopnet.feedforward.estimator import Estimator
from hopnet.feedforward.kohonen import Kohonen
from hopnet.feedforward.single import DeltaClassifier, DeltaRegressor, HebbRule, Perceptron
from hopnet.inputs import choice

MODELS: tuple[type[Estimator], ...] = (
    BackPropClassifier, BackPropRegressor, Perceptron, DeltaClassifier, DeltaRegressor, HebbRule, Kohonen, ART1,
)  # fmt: skip


def variants(kind: str) -> dict[str, type[Estimator]]:
    """The learners of one kind, by task."""
    kind = choice(kind, "model", dict.fromkeys(model.kind for model in MODELS))
    return {model.task: model for model in MODELS if model.kind == kind}


def learner(kind: str, task: str) -> Estimator:
    """A new learner, with its default settings."""
    known = variants(kind)
    if task not in known:
        raise InputError(f"the {kind} model is a {' or a '.join(known)}, not a {task}; choose another model")
    return known[task]()
