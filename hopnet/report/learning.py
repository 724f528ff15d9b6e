"""A learner's training and its answers, as plain data and as lines for the terminal."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hopnet.feedforward.clusters import Clusterer
from hopnet.feedforward.columns import Columns, some
from hopnet.feedforward.estimator import Estimator
from hopnet.feedforward.supervised import Supervised
from hopnet.feedforward.tasks import Classifier
from hopnet.inputs import Floats, inert
from hopnet.units import counted


def scores(model: Estimator, x: Floats, y: np.ndarray | None) -> dict[str, float]:
    """The `accuracy` of a classifier, or the `rms` error and `r2` of a regressor; nothing without targets."""
    if y is None or not isinstance(model, Supervised):
        return {}
    if isinstance(model, Classifier):
        return {"accuracy": model.score(x, y)}
    return {"rms": float(np.sqrt(np.mean((model.predict(x).reshape(y.shape) - y) ** 2))), "r2": model.score(x, y)}


def strangers(model: Estimator, y: np.ndarray | None) -> tuple[str, ...]:
    """A note on the classes in `y` that the model cannot give."""
    if y is None or not isinstance(model, Classifier):
        return ()
    new = sorted(set(y.ravel().tolist()) - set(model.classes_.tolist()))
    return (f"The model has not learned these classes, which count as wrong: {some(new)}.",) if new else ()


def score_text(found: Mapping[str, float], count: int) -> str:
    quality = f"{found['accuracy']:.1%} right" if "accuracy" in found else f"RMS error {found['rms']:.4g}"
    return f"{counted(count, 'sample')}: {quality}"


def training_figures(model: Estimator, columns: Columns) -> dict[str, Any]:
    figures: dict[str, Any] = {"model": model.kind, "task": model.task}
    figures |= {"inputs": columns.inputs, "targets": columns.targets, "categories": columns.categories}
    steps = {"steps": [step.to_dict() for step in model.steps_]} if isinstance(model, Supervised) else {}
    return figures | {"epochs": len(model.curve_)} | model.learned() | steps


def _input_lines(columns: Columns, scaled: bool) -> list[str]:
    coded = [f"{name} ({len(words):,})" for name, words in columns.categories.items()]
    inputs = f"Inputs: {some(columns.inputs)}" + ", each scaled to -1..1" * scaled
    return [inputs] + [f"One-hot, with an input for each word: {some(coded)}"] * bool(coded)


def training_lines(model: Estimator, columns: Columns) -> list[str]:
    lines, result = [], ""
    if isinstance(model, Supervised):
        functions = ", ".join(transfer.name for transfer in model.layers_.transfers)
        lines += [line for step in model.steps_ for line in (*repr(step).splitlines(), "")]
        lines.append(f"{model.kind} {'-'.join(map(str, model.layers_.sizes))} ({functions}), rate {model.rate_:.3g}")
        lines += _input_lines(columns, model.input_scale_.active)
        meaning = f"classes {some(list(model.classes_))}" if isinstance(model, Classifier) else "quantities"
        meaning = "one class, one-hot" if isinstance(model, Classifier) and model.one_hot_ else meaning
        lines.append(f"Targets: {some(columns.targets)}, as {meaning}" + ", scaled" * model.target_scale_.active)
        result = f", with E = {model.error_:.6g}"
    elif isinstance(model, Clusterer):
        lines += [f"{model.kind} with {counted(len(model.weights_), 'unit')}", *_input_lines(columns, False)]
    return [*lines, f"Stopped at epoch {len(model.curve_):,}{result}: {model.stopped_}"]


def predictions_table(model: Estimator, predictions: Sequence[Any]) -> str:
    """CSV, with a header. A prediction of None keeps its row, with empty cells."""
    width = np.size(next(each for each in predictions if each is not None))
    rows = [each if isinstance(each, list) else [each] * width for each in predictions]
    known = model.columns_.targets if model.columns_ else ()
    header = known if len(known) == width else [f"output {k + 1}" for k in range(width)]
    text = io.StringIO()
    table = [["unit"] if isinstance(model, Clusterer) else header, *rows]
    csv.writer(text, lineterminator="\n").writerows(map(inert, row) for row in table)
    return text.getvalue()
